"""A variant for each seed: values drawn from a hash, then put wherever `<<name>>` stands."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from engine.language import expressions, tokens
from engine.language.expressions import Scope
from engine.language.text import excerpt, plain
from engine.model import numbers
from engine.model.errors import ProblemError
from engine.model.numbers import Unreadable
from engine.problems.schema import Draw

_PLACEHOLDER = re.compile(r"(?:(?<=[\w)\]}>]) *+([-+]) *+)?<<(?![\s<])([^\n]{1,500}?)>>")
_PROSE = ("title", "statement", "hints")
_ANSWERS = ("starter", "solution", "network.frozen")
_POWER = re.compile(r"\s*+(?:\^|\*\*|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻])")
_FACTOR_END = re.compile(r"(?:[\w)\]]|>>)\Z")
_FACTOR_START = re.compile(r"\(|<<|(?!(?:if|else|and|or)\b)[^\W\d]")
_KEYWORD = re.compile(r"\b(?:if|else|and|or|not)\Z")
_TRIES = 500
_TABLE_INPUTS = range(2, 7)

Row = tuple[int, ...]


@dataclass(frozen=True)
class TruthTable:
    inputs: Sequence[str]
    rows: dict[Row, bool]

    def expression(self) -> str:
        clauses = (
            " and ".join(x if bit else f"not {x}" for x, bit in zip(self.inputs, row, strict=True))
            for row, fires in self.rows.items()
            if fires
        )
        return f"({' or '.join(clauses)})"

    def markdown(self) -> str:
        lines = [(*self.inputs, "output"), (":-:",) * (len(self.inputs) + 1)]
        lines += [tuple(map(str, (*row, int(fires)))) for row, fires in self.rows.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


class Dice:
    """Depends on nothing but SHA-256, so a seed keeps its variant on any Python and machine.

    Each name has its own dice, so adding a value leaves the others as they were.
    """

    def __init__(self, seed: int, attempt: int, name: str) -> None:
        self._label = f"{seed}/{attempt}/{name}"
        self._throws = itertools.count()

    def below(self, count: int) -> int:
        digest = hashlib.sha256(f"{self._label}/{next(self._throws)}".encode()).digest()
        return int.from_bytes(digest, "big") % count


class Variant:
    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs = inputs
        self.numbers: dict[str, fmpq] = {}
        self.texts: dict[str, str | TruthTable] = {}

    def substitute(self, value: Any, key: str = "") -> Any:
        """A copy of a TOML value with every placeholder filled."""
        if isinstance(value, dict):
            return {k: self.substitute(v, f"{key}.{k}" if key else k) for k, v in value.items()}
        if isinstance(value, list):
            return [self.substitute(each, key) for each in value]
        if isinstance(value, str) and "<<" in value:
            return _PLACEHOLDER.sub(lambda match: self._fill(match, key), value)
        return value

    def number(self, formula: str, key: str) -> fmpq:
        try:
            return expressions.constant(formula, Scope(constants=self.numbers, key=True))
        except Unreadable as error:
            raise ProblemError(key, f"In `{excerpt(formula)}`: {error}") from None

    def draw(self, name: str, rule: Draw | list[str] | str, dice: Dice) -> None:
        key = f"variant.{name}"
        if not tokens.is_name(name) or name in tokens.RESERVED or isinstance(rule, list):
            raise ProblemError(
                key, "Give a name a formula, or a rule such as { integers = [1, 9] }."
            )
        if isinstance(rule, str):
            self.numbers[name] = self.number(rule, key)
        elif len(rule.model_fields_set) != 1:
            raise ProblemError(key, "Give one of integers, choices and truth_table.")
        elif rule.integers:
            low, high = (self.number(bound, key) for bound in rule.integers)
            if low.q != 1 or high.q != 1 or low > high:
                raise ProblemError(key, "Give two whole numbers, the smaller first.")
            self.numbers[name] = low + dice.below(int((high - low).p) + 1)
        elif rule.choices:
            choice = rule.choices[dice.below(len(rule.choices))]
            fields = choice if isinstance(choice, dict) else {"": choice}
            for field, text in fields.items():
                self._choose(f"{name}_{field}" if field else name, self.substitute(text, key))
        elif len(self.inputs) in _TABLE_INPUTS:
            rows = _truth_table(len(self.inputs), str(rule.truth_table), dice)
            self.texts[name] = TruthTable(self.inputs, rows)
            self.numbers[f"{name}_ones"] = fmpq(sum(rows.values()))
        else:
            raise ProblemError(key, "A random truth table needs from 2 to 6 inputs.")

    def _choose(self, name: str, text: str) -> None:
        try:
            self.numbers[name] = expressions.constant(text)
        except Unreadable:
            self.texts[name] = text

    def _fill(self, match: re.Match[str], key: str) -> str:
        sign, formula = match[1], match[2].strip()
        lead = match[0].partition("<<")[0]
        text = self.texts.get(formula)
        if isinstance(text, TruthTable):
            text = text.markdown() if key in _PROSE else text.expression()
        if text is not None:
            return lead + text
        text = numbers.typed(self.number(formula, key))
        before, after = match.string[: match.start()], match.string[match.end() :]
        if ("/" in text or text[0] == "-") and _binds(key, text, "" if lead else before, after):
            return f"{lead}({text})"
        if sign and text[0] == "-" and (key in _PROSE or "%" not in after):  # x + -3 is x - 3
            return lead.replace(sign, "-" if sign == "+" else "+") + text[1:]
        return lead + text


def _binds(key: str, number: str, before: str, after: str) -> bool:
    """Whether a neighbour would take only part of a negative number or a fraction."""
    if key in _PROSE:  # where ** is bold
        return after.lstrip(" ").startswith("^") or before.rstrip(" +-").endswith(("^", "/", "%"))
    if _POWER.match(after) or plain(before[-80:]).rstrip(" \t\n+-").endswith(("^", "**", "/", "%")):
        return True
    # Side by side is a product. In an answer a space may part the entries of a matrix instead.
    if key not in _ANSWERS:
        before, after = before.rstrip(), after.lstrip()
    product = _FACTOR_END.search(before[-80:]) and not _KEYWORD.search(before[-80:])
    return bool(product or ("/" in number and _FACTOR_START.match(after)))


def draw(rules: dict[str, Draw | list[str] | str], inputs: Sequence[str], seed: int) -> Variant:
    """Draws afresh until every condition under `require` holds."""
    conditions = rules.get("require", [])
    if isinstance(conditions, Draw):
        raise ProblemError("variant.require", "Write a list of conditions.")
    conditions = [conditions] if isinstance(conditions, str) else conditions
    for attempt in range(_TRIES):
        variant = Variant(inputs)
        waiting = {text: {*re.findall(tokens.NAME, text)} for text in conditions}
        undrawn = [name for name in rules if name != "require"]
        while undrawn and _may_hold(variant, waiting, undrawn):
            name = undrawn.pop(0)
            variant.draw(name, rules[name], Dice(seed, attempt, name))
        if not undrawn and _may_hold(variant, waiting, undrawn):
            return variant
    raise ProblemError("variant.require", f"No draw in {_TRIES} met these conditions. Loosen them.")


def _may_hold(variant: Variant, waiting: dict[str, set[str]], undrawn: list[str]) -> bool:
    """Tests each condition as soon as it can be, so that `a != 0` guards a later `1/a`."""
    for text, names in list(waiting.items()):
        if not any(n == name or n.startswith(f"{name}_") for n in names for name in undrawn):
            if not variant.number(text, "variant.require"):
                return False
            del waiting[text]
    return True


def _truth_table(size: int, sort: str, dice: Dice) -> dict[Row, bool]:
    """Never constant. An inseparable table is one row away from a separable one."""
    rows = list(itertools.product((0, 1), repeat=size))
    if sort == "either":
        sort = ("separable", "inseparable")[dice.below(2)]
    while True:
        if sort == "any":
            table = {row: bool(dice.below(2)) for row in rows}
        else:
            weights = [dice.below(4 * size + 1) - 2 * size for _ in range(size)]
            threshold = sum(itertools.compress(weights, rows[dice.below(len(rows))]))
            table = {row: sum(itertools.compress(weights, row)) >= threshold for row in rows}
        if sort == "inseparable":
            flipped = rows[dice.below(len(rows))]
            table[flipped] = not table[flipped]
            if not 1 <= _crossings(table, flipped) <= 2:
                continue
        if len(rows) / 4 <= sum(table.values()) <= len(rows) * 3 / 4:
            return table


def _crossings(table: dict[Row, bool], row: Row) -> int:
    """The ways to write `row` plus a row like it as a sum of two rows unlike it.

    Any one defeats a single unit, and the fewer there are the less a neighbour's proof fits.
    """
    codes = {each: int("".join(map(str, each)), 3) for each in table}
    unlike = [codes[each] for each in table if table[each] != table[row]]
    sums = Counter(a + b for a, b in itertools.combinations(unlike, 2))
    return sum(sums[codes[row] + codes[each]] for each in table if table[each] == table[row])
