"""Taking a quiz: starting an attempt, saving answers as they are given, and handing in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.crypto import constant_time_compare

from courses import arrival, rates
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.prepared import prepared
from courses.questions.base import Answer
from courses.questions.models import columns
from courses.quizzes import listing, pools, writing
from courses.quizzes.models import Attempt, Item, Quiz, Response
from courses.schedule.terms import Terms
from courses.writing import scans
from courses.writing.models import Scan

GUESSES = 20  # at an access code, in ten minutes


@prepared
def _attempt(quiz: Quiz, pk: int, whose: Q) -> QuerySet[Attempt]:
    return Attempt.objects.filter(whose, quiz=quiz, pk=pk)


def find(viewer: Membership, quiz: Quiz, attempt_id: int) -> Attempt:
    """Students find only their own attempts."""
    attempt = _attempt.or_404(quiz, attempt_id, Q() if viewer.is_staff else Q(member=viewer))
    attempt.quiz = quiz
    if attempt.member_id == viewer.pk:
        attempt.member = viewer  # who may be viewing the course as a student
    return attempt


def own(member: Membership, quiz: Quiz, terms: Terms) -> list[Attempt]:
    found = [each for each in listing.own_attempts(member) if each.quiz_id == quiz.pk]
    for attempt in found:
        attempt.quiz, attempt.member, attempt.terms = quiz, member, terms
    return found


def obstacle(member: Membership, quiz: Quiz, terms: Terms, used: int) -> str:
    """Why this person cannot start another attempt, if anything stops them."""
    if member.is_staff:
        return ""
    if not terms.has_opened(arrival.now()):
        return "This quiz has not opened yet."
    if quiz.retired or terms.has_closed(arrival.now()):
        return "This quiz has closed."
    if terms.max_attempts is not None and used >= terms.max_attempts:
        return "You have used all your attempts."
    return ""


def start(*, member: Membership, quiz: Quiz, code: str = "") -> Attempt:
    """The attempt under way, or else a new one. Only a new one needs the access code."""
    terms = quiz.terms(member)
    items = list(quiz.items.filter(retired=False).only("quiz", "pool")) if quiz.pools else []
    with transaction.atomic():
        # Two requests racing for the last attempt queue here, and the second finds the first's.
        Membership.objects.select_for_update(no_key=True).get(pk=member.pk)
        earlier = own(member, quiz, terms)
        if under_way := next((each for each in earlier if not each.is_over), None):
            return under_way
        if reason := obstacle(member, quiz, terms, len(earlier)):
            raise Refused(reason)
        _require_code(member, quiz, code)
        for attempt in earlier:
            seal(attempt)
        seed = member.seed(f"quiz:{quiz.slug}:{len(earlier) + 1}")
        drawn = pools.draw(quiz, items, seed)
        # Its clock starts now and not on arrival, so that a wait in line costs nothing.
        started = Attempt.objects.create(quiz=quiz, member=member, seed=seed, drawn=drawn)
    started.terms = terms
    return started


def _require_code(member: Membership, quiz: Quiz, code: str) -> None:
    if member.is_staff or not quiz.access_code:
        return
    wait = "That is too many wrong codes. Wait ten minutes."
    rates.spend(f"code:{quiz.pk}:{member.pk}", limit=GUESSES, seconds=600, message=wait)
    typed, wanted = ("".join(each.casefold().split()) for each in (code, quiz.access_code))
    if not constant_time_compare(typed, wanted):
        fault = "That is not the access code." if typed else "Type the access code to start."
        raise Refused(fault, field="code")


def seal(attempt: Attempt) -> None:
    """Once its student has seen its result or moved on, no later time may reopen an attempt."""
    if not (attempt.handed_in_at or attempt.closed_at):
        attempt.closed_at = attempt.ends_at
        Attempt.objects.filter(pk=attempt.pk, closed_at=None).update(closed_at=attempt.closed_at)


def require_own(member: Membership, attempt: Attempt) -> None:
    if attempt.member_id != member.pk:
        raise PermissionDenied("Only the person who started an attempt can work on it.")


def _locked(member: Membership, attempt: Attempt) -> Attempt:
    require_own(member, attempt)
    current = _lock.or_404(attempt.pk)
    current.member, current.quiz.course = member, member.course
    return current


@prepared
def _lock(attempt: int) -> QuerySet[Attempt]:
    found = Attempt.objects.select_related("quiz").filter(pk=attempt)
    return found.select_for_update(of=["self"], no_key=True)


def _require_open(member: Membership, attempt: Attempt) -> None:
    current = _locked(member, attempt)
    if current.handed_in_at:
        raise Refused("This attempt has been handed in, so its answers are final.", field="attempt")
    if current.is_over:
        ended = "Your time is up" if current.quiz.is_timed else "This quiz has closed"
        raise Refused(f"{ended}. The answers saved before then count.", field="attempt")


@prepared
def _current(quiz: int, slug: str) -> QuerySet[Item]:
    return Item.objects.filter(quiz=quiz, slug=slug, retired=False)


@prepared
def _held(item: int, revision: int) -> Iterable[int]:
    same = Item.objects.filter(pk=item, revision=revision).select_for_update(no_key=True)
    return same.values_list("pk", flat=True)


@prepared
def _stored(attempt: Attempt, item: Item) -> Iterable[Answer]:
    return Response.objects.filter(attempt=attempt, item=item).values_list("answer", flat=True)


def _item(attempt: Attempt, slug: str) -> Item:
    if not (asked := pools.asked(_current(attempt.quiz_id, slug), attempt.drawn)):
        raise Http404
    return asked[0]


def _require_unchanged(
    attempt: Attempt, item: Item, sent: Mapping[str, Any], new: Answer | None
) -> None:
    """A page names the answer that it replaces, as `over`, lest it undo another device's work."""
    if "over" in sent:
        stored = _stored.first(attempt, item)
        if stored == {"text": ""}:  # a written answer that has only files
            stored = None
        if stored not in (sent["over"], new):
            raise Conflict("This answer has been changed on another device.", field="over")


