"""A quiz's written answers. Each has a `Response` as any other, and a `Writing` to be marked."""

from collections.abc import Sequence

from django.db.models import F

from courses.questions.base import Judged, Judgement
from courses.questions.models import columns
from courses.quizzes.models import Attempt, Item, Response
from courses.writing.models import Scan, Writing


def of(attempt: Attempt, item: Item) -> Writing | None:
    return Writing.objects.filter(response__attempt=attempt, response__item=item).first()


def put(
    attempt: Attempt, item: Item, *, text: str | None = None, pages: Sequence[Scan] | None = None
) -> None:
    """Replace the text or the files. An answer that changes loses any mark that it had."""
    old = of(attempt, item)
    was = (old.text, old.pages) if old else ("", [])
    text, pages = was[0] if text is None else text, was[1] if pages is None else pages
    if (text, list(pages)) == was:
        return
    if old:
        others = Writing.objects.filter(member=attempt.member_id).exclude(pk=old.pk)
        old.scans.exclude(pk__in=[scan.pk for scan in pages]).exclude(writings__in=others).delete()
    if not (text or pages):
        attempt.responses.filter(item=item).delete()
        return
    saved = columns(Judged({"text": text}, Judgement(None)), item.revision)
    response, _ = Response.objects.update_or_create(attempt=attempt, item=item, defaults=saved)
    own = {"text": text, "at": response.at}
    if old:
        unmarked = {"marked_at": None, "revision": F("revision") + 1}
        Writing.objects.filter(pk=old.pk).update(**own, **unmarked)
    writing = old or Writing.objects.create(
        task_id=item.task_id or 0, member_id=attempt.member_id, response=response, **own
    )
    writing.scans.set(pages)
