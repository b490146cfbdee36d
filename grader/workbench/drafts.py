"""The text that a member last had in the editor, and the texts that it has replaced."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from courses import rates
from courses.enrolment import Membership
from courses.errors import Conflict
from courses.prepared import prepared
from grader.assignments.models import Problem
from grader.submissions import submissions
from grader.workbench.models import Draft

MOST_EARLIER = 10
MOST_EARLIER_LETTERS = 2_000_000  # in all, though the latest is kept whatever its length


def find(member: Membership, problem: Problem) -> Draft | None:
    """With `has_earlier` in place of the earlier texts."""
    return _found.first(member, problem)


@prepared
def _found(member: Membership, problem: Problem) -> QuerySet[Draft]:
    return _own(member, problem).defer("earlier").annotate(has_earlier=~Q(earlier=[]))


def revision(draft: Draft | None) -> str | None:
    """When it was saved, to the microsecond, for a later save to name as `over`."""
    return timezone.localtime(draft.saved_at).isoformat().replace("+00:00", "Z") if draft else None


def earlier(member: Membership, problem: Problem) -> list[str]:
    return _own(member, problem).values_list("earlier", flat=True).first() or []


def save(
    member: Membership,
    problem: Problem,
    text: str,
    *,
    over: datetime | Literal["any"] | None = "any",
    replaced: Sequence[str] = (),
) -> Draft:
    """`over` is when the draft that this one grew from was saved, or None if there was none.

    Raises Conflict if another has been saved since. `replaced` joins the earlier texts, and so does
    a draft that is saved over unseen.
    """
    submissions.refuse_oversize(len(text.encode()))
    rates.spend(f"draft:{member.pk}", limit=300, seconds=60, message="Drafts are coming too fast.")
    if isinstance(over, datetime) and not replaced:  # nearly every save, in one statement
        now = timezone.now()
        if _own(member, problem).filter(saved_at=over).update(text=text, saved_at=now):
            return Draft(text=text, saved_at=now)
    with transaction.atomic():
        locked = Draft.objects.select_for_update()
        draft, is_first = locked.get_or_create(member=member, problem=problem)
        if over == "any":
            replaced = [*replaced, draft.text]
        elif not is_first and over != draft.saved_at and text != draft.text:
            raise Conflict("This draft has been changed on another device or tab.")
        draft.text, draft.earlier = text, _kept([*reversed(replaced), *draft.earlier], text)
        draft.save()
    return draft


def _own(member: Membership, problem: Problem) -> QuerySet[Draft]:
    return Draft.objects.filter(member=member, problem=problem)


def _kept(texts: list[str], present: str) -> list[str]:
    kept = [each for each in dict.fromkeys(texts) if each.strip() and each != present]
    del kept[MOST_EARLIER:]
    while len(kept) > 1 and sum(map(len, kept)) > MOST_EARLIER_LETTERS:
        kept.pop()
    return kept
