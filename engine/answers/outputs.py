"""Which of an answer's units are its outputs: by name, and by position only if no name objects."""

import itertools
import re
from collections.abc import Sequence

from engine.language.text import counted, excerpt, listed
from engine.model import limits
from engine.model.errors import Rejected
from engine.model.network import Unit
from engine.model.problem import Problem

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|[0-9]+")
_DIGITS = "0123456789"

TWO_SCORES = (
    "The network has two outputs, so it answers 1 where the second is the larger and 0 where the "
    "first is. A tie is wrong."
)


def of_classes(problem: Problem) -> tuple[str, ...]:
    """label_0, label_1 and so on, for a network with an output for each class."""
    stem = problem.outputs[0][: limits.NAME_LENGTH - 8]
    while any(name.startswith(f"{stem}_") for name in problem.inputs):
        stem += "_"
    return tuple(f"{stem}_{number}" for number in range(problem.choices or 0))


def of_problem(units: Sequence[Unit], problem: Problem) -> tuple[str, ...]:
    """The units that answer the problem: one for each output, or for each class."""
    if problem.classes:
        return choose(units, of_classes(problem))
    if problem.choices and not _respelled([unit.name for unit in units], problem.outputs):
        # Two units that nothing reads, named alike but for a 0 and a 1, score the two classes.
        idle = sorted(_idle(units))
        if pair := _respelled(idle, of_classes(problem)):
            return pair
        if len(idle) == 2 and idle == [idle[0][:-1] + digit for digit in "01"]:
            return tuple(idle)
    return choose(units, problem.outputs)


def choose(units: Sequence[Unit], wanted: tuple[str, ...]) -> tuple[str, ...]:
    """The name of the unit for each of the problem's outputs. Raises Rejected."""
    names = dict.fromkeys(unit.name for unit in units)
    missing = [output for output in wanted if output not in names]
    if not missing:
        return wanted
    last = tuple(names)[-len(wanted) :]
    idle = _idle(units)
    if (respelled := _respelled(list(names), wanted)) and not idle & {*last} - {*respelled}:
        return respelled
    if len(missing) < len(wanted):
        raise Rejected(
            f"No unit is named {listed(missing)}. Name a unit after each output "
            f"({listed(wanted)}), or after none so that the last ones count."
        )
    if len(last) < len(wanted):
        raise Rejected(
            f"The problem needs {counted(len(wanted), 'output')} ({listed(wanted)}), "
            f"but the answer has {counted(len(names), 'unit')}."
        )
    if doubt := _doubt(units, last, idle - {*last}, wanted):
        raise Rejected(
            f"No unit is named {listed(wanted)}, and the last lines may not be the outputs: "
            f"{doubt}. Name a unit after each output."
        )
    return last


def in_order(names: list[str], wanted: Sequence[str]) -> list[str]:
    """A file's inputs or outputs in the problem's order, if named as there. Raises Rejected."""
    folded = {name.casefold(): name for name in names}
    theirs = [name.casefold() for name in wanted]
    if len(folded) == len(names) and sorted(folded) == sorted(theirs):
        return [folded[name] for name in theirs]
    for name, place in zip(names, theirs, strict=False):
        if len(names) == len(wanted) and name.casefold() in {*theirs} - {place}:
            raise Rejected(
                f"The file's `{excerpt(name)}` stands where {place} belongs. Name them all as the "
                f"problem does: {listed(wanted)}."
            )
    return names


def notes(units: Sequence[Unit], chosen: tuple[str, ...], problem: Problem) -> list[str]:
    """What a student should know if outputs were chosen by position and other units are unused."""
    if len(chosen) > len(problem.outputs) and not problem.classes:
        return [TWO_SCORES]
    wanted = of_classes(problem) if problem.classes else problem.outputs
    if list(map(_folded, chosen)) == list(map(_folded, wanted)):
        return []
    unused = _idle(units) - {*chosen}
    return [
        f"No unit is named {listed(wanted)}, so the output is what comes last: {listed(chosen)}. "
        f"Nothing reads {listed([unit.name for unit in units if unit.name in unused])}."
    ] * bool(unused)


def _idle(units: Sequence[Unit]) -> set[str]:
    """The units that no other unit reads."""
    read = {s.name for u in units for s in (*u.weights, *u.vetoes) if s.name != u.name}
    return {unit.name for unit in units} - read


def _folded(name: str) -> str:
    return name.replace("_", "").casefold()


def _respelled(names: list[str], wanted: tuple[str, ...]) -> tuple[str, ...]:
    """The units named as the outputs but for case and underscores, if each output has just one."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(_folded(name), []).append(name)
    found = [alike.get(_folded(output), []) for output in wanted]
    found = [[o] if o in each else each for o, each in zip(wanted, found, strict=True)]
    chosen = tuple(each[0] for each in found if len(each) == 1)
    return chosen if len({*chosen}) == len(wanted) else ()


def _doubt(
    units: Sequence[Unit], last: tuple[str, ...], unused: set[str], wanted: tuple[str, ...]
) -> str:
    """Why the last units, in order, may not be what the student meant as the outputs."""
    by_word = {_folded(output): output for output in wanted}
    by_initial = {_folded(output)[:1]: output for output in wanted}
    if len(by_initial) == len(wanted) > 1:
        by_word = by_initial | by_word
    for name, output in zip(last, wanted, strict=True):
        if (named := _outputs_in(name, by_word)) and output not in named:
            return f"{name} stands where {output} belongs"
    given, asked = ([name[len(name.rstrip(_DIGITS)) :] for name in each] for each in (last, wanted))
    if given != asked and sorted(given) == sorted(asked):
        return f"{listed(last)} are numbered in another order"
    for unit in units:
        if unit.name in unused and _outputs_in(unit.name, by_word):
            return f"{unit.name} comes earlier"
    position = {unit.name: place for place, unit in enumerate(units)}
    for unit in units[: -len(last)] if unused else ():
        for name, delay in unit.weights:
            if not delay and position.get(name, 0) >= len(units) - len(last):
                return f"{name} feeds {unit.name}, which comes earlier"
    return ""


def _outputs_in(name: str, by_word: dict[str, str]) -> set[str]:
    """The outputs that a name such as `carry_out`, `outY1` or `output` mentions."""
    words = [word.casefold() for word in _WORD.findall(name)]
    words += [first + second for first, second in itertools.pairwise(words)]
    words += [word.removesuffix("put") for word in words]
    return {by_word[word] for word in words if word in by_word}
