"""Which columns of the platform's gradebook belong to which work."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from courses import audit
from courses.enrolment import Course, Membership
from courses.errors import Refused
from grader.grades import records
from grader.lti import work
from grader.lti.models import Context, Score


def same(url: str, other: str) -> bool:
    """Moodle adds a query to a column's address in some places and not in others."""
    return url.partition("?")[0].rstrip("/") == other.partition("?")[0].rstrip("/") and (
        url.partition("?")[2] == other.partition("?")[2] or "?" not in url or "?" not in other
    )


def adopt(context: Context, key: str, url: str) -> None:
    """Take the column that came with a link. One that we made earlier is kept up to date too."""
    if context.line_items.filter(key=key, url=url).exists():
        return
    with transaction.atomic():
        context.course.lock()
        items = list(context.line_items.all())
        for item in items:
            if same(item.url, url):
                if item.key == key:
                    return
                item.delete()  # the link was pointed at other work
        if not context.line_items.filter(key=key, url="").update(url=url, error="", retry_at=None):
            context.line_items.create(key=key, url=url)


def follow_renames(course: Course, keys: Mapping[str, str], **signal: object) -> None:
    """Renamed work keeps its columns and links, and stays kept back if it was."""
    context = Context.objects.filter(course=course).first()
    if context is None:
        return
    others = {key: name for key, name in context.former_keys.items() if key not in keys}
    context.former_keys = others | {new: context.name_of(old) for old, new in keys.items()}
    context.kept_back = sorted(keys.get(key, key) for key in context.kept_back)
    context.save(update_fields=["former_keys", "kept_back"])
    for item in list(context.line_items.filter(key__in=keys)):
        item.key = keys[item.key]
        item.save(update_fields=["key"])


@transaction.atomic
def keep_back(actor: Membership, context: Context, keys: list[str]) -> None:
    """Stop sending the grades of this work. What the platform has stays there."""
    graded = work.graded(records.scheme(context.course, actor))
    if unknown := set(keys) - graded.keys():
        raise Refused(f"{min(unknown)[:80]} is not graded work of this course.", field="kept_back")
    if set(keys) != set(context.kept_back):
        context.kept_back, context.due_at = sorted(set(keys)), timezone.now()
        context.save(update_fields=["kept_back", "due_at"])
        titles = ", ".join(graded[key].title for key in context.kept_back) or "none"
        audit.record(actor, "platform", f"Grades kept back from the platform: {titles}.")


@transaction.atomic
def retry(context: Context, *, everything: bool = False) -> None:
    """With `everything`, also what the platform has acknowledged, and someone may have changed."""
    scores = Score.objects.filter(line_item__context=context)
    scores.exclude(retry_at=None).update(retry_at=None)
    if everything:
        scores.exclude(points=None).update(waiting=True, changed_at=timezone.now())
    context.line_items.update(retry_at=None)
    Context.objects.filter(pk=context.pk).update(due_at=timezone.now())
