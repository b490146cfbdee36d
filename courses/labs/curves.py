"""Pulses and sigmoids approaching a curve."""

from typing import Any

from flint import fmpq
from rest_framework import serializers

import engine
from courses.labs.lab import Frame, Lab, Scene, Settings, menu, slider
from engine.language import write_equations
from engine.language.text import counted
from engine.teaching import from_function

_STEPS = 300_000  # of the engine's budget, most of which goes on refining the worst error
_TARGETS = {
    "parabola": ("A parabola", "x^2"),
    "wave": ("A wave", "(1 + sin(2*pi*x))/2"),
    "shower": ("A short, sharp shower", "exp(-60*(x - 0.4)^2)"),
    "jump": ("A jump", "x/4 + (x >= 0.37)*3/4"),
}


class CurvesSerializer(serializers.Serializer[Any]):
    target = menu("Target", {name: label for name, (label, _) in _TARGETS.items()})
    pieces = slider("Pieces", 1, 40, 4)
    units = menu("Hidden units", {"steps": "Steps", "sigmoids": "Sigmoids"})
    steepness = slider("Steepness", 1, 200, 60, when="units sigmoids")
    tolerance = slider("Tolerance", 1, 40, 10, per=100)


def run(settings: Settings) -> list[Frame]:
    _, target = _TARGETS[settings["target"]]
    problem = engine.parse_problem(
        f'title = "Curve"\nkind = "tolerance"\ninputs = ["x"]\ndomain.x = [0, 1]\n'
        f'tolerance = "{settings["tolerance"]}/100"\ntarget.out = "{target}"'
    )
    steepness = fmpq(settings["steepness"]) if settings["units"] == "sigmoids" else None
    network = from_function(problem, settings["pieces"], steepness)
    verdict = engine.verify(problem, write_equations(network), steps=_STEPS)
    size = counted(len(network.units) - 1, "hidden unit")
    return [
        Frame(
            f"{verdict.verdict.capitalize()}, with {size}. {verdict.message}", [verdict.picture()]
        )
    ]


LAB = Lab(
    slug="curves",
    title="Following a curve",
    summary="Build a staircase of steps or sigmoids, and have it proved within a tolerance.",
    guide="Add pieces until the network stays inside the band. Each verdict covers every "
    "input from 0 to 1.",
    settings=CurvesSerializer,
    run=run,
    scenes={
        "pulses": Scene(
            "Halve the tolerance",
            "Find the fewest pieces that keep within 0.1. Predict how many 0.05 needs, and check.",
            {},
        ),
        "sigmoids": Scene(
            "Soften the steps",
            "Steep sigmoids are nearly a staircase. Turn the steepness down until the "
            "verdict changes. What goes wrong if you keep going?",
            {
                "target": "shower",
                "pieces": 16,
                "units": "sigmoids",
                "steepness": 200,
                "tolerance": 8,
            },
        ),
        "shower": Scene(
            "A sharp peak",
            "Where is the error worst: at the top, or on the flanks? Which pieces are wasted?",
            {"target": "shower", "pieces": 12},
        ),
        "jump": Scene(
            "Break the promise",
            "This target is not continuous. Does any number of sigmoids bring it within 0.3?",
            {"target": "jump", "pieces": 12, "units": "sigmoids", "tolerance": 30},
        ),
    },
)
