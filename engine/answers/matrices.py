"""Matrices as typed or pasted: Python, numpy, PyTorch, MATLAB and LaTeX."""

import re
from contextlib import suppress

import numpy as np
from flint import fmpq

from engine.answers import arrays, dtypes, functions, naming, weights, wiring
from engine.answers.arrays import Array
from engine.answers.functions import Function
from engine.answers.layers import Plan
from engine.language import ambiguity, expressions, tokens
from engine.language.affine import Sum
from engine.language.expressions import Scope
from engine.language.text import excerpt
from engine.model import limits, numbers
from engine.model.errors import Rejected
from engine.model.network import Signal
from engine.model.numbers import ONE, Unreadable
from engine.model.problem import Problem

# An equation opens a bracket only round a comparison, and a weight matrix never mentions a signal.
_MATRIX = re.compile(
    r"(?:[-=*+:]|\A)\s*+\[(?!(?:[^\[\]<>]|\[-[0-9]++\])*+[<>])|\[\s*+\["
    r"|(?:array|tensor|Tensor|matrix)\(\s*+[\[(]"
)
_BARE_WEIGHTS = re.compile(
    r"^ *+[Ww]_?[0-9]*+ *+=\s*+(?:[-+*/^()0-9., \t]|(?<=[0-9.])e|pi|sqrt)++(?:;|$)", re.MULTILINE
)
_PADDING = re.compile(r"[ \t][ \t]++")
_NAME = re.compile(tokens.NAME)
_ASSIGNMENT = re.compile(r"(?<![\w.])(?!dtype\b)((?:[0-9]++\.)?+[^\W\d][\w.]*+)[ \t]*+=(?!=)")
_INDEXED = re.compile(r"(?<=[^\W\d])(?:\^?[(\[]([0-9]++)[)\]]|[ ^]([0-9]++))(?=[ \t]*+[=:])")
# What print("W1", W1) and print(name, parameter) put before an array, in place of `W1 =`.
_LABEL = re.compile(
    r"^[ \t]*+((?:[0-9]++\.)?+[^\W\d][\w.]*+)(?:[ \t]*+:|(?=\s++(?:\[|array\(|tensor\()))",
    re.MULTILINE,
)
_OPTION = r"(?:requires_grad|device|grad_fn|shape|size)"
_NOISES = (
    r"^[ \t]*+(?:(?:import |from \w+ import |print\()[^;\n]*+;?|%.*)|^>>>?|Parameter containing:",
    # Comments, but not a remainder or a quotient.
    r"(?:%|//)[ \t]*+(?!(?:\w++\.)?\w++\(|(?:\w++\.)?pi\b)[A-Za-z%].*|(?<=[\];])[ \t]*+%.*",
    r"(?<=;)[ \t]*+\.\.\.(?=[ \t]*+\n)",  # MATLAB's continued line
    rf"\.(?:detach|numpy|tolist)\(\)|,(?=\s*+{_OPTION}\s*+=)",
    rf"\b{_OPTION} *+= *+(?:\([0-9, ]*+\)|[\w.:'\"<>]++)",
)
# Looking first at how a noise can begin spares trying each of them at every character.
_NOISE = re.compile(rf"(?:(?<![^\n\];])|(?=[%/.,Pdrgs]))(?:{'|'.join(_NOISES)})", re.MULTILINE)
_PRINTED_ENTRY = re.compile(r"(?:(?<!\w)\w*Dict\(\[?|\{)?\(?['\"]([\w./:]++)['\"] *+[:,]")
_WRAPPER = re.compile(
    r"(?<![\w.])(?:\w++\.){0,2}(?:array|asarray|matrix|tensor|\w*Tensor|Parameter|constant)\("
    r"|(?:np|numpy)\.(?:float[0-9]++\(|int[0-9]++\((?=\[|-?[0-9]++\)))"
)
_ARRAY = r"(?<![\w.])(?:\w++\.)?(?:array|tensor)\("
_ARRAYS = re.compile(rf"\s*+\[\s*+{_ARRAY}")
_COLUMN = re.compile(r"\.reshape\(\(?(?:-1|[0-9]++), *+1\)")
_TRANSPOSE = re.compile(r"'|\.(?:'|T\b|t\(\)|transpose\(\))|\^\(?T\)?")
_TUPLE = re.compile(r"\([^(),]*+,")
_INNER_TUPLE = re.compile(r"\((?<!\w\()([^()\[\],]*+,[^()\[\]]*+)\)")
_PIECE = re.compile(r"[\[\]]|[^\[\]]++")
# As in MATLAB, `1 -1` is two entries and `1 - 1` is one.
_GAP = re.compile(r"\s(?<=[\w.)]\s)\s*+(?=[\w.(]|[-+]\S)")
_NAMING = (
    "Name the arrays W1, b1, W2, b2 and so on, once each, with T1 for thresholds in place of b1. "
    "Matrices cannot be mixed with equations."
)


