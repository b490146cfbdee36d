"""Deep linking: the links that an instructor chooses go back to the platform, signed."""

from collections.abc import Sequence
from typing import Any, cast

from pylti1p3.deep_link import DeepLink

from courses.errors import Refused
from courses.federation import calls
from grader.lti import services, vocabulary
from grader.lti.launches import Launch
from grader.lti.models import Context
from grader.lti.work import Work


def response(context: Context, launch: Launch, chosen: Sequence[Work], *, launch_url: str) -> str:
    if len(chosen) > 1 and not launch.choice["multiple"]:
        raise Refused("The platform takes one link here. Choose one.")
    # A second column for the same work would count it twice.
    has_column = {*context.line_items.exclude(url="").values_list("key", flat=True)}
    items = [
        _item(
            work,
            context.name_of(work.key),
            launch_url,
            graded=launch.choice["graded"] and work.key not in has_column,
        )
        for work in chosen
    ]
    settings = cast(Any, launch.choice)
    reply = DeepLink(services.registration(context.platform), launch.deployment, settings)
    claims = {name: v for name, v in reply.get_message_jwt([]).items() if v is not None}
    return reply.encode_jwt(claims | {f"{vocabulary.DEEP_LINKING}content_items": items})


def _item(work: Work, name: str, launch_url: str, *, graded: bool) -> dict[str, Any]:
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": work.title,
        "url": calls.with_query(launch_url, work=name),
        "custom": {"work": name},
        "window": {"targetName": "_blank"},  # Safari gives a frame no cookies
    }
    if graded and work.possible:
        maximum = float(work.possible)
        item["lineItem"] = {"label": work.title, "scoreMaximum": maximum, "resourceId": name}
    return item
