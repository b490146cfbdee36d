"""A person's quizzes, for their home page and the list of quizzes."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from courses.activity import Listed
from courses.enrolment import Membership
from courses.prepared import prepared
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


@prepared
def own_attempts(member: Membership) -> QuerySet[Attempt]:
    answered = Exists(Response.objects.filter(attempt=OuterRef("pk")))
    return Attempt.objects.filter(member=member).annotate(answered=answered)


@prepared
def _visible(course: int, student: int | None, which: Q) -> QuerySet[Quiz]:
    taken = Exists(Attempt.objects.filter(quiz=OuterRef("pk"), member=student))
    return Quiz.objects.filter(which, Q(retired=False) | taken if student else Q(), course=course)


def visible(member: Membership, slug: str | None = None) -> list[Quiz]:
    """A quiz that has yet to open is listed, but its questions are not given out."""
    student = None if member.is_staff else member.pk
    quizzes = _visible(member.course_id, student, Q() if slug is None else Q(slug=slug))
    for quiz in quizzes:
        quiz.course = member.course
    return quizzes


def find(member: Membership, slug: str) -> Quiz:
    if not (found := visible(member, slug)):
        raise Http404
    return found[0]


def entries(member: Membership) -> list[Entry]:
    quizzes, own = visible(member), own_attempts(member)
    granted = marks.extensions(quizzes, Q(member=member))
    found = []
    for quiz in quizzes:
        terms = quiz.terms_with(member, granted[quiz.pk].get(member.pk))
        attempts = [attempt for attempt in own if attempt.quiz_id == quiz.pk]
        for attempt in attempts:
            attempt.quiz, attempt.member, attempt.terms = quiz, member, terms
        found.append(Entry(quiz, terms, attempts))
    return found


def listed(member: Membership) -> list[Listed]:
    """The quizzes that have opened."""
    return [
        Listed(each.quiz.title, each.url, each.terms.due_at, each.done, each.badge)
        for each in entries(member)
        if each.has_opened and not each.quiz.retired
    ]