def recognise(text: str, problem: Problem) -> bool:
    if ("[" in text or "(" in text) and _MATRIX.search(text):
        return True
    return (
        "w" in text.lower()
        and bool(_BARE_WEIGHTS.search(text))
        and set(problem.inputs).isdisjoint(_NAME.findall(text))
        and all(weights.role(name)[0] for name in _ASSIGNMENT.findall(text)[: limits.PARTS])
    )


def read(text: str, problem: Problem, scope: Scope) -> list[Plan]:
    """`text` has no # comments."""
    scope.budget.spend(_steps(text))
    wiring.check_size(0, text.count(",") - limits.UNITS)
    text = _NOISE.sub("", _PADDING.sub(" ", text))
    arrays.check_count(text.count("=") + text.count(":"))
    if "'" in text or '"' in text:
        text = _PRINTED_ENTRY.sub(r" \1 =", text)
    text = _LABEL.sub(r"\1 =", _INDEXED.sub(r"\1\2", text))
    if _ARRAYS.match(text):
        text = "arr = " + text
    before, *parts = _ASSIGNMENT.split(text)
    line = before.count("\n") + 1
    if before.strip() or not parts:
        first = before.strip().partition("\n")[0]
        raise Rejected(f"`{excerpt(first)}` needs a name, as in W1 = [[1, 1], [-1, -1]].")
    named: dict[str, Array] = {}
    activations: dict[weights.Key, Function] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        role, key = weights.role(name)
        try:
            if _ARRAYS.match(value) and (role in ("weights", "bias") or len(parts) == 2):
                named |= _listed_arrays(name, value, named, scope)
            elif not naming.knows(name, problem) or name in named:
                raise Unreadable(_NAMING)
            elif role == "activation":
                activations[key] = functions.parse(value.strip(" \n;,"))
            else:
                named[name] = _array(value, scope)
        except Unreadable as error:
            raise Rejected(f"In {excerpt(name)}: {error}", line) from None
        line += value.count("\n")
    return naming.plans(named, problem, scope.budget, activations)


def _steps(text: str) -> int:
    """What reading will cost. Numbers are cheap, and a real matrix has little else."""
    others = len(text) - sum(map(text.count, "0123456789.e+-, "))
    return len(text) // 20 + others // 3 + len(text.split()) + sum(map(text.count, "[({;\n\\")) * 2


def _listed_arrays(
    name: str, value: str, named: dict[str, Array], scope: Scope
) -> dict[str, Array]:
    """An array for each layer, as `model.get_weights()` and `model.coefs_` print them."""
    items = re.split(_ARRAY, value)[1:]
    arrays.check_count(len(items))
    listed = {f"{name}_{n}": _array(f"({item}", scope) for n, item in enumerate(items, 1)}
    if not listed.keys().isdisjoint(named):
        raise Unreadable(_NAMING)
    return listed


