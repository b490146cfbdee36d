"""A network as equations, one unit a line. Reading what was written gives the same network."""

import re
from collections.abc import Mapping
from typing import get_args

from flint import fmpq

from engine.language import ambiguity, expressions, tokens
from engine.language.affine import PlainSums, Sum
from engine.language.expressions import Scope
from engine.language.text import excerpt
from engine.model import activations, limits, numbers
from engine.model.activations import Activation
from engine.model.errors import Rejected, Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, Unreadable
from engine.model.syntax import Name, Number

ACTIVATIONS: Mapping[str, Activation] = {
    **{name: name for name in get_args(Activation)},
    **{"identity": "linear", "logistic": "sigmoid", "σ": "sigmoid"},
    **{"leakyrelu": "leaky_relu", "clamp": "clip", "swish": "silu"},
}
# Other names for a clip, with its ends written out.
_CLIPS = {"relu6": [",", "0", ",", "6"], "hardtanh": [",", "-", "1", ",", "1"]}
_DECIMAL_COMMA = re.compile(r"[^,]*(?<![\w.])\d++,\d++(?![.\d/])[^,]*")
_THRESHOLDS: dict[str, Activation] = {
    ">=": "step",
    "<=": "step",
    ">": "strict_step",
    "<": "strict_step",
}
_DEFINITION = re.compile(rf"\s*+({tokens.NAME})(?:\[t\])?+\s*+=(?![=<>])(.*)")
_PLAIN = re.compile(
    rf"({tokens.NAME}+) *+= *+(?![=<>])"
    r"(?:([a-z_]++)\(([^()]++)\) *|([^()<>]++)(?:([<>]=?+) *+([^()<>]++))?)"
)
_INDICATOR = re.compile(r"(?:(?:int|float|I|1|1 \*) )?(?:\( \)|\[ \])|\( \) \* 1")
_ONE_A_LINE = re.compile(r"(?:[A-Za-z]\w*+ = [^\n;#]*+(?<=[\w)\]])(?:\n|\Z))++", re.ASCII)
_IMPORT = re.compile(r"(?:from [\w.]++ )?import (?:\*|(?:[\w.]++(?: as \w++)?+(?:, ?|$))++)")
_UNFINISHED = ("+", "-", "*", "(", "\\", "=", ">", "<")
_CONTINUING = ("+", "-", ")", ">", "<", "and ")


def read_units(text: str, scope: Scope) -> list[Unit]:
    """The units in the order written, not yet checked against each other. Raises Rejected."""
    units: list[Unit] = []
    line = None
    try:
        sums = PlainSums(text, scope.budget)
        for line, statement in statements(text):
            plain = None if scope.constants else _plain_unit(statement, line, sums)
            units.append(plain or _unit(statement, line, scope))
    except Unreadable as error:
        raise Rejected(str(error), line) from None
    except Undecided:
        raise Rejected(str(expressions.too_large())) from None
    return units


def statements(text: str) -> list[tuple[int, str]]:
    """Each statement and its first line, without comments, and with wrapped lines joined."""
    if text.count(";") > 2 * limits.UNITS:
        raise too_many_units()
    if text.count("\n") < limits.UNITS and _ONE_A_LINE.fullmatch(text):
        return [*enumerate(text.rstrip("\n").split("\n"), 1)]
    found: list[tuple[int, list[str]]] = []
    last = ""
    for line, content in enumerate(text.split("\n"), 1):
        for statement in content.partition("#")[0].split(";") if content else ():
            statement = statement.strip()
            if not statement or _IMPORT.fullmatch(statement):
                continue
            wrapped = last.endswith(_UNFINISHED) or statement.startswith(_CONTINUING)
            if wrapped and found and not _DEFINITION.match(statement):
                found[-1][1].append(statement.rstrip("\\,"))
            elif len(found) < limits.UNITS:
                found.append((line, [statement.rstrip("\\,")]))
            else:
                raise too_many_units()
            last = statement
    return [(line, " ".join(parts)) for line, parts in found]


def too_many_units() -> Rejected:
    return Rejected(f"An answer may have at most {limits.UNITS:,} units.")


