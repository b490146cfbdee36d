"""An attempt as one viewer may see it."""

from dataclasses import dataclass
from decimal import Decimal

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from courses.enrolment import Membership
from courses.questions.display import Sheet
from courses.quizzes import attempts, pools
from courses.quizzes.models import Attempt, Item
from courses.writing import scores
from courses.writing.models import Writing
from courses.writing.scores import Mark


@dataclass(frozen=True)
class Part:
    item: Item
    sheet: Sheet
    earned: Decimal | None  # None also while it waits for a marker
    writing: Writing | None = None
    mark: Mark | None = None


@dataclass(frozen=True)
class Paper:
    """An attempt, holding only what one viewer may know of it."""

    attempt: Attempt
    over: bool
    parts: list[Part]
    earned: Decimal | None
    possible: Decimal
    answered: int
    withheld: bool  # an exam's questions, between the end of the attempt and its scores


def paper(viewer: Membership, attempt: Attempt) -> Paper:
    quiz, terms, over = attempt.quiz, attempt.terms, attempt.is_over
    if not (viewer.is_staff or terms.has_opened(timezone.now())):
        raise PermissionDenied("This quiz has not opened yet.")
    scored = over and (viewer.is_staff or quiz.shows_scores(terms))
    key = over and (viewer.is_staff or quiz.shows_key(terms))
    if scored and attempt.member_id == viewer.pk:
        attempts.seal(attempt)
    locked = over or attempt.member_id != viewer.pk
    items = pools.in_order(attempt)
    responses = {each.item_id: each for each in attempt.responses.all()}
    withheld = quiz.is_exam and over and not scored
    parts = []
    for item in () if withheld else items:
        question, given = item.posed(attempt.seed), responses.get(item.pk)
        if quiz.shuffle:
            question = question.shuffled(attempt.seed)
        sheet = Sheet.of(question, given, scored=scored, key=key, locked=locked)
        if item.task_id and given:
            parts.append(_written(item, sheet, given.writing, scored=scored))
        else:
            earned = item.earned(given.score if given else None) if scored else None
            parts.append(Part(item, sheet, earned))
    known = [part.earned for part in parts if part.earned is not None]
    return Paper(
        attempt,
        over,
        parts,
        earned=sum(known, Decimal(0)) if scored and len(known) == len(parts) else None,
        possible=sum((item.points for item in items), Decimal(0)),
        answered=sum(item.pk in responses for item in items),
        withheld=withheld,
    )


def _written(item: Item, sheet: Sheet, written: Writing, *, scored: bool) -> Part:
    """Its mark is shown with the keys, since the rubric is one."""
    mark = scores.mark(written) if sheet.key else None
    earned = item.earned(mark.points / (mark.out_of or 1)) if mark else None
    return Part(item, sheet, item.points if scored and item.full_marks else earned, written, mark)