def save(*, member: Membership, attempt: Attempt, slug: str, sent: Mapping[str, Any]) -> Answer:
    while True:  # again only if the key changed while this was judged
        item = _item(attempt, slug)
        given = item.posed(attempt.seed).take(sent, person=member.user_id)
        with transaction.atomic():
            _require_open(member, attempt)
            _require_unchanged(attempt, item, sent, given.answer)
            if _held(item.pk, item.revision):
                if item.task_id:
                    writing.put(attempt, item, text=given.answer["text"])
                else:
                    saved = columns(given, item.revision)
                    Response.objects.bulk_create(
                        [Response(attempt=attempt, item=item, **saved)],
                        update_conflicts=True,
                        unique_fields=["attempt", "item"],
                        update_fields=list(saved),
                    )
                return given.answer


def clear(*, member: Membership, attempt: Attempt, slug: str, sent: Mapping[str, Any]) -> None:
    with transaction.atomic():
        _require_open(member, attempt)
        item = _item(attempt, slug)
        _require_unchanged(attempt, item, sent, None)
        if item.task_id:
            writing.put(attempt, item, text="")
        else:
            attempt.responses.filter(item=item).delete()


def files(attempt: Attempt, slug: str) -> list[Scan]:
    written = writing.of(attempt, _item(attempt, slug))
    return written.pages if written else []


def change_files(
    *,
    member: Membership,
    attempt: Attempt,
    slug: str,
    add: Sequence["UploadedFile[Any]"] = (),
    remove: int = 0,
) -> None:
    if (task := (item := _item(attempt, slug)).task) is None:
        raise Refused("Only a written question takes files.", field="files")
    new = scans.read(task, member, add)
    with transaction.atomic():
        _require_open(member, attempt)
        kept = [scan for scan in files(attempt, slug) if scan.pk != remove]
        writing.put(attempt, item, pages=scans.store(new, kept))


def hand_in(*, member: Membership, attempt: Attempt) -> None:
    """Handing in twice, or after the quiz has closed, changes nothing."""
    with transaction.atomic():
        current = _locked(member, attempt)
        if not current.is_over:
            current.handed_in_at = arrival.now()
            current.save(update_fields=["handed_in_at"])
        attempt.handed_in_at = current.handed_in_at