def write(network: Network) -> str:
    """The outputs come last and in order, so they are found again whatever their names."""
    outputs = dict.fromkeys(network.outputs)
    lines = {unit.name: _equation(unit) for unit in network.units}
    last = [lines.pop(name) for name in outputs]
    text = "\n".join([*lines.values(), *last, ""])
    return ambiguity.without_exponents(text, [*network.inputs, *lines, *outputs])


def write_signal(signal: Signal) -> str:
    return f"{signal.name}[-{signal.delay}]" if signal.delay else signal.name


def _equation(unit: Unit) -> str:
    total = ""
    for signal, weight in unit.weights.items():
        name = write_signal(signal) if signal.delay else signal.name
        if weight is ONE:
            total += f" + {name}"
        elif (size := numbers.typed(weight))[0] == "-":
            total += f" - {name}" if size == "-1" else f" - {size[1:]}*{name}"
        else:
            total += f" + {name}" if size == "1" else f" + {size}*{name}"
    compared = bool(total) and unit.activation in ("step", "strict_step")
    if not compared and (unit.bias or not total):
        total += f" {'-' if unit.bias < 0 else '+'} {numbers.typed(unit.bias).lstrip('-')}"
    total = total[3:] if total[1] == "+" else "-" + total[3:]
    if compared:
        total += (" >= " if unit.activation == "step" else " > ") + numbers.typed(-unit.bias)
    elif unit.activation != "linear":
        total = f"{unit.activation}({', '.join([total, *map(numbers.typed, unit.parameters)])})"
    for veto in unit.vetoes:
        total += f" and not {write_signal(veto)}"
    return f"{unit.name} = {total}"


def _unit(statement: str, line: int, scope: Scope) -> Unit:
    definition = _DEFINITION.fullmatch(statement)
    if not definition:
        raise Unreadable(
            f"`{excerpt(statement.strip())}` does not define a unit. "
            "Write a name, = and a sum, as in h = x + y >= 1, or start a comment with #."
        )
    name, body = definition.groups()
    words, vetoes = _split_vetoes(tokens.split(body, scope.budget), scope)
    activation, plus, minus = _sides(words)
    if vetoes and activation not in _THRESHOLDS.values():
        raise Unreadable("A veto follows a threshold, as in h = a[-1] >= 1 and not b[-1].")
    parameters: tuple[fmpq, ...] = ()
    if activations.TABLE[activation].parameters:
        if _DECIMAL_COMMA.fullmatch(body):
            raise Unreadable("Write decimals with a point, and a space after any other comma.")
        plus, parameters = _split_parameters(activation, plus, scope)
    total = Sum()
    for side, scale in ((plus, ONE), (minus, -ONE)):
        total.add_tree(expressions.parse_tokens(side, scope), scale, scope.budget)
    return Unit(name, activation, total.weights, total.bias, vetoes, line, parameters)


def _plain_unit(statement: str, line: int, sums: PlainSums) -> Unit | None:
    if not (match := _PLAIN.fullmatch(statement)):
        return None
    name, function, inner, left, symbol, right = match.groups()
    if not symbol:
        activation, total = ACTIVATIONS.get(function or "linear"), sums.read(inner or left)
        if not activation or not total or activations.TABLE[activation].parameters:
            return None
        return Unit(name, activation, dict(total.weights), total.bias, (), line)
    flip = symbol[0] == "<"
    first = sums.read(left, flip)
    if first is not None and right == "0":
        return Unit(name, _THRESHOLDS[symbol], first.weights.copy(), first.bias, (), line)
    second = sums.read(right, not flip)
    if first is None or second is None:
        return None
    if not second.weights and not (first.bias and second.bias):
        bias = first.bias or second.bias
        return Unit(name, _THRESHOLDS[symbol], first.weights.copy(), bias, (), line)
    total = Sum(dict(first.weights), first.bias)
    total.add(None, second.bias)
    for signal, weight in second.weights.items():
        total.add(signal, weight)
    return Unit(name, _THRESHOLDS[symbol], total.weights, total.bias, (), line)


def _outside_brackets(words: list[str]) -> list[int]:
    """The positions of the words that no bracket encloses, counting the outermost brackets."""
    depth, positions = 0, []
    for position, word in enumerate(words):
        depth -= word in (")", "]")
        if depth <= 0:
            positions.append(position)
        depth += word in ("(", "[")
    return positions


