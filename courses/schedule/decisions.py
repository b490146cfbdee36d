"""Two members of staff must not decide about the same student's work unaware of each other."""

from courses.errors import Conflict
from courses.schedule.models import Decision
from courses.wording import when


def revision_of(decision: Decision | None) -> int:
    return decision.pk if decision else 0


def check_revision(latest: Decision | None, revision: int) -> None:
    if revision_of(latest) == revision:
        return
    who = latest.actor.label if latest and latest.actor else "Someone"
    at = f" at {when(latest.created_at)}" if latest else ""
    raise Conflict(
        f"{who} changed this{at}, so nothing was saved. Look at it as it is now, then save again.",
        field="revision",
    )
