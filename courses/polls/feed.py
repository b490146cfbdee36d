"""What every phone in the hall asks for every second and a half.

It holds only what the whole room may see, so its unguessable address is its only guard. No
session is looked up, and each web process reads the database a few times a second.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound, HttpResponseNotModified
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from courses.polls import models, results
from courses.polls.models import Hall, Poll, Round, State
from courses.questions.display import Sheet

FRESH_SECONDS = 0.25
DRAWN_SECONDS = 3  # the HTML changes within one step only while a corrected key is applied


class Snapshot(NamedTuple):
    etag: str
    body: bytes

    def is_known(self, environ: Mapping[str, Any]) -> bool:
        # A proxy that compresses the reply marks its ETag as weak, with a prefix.
        return bool(environ.get("HTTP_IF_NONE_MATCH", "").endswith(self.etag))


@require_safe
def follow(request: HttpRequest, feed: str) -> HttpResponse:
    snapshot = cache.get(f"feed:{feed}") or _take(feed)
    if snapshot is None:
        return HttpResponseNotFound()
    if snapshot.is_known(request.META):
        return HttpResponseNotModified(headers={"ETag": snapshot.etag})
    return HttpResponse(snapshot.body, "application/json", headers={"ETag": snapshot.etag})


def _take(feed: str) -> Snapshot | None:
    hall = Hall.objects.select_related("poll").filter(feed=feed).first()
    if hall is None:
        return None
    latest = hall.poll.latest_round() if hall.poll else None
    shown: dict[str, Any] = {"poll": None}
    if hall.poll:
        shown = view(hall.poll, latest, "polls/_phone.html")
    if latest and latest.revealed:
        shown["voted"] = latest.votes.count()  # phones spread their requests for a result by this
    body = json.dumps(shown).encode()
    snapshot = Snapshot(f'"{hashlib.sha256(body).hexdigest()[:16]}"', body)
    cache.set(f"feed:{feed}", snapshot, FRESH_SECONDS)
    return snapshot


def view(
    poll: Poll, latest: Round | None, template: str, *, locked: bool = False
) -> dict[str, Any]:
    """A poll as the room may see it now, on a phone or on the screen."""
    state = models.state(latest)
    spread = bool(latest and latest.spread_shown)
    timer = latest.closes_at if latest and state == State.OPEN else None

    def draw() -> str:
        sheet = Sheet(poll.posed, key=state == State.REVEALED, locked=locked or state != State.OPEN)
        chart = results.on_screen(poll, latest) if latest else None
        return render_to_string(template, {"sheet": sheet, "chart": chart, "state": state})

    step = f"{template}:{poll.pk}:{poll.revision}:{latest and latest.pk}:{state}:{spread}"
    step += f":{hash(tuple(poll.hidden))}"
    return {
        "poll": poll.slug,
        "round": latest.number if latest else None,
        "opened": latest.opened_at.timestamp() if latest else None,
        "state": state,
        "spread": spread,
        "closes_at": timer.timestamp() if timer else None,
        "html": cache.get_or_set(step, draw, DRAWN_SECONDS),
    }
