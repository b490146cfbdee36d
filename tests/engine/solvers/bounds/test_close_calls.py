"""Verdicts by bounds, on claims that lie a hair above and below the truth.

A network's true peak comes from the exact methods if it is made of straight pieces. A network that
rises with both inputs has its peak at a corner, where mpmath gives it.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import fmpq

from engine import catalogue
from engine.evaluate import exact
from engine.kinds import bounding
from engine.kinds.claims.shortfall import Shortfall
from engine.kinds.region.decisions import Decisions
from engine.kinds.tolerance.bracket import Error
from engine.kinds.tolerance.portfolio import Portfolio
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Unit
from engine.solvers.bounds.search import Search
from tests.engine.examples import problem
from tests.engine.solvers.bounds import awkward

BOX = "domain = { x1 = [-1, 0.7], x2 = [0.1, 1] }"
GOALS = {"tolerance": Error, "property": Shortfall, "cutoff": Decisions, "classes": Decisions}
FAMILIES = ("plain", "32 bits", "cancelling", "saturated")
STRAIGHT = ("relu", "leaky_relu", "clip", "abs")
RISING = ("sigmoid", "tanh", "softplus", "elu")
HAIRS = [fmpq(1, 10**digits) for digits in (9, 15, 25)]
STEPS = 60_000


def posed(kind, network, level):
    """The claim, as each kind would put it, that the output stays below a level above 0."""
    inputs = '["x1", "x2"]'
    match kind:
        case "tolerance":
            return problem(f'tolerance = "{level}"\n{BOX}', kind, inputs, 'y1 = "0"'), network
        case "property":
            keys = f'outputs = 1\nclaim = "y1 < {level}"\n{BOX}'
            return problem(keys, kind, inputs, ""), network
        case "cutoff":
            keys = f'cutoff = "{level}"\nmargin = 0.01\n{BOX}'
            return problem(keys, "region", inputs, 'y1 = "x1 > 5"'), network
    rival = Unit("y2", "linear", {}, level)
    both = Network(network.inputs, (*network.units, rival), ("y1", "y2"))
    return problem(f"classes = 2\nmargin = 0.01\n{BOX}", "region", inputs, 'y = "x1 < 5"'), both


@cache
def peaked(family, activation):
    """A network and its peak, which is also its greatest distance from 0."""
    random = np.random.default_rng([FAMILIES.index(family), len(activation)])
    network = awkward.network(random, family, [activation] * 2, outputs=1)
    if activation in RISING:
        layers = [replace(each, kernel=abs(each.kernel)) for each in network.stack]
        network = Network.of_layers(network.inputs, layers, network.outputs)
        ends = [(Fraction(-1), Fraction(1, 10)), (Fraction(7, 10), Fraction(1))]
        least, most = (awkward.fraction(awkward.true_outputs(network, at)[0]) for at in ends)
        lift = int(abs(least)) + 1
        return raised(network, lift), fmpq(round((most + lift) * 10**40), 10**40)
    lift = worst_error(network).ceil()
    return raised(network, lift), worst_error(raised(network, lift))


def raised(network, lift):
    *hidden, last = network.units
    return replace(network, units=(*hidden, replace(last, bias=last.bias + lift)))


def worst_error(network):
    portfolio = Portfolio(posed("tolerance", network, 0)[0], network, Budget())
    portfolio.decide()
    portfolio.measure()
    while portfolio.incumbent.low < portfolio.bound:
        assert portfolio._advance()
    return portfolio.bound


def proved_by_bounds(kind, network, level, steps=STEPS):
    """With no failing point ever confirmed, so that nothing but the bounds stops a proof."""
    budget = Budget(steps)
    goal = GOALS[kind](*posed(kind, network, level), budget)
    try:
        return Search(goal, goal.sides, budget).decide(lambda point: False) is None
    except Undecided:
        return False


def false_proofs(kind, family, activation):
    network, peak = peaked(family, activation)
    return [h for h in HAIRS[1:] if proved_by_bounds(kind, network, peak * (1 - h), 3 * STEPS)]


@pytest.mark.parametrize("activation", STRAIGHT + RISING)
@pytest.mark.parametrize("family", FAMILIES)
def test_bounds_prove_a_claim_with_some_slack_and_never_one_a_hair_short(family, activation):
    network, peak = peaked(family, activation)
    kind = [*GOALS][(FAMILIES.index(family) + (STRAIGHT + RISING).index(activation)) % 4]
    assert not false_proofs(kind, family, activation)
    if family != "cancelling":
        assert proved_by_bounds(kind, network, peak * (1 + fmpq(1, 1000)), 10 * STEPS)


@pytest.mark.parametrize("activation", STRAIGHT)
@pytest.mark.parametrize("kind", GOALS)
def test_the_exact_methods_finish_what_bounds_leave_open(kind, activation, monkeypatch):
    monkeypatch.setattr(bounding, "head_start", lambda *_: STEPS)
    monkeypatch.setattr("engine.kinds.region.check._FEW_IN_THE_PLANE", 0)
    family = FAMILIES[([*GOALS].index(kind) + STRAIGHT.index(activation)) % 4]
    network, peak = peaked(family, activation)
    for hair in (HAIRS[0], -HAIRS[0], HAIRS[-1], -HAIRS[-1], 0):
        asked, answer = posed(kind, network, peak * (1 + hair))
        finding = catalogue.entry(asked.kind).check(asked, answer, Budget())
        assert finding.holds == (hair > 0 or (hair == 0 and kind == "tolerance")), hair
        assert finding.holds or exact.replay(asked, answer, finding.witness).wrong


@pytest.mark.parametrize("kind", GOALS)
def test_without_rounding_a_false_claim_is_proved(kind, monkeypatch):
    cases = [(family, activation) for activation in STRAIGHT for family in FAMILIES]
    for case in cases:
        peaked(*case)
    awkward.without_rounding(monkeypatch)
    awkward.without_gaps(monkeypatch)
    assert any(false_proofs(kind, *case) for case in cases)
