"""A problem as the checks see it: parsed, validated, and with its variant drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, assert_never, get_args

from flint import fmpq

from engine.model.activations import Activation
from engine.model.data import DataSet
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ZERO
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number
from engine.model.terms import (
    BITS,
    Construction,
    Domain,
    Kind,
    LabelledPoint,
    Terms,
    Traits,
    record,
)

Gate = Literal["and", "or", "not", "nand", "nor"]
Slot = tuple[str, Signal | None]  # a unit's weight on a signal, or its bias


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
    min_depth: int | None = None
    layers: tuple[int, ...] = ()
    max_parameters: int | None = None


# What each term reads as on a problem of a kind that does not state it.
_TERMS: dict[str, Any] = {
    name: value for each in get_args(Terms) for name, value in vars(each()).items()
} | {"claim": None}

# The arguments after `outputs`, for callers that give them by position.
_POSITIONS = (
    "target", "where", "domain", "values", "tolerance", "margin", "cutoff", "state", "points",
    "held_out", "accuracy", "architecture", "partial_credit", "statement", "starter", "hints",
    "solution", "construction", "varied",
)  # fmt: skip


@dataclass(frozen=True, init=False)
class Problem:
    """What all kinds share, and `terms`, the record of what this kind alone states.

    A term can also be read, given to the constructor or replaced by its own name.
    """

    title: str
    kind: Kind
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    terms: Terms
    # Except in a sequence problem, targets and `where` mention inputs alone.
    target: dict[str, Expression] = field(default_factory=dict)
    where: Expression | None = None
    cutoff: fmpq | None = None
    classes: int | None = None  # the one output is a class number below this
    architecture: Architecture = Architecture()
    partial_credit: fmpq = field(default_factory=fmpq)  # the most that a refuted answer earns
    statement: str = ""
    starter: str = ""
    hints: tuple[str, ...] = ()
    # The reference answer is written out or else constructed: ask `reference_answer` for either.
    solution: str | bytes = field(default="", repr=False)
    solution_activations: str | None = field(default=None, repr=False)  # if its file has none
    construction: Construction | None = None
    varied: bool = False
    # Terms of other kinds that a caller has set. A problem file never has any.
    spare: dict[str, Any] = field(default_factory=dict, repr=False)

    if TYPE_CHECKING:  # every term as an attribute, which the constructor sets
        domain: Domain = field(init=False)
        values: tuple[fmpq, ...] = field(init=False)
        tolerance: fmpq = field(init=False)
        margin: fmpq | None = field(init=False)
        state: dict[str, Expression] = field(init=False)
        ticks: int | None = field(init=False)
        points: Sequence[LabelledPoint] = field(init=False)
        held_out: Sequence[LabelledPoint] = field(init=False)
        accuracy: fmpq = field(init=False)
        mean_squared_error: fmpq | None = field(init=False)
        claim: Expression | None = field(init=False)
        claim_text: str = field(init=False)

    def __init__(
        self,
        title: str,
        kind: Kind,
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
        *positional: Any,
        **given: Any,
    ) -> None:
        given.update(zip(_POSITIONS[: len(positional)], positional, strict=True))
        stated = {
            **(vars(given.pop("terms")) if "terms" in given else {}),
            **given.pop("spare", {}),
        }
        stated.update({name: given.pop(name) for name in given.keys() & _TERMS})
        if unknown := given.keys() - Problem.__dataclass_fields__:
            raise TypeError(f"A problem has no {unknown.pop()!r}.")
        own = record(kind).__dataclass_fields__
        terms = record(kind)(**{name: stated.pop(name) for name in stated.keys() & own})
        spare = {name: value for name, value in stated.items() if value != _TERMS[name]}
        vars(self).update({"target": {}, "partial_credit": ZERO} | given, spare=spare, terms=terms)
        vars(self).update(title=title, kind=kind, inputs=inputs, outputs=outputs)
        vars(self).update(_TERMS | spare | vars(terms))

    def but(self, **changes: Any) -> "Problem":
        """`dataclasses.replace`, which a type checker would hold to the shared fields."""
        return replace(self, **changes)

    @property
    def traits(self) -> Traits:
        traits: Traits = self.terms.traits
        return traits

    @property
    def timed(self) -> bool:
        """Whether the input is a sequence, so that signals can be delayed."""
        return self.traits.inputs == "ticks"

    @cached_property
    def choices(self) -> int | None:
        """Among how many outputs a network may answer with its largest, if it may at all."""
        if self.classes or len(self.outputs) != 1:
            return self.classes
        match self.traits.goal:
            case "target":
                target = self.target.get(self.outputs[0])
                binary = target is not None and _is_binary(target, self)
            case "labels":
                binary = self.mean_squared_error is None and all(
                    label in BITS for label in DataSet.of(self.points).labels.flat
                )
            case "claim":
                binary = False
            case _ as unknown:
                assert_never(unknown)
        return 2 if binary else None

    def by_largest(self, network: Network) -> bool:
        """Whether this network has an output for each class, in place of the problem's one."""
        return len(network.outputs) > len(self.outputs)


def _is_binary(tree: Expression, problem: Problem) -> bool:
    """Whether an expression's form shows that it is always 0 or 1."""
    match tree:
        case Number(value):
            return value in BITS
        case Name(name):
            bits = problem.traits.inputs in ("rows", "ticks") and problem.values == BITS
            if name in problem.inputs:
                return bits
            signal = problem.state.get(name)
            return isinstance(signal, Apply) and signal.operator in LOGIC
        case Apply("%", (whole, Number(divisor))) if divisor == 2:
            terms = whole.arguments if isinstance(whole, Apply) and whole.operator == "+" else ()
            return all(_is_binary(term, problem) for term in terms or (whole,))
        case Apply("if", (_, *parts)) | Apply("*" | "min" | "max", (*parts,)):
            return all(_is_binary(part, problem) for part in parts)
        case Apply("+", (Number(one), Apply("neg", (part,)))) if one == 1:
            return _is_binary(part, problem)
        case Apply(operator):
            return operator in LOGIC
    return True
