"""One check for each kind of problem."""

from collections.abc import Callable

from engine.kinds import points, truth_table
from engine.kinds.finding import Finding
from engine.kinds.region import check as region
from engine.kinds.sequence import check as sequence
from engine.kinds.tolerance import check as tolerance
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.problem import Kind, Problem

Check = Callable[[Problem, Network, Budget], Finding]

CHECKS: dict[Kind, Check] = {
    "truth-table": truth_table.check,
    "region": region.check,
    "tolerance": tolerance.check,
    "sequence": sequence.check,
    "points": points.check,
}
