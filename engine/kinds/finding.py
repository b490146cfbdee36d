"""What a check reports. A check is `check(problem, network, budget) -> Finding`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flint import fmpq

from engine.evaluate.exact import Point
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.problem import Problem


@dataclass(frozen=True)
class Finding:
    """Whether the claim holds, with the words, measures and failing input that go with that."""

    holds: bool
    message: str
    # The failing input, one point a tick, so a single point outside sequence problems.
    # It is replayed before it is reported, which also supplies `got` and `expected`.
    witness: tuple[Point, ...] = ()
    measures: dict[str, int | str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # How far the network got from the best constant (0) to right (1), and why, in a sentence.
    progress: fmpq = field(default_factory=fmpq)
    progress_reason: str = ""
    # Figures on held-out points, which a student sees only once grades are released.
    held_out: dict[str, int | str] = field(default_factory=dict)
    # The places of the shown points that are wrong, where the goal allows some to be.
    conceded: frozenset[int] = frozenset()


Check = Callable[[Problem, Network, Budget], Finding]
