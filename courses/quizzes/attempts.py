"""Taking a quiz: starting an attempt, saving answers as they are given, and handing in."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.questions.base import Answer
from courses.questions.display import Sheet
from courses.questions.models import columns
from courses.quizzes import marks
from courses.quizzes.models import Attempt, Item, Quiz


@dataclass(frozen=True)
class Part:
    item: Item
    sheet: Sheet
    earned: Decimal | None


@dataclass(frozen=True)
class Paper:
    """An attempt, holding only what one viewer may know of it."""

    attempt: Attempt
    over: bool
    parts: list[Part]
    earned: Decimal | None
    possible: Decimal


def find(viewer: Membership, quiz: Quiz, attempt_id: int) -> Attempt:
    """Students find only their own attempts."""
    attempts = quiz.attempts.select_related("member__user")
    attempt = get_object_or_404(
        attempts if viewer.is_staff else attempts.filter(member=viewer), pk=attempt_id
    )
    if attempt.member_id == viewer.pk:
        attempt.member = viewer  # who may be viewing the course as a student
    return attempt


def own(member: Membership, quiz: Quiz) -> list[Attempt]:
    return list(member.quiz_attempts.filter(quiz=quiz).select_related("quiz__course"))


def obstacle(member: Membership, quiz: Quiz, used: int) -> str:
    """Why this person cannot start another attempt, if anything stops them."""
    if member.is_staff:
        return ""
    if not quiz.has_opened:
        return "This quiz has not opened yet."
    if quiz.retired or quiz.has_ended(member.extra_days):
        return "This quiz has closed."
    if quiz.max_attempts is not None and used >= quiz.max_attempts:
        return "You have used all your attempts."
    return ""


def start(*, member: Membership, quiz: Quiz) -> Attempt:
    """The attempt under way, or else a new one."""
    with transaction.atomic():
        # Two requests racing for the last attempt queue here, and the second finds the first's.
        Membership.objects.select_for_update(no_key=True).get(pk=member.pk)
        earlier = own(member, quiz)
        if under_way := next((each for each in earlier if not each.is_over), None):
            return under_way
        if reason := obstacle(member, quiz, len(earlier)):
            raise Refused(reason)
        seed = member.seed(f"quiz:{quiz.slug}:{len(earlier) + 1}")
        return Attempt.objects.create(quiz=quiz, member=member, seed=seed)


def _locked(member: Membership, attempt: Attempt) -> Attempt:
    if attempt.member_id != member.pk:
        raise PermissionDenied("Only the person who started an attempt can work on it.")
    attempts = member.quiz_attempts.select_related("quiz__course")
    return attempts.select_for_update(of=["self"], no_key=True).get(pk=attempt.pk)


def _require_open(member: Membership, attempt: Attempt) -> None:
    current = _locked(member, attempt)
    if current.handed_in_at:
        raise Refused("This attempt has been handed in, so its answers are final.", field="attempt")
    if current.is_over:
        raise Refused("This quiz has closed. The answers saved before then count.", field="attempt")


def _item(attempt: Attempt, slug: str) -> Item:
    return get_object_or_404(attempt.quiz.items, slug=slug, retired=False)


def _require_unchanged(
    attempt: Attempt, item: Item, sent: Mapping[str, Any], new: Answer | None
) -> None:
    """A page names the answer that it replaces, as `over`, lest it undo another device's work."""
    if "over" in sent:
        stored = attempt.responses.filter(item=item).values_list("answer", flat=True).first()
        if stored not in (sent["over"], new):
            raise Conflict("This answer has been changed on another device.", field="over")


def save(*, member: Membership, attempt: Attempt, slug: str, sent: Mapping[str, Any]) -> Answer:
    while True:  # again only if the key changed while this was judged
        item = _item(attempt, slug)
        given = item.posed(attempt.seed).take(sent, person=member.user_id)
        with transaction.atomic():
            _require_open(member, attempt)
            _require_unchanged(attempt, item, sent, given.answer)
            same = Item.objects.filter(pk=item.pk, revision=item.revision)
            if same.select_for_update(no_key=True).exists():
                attempt.responses.update_or_create(
                    item=item, defaults=columns(given, item.revision)
                )
                return given.answer


def clear(*, member: Membership, attempt: Attempt, slug: str, sent: Mapping[str, Any]) -> None:
    with transaction.atomic():
        _require_open(member, attempt)
        item = _item(attempt, slug)
        _require_unchanged(attempt, item, sent, None)
        attempt.responses.filter(item=item).delete()


def hand_in(*, member: Membership, attempt: Attempt) -> None:
    """Handing in twice, or after the quiz has closed, changes nothing."""
    with transaction.atomic():
        current = _locked(member, attempt)
        if not current.is_over:
            current.handed_in_at = timezone.now()
            current.save(update_fields=["handed_in_at"])
        attempt.handed_in_at = current.handed_in_at


def paper(viewer: Membership, attempt: Attempt) -> Paper:
    quiz, over = attempt.quiz, attempt.is_over
    if not (viewer.is_staff or quiz.has_opened):
        raise PermissionDenied("This quiz has not opened yet.")
    scored = over and (viewer.is_staff or quiz.shows_scores(viewer))
    key = over and (viewer.is_staff or quiz.shows_key(viewer))
    locked = over or attempt.member_id != viewer.pk
    items = list(quiz.items.filter(retired=False))
    responses = {each.item_id: each for each in attempt.responses.all()}
    scores = {item_id: each.score for item_id, each in responses.items()}
    parts = []
    for item in items:
        question = item.posed(attempt.seed)
        if quiz.shuffle:
            question = question.shuffled(attempt.seed)
        sheet = Sheet.of(question, responses.get(item.pk), scored=scored, key=key, locked=locked)
        parts.append(Part(item, sheet, item.earned(scores.get(item.pk)) if scored else None))
    earned = marks.total(items, scores) if scored else None
    return Paper(attempt, over, parts, earned, marks.possible(items))
