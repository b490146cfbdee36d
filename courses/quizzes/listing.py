"""A person's quizzes, for their home page and the list of quizzes."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from courses.activity import Listed
from courses.enrolment import Membership
from courses.quizzes import marks
from courses.quizzes.models import Attempt, Quiz, Response
from courses.schedule.terms import Terms


@dataclass(frozen=True)
class Entry:
    quiz: Quiz
    terms: Terms
    attempts: list[Attempt]

    @property
    def url(self) -> str:
        return reverse("quiz", args=[self.quiz.course.slug, self.quiz.slug])

    @property
    def has_opened(self) -> bool:
        return self.terms.has_opened(timezone.now())

    @property
    def done(self) -> bool:
        return any(each.is_over and counts(each) for each in self.attempts)

    @property
    def badge(self) -> tuple[str, str] | None:
        if any(not each.is_over for each in self.attempts):
            return "warning", "Under way"
        if self.done:
            return "good", "Handed in"
        return ("quiet", "Closed") if self.terms.has_closed(timezone.now()) else None


def counts(attempt: Attempt) -> bool:
    """An attempt whose time ran out with nothing saved was never handed in."""
    return attempt.handed_in_at is not None or attempt.answered  # type: ignore[attr-defined]


def own_attempts(member: Membership) -> QuerySet[Attempt]:
    answered = Exists(Response.objects.filter(attempt=OuterRef("pk")))
    return member.quiz_attempts.annotate(answered=answered)


def visible(member: Membership) -> QuerySet[Quiz]:
    """A quiz that has yet to open is listed, but its questions are not given out."""
    quizzes = member.course.quizzes.all()
    if member.is_staff:
        return quizzes
    return quizzes.exclude(pk__in=quizzes.filter(retired=True).exclude(attempts__member=member))


def entries(member: Membership) -> list[Entry]:
    quizzes = list(visible(member).prefetch_related(Prefetch("attempts", own_attempts(member))))
    granted = marks.extensions(quizzes, Q(member=member))
    found = []
    for quiz in quizzes:
        terms = quiz.terms_with(member, granted[quiz.pk].get(member.pk))
        attempts = list(quiz.attempts.all())
        for attempt in attempts:
            attempt.terms = terms
        found.append(Entry(quiz, terms, attempts))
    return found


def listed(member: Membership) -> list[Listed]:
    """The quizzes that have opened."""
    return [
        Listed(each.quiz.title, each.url, each.terms.due_at, each.done, each.badge)
        for each in entries(member)
        if each.has_opened and not each.quiz.retired
    ]
