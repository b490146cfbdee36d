"""What each kind of problem states. A record's fields are the kind's own keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import ClassVar, Literal, NamedTuple, get_args

from flint import fmpq

from engine.model.numbers import ONE, ZERO
from engine.model.syntax import Expression, Number

Kind = Literal["truth-table", "region", "tolerance", "sequence", "points", "property"]
Construction = Literal["truth-table", "polygons", "staircase", "one-unit"]
Domain = dict[str, tuple[fmpq, fmpq]]

BITS = (ZERO, ONE)
TIE = fmpq(-1)  # the class that a network gives when no one output is the largest
MOST_CLASSES = 100
MOST_TICKS = 256


class LabelledPoint(NamedTuple):
    inputs: tuple[fmpq, ...]
    outputs: tuple[fmpq, ...]


class Traits(NamedTuple):
    """What the rest of the engine asks in place of a kind's name. Each kind answers all of it."""

    inputs: Literal["rows", "ticks", "reals", "examples"]  # what the claim ranges over
    goal: Literal["target", "labels", "claim"]  # what says whether an output is right
    measured: bool  # outputs are quantities rather than decisions
    shared_keys: tuple[str, ...]  # those of `Problem`'s own that not every kind takes
    constructions: tuple[Construction, ...]


@dataclass(frozen=True)
class TableTerms:
    kind: ClassVar[Kind] = "truth-table"
    traits: ClassVar = Traits(
        "rows", "target", False, ("target", "cutoff", "classes"), ("truth-table", "one-unit")
    )

    values: tuple[fmpq, ...] = BITS
    tolerance: fmpq = field(default_factory=fmpq)


@dataclass(frozen=True)
class RegionTerms:
    kind: ClassVar[Kind] = "region"
    traits: ClassVar = Traits(
        "reals", "target", False, ("target", "cutoff", "classes"), ("polygons",)
    )

    domain: Domain = field(default_factory=dict)
    margin: fmpq | None = None


@dataclass(frozen=True)
class ToleranceTerms:
    kind: ClassVar[Kind] = "tolerance"
    traits: ClassVar = Traits("reals", "target", True, ("target", "cutoff"), ("staircase",))

    domain: Domain = field(default_factory=dict)
    tolerance: fmpq = field(default_factory=fmpq)


@dataclass(frozen=True)
class SequenceTerms:
    kind: ClassVar[Kind] = "sequence"
    traits: ClassVar = Traits("ticks", "target", False, ("target", "cutoff"), ())

    state: dict[str, Expression] = field(default_factory=dict)
    values: tuple[fmpq, ...] = BITS
    ticks: int | None = None  # the longest sequence that the claim covers


@dataclass(frozen=True)
class PointsTerms:
    kind: ClassVar[Kind] = "points"
    traits: ClassVar = Traits(
        "examples", "labels", False, ("outputs", "data", "cutoff", "classes"), ("one-unit",)
    )

    points: Sequence[LabelledPoint] = field(default=(), repr=False)
    held_out: Sequence[LabelledPoint] = field(default=(), repr=False)
    accuracy: fmpq = field(default_factory=lambda: ONE)
    tolerance: fmpq = field(default_factory=fmpq)
    mean_squared_error: fmpq | None = None


@dataclass(frozen=True)
class PropertyTerms:
    kind: ClassVar[Kind] = "property"
    traits: ClassVar = Traits("reals", "claim", True, ("outputs",), ())

    domain: Domain = field(default_factory=dict)
    claim: Expression = field(default_factory=lambda: Number(ONE))  # over inputs and outputs
    claim_text: str = ""


Terms = TableTerms | RegionTerms | ToleranceTerms | SequenceTerms | PointsTerms | PropertyTerms


def record(kind: Kind) -> type[Terms]:
    return _RECORDS[kind]


def keys(kind: Kind) -> frozenset[str]:
    """The keys that this kind takes, beside those of every problem."""
    return frozenset(
        (*(each.name for each in fields(record(kind))), *record(kind).traits.shared_keys)
    )


_RECORDS: dict[Kind, type[Terms]] = {each.kind: each for each in get_args(Terms)}
