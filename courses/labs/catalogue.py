"""The labs, and what a page needs to show one."""

import json
from functools import cache
from typing import Any, NamedTuple

from rest_framework.fields import Field

from courses.api import validated
from courses.labs import circuits, curves, half_planes, hebb, perceptron
from courses.labs.lab import Lab
from engine.pictures import Picture

LABS = {
    lab.slug: lab for lab in (circuits.LAB, hebb.LAB, perceptron.LAB, half_planes.LAB, curves.LAB)
}


class Bench(NamedTuple):
    lab: Lab
    task: str  # Markdown: what the scene asks, if one is named
    controls: list[Field[Any, Any, Any, Any]]
    setup: str  # JSON: the settings to start from, and those of each scene


def embed(slug: str, scene: str = "") -> Bench:
    """Raises ValueError, for the lecture's author, if there is no such lab or scene."""
    if slug not in LABS:
        raise ValueError(f"there is no `{slug}`; use one of {', '.join(LABS)}")
    lab = LABS[slug]
    if scene and scene not in lab.scenes:
        raise ValueError(f"{slug} has no scene `{scene}`; use one of {', '.join(lab.scenes)}")
    scenes = {name: validated(lab.settings, each.settings) for name, each in lab.scenes.items()}
    start = scenes[scene] if scene else validated(lab.settings, {})
    setup = {"settings": start, "scenes": scenes, "startsAtEnd": lab.starts_at_end}
    task = lab.scenes[scene].text if scene else ""
    return Bench(lab, task, list(lab.settings().fields.values()), json.dumps(setup))


@cache
def covers() -> list[tuple[Lab, Picture]]:
    """Each lab, with the picture at which it ends if nothing is changed."""
    return [(lab, lab.run(validated(lab.settings, {}))[-1].pictures[0]) for lab in LABS.values()]