def _split_vetoes(words: list[str], scope: Scope) -> tuple[list[str], tuple[Signal, ...]]:
    cuts = [i for i in _outside_brackets(words) if words[i : i + 2] == ["and", "not"]]
    vetoes = []
    for start, end in zip(cuts, [*cuts[1:], len(words)], strict=False):
        veto = expressions.parse_tokens(words[start + 2 : end], scope)
        if not isinstance(veto, Name):
            raise Unreadable("A veto names one signal and comes last: … and not a[-1].")
        vetoes.append(Signal(veto.name, veto.delay))
    return words[: cuts[0]] if cuts else words, tuple(dict.fromkeys(vetoes))


def _split_parameters(
    activation: Activation, words: list[str], scope: Scope
) -> tuple[list[str], tuple[fmpq, ...]]:
    """The words of the sum in `clip(x + y, 0, 6)`, and the numbers that follow it."""
    cuts = [i for i in _outside_brackets(words) if words[i] == ","]
    given = []
    for start, end in zip(cuts, [*cuts[1:], len(words)], strict=False):
        part = words[start + 1 : end]
        tree = None if "=" in part else expressions.parse_tokens(part, scope)
        if not isinstance(tree, Number):
            raise Unreadable(f"After its sum, {activation}(…) takes plain numbers, without names.")
        given.append(tree.value)
    return words[: cuts[0]] if cuts else words, activations.checked(activation, given)


def _sides(words: list[str]) -> tuple[Activation, list[str], list[str]]:
    """The activation, and the words of the two sums whose difference it is applied to."""
    if words[:2] == ["1", "if"] and words[-3:] == ["else", "-", "1"] and words.count("if") == 1:
        activation, plus, minus = _sides(words[2:-3])
        if activation != "step":
            raise Unreadable("A sign unit is +1 on a tie, so compare with >= or <=.")
        return "sign", plus, minus
    words = _bare(words)
    outside = _outside_brackets(words)
    outline = [words[i] for i in outside]
    if outline[1:] == ["(", ")"]:
        function, inner = words[0].lower(), words[2:-1]
        if function in ("max", "maximum") and inner[:2] == ["0", ","] and "," not in inner[2:]:
            return "relu", inner[2:], ["0"]
        if function in ("max", "maximum") and inner[-2:] == [",", "0"] and "," not in inner[:-2]:
            return "relu", inner[:-2], ["0"]
        if function in _CLIPS:
            stated = function == "hardtanh" and "," in inner
            function, inner = "clip", inner if stated else inner + _CLIPS[function]
        if function in ACTIVATIONS:
            if not _THRESHOLDS.keys().isdisjoint(inner[i] for i in _outside_brackets(inner)):
                raise Unreadable(f"Write a comparison alone, or {function}(…) of a sum, not both.")
            return ACTIVATIONS[function], inner, ["0"]
    symbols = [i for i in outside if words[i] in _THRESHOLDS]
    if len(symbols) > 1 and "=" in outline:
        raise Unreadable("Write one unit a line.")
    if len(symbols) > 1:
        raise Unreadable("A unit makes one comparison. Give each its own unit, and add them up.")
    if not symbols or not tokens.KEYWORDS.isdisjoint(outline):
        return "linear", words, ["0"]
    left, symbol, right = words[: symbols[0]], words[symbols[0]], words[symbols[0] + 1 :]
    if not left or not right:
        raise Unreadable(f"`{symbol}` needs a sum on each side, as in h = x + y {symbol} 1.")
    activation = _THRESHOLDS[symbol]
    return (activation, right, left) if symbol[0] == "<" else (activation, left, right)


def _bare(words: list[str]) -> list[str]:
    """A comparison without the marks that books and programs put round one to make it 1 or 0."""
    if _THRESHOLDS.keys().isdisjoint(words):
        return words
    if words[:2] == ["1", "if"] and words[-2:] == ["else", "0"]:
        words = words[2:-2]
    for _ in range(2):
        outside = _outside_brackets(words)
        if _INDICATOR.fullmatch(" ".join(words[i] for i in outside)):
            opening, closing = (i for i in outside if words[i] in ("(", ")", "[", "]"))
            words = words[opening + 1 : closing]
    return words
