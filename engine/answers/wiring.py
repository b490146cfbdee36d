"""Units into a network: names resolved, outputs chosen, loops refused and sizes bounded."""

import difflib
import graphlib
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq

from engine.answers import outputs
from engine.language import tokens
from engine.language.equations import too_many_units
from engine.language.text import excerpt, listed
from engine.model import limits, numbers
from engine.model.activations import THRESHOLDS
from engine.model.decimals import Stored
from engine.model.errors import Rejected
from engine.model.layers import Layer
from engine.model.network import Network, Unit
from engine.model.problem import Problem

_GROWN_BITS = limits.bits(limits.GROWN_DIGITS)
_SMALL_BITS = 1_000


def assemble(units: Sequence[Unit], problem: Problem, chosen: tuple[str, ...] = ()) -> Network:
    """Raises Rejected. A weight of 0 is no connection, and is dropped."""
    check_size(len(units), sum(len(unit.weights) + len(unit.vetoes) for unit in units))
    by_name = _by_name(units, problem)
    known = set(problem.inputs)
    in_order = True
    for unit in units:
        if unit.vetoes and problem.kind != "sequence":
            raise Rejected(
                "A veto (`and not`) is for sequence problems. Use a negative weight.", unit.line
            )
        for name, delay in (*unit.weights, *unit.vetoes):
            if name not in known:
                if name not in by_name:
                    raise Rejected(_unknown(name, problem, by_name), unit.line)
                in_order = in_order and delay > 0
            if delay and problem.kind != "sequence":
                raise Rejected(f"This problem has no ticks, so write {name} alone.", unit.line)
        known.add(unit.name)
        if not all(unit.weights.values()):
            weights = {signal: weight for signal, weight in unit.weights.items() if weight}
            by_name[unit.name] = replace(unit, weights=weights)
    ordered = tuple(by_name.values()) if in_order else _sorted(by_name, problem)
    return Network(problem.inputs, ordered, chosen or outputs.of_problem(units, problem))


def hidden_names(problem: Problem) -> Iterator[str]:
    """h1, h2, … for units that an answer leaves unnamed."""
    taken = {*problem.inputs, *problem.outputs}
    return (name for number in itertools.count(1) if (name := f"h{number}") not in taken)


def check_size(units: int, connections: int) -> None:
    if units > limits.UNITS:
        raise too_many_units()
    if connections > limits.CONNECTIONS:
        raise Rejected(f"An answer may have at most {limits.CONNECTIONS:,} weights.")


def check_weights(count: int) -> None:
    """For weights that stay arrays."""
    if count > limits.WEIGHTS:
        raise Rejected(f"A saved network may have at most {limits.WEIGHTS:,} weights.")


def grown_bits(network: Network) -> int:
    """About how long the longest sum gets as layer multiplies layer, or 0 if surely short.

    Raises Rejected past the limit, since short weights can make a sum too long to hold.
    """
    typed = any(layer.weighted and layer.kernel.dtype == object for layer in network.stack)
    if network.stack and not typed:
        return _stack_bits(network.stack)
    if (
        sum(sum(map(fmpq.height_bits, unit.weights.values())) for unit in network.units)
        < _SMALL_BITS
    ):
        return 0
    denominators: dict[str, int] = {}
    sizes: dict[str, int] = {}
    longest, work = 0, 0
    for unit in network.units:
        denominator, size = int(unit.bias.q), unit.bias.height_bits()
        for (name, _), weight in unit.weights.items():
            part = int(weight.q) * denominators.get(name, 1)
            size = max(size, weight.height_bits() + sizes.get(name, 0))
            if part > 1:
                denominator = math.lcm(denominator, part)
                work += (denominator.bit_length() // _SMALL_BITS) ** 2
            if max(size, denominator.bit_length()) > _GROWN_BITS or work > limits.READING_STEPS:
                raise _too_long(f"The sum of {unit.name}", unit.line)
        longest = max(longest, size, denominator.bit_length())
        if unit.activation not in THRESHOLDS:
            denominators[unit.name], sizes[unit.name] = denominator, size
    return longest


def _stack_bits(stack: Sequence[Layer]) -> int:
    longest = bits = 0
    for number, layer in enumerate(stack, 1):
        factors = (layer.kernel, layer.scale, layer.gain)
        bits = max(bits + sum(map(_bits, factors)), _bits(layer.offset))
        if bits > _GROWN_BITS:
            raise _too_long(f"A sum in layer {number}")
        longest, bits = max(longest, bits), bits * (layer.activation not in THRESHOLDS)
    return longest


def _bits(array: Stored | None) -> int:
    """About the length of the longest numerator or denominator."""
    if array is None or not array.any():
        return 0
    if array.dtype == object:
        return int(max(map(fmpq.height_bits, array.flat)))
    sizes = np.abs(array[array != 0].astype(float))
    whole = array.dtype.kind != "f" or bool((sizes == np.rint(sizes)).all())
    below = 0 if whole else np.finfo(array.dtype).nmant - math.log2(sizes.min())
    return math.ceil(max(math.log2(sizes.max()), below))


def _too_long(what: str, line: int | None = None) -> Rejected:
    return Rejected(
        f"{what} needs too many digits (the limit is {limits.GROWN_DIGITS:,}). "
        "Use simpler weights or fewer layers.",
        line,
    )


def _by_name(units: Sequence[Unit], problem: Problem) -> dict[str, Unit]:
    inputs = set(problem.inputs)
    by_name: dict[str, Unit] = {}
    for unit in units:
        name = unit.name
        if len(name) > limits.NAME_LENGTH or not name.isidentifier():
            fault = f"is not a name of at most {limits.NAME_LENGTH} letters and digits"
        elif name in tokens.RESERVED:
            fault = "is a word of the language"
        elif name in inputs:
            fault = "is an input"
        elif name in by_name:
            fault = f"is already defined on line {by_name[name].line}"
        else:
            by_name[name] = unit
            continue
        raise Rejected(f"`{excerpt(name)}` {fault}. Give this unit another name.", unit.line)
    return by_name


def _unknown(name: str, problem: Problem, units: Collection[str]) -> str:
    if name.lower() in numbers.NOT_FINITE:
        return str(numbers.not_finite(name))
    names = {each.lower(): each for each in [*problem.inputs, *units][:200]}
    close = difflib.get_close_matches(name[: limits.NAME_LENGTH].lower(), names, n=1, cutoff=0.7)
    guess = f" Did you mean {names[close[0]]}?" if close else ""
    return (
        f"`{excerpt(name)}` is neither an input nor a unit.{guess} "
        f"The inputs are {listed(problem.inputs)}."
    )


def _sorted(by_name: dict[str, Unit], problem: Problem) -> tuple[Unit, ...]:
    reads = {
        name: [s.name for s in (*unit.weights, *unit.vetoes) if not s.delay and s.name in by_name]
        for name, unit in by_name.items()
    }
    try:
        return tuple(by_name[name] for name in graphlib.TopologicalSorter(reads).static_order())
    except graphlib.CycleError as error:
        loop = error.args[1][:-1]
        mend = (
            f"A loop needs a delay, as in {loop[0]}[-1]."
            if problem.kind == "sequence"
            else "A unit cannot read its own output, even through others."
        )
        line = by_name[loop[0]].line
        raise Rejected(f"There is a loop through {listed(loop)}. {mend}", line) from None
