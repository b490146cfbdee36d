"""The one table of kinds: each kind's keys, check and picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, assert_never

from engine.kinds import classes, points, properties, truth_table
from engine.kinds.finding import Check, Point
from engine.kinds.region import check as region
from engine.kinds.sequence import check as sequence
from engine.kinds.tolerance import check as tolerance
from engine.model import terms
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.terms import Kind
from engine.pictures import claim, curve, guarded, plane, table, timing
from engine.pictures import points as examples
from engine.pictures.svg import Picture


class Drawing(Protocol):
    def __call__(
        self,
        problem: Problem,
        network: Network | None,
        witness: Sequence[Point] = (),
        *,
        compare: bool = True,
    ) -> Picture: ...


@dataclass(frozen=True)
class Entry:
    terms: type[terms.Terms]  # its keys and traits
    check: Check
    draw: Drawing


def entry(kind: Kind) -> Entry:
    """A `match`, so that a kind without an entry fails the type check."""
    match kind:
        case "truth-table":
            return Entry(terms.TableTerms, classes.lifted(truth_table.check), table.draw)
        case "region":
            return Entry(terms.RegionTerms, classes.lifted(region.check), plane.draw)
        case "tolerance":
            return Entry(terms.ToleranceTerms, classes.lifted(tolerance.check), curve.draw)
        case "sequence":
            return Entry(terms.SequenceTerms, classes.lifted(sequence.check), timing.draw)
        case "points":
            return Entry(terms.PointsTerms, points.check, examples.draw)
        case "property":
            return Entry(terms.PropertyTerms, properties.check, claim.draw)
    assert_never(kind)


def behaviour(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    """The network beside the target, or alone without `compare`, with the witness marked."""
    draw = entry(problem.kind).draw
    return guarded(lambda: draw(problem, network, witness, compare=compare))


def target(problem: Problem) -> Picture:
    return behaviour(problem, None)
