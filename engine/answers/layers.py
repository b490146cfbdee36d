"""Weight matrices and bias vectors into units: paired by name, put in order and turned to fit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from engine.answers import architecture, arrays, wiring
from engine.answers.arrays import Array
from engine.language.text import counted, excerpt
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.network import Signal, Unit
from engine.model.numbers import ZERO
from engine.model.problem import Problem

_WORD = re.compile(r"[θΘ]|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]{1,9}")
_ROLES = {
    **dict.fromkeys(("w", "weight", "weights", "kernel", "coef", "coefs"), "weights"),
    **dict.fromkeys(("b", "bias", "biases", "intercept", "intercepts"), "bias"),
    **dict.fromkeys(("t", "θ", "theta", "threshold", "thresholds"), "threshold"),
    **dict.fromkeys(("f", "act", "activation"), "activation"),
}
_SHORTHAND = re.compile(r"([WwBb])([hoxy]{1,2}|in|out)")  # Wh, bo, Wxh, Wout
_RENAME = "Name the arrays W1, b1, W2, b2 and so on."

Key = tuple[tuple[int, int | str], ...]  # sorts 2 before 10


@dataclass
class Layer:
    name: str
    weights: Array
    offset: Array | None = None
    threshold: bool = False  # the offset is a threshold, not a bias
    activation: Activation | None = None


@dataclass(frozen=True)
class Draft:
    """What each reader makes of an answer."""

    units: Sequence[Unit]
    notes: Sequence[str] = ()


def role(name: str) -> tuple[str | None, Key]:
    """What an array is, and which layer it is for: `fc1.bias` is the bias of `fc1`."""
    short = _SHORTHAND.fullmatch(name)
    words = [word.lower() for word in (short.groups() if short else _WORD.findall(name[:200]))]
    # In `b.weight` and `w_t`, the longer and then the earlier word tells the role.
    telling = max((word for word in words if word in _ROLES), key=len, default=None)
    if telling:
        words.remove(telling)
    key = tuple((0, int(word)) if word.isdigit() else (1, word) for word in words)
    return _ROLES[telling] if telling else None, key


def from_named(
    named: Mapping[str, Array],
    problem: Problem,
    budget: Budget,
    activations: Mapping[Key, Activation] | None = None,
) -> Draft:
    arrays.check_count(len(named))
    for name in named:
        if name.endswith(("running_mean", "moving_mean")):
            raise Rejected("Batch normalisation is not read. Use linear layers and activations.")
    roles = {name: role(name) for name in sorted(named, key=lambda name: role(name)[1])}
    if not any(kind for kind, _ in roles.values()):
        return from_layers(_by_position({name: named[name] for name in roles}, problem), problem)
    layers = _by_name(named, roles)
    for key, activation in (activations or {}).items():
        if key not in layers:
            raise Rejected("Say which layer each activation is for, as in f1 = relu for W1.")
        layers[key].activation = activation
    return from_layers(_in_order(list(layers.values()), problem, budget), problem)


def from_layers(layers: Sequence[Layer], problem: Problem) -> Draft:
    wiring.check_size(0, sum(layer.weights.size for layer in layers))
    if misfit := _misfit(layers, problem):
        raise Rejected(misfit)
    turned, notes = _orient(layers, len(problem.inputs))
    units: list[Unit] = []
    hidden = wiring.hidden_names(problem)
    sources = [Signal(name) for name in problem.inputs]
    assumed: dict[str, Activation] = {}
    for layer, turn in zip(layers, turned, strict=True):
        weights = arrays.exact(layer.name, layer.weights.T if turn else layer.weights)
        rows = weights.reshape(-1, len(sources)).tolist()
        wiring.check_size(len(units) + len(rows), 0)
        if layer.offset is None:
            notes.append(f"{layer.name} comes with no bias, so its biases are 0.")
            offsets = [ZERO] * len(rows)
        else:
            offsets = arrays.exact(f"the bias of {layer.name}", layer.offset).ravel().tolist()
        last = layer is layers[-1]
        activation = layer.activation or assumed.setdefault(
            "output" if last else "hidden", architecture.assumed(problem, output=last)
        )
        names = problem.outputs if last else [next(hidden) for _ in rows]
        for name, row, offset in zip(names, rows, offsets, strict=True):
            bias = -offset if layer.threshold else offset
            units.append(Unit(name, activation, dict(zip(sources, row, strict=True)), bias))
        sources = [Signal(name) for name in names]
    if assumed:
        guesses = " and ".join(f"{each} for {where} units" for where, each in assumed.items())
        notes.append(f"Where no activation is named, this problem assumes {guesses}.")
    return Draft(units, notes)


def _by_name(
    named: Mapping[str, Array], roles: Mapping[str, tuple[str | None, Key]]
) -> dict[Key, Layer]:
    layers: dict[Key, Layer] = {}
    offsets: list[tuple[str, Key]] = []
    for name, (kind, key) in roles.items():
        if kind in ("bias", "threshold"):
            offsets.append((name, key))
        elif kind == "weights" and key not in layers:
            layers[key] = Layer(excerpt(name), named[name])
        else:
            raise Rejected(f"It is not clear where {excerpt(name)} belongs. {_RENAME}")
    for name, key in offsets:
        # W_hidden_output goes with b_output, and Wxh with bh.
        ends = [k for k in layers if k and key and str(k[-1][1]).endswith(str(key[-1][1]))]
        owner = key if key in layers else ends[0] if len(ends) == 1 and key[-1][0] else None
        if owner is None:
            raise Rejected(f"{excerpt(name)} has no weights to go with. {_RENAME}")
        layer = layers[owner]
        if layer.offset is not None:
            raise Rejected(f"Give {layer.name} either one bias or one threshold, not two.")
        layer.offset, layer.threshold = named[name], roles[name][0] == "threshold"
    return layers


def _by_position(named: Mapping[str, Array], problem: Problem) -> list[Layer]:
    """Arrays whose names say nothing, as from `np.savez(file, *model.get_weights())`."""
    matrices = [Layer(excerpt(name), array) for name, array in named.items() if array.ndim > 1]
    vectors = [array for array in named.values() if array.ndim < 2]
    if matrices and len(vectors) == len(matrices):
        return [Layer(m.name, m.weights, v) for m, v in zip(matrices, vectors, strict=True)]
    names, values = list(named), list(named.values())
    pairs = [Layer(excerpt(n), named[n], v) for n, v in zip(names[::2], values[1::2], strict=False)]
    paired = bool(named) and len(named) % 2 == 0
    if (
        matrices
        and not vectors
        and not _misfit(matrices, problem)
        and (not paired or _misfit(pairs, problem))
    ):
        return matrices  # layers without biases
    if not paired:
        raise Rejected(f"Expected a matrix of weights and a bias for each layer. {_RENAME}")
    return pairs


def _units(layer: Layer, width: int) -> int | None:
    """How many units the weights make from `width` signals, either way round, if they fit."""
    shape = layer.weights.shape
    fits = (
        width in shape if len(shape) == 2 else len(shape) < 2 and width in (1, layer.weights.size)
    )
    return layer.weights.size // width or None if fits else None


def _next_width(layer: Layer, width: int) -> int | None:
    units = _units(layer, width)
    return units if layer.offset is None or layer.offset.size == units else None


def _misfit(layers: Sequence[Layer], problem: Problem) -> str | None:
    width = len(problem.inputs)
    reads = f"the problem has {counted(width, 'input')} ({wiring.listed(problem.inputs)})"
    for layer in layers:
        if not (units := _units(layer, width)):
            shape = " × ".join(map(str, layer.weights.shape)) or "1"
            return (
                f"{layer.name} has shape {shape}, but {reads}. "
                f"Give it a row for each unit, with {counted(width, 'weight')} in each row."
            )
        if layer.offset is not None and layer.offset.size != units:
            return (
                f"{layer.name} makes {counted(units, 'unit')}, but comes with "
                f"{counted(layer.offset.size, 'value')} for their biases. Give one for each unit."
            )
        width, reads = units, f"{layer.name} makes {counted(units, 'unit')}"
    if width != len(problem.outputs):
        wanted = f"{counted(len(problem.outputs), 'output')} ({wiring.listed(problem.outputs)})"
        return f"The last layer must give the problem's {wanted}, but {reads}."
    return None


def _in_order(layers: list[Layer], problem: Problem, budget: Budget) -> list[Layer]:
    """The natural order of the names, or else the one order in which the shapes chain."""

    def chains(width: int, rest: list[Layer]) -> Iterator[list[Layer]]:
        budget.spend(5 * len(rest))
        if not rest and width == len(problem.outputs):
            yield []
        for index, layer in enumerate(rest):
            if units := _next_width(layer, width):
                for tail in chains(units, rest[:index] + rest[index + 1 :]):
                    yield [layer, *tail]

    if not _misfit(layers, problem) or len(layers) > 8:
        return layers
    orders = chains(len(problem.inputs), layers)
    order = next(orders, layers)
    if next(orders, None):
        raise Rejected(
            "The layers fit together in more than one order. Number them from the input on, "
            "as fc1, fc2, fc3 or W1, W2, W3."
        )
    return order


def _orient(layers: Sequence[Layer], width: int) -> tuple[list[bool], list[str]]:
    """Which matrices to transpose so that rows are units, and notes that say so."""
    forced: list[bool | None] = []
    for layer in layers:
        shape = layer.weights.shape
        forced.append(shape[1] != width if len(shape) == 2 and shape[0] != shape[1] else None)
        width = layer.weights.size // width
    votes = {turn for turn in forced if turn is not None}
    turned, notes = [], []
    for layer, turn in zip(layers, forced, strict=True):
        square = turn is None and layer.weights.ndim == 2 and layer.weights.size > 1
        if turn:
            notes.append(f"{layer.name} fits only when transposed, so its columns are the units.")
        elif square and votes == {True}:
            notes.append(f"{layer.name} is square, and was transposed like the other matrices.")
        elif square and True in votes:
            notes.append(f"{layer.name} is square, and its rows were read as the units.")
        turned.append(bool(turn) or (square and votes == {True}))
    return turned, notes
