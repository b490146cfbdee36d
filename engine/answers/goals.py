"""What a network must achieve, in words, where a problem's kind and picture do not say it."""

from collections.abc import Iterator

from flint import fmpq

from engine.language.text import counted, listed
from engine.model.data import DataSet
from engine.model.numbers import decimal, nearest_float, typed
from engine.model.problem import Problem
from engine.model.terms import BITS

_MOST_BOUNDS = 8


def describe(problem: Problem) -> Iterator[str]:
    if problem.classes:
        yield (
            f"One output for each of the {problem.classes} classes, in order from 0. The largest "
            "is the network's answer, and a tie is wrong."
        )
    if problem.points:
        yield from _on_points(problem)
    if problem.timed and problem.values != BITS:
        values = listed([_written(value) for value in problem.values])
        yield f"At each tick, each input is one of {values}."
    if problem.ticks:
        yield f"It must be right on every sequence of up to {counted(problem.ticks, 'tick')}."
    if problem.claim_text:
        bounds = [
            f"`{_written(a)} <= {name} <= {_written(b)}`" for name, (a, b) in problem.domain.items()
        ]
        place = f"wherever {' and '.join(bounds)}" if bounds else "at every input"
        place = place if len(bounds) <= _MOST_BOUNDS else "at every point of the domain"
        yield f"The outputs are {listed(problem.outputs)}."
        yield f"`{problem.claim_text}` must hold {place}."


def _on_points(problem: Problem) -> Iterator[str]:
    points = f"the {counted(len(problem.points), 'point')} shown"
    points += ", and on the held-out points too" * bool(problem.held_out)
    if problem.mean_squared_error is not None:
        yield f"A mean squared error of at most {_written(problem.mean_squared_error)} on {points}."
    elif problem.classes or isinstance(problem.points, DataSet):
        share = f"at least {float(100 * problem.accuracy):g}%" if problem.accuracy < 1 else "all"
        right = (
            f"Within {_written(problem.tolerance)} of the label" if problem.tolerance else "Right"
        )
        yield f"{right} on {share} of {points}."


def _written(value: fmpq) -> str:
    """As a decimal if a short one is exact, since that is how goals are usually stated."""
    short = f"{nearest_float(value):.10g}"
    return short if value.height_bits() < 64 and decimal(short) == value else typed(value)