def _array(value: str, scope: Scope) -> Array:
    if "..." in value:
        raise Unreadable("Some entries were left out as `...`. Paste print(W1.tolist()) instead.")
    ambiguity.check_divisors(value)
    types = dtypes.named(value)
    value = dtypes.removed(value) if types else value
    value = (_WRAPPER.sub("(", value) if "(" in value else value).strip(" \t\n;,")
    if "[" not in value:
        value = value.removesuffix(".")  # as a sentence ends
        tuples = _TUPLE.search(value)
        value = value.replace("(", "[").replace(")", "]") if tuples else f"[{value}]"
    value = _INNER_TUPLE.sub(r"[\1]", value)
    start = value.index("[")
    lists, rest = _lists(value[start:])
    array = arrays.from_lists(lists, scope)
    for name in types:
        dtypes.check(array, name)
    while array.ndim > 2 and len(array) == 1:
        array = array[0]
    if array.ndim == 1 and _COLUMN.search(rest):
        array, rest = array[:, None], _COLUMN.sub("", rest, count=1)
    rest, transposes = _TRANSPOSE.subn("", rest)
    if rest := rest.strip(" \t\n;,.)]}"):
        raise Unreadable(f"`{excerpt(rest)}` follows the matrix. Give its numbers alone.")
    if (scale := _factor(value[:start], scope)) != 1:
        scope.budget.spend(array.size * (1 + scale.height_bits() // 64))
        array = np.frompyfunc(numbers.bounded, 1, 1)(array * scale)
    return array.T if transposes % 2 else array


def _factor(before: str, scope: Scope) -> fmpq:
    """What the text before a matrix multiplies it by."""
    if not before.strip(" \t\n("):
        return ONE
    total = Sum()
    unclosed = before.count("(") - before.count(")")
    with suppress(Unreadable):
        tree = expressions.parse(f"{before} (M){')' * unclosed}", scope)
        total.add_tree(tree, ONE, scope.budget)
        if not total.bias and list(total.weights) == [Signal("M")] and "M" not in before:
            return total.weights[Signal("M")]
    raise Unreadable(
        f"`{excerpt(before.strip(' ('))}` stands before the matrix, where only a factor such as "
        "0.5 * is read. Work it out, and give the numbers alone."
    )


def _lists(text: str) -> tuple[object, str]:
    """The bracket that opens `text` as nested lists of entries, and what follows it."""
    stack: list[tuple[list[object], list[str]]] = []
    for piece in _PIECE.finditer(text):
        if piece[0] == "[":
            if len(stack) == 4:
                raise Unreadable("Expected a list of numbers, or a list of rows of numbers.")
            stack.append(([], []))
        elif piece[0] != "]":
            stack[-1][1].append(piece[0])
        else:
            inner, words = stack.pop()
            if inner and any(between.strip(" \t\n,;()") for between in words):
                raise Unreadable("Numbers and rows are mixed. Put each row in its own brackets.")
            closed = inner or _entries("".join(words), nested=bool(stack))
            if not stack:
                return closed, text[piece.end() :]
            stack[-1][0].append(closed)
    raise Unreadable("A [ is never closed.")


def _entries(text: str, *, nested: bool) -> list[object]:
    """What one pair of brackets holds: a row, or MATLAB's rows."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if ";" in text:
        return [_row(row) for row in text.split(";") if row.strip()]
    if len(lines) > 1 and not nested and not any(line.endswith(",") for line in lines):
        rows = [_row(line) for line in lines]
        if len({len(row) for row in rows}) == 1:  # otherwise numpy wrapped one long row
            return list(rows)
    return _row(text)


def _row(text: str) -> list[object]:
    text = text.strip().removesuffix(",")
    if "," not in text:
        return list(_GAP.split(text)) if text else []
    if _GAP.search(text):
        raise Unreadable(
            "Separate a row's entries by commas or by spaces, not both, and write decimals "
            "with a point."
        )
    return [entry.strip() for entry in text.split(",")]
