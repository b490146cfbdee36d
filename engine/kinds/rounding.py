"""Keeps the rounding of an answer's irrational constants from deciding its verdict.

A rounded constant is told by its length: nothing that people type has so many digits.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from flint import arb, fmpq

from engine.evaluate import exact
from engine.evaluate.work import attempt
from engine.kinds import second_look
from engine.kinds.finding import Check, Finding, Point
from engine.model import numbers
from engine.model.activations import THRESHOLDS
from engine.model.budget import QUICK, Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Unit
from engine.model.numbers import SIGNIFICANT_DIGITS, ZERO
from engine.model.problem import Problem

_LONG_BITS = 100
_SHORT_BITS = 48
_BLUR = fmpq(1, 10 ** (SIGNIFICANT_DIGITS - 2))  # more than a few roundings move a number
_SLACK = fmpq(1, 10 ** (SIGNIFICANT_DIGITS - 20))
_MOST_TRIED = 16


def without_common_factors(network: Network) -> tuple[Network, tuple[str, ...]]:
    """The same network with `(x + y)/sqrt(2) >= 7/sqrt(2)` as `x + y >= 7`, and a note on it."""
    units = tuple(map(_rescaled, network.units))
    names = [new.name for new, old in zip(units, network.units, strict=True) if new is not old]
    if not names:
        return network, ()
    note = f"A common irrational factor was divided out of {', '.join(names[:6])}"
    return replace(network, units=units), (note + ("." if len(names) <= 6 else " and others."),)


def _rescaled(unit: Unit) -> Unit:
    given = [number for number in (*unit.weights.values(), unit.bias) if number]
    if unit.activation not in THRESHOLDS or len(given) < 2 or not all(map(_is_long, given)):
        return unit

    def ratio(number: fmpq) -> fmpq:
        share = number / abs(given[0])
        blur = abs(share) * _BLUR
        return numbers.simplest_between(share - blur, share + blur) if share else ZERO

    weights, bias = {name: ratio(weight) for name, weight in unit.weights.items()}, ratio(unit.bias)
    if any(number.height_bits() > _SHORT_BITS for number in (bias, *weights.values())):
        return unit
    return replace(unit, weights=weights, bias=bias)


def wary(check: Check) -> Check:
    """A check that refutes only at an input which fails however the constants were rounded."""

    def checked(problem: Problem, network: Network, budget: Budget) -> Finding:
        finding = check(problem, network, budget)
        if finding.holds or not finding.witness:
            return finding
        blurred = _blurred(network)
        if _surely_fails(problem, blurred, finding.witness):
            return finding
        for ticks in _other_suspects(problem, network, finding, check, budget):
            if second_look.fails(problem, network, ticks) and _surely_fails(
                problem, blurred, ticks
            ):
                message = "The network is wrong at the input shown."
                return replace(finding, message=message, witness=tuple(ticks))
        raise Undecided(
            f"With its irrational constants rounded to {SIGNIFICANT_DIGITS} digits the network "
            "fails by a hair, so it may be exactly right. Write it with fractions, or leave it "
            "some room."
        )

    return checked


def _is_long(number: fmpq) -> bool:
    return number.height_bits() > _LONG_BITS


def _blurred(network: Network) -> Network:
    """With an enclosure for each rounded number. Only the exact evaluator can run it."""

    def blur(number: fmpq) -> Any:
        return arb(number, abs(number) * _BLUR) if _is_long(number) else number

    with numbers.precision(512):
        units = [
            replace(
                unit, weights={s: blur(w) for s, w in unit.weights.items()}, bias=blur(unit.bias)
            )
            for unit in network.units
        ]
    return replace(network, units=tuple(units))


def _surely_fails(problem: Problem, blurred: Network, ticks: second_look.Ticks) -> bool:
    try:
        return exact.replay(problem, blurred, ticks, shown=False).wrong
    except Undecided:
        return False


def _other_suspects(
    problem: Problem, network: Network, finding: Finding, check: Check, budget: Budget
) -> Iterator[second_look.Ticks]:
    """Where an easier claim fails, the first witness's neighbours, and a few plain inputs."""
    if problem.traits.inputs == "reals":
        if problem.claim is None:
            margin = None if problem.traits.measured else (problem.margin or ZERO) + _SLACK
            tolerance = problem.tolerance + _SLACK if problem.traits.measured else ZERO
            easier, witness = problem.but(margin=margin, tolerance=tolerance), None
            with attempt(budget, 10 * QUICK) as share:
                witness = check(easier, network, share).witness
            yield from [witness] if witness else []
        yield from ([point] for point in islice(_neighbours(finding.witness[0]), _MOST_TRIED))
    if problem.accuracy == 1 and problem.mean_squared_error is None:
        yield from islice(second_look.plain_inputs(problem, finding), _MOST_TRIED)


def _neighbours(point: Point) -> Iterator[Point]:
    for name, value in point.items():
        for side in (1, -1):
            ends = sorted([value + side * _SLACK, value + side * _SLACK * 10**20])
            yield point | {name: numbers.simplest_between(*ends)}
