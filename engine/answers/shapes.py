"""Layers of weights put in order and turned, so that their shapes chain from inputs to outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from engine.answers import endings
from engine.answers.weights import Weights, family
from engine.answers.windows import shaped
from engine.language.text import counted, listed
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

_MOST_SHUFFLED = 8
_MOST_MERGED = 50


def misfit(layers: Sequence[Weights], problem: Problem) -> str | None:
    width = len(problem.inputs)
    reads = f"the problem has {counted(width, 'input')} ({listed(problem.inputs)})"
    for layer in layers:
        if not (units := _units(layer, width)):
            return (
                f"{layer.name} has shape {shaped(layer.matrix.shape)}, but {reads}. "
                f"Give it a row for each unit, with {counted(width, 'weight')} in each row."
            )
        if layer.offset is not None and layer.offset.size != units:
            return (
                f"{layer.name} makes {counted(units, 'unit')}, but comes with "
                f"{counted(layer.offset.size, 'value')} for their biases. Give one for each unit."
            )
        width, reads = units, f"{layer.name} makes {counted(units, 'unit')}"
        loop = layer.recurrent
        if loop is not None and loop.shape != (units, units) and not loop.size == units == 1:
            return f"{reads}, but its recurrent weights have shape {shaped(loop.shape)}."
    if not endings.fits(problem, width):
        return f"The last layer must give {endings.wanted(problem)}, but {reads}."
    return None


def in_order(
    layers: list[Weights], problem: Problem, budget: Budget, *, listing: bool
) -> list[Weights]:
    """By number, or else as listed if the format keeps a `listing`, or else the one that fits."""

    def chains(width: int, rest: list[Weights], numbered: bool) -> Iterator[list[Weights]]:
        budget.spend(5 * len(rest))
        if not rest and endings.fits(problem, width):
            yield []
        seen = set()
        for index, layer in enumerate(rest):
            units = _units(layer, width)
            waits = numbered and family(layer.key) in seen
            seen.add(family(layer.key))
            if units and not waits and (layer.offset is None or layer.offset.size == units):
                for tail in chains(units, rest[:index] + rest[index + 1 :], numbered):
                    yield [layer, *tail]

    by_name = sorted(layers, key=lambda layer: layer.key)
    alike = len({family(layer.key) for layer in layers}) == 1
    usual = by_name if alike or not listing else layers
    if (alike or listing) and not misfit(usual, problem):
        return usual
    for numbered, most in ((True, _MOST_MERGED), (False, _MOST_SHUFFLED)):
        orders = chains(len(problem.inputs), by_name, numbered) if len(layers) <= most else ()
        if len(found := list(islice(orders, 2))) == 1:
            return found[0]
        if found or (len(layers) > most and not misfit(usual, problem)):
            raise Rejected(
                "The layers fit together in more than one order. Number them from the input on, "
                "as fc1, fc2, fc3 or W1, W2, W3."
            )
    return usual


def forced_turns(layers: Sequence[Weights], width: int) -> list[bool | None]:
    """Whether each matrix must be transposed for its rows to be units; None if either way fits."""
    forced: list[bool | None] = []
    for layer in layers:
        shape = layer.matrix.shape
        forced.append(shape[1] != width if len(shape) == 2 and shape[0] != shape[1] else None)
        width = layer.matrix.size // width
    return forced


def is_square(layer: Weights) -> bool:
    return layer.matrix.ndim == 2 and layer.matrix.shape[0] == layer.matrix.shape[1] > 1


def oriented(
    layers: Sequence[Weights], width: int, *, by_input: bool = False
) -> tuple[list[Weights], list[str]]:
    """Each with a row for each unit, and notes. `by_input` transposes all that are square."""
    forced = forced_turns(layers, width)
    votes = {turn for turn in forced if turn is not None}
    squares_turn = by_input or votes == {True}
    turned, notes = [], []
    for layer, turn in zip(layers, forced, strict=True):
        if turn:
            notes.append(f"{layer.name} fits only when transposed, so its columns are the units.")
        elif is_square(layer) and votes == {True}:
            notes.append(f"{layer.name} is square, and was transposed like the other matrices.")
        elif is_square(layer) and True in votes:
            notes.append(f"{layer.name} is square, and its rows were read as the units.")
        turns = squares_turn if turn is None else turn
        matrix = (layer.matrix.T if turns else layer.matrix).reshape(-1, width)
        width, loop = len(matrix), layer.recurrent
        if loop is not None:
            loop = (loop.T if turns else loop).reshape(width, width)
        turned.append(replace(layer, matrix=matrix, recurrent=loop))
    return turned, notes


def _units(layer: Weights, width: int) -> int | None:
    """How many units the weights make from `width` signals, either way round, if they fit."""
    shape = layer.matrix.shape
    fits = width in shape if len(shape) == 2 else len(shape) < 2 and width in (1, layer.matrix.size)
    return layer.matrix.size // width or None if fits else None
