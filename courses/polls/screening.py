"""Keeping a typed answer off the hall's screen and phones. It still counts for its author."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count

from courses import audit
from courses.enrolment import Membership
from courses.polls.models import Poll, Vote
from courses.questions.base import Judged
from courses.questions.text import ShortText

HIDDEN = "Not shown"


def applies(poll: Poll) -> bool:
    return isinstance(poll.posed, ShortText)


def answers(poll: Poll) -> list[dict[str, Any]]:
    """Each different answer as the screen would show it, the commonest first."""
    votes = Vote.objects.filter(round__poll=poll) if applies(poll) else Vote.objects.none()
    counts = votes.values_list("tallied_as").annotate(n=Count("pk")).order_by("-n", "tallied_as")
    return [
        {"text": text, "count": n, "hidden": _digest(text) in poll.hidden} for text, n in counts
    ]


@transaction.atomic
def hide(*, actor: Membership, poll: Poll, text: str, hidden: bool) -> None:
    """It holds for everyone who gives this answer, in later rounds too."""
    locked = Poll.objects.select_for_update().filter(pk=poll.pk)
    others = [each for each in locked.get().hidden if each != _digest(text)]
    poll.hidden = [*others, _digest(text)] if hidden else others
    locked.update(hidden=poll.hidden)
    audit.record(actor, "hall", f"{poll.title}: an answer is {'hidden' if hidden else 'shown'}.")


def screened(poll: Poll, votes: Sequence[Judged]) -> list[Judged]:
    hidden = set(poll.hidden)
    return [
        Judged(answer, said._replace(group=HIDDEN) if _digest(said.group) in hidden else said)
        for answer, said in votes
    ]


def _digest(text: str) -> str:
    """Stored in place of the words, which must go when their author is erased."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]
