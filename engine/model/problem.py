"""A problem as the checks see it: parsed, validated, and with its variant drawn."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from flint import fmpq

from engine.model.activations import Activation
from engine.model.network import Signal, Unit
from engine.model.syntax import Expression

Kind = Literal["truth-table", "region", "tolerance", "sequence", "points"]
Gate = Literal["and", "or", "not", "nand", "nor"]
Construction = Literal["truth-table", "polygons", "staircase", "one-unit"]
Slot = tuple[str, Signal | None]  # a unit's weight on a signal, or its bias


class LabelledPoint(NamedTuple):
    inputs: tuple[fmpq, ...]
    outputs: tuple[fmpq, ...]


@dataclass(frozen=True)
class Frozen:
    """A network with blanks: `units` with every blank at 0, and what each blank adds at 1."""

    text: str
    units: tuple[Unit, ...]
    blanks: dict[str, dict[Slot, fmpq]]
    values: tuple[fmpq, ...]  # what a blank may be; any number if empty


@dataclass(frozen=True)
class Architecture:
    """The `[network]` table. An empty list of activations allows all."""

    hidden: tuple[Activation, ...] = ()
    output: tuple[Activation, ...] = ()
    max_units: int | None = None
    max_depth: int | None = None
    max_width: int | None = None
    skip: bool = True
    mcculloch_pitts: bool = False
    max_fan_in: int | None = None
    gates: tuple[Gate, ...] = ()
    clocked: bool = False
    frozen: Frozen | None = None


@dataclass(frozen=True)
class Problem:
    title: str
    kind: Kind
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    # Except in a sequence problem, targets and `where` mention inputs alone.
    target: dict[str, Expression] = field(default_factory=dict)
    where: Expression | None = None
    domain: dict[str, tuple[fmpq, fmpq]] = field(default_factory=dict)
    values: tuple[fmpq, ...] = (fmpq(0), fmpq(1))
    tolerance: fmpq = field(default_factory=fmpq)
    margin: fmpq | None = None
    cutoff: fmpq | None = None
    state: dict[str, Expression] = field(default_factory=dict)
    points: tuple[LabelledPoint, ...] = field(default=(), repr=False)
    held_out: tuple[LabelledPoint, ...] = field(default=(), repr=False)
    accuracy: fmpq = field(default_factory=lambda: fmpq(1))
    architecture: Architecture = Architecture()
    partial_credit: fmpq = field(default_factory=fmpq)  # the most that a refuted answer earns
    statement: str = ""
    starter: str = ""
    hints: tuple[str, ...] = ()
    # The reference answer is written out or else constructed: ask `reference_answer` for either.
    solution: str = field(default="", repr=False)
    construction: Construction | None = None
    varied: bool = False
