"""Hebb's runaway weights beside Sanger's, on one cloud of inputs."""

import cmath
import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from rest_framework import serializers

from courses.labs.lab import Frame, Lab, Scene, Settings, slider
from engine.pictures import (
    INK,
    RIGHT,
    TARGET,
    WIDTH,
    WRONG,
    Chart,
    Picture,
    element,
    legend,
    picture,
    text,
)
from engine.teaching import train_hebb, train_sanger

_POINTS, _PASSES, _EVERY = 60, 5, 10
_START = ((-0.1, 0.3), (0.25, 0.15))
_CENTRE, _UNIT, _EDGE = complex(WIDTH / 2, 165), 80, 2.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOOKS: dict[str, dict[str, Any]] = {
    "Hebb": {"stroke": WRONG, "stroke_width": 2},
    "Sanger 1": {"stroke": TARGET, "stroke_width": 5},
    "Sanger 2": {"stroke": RIGHT, "stroke_width": 3, "stroke_dasharray": "5 3"},
}
_KEY = [(element("path", d="M-11 0h22", **look), name) for name, look in _LOOKS.items()]


class HebbSerializer(serializers.Serializer[Any]):
    angle = slider("Tilt of the cloud, in degrees", 0, 180, 30)
    roundness = slider("Roundness of the cloud", 10, 100, 55, per=100)
    rate = slider("Learning rate", 1, 20, 6, per=100)


def run(settings: Settings) -> list[Frame]:
    cloud = _cloud(settings["angle"], settings["roundness"] / 100)
    inputs, rate = [(point.real, point.imag) for point in cloud] * _PASSES, settings["rate"] / 100
    traces = zip(
        train_hebb(_START[0], inputs, rate), train_sanger(_START, inputs, rate), strict=True
    )
    states = [[complex(*row) for row in (alone, *rows)] for alone, rows in traces][::_EVERY]
    frames = []
    for count, arrows in enumerate(states):
        alone, first, second = (_length(abs(arrow)) for arrow in arrows)
        says = (
            f"After {count * _EVERY} inputs, Hebb's weights have length {alone}. "
            f"Sanger's two have lengths {first} and {second}."
        )
        frames.append(Frame(says, (_plane(cloud, arrows), _lengths(states, count))))
    return frames


def _length(value: float) -> str:
    if value < 1000:
        return f"{value:.2f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_RAISED)}"


def _cloud(angle: int, roundness: float) -> list[complex]:
    """An evenly filled ellipse, small enough that Sanger's rule is stable at every rate offered."""
    disc = [
        cmath.rect(1.9 * math.sqrt((n + 0.5) / _POINTS), n * _GOLDEN_ANGLE) for n in range(_POINTS)
    ]
    random.Random(0).shuffle(disc)
    turn = cmath.rect(1, math.radians(angle))
    return [complex(point.real, point.imag * roundness) * turn for point in disc]


def _at(point: complex) -> str:
    place = _CENTRE + _UNIT * point.conjugate()
    return f"{place.real:.1f} {place.imag:.1f}"


def _plane(cloud: Sequence[complex], arrows: Sequence[complex]) -> Picture:
    dots = "".join(f"M{_at(point)}h0" for point in cloud)
    ring = {"stroke": INK, "stroke_opacity": 0.5, "stroke_dasharray": "2 4", "fill": "none"}
    dot = {"stroke": INK, "stroke_opacity": 0.35, "stroke_width": 6, "stroke_linecap": "round"}
    parts = [
        element("circle", cx=_CENTRE.real, cy=_CENTRE.imag, r=_UNIT, **ring),
        element("path", d=dots, **dot),
    ]
    sentences = []
    for (name, look), arrow in reversed(list(zip(_LOOKS.items(), arrows, strict=True))):
        heading = arrow / abs(arrow)
        tip = heading * min(abs(arrow), _EDGE)
        left, right = (_at(tip - heading * complex(0.14, side)) for side in (0.08, -0.08))
        parts.append(element("path", d=f"M{_at(0)}L{_at(tip)}", **look))
        head = {**look, "stroke_dasharray": "none", "fill": "none"}
        parts.append(element("path", d=f"M{left}L{_at(tip)}L{right}", **head))
        sentences.append(f"{name} points at {math.degrees(cmath.phase(arrow)) % 360:.0f} degrees.")
    if abs(arrows[0]) > _EDGE:
        parts.append(text("Hebb's arrow runs off the picture.", 8, 14, font_size=13))
    entries = [*_KEY, (element("path", d="M0 0h0", **dot), "input")]
    entries.append((element("circle", r=7, **ring), "length 1"))
    key, bottom = legend(entries, 2 * _CENTRE.imag)
    return picture(WIDTH, bottom + 2, " ".join(sentences), *parts, key)


def _lengths(states: Sequence[Sequence[complex]], now: int) -> Picture:
    chart = Chart(34, 24, 370, 150, (0, _POINTS * _PASSES), (0, 4))
    parts = [text("length of the weights", chart.left, 15), chart.frame("inputs seen")]
    seen, top = np.arange(now + 1.0) * _EVERY, chart.up[1]
    for lengths, look in zip(np.abs(states[: now + 1]).T, _LOOKS.values(), strict=True):
        # Only Hebb's line leaves the chart, and it never falls. It stops where it crosses the top.
        across = np.where(lengths > top, np.interp(top, lengths, seen), seen)
        places = zip(chart.x(across), chart.y(np.minimum(lengths, top)), strict=True)
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        parts.append(element("polyline", points=line, fill="none", **look))
    alternative = f"The three lengths over the first {now * _EVERY} inputs."
    return picture(WIDTH, chart.bottom + 40, alternative, *parts)


LAB = Lab(
    slug="hebb",
    title="Hebb beside Sanger",
    summary="Watch one rule's weights run away, and the other's find the shape of the data.",
    guide="Each dot is an input, and each arrow is a unit's weights. Press Play to feed the "
    "inputs in, one after another.",
    settings=HebbSerializer,
    run=run,
    scenes={
        "runaway": Scene(
            "The runaway",
            "Hebb's arrow and Sanger's first start out the same. Do they part in length, in "
            "direction, or in both?",
            {},
        ),
        "slow": Scene(
            "Slow it down",
            "Does a tiny learning rate cure Hebb's rule, or only put off the trouble?",
            {"rate": 1},
        ),
        "thin": Scene(
            "A thin cloud",
            "Why does Sanger's second arrow grow so slowly now? Think of how large $y_2$ can be.",
            {"angle": 140, "roundness": 20},
        ),
        "round": Scene(
            "No favourite direction",
            "A round cloud varies equally in every direction. What do Sanger's two arrows still "
            "agree on?",
            {"roundness": 100, "rate": 10},
        ),
    },
)
