"""How far a refuted network got from the best constant answer towards the target."""

from flint import fmpq

from engine.evaluate.work import attempt
from engine.kinds.region import planar
from engine.kinds.region.outcome import Outcome, about
from engine.kinds.region.samples import Sample
from engine.model.budget import QUICK, Budget
from engine.model.network import Network
from engine.model.numbers import ZERO
from engine.model.problem import Problem
from engine.solvers.planar.splitting import split

# A network that is wrong only on an edge has no wrong area, and is still not right.
MOST = fmpq(19, 20)
_SAMPLES = 20_000


def progress(problem: Problem, network: Network, outcome: Outcome) -> tuple[fmpq, str]:
    area = outcome.area
    baseline = None if area is None else _best_constant(problem)
    if baseline is not None and area is not None:
        if isinstance(area, str):
            return (
                ZERO,
                "Yours is wrong on an unbounded area, unlike the best constant output.",
            )
        return _gain(area, baseline), (
            f"The best constant output is wrong on an area of {about(baseline)}, and yours "
            f"{f'on {about(area)}' if area < baseline else 'is no better'}."
        )
    wrong, constant, total = Sample(problem, network, _SAMPLES).errors()
    return _gain(fmpq(wrong), fmpq(constant)), (
        f"Of {total:,} points spread round the target, the best constant output gets {constant:,} "
        f"wrong, and yours {f'gets {wrong:,} wrong' if wrong < constant else 'is no better'}."
    )


def _gain(wrong: fmpq, baseline: fmpq) -> fmpq:
    if wrong >= baseline:
        return ZERO
    return min(MOST, fmpq(((1 - wrong / baseline) * 10_000).floor(), 10_000))


def _best_constant(problem: Problem) -> fmpq | None:
    """The least area that a constant answer gets wrong, if that is finite and cheap to find."""
    with attempt(Budget(), 10 * QUICK) as budget:
        circuit = planar.circuit_for(problem, budget)
        sums = [circuit.expression(target) for target in problem.target.values()]
        judged = [] if problem.where is None else [circuit.condition(problem.where)]
        areas: dict[tuple[fmpq, ...], fmpq] = {}
        unbounded = set()
        for cell, forms in split(circuit, sums + judged, planar.domain(problem), budget):
            budget.spend(10 * cell.cost())
            if any(a or b for a, b, _ in forms):
                return None
            if not judged or forms[-1][2]:
                values, size = tuple(c for _, _, c in forms), cell.area()
                areas[values] = areas.get(values, fmpq()) + (size or 0)
                if size is None:
                    unbounded.add(values)
        if areas and len(unbounded) <= 1:
            best = max(unbounded or areas, key=areas.__getitem__)
            return sum(areas.values(), fmpq()) - areas[best]
    return None
