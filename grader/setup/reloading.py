"""Loading a folder into a course that exists, as a change that can be previewed."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from courses.audit import LogEntry
from courses.changes.previews import Change, rehearsal
from courses.enrolment import Course, Membership
from courses.questions import rescoring
from courses.questions.models import Asked
from courses.questions.rescoring import Rescoring
from grader import loading
from grader.activities import ACTIVITIES
from grader.editions import history


def change(course: Course, bundle: loading.Bundle, actor: Membership | None) -> Change[list[str]]:
    """Making it returns the load's notes. `actor` is None on the command line."""
    before, had = _revisions(course), _pieces(course)
    with rehearsal():
        renamed = loading.follow_renames(course, bundle)
        loaded, notes = loading.store(bundle, course=course)
        changed = [a for a in _questions(loaded) if before.get(a, a.revision) != a.revision]
        left = _pieces(loaded)
    gone = [title for row, title in had.items() if row not in left]
    scores = [rescoring.ahead(asked) for asked in changed]
    return Change(
        course,
        actor,
        "An edit of the course" if bundle.edit else f"Load of {bundle.course.title}",
        partial(load, bundle, course.slug, actor, scores),
        action="content",
        reason=bundle.edit.summary if bundle.edit else "",
        notes=[each.note for each in renamed] + notes,
        warnings=[]
        if bundle.edit
        else _warnings(course, bundle, gone, len(had)) + history.overwritten(course, bundle.files),
        renamed={old: new for each in renamed for old, new in each.keys.items()},
    )


@transaction.atomic
def load(
    bundle: loading.Bundle,
    slug: str,
    actor: Membership | None = None,
    scores: Sequence[Rescoring] = (),
) -> list[str]:
    """Load and log, with no preview: for a new course, or as the making of a change."""
    course, notes = loading.store(bundle, slug=slug, actor=actor)
    for each in scores:
        each.store()
    summary = " ".join(
        [bundle.edit.summary if bundle.edit else "Loaded the course folder.", *notes]
    )
    LogEntry.objects.create(course=course, actor=actor, action="content", summary=summary)
    return notes


def _warnings(course: Course, bundle: loading.Bundle, gone: list[str], had: int) -> list[str]:
    """Asks before one course's folder replaces another course that has students."""
    spec = bundle.course
    retitled = spec.title != course.title and "title" not in course.edited
    signs = [spec.slug != course.slug, retitled, 2 * len(gone) > had]
    if sum(signs) < 2 or not had or not course.members.students().exists():
        return []
    warning = (
        f"This looks like another course's folder: it is “{spec.title}” ({spec.slug}), "
        f"and it would replace the content of “{course.title}” ({course.slug})."
    )
    if gone:
        named = ", ".join(gone[:3]) + (f" and {len(gone) - 3} more" if len(gone) > 3 else "")
        warning += f" Students would lose {named}."
    return [warning]


def _pieces(course: Course) -> dict[object, str]:
    """The title of each row that has a file of its own."""
    lectures = course.lectures.filter(retired=False).only("course", "title")
    found = (piece for activity in ACTIVITIES for piece in activity.loaded(course))
    files: dict[object, str] = {row: title for row, path, title in found if path.count("/") == 1}
    return {**files, **{lecture: lecture.title for lecture in lectures}}


def _questions(course: Course) -> list[Asked]:
    rows = (each.row for activity in ACTIVITIES for each in activity.loaded(course))
    return [row for row in rows if isinstance(row, Asked)]


def _revisions(course: Course) -> dict[Asked, int]:
    return {asked: asked.revision for asked in _questions(course)}
