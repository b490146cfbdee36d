from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from engine.model.budget import Budget
from engine.solvers.discrete import decisions, rows
from engine.solvers.discrete.circuit import Circuit
from tests.engine.solvers.discrete import oracle


def long_and_nearly_tied(random):
    """Weights whose leading digits cancel, so that the last limb has to decide."""
    return lambda: Fraction(
        random.randint(-1, 1) * 10**50 + random.randint(-1, 1) * 10**25 + random.randint(-1, 1)
    )


def tallied(groups):
    counts, firsts = Counter(), {}
    for value, count, first in groups:
        counts[value] += count
        firsts[value] = min(first, firsts.get(value, first))
    return counts, firsts


@pytest.mark.parametrize("method", ["diagram", "blocks", "sorted blocks"])
@pytest.mark.parametrize("long", [False, True])
def test_each_method_counts_the_rows_that_plain_fractions_count(method, long, monkeypatch):
    monkeypatch.setattr(rows, "_WORTH_SORTING", 0 if method == "sorted blocks" else 10**9)
    monkeypatch.setattr("engine.solvers.discrete.bulk.MOST_ROWS", 16)
    for seed in range(60):
        random = Random(seed)
        values = random.choice([[0, 1], [-1, 1], [-1, 0, 1]])
        inputs = [f"x{n}" for n in range(random.randint(1, 9 - 2 * len(values) + 1))]
        network = oracle.random_network(
            random,
            inputs,
            random.randint(1, 6),
            oracle.THRESHOLDS if long else oracle.PIECEWISE,
            number=long_and_nearly_tied(random) if long else None,
        )
        budget = Budget()
        circuit = Circuit(budget)
        forms = [circuit.input(min(values), max(values)) for _ in inputs]
        (output,) = circuit.network(network, forms)
        root = circuit.root(output)
        order = decisions.deepest_first(circuit, root)
        if method == "diagram":
            groups = decisions.groups(circuit, root, values, order, budget)
        else:
            groups = rows._listed(circuit, root, values, sorted(order), budget)
        expected = oracle.table(network, values).values()
        assert tallied(groups) == tallied(
            (value * output.scale, 1, row) for row, (value,) in enumerate(expected)
        ), seed
