"""A plane of labelled points, and a choice of learners."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from flint import fmpq
from rest_framework import serializers

from courses.labs import board, learners
from courses.labs.lab import Frame, Lab, Scene, Settings, ShortList, menu, slider
from courses.labs.learners import Moment
from engine.pictures import INK, TARGET, WIDTH, WRONG, Picture, element, picture, text
from engine.teaching import Example

MOST_POINTS = 40
_LAYERED = "learner rosenblatt backpropagation"


def _log(storms: Iterable[tuple[int, int]], calms: Iterable[tuple[int, int]]) -> list[Settings]:
    labelled = [(place, True) for place in storms] + [(place, False) for place in calms]
    ordered = sorted(labelled, key=lambda each: (each[0][1], each[0][0]))
    return [{"x": x, "y": y, "storm": storm} for (x, y), storm in ordered]


_WIDE = _log(
    [(-4, -1), (-3, -3), (-1, -4), (-5, 1), (-2, -2)],
    [(1, 3), (4, -1), (3, 3), (-2, 3), (2, -3), (0, 0)],
)
_NARROW = _log(
    [(-4, 1), (-3, -2), (-1, -4), (0, 1), (1, -3)], [(1, 2), (4, -1), (3, 3), (-1, 5), (2, -2)]
)
_XOR = _log(
    [(-3, 3), (-2, 2), (-4, 2), (3, -3), (2, -2), (2, -4)],
    [(3, 3), (2, 2), (4, 2), (-3, -3), (-2, -2), (-2, -4)],
)
_ARC = ((4, 0), (3, 2), (2, 3), (0, 4), (-2, 3), (-3, 2))
_RING = _log(
    [(0, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)],
    [(side * x, side * y) for side in (1, -1) for x, y in _ARC],
)


class ReadingSerializer(board.PlaceSerializer):
    storm = serializers.BooleanField()


class PerceptronSerializer(serializers.Serializer[Any]):
    points = ShortList(
        child=ReadingSerializer(),
        max_length=MOST_POINTS,
        default=_WIDE,
        validators=[board.distinct],
        error_messages={"max_length": f"The board holds {MOST_POINTS} points. Remove one first."},
        style={"control": "points"},
    )
    learner = menu(
        "Learner",
        {
            "plus-minus": "Perceptron, ±1 rule",
            "zero-one": "Perceptron, 0/1 rule",
            "rosenblatt": "Rosenblatt's three stages",
            "backpropagation": "Backpropagation",
        },
    )
    association = slider("Association units", 1, 24, 16, when="learner rosenblatt")
    hidden = slider("Hidden units", 1, 8, 4, when="learner backpropagation")
    seed = slider("Random start", 1, 20, 2, when=_LAYERED)


def run(settings: Settings) -> list[Frame]:
    examples = [Example((fmpq(p["x"]), fmpq(p["y"])), p["storm"]) for p in settings["points"]]
    if len({example.fires for example in examples}) < 2:
        waiting = Moment("Add at least one storm and one calm point.", "", [], [], ("", 0))
        return [Frame(waiting.says, [_board(examples, waiting)])]
    return [
        Frame(moment.says, [_board(examples, moment), _gauge(*moment.gauge)])
        for moment in _moments(examples, settings)
    ]


def _moments(examples: Sequence[Example], settings: Settings) -> Iterator[Moment]:
    match settings["learner"]:
        case "rosenblatt":
            return learners.three_stages(examples, settings["association"], settings["seed"])
        case "backpropagation":
            return learners.hidden_layer(examples, settings["hidden"], settings["seed"])
    return learners.one_unit(examples, settings["learner"])


def _mark(storm: bool, x: float = 0, y: float = 0) -> str:
    if storm:
        return element("path", d=f"M{x:g} {y - 10:g}l10 17h-20z", fill=WRONG, stroke=INK)
    return element("circle", cx=x, cy=y, r=8, fill=TARGET, stroke=INK)


def _ring(x: float, y: float, radius: float) -> str:
    return element("circle", cx=x, cy=y, r=radius, fill="none", stroke=INK, stroke_width=2)


def _board(examples: Sequence[Example], moment: Moment) -> Picture:
    spots = [board.spot(*example.inputs) for example in examples]
    marks = [_mark(example.fires, *spot) for example, spot in zip(examples, spots, strict=True)]
    rings = [_ring(*spots[index], 16) for index in moment.ringed]
    key = [(_mark(True), "storm"), (_mark(False), "calm"), (_ring(0, 0, 8), "mistake"), board.FIRES]
    listed = (f"{'Storm' if fires else 'Calm'} at ({x}, {y})." for (x, y), fires in examples)
    alternative = " ".join(listed) or "An empty board."
    return board.draw(alternative, [*key, *moment.key], moment.markup, *marks, *rings)


def _gauge(words: str, share: float) -> Picture:
    bar = {"x": 8, "y": 24, "height": 10, "rx": 5}
    width = WIDTH - 16
    return picture(
        WIDTH,
        38,
        words,
        text(words, 8, 16, font_size=14),
        element("rect", width=width, fill=INK, fill_opacity=0.12, **bar),
        element("rect", width=width * min(share, 1), fill=TARGET, **bar),
    )


LAB = Lab(
    slug="perceptron",
    title="Learning from mistakes",
    summary="Lay out a storm log, and see what a perceptron or a hidden layer makes of it.",
    guide="Tap the board to add a point, or tap a point to remove it. Press Play to watch the "
    "learning from the start.",
    settings=PerceptronSerializer,
    run=run,
    scenes={
        "zero-one": Scene(
            "Any line will do",
            "The rule stops at the first line that works. Add a storm just on the wrong side of "
            "it, and watch it learn again. Can you place one that no line can cope with?",
            {"learner": "zero-one"},
        ),
        "narrow": Scene(
            "A narrow margin",
            "Remove the points nearest the dashed line, one at a time. How do the mistakes and "
            "the bound respond? Can you make the mistakes exceed the bound?",
            {"points": _NARROW},
        ),
        "xor": Scene(
            "No line at all",
            "These points are laid out like XOR. Does the line ever come to rest?",
            {"points": _XOR},
        ),
        "rosenblatt": Scene(
            "Random features",
            "The faint lines never move: only their votes are learned. How few of them can "
            "manage, with a lucky start?",
            {"points": _XOR, "learner": "rosenblatt"},
        ),
        "hidden-layer": Scene(
            "Learned features",
            "Each faint line is a hidden unit, and learning moves it. How few can close a "
            "fence right round the storms? Does every random start find it?",
            {"points": _RING, "learner": "backpropagation"},
        ),
    },
)
