"""The page that shows what a change would do, and asks before it is made."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import spreadsheets
from courses.changes import previews
from courses.changes.previews import Change, Effect, Made, Outdated
from courses.errors import Refused

_OWN_FIELDS = (
    "csrfmiddlewaretoken",
    "shown",
    "after_entry",
    "go_back",
    "download",
    "even_so",
    "dry_run",
)


class NotYetSaved(Refused):
    """Brings the form back, with what was typed."""

    status = 200


def confirm(
    request: HttpRequest,
    change: Change[Made],
    done: Callable[[Made], HttpResponse],
    *,
    carry: Callable[[], Mapping[str, str]] = dict,
) -> HttpResponse:
    """Answer a form's POST. A change that moves no grade is made at once; any other is previewed.

    The preview sends the same fields to the same address again, and those that `carry` gives.
    A button named `dry_run` always gets the preview. Call this inside `courses.forms.refusals`.
    """
    sent = request.POST
    if "go_back" in sent:
        raise NotYetSaved("Nothing has been saved yet.")
    if "download" in sent:
        return download(previews.preview(change))
    entry = previews.last_entry(change.course)
    harmless = "" if change.warnings or "dry_run" in sent else Effect(change, []).token
    earlier = sent.get("after_entry", "") if "even_so" in sent else ""
    try:
        made, effect = previews.apply(
            change,
            shown=sent.get("shown", harmless),
            after_entry=entry if earlier == str(entry) else None,
        )
    except Outdated as outdated:
        fields = {name: values for name, values in sent.lists() if name not in _OWN_FIELDS}
        context: dict[str, Any] = {
            "effect": outdated.effect,
            "fields": (fields | {name: [value] for name, value in carry().items()}).items(),
            "entry": entry,
            "outdated": "shown" in sent,
            "students_did_it": sent.get("after_entry") == str(entry),
        }
        status = outdated.status if "shown" in sent else 200
        return render(request, "changes/confirm.html", context, status=status)
    response = done(made)
    if effect.grades or effect.totals or effect.letters:
        messages.info(request, f"That changed {effect.summary}. The log lists each.")
    return response


def save(request: HttpRequest, change: Change[Any], message: str, *back: str) -> HttpResponse:
    """`confirm`, then say `message` and go to the route that `back` names."""

    def saved(_: object) -> HttpResponse:
        messages.success(request, message)
        return redirect(*back)

    return confirm(request, change, saved)


def download(effect: Effect) -> HttpResponse:
    return spreadsheets.download(_rows(effect), f"{effect.change.course.slug}-changes")


def _rows(effect: Effect) -> Iterator[list[spreadsheets.Cell]]:
    yield ["name", "email", "login", "dropped", "grade", "now", "after"]
    for each in effect.affected:
        student = each.student
        who = [student.name, student.email, student.login, "yes" if student.dropped else ""]
        for difference in each.all:
            yield [*who, difference.title, difference.before, difference.after]
