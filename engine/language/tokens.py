"""The words of the expression language, and a cursor over them that says what it expected."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from engine.language.text import excerpt
from engine.model import limits
from engine.model.budget import Budget
from engine.model.numbers import Unreadable

NAME = r"[^\W\d]\w*"
NUMBER = r"(?:[0-9]++(?:_[0-9]++)*+\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
KEYWORDS = frozenset({"and", "or", "not", "if", "else"})
RESERVED = KEYWORDS | {"pi", "True", "False"}
END = ""

# A polygon's leading corners, each with its comma, are one word if they are plain numbers.
_PAIR = rf"-?+{NUMBER}, ?+-?+{NUMBER}"
_CORNERS = rf"\((?<=polygon\(\(){_PAIR}\),(?: ?+\({_PAIR}\),)*+"
_TOKEN = re.compile(rf"{_CORNERS}|{NUMBER}|{NAME}|\*\*|//|[<>=!]=|=[<>]|\S")
_MODULE = re.compile(r"\b(?:np|numpy|math|torch|nn|functional|F)\.(?=[a-z])")
_ADVICE = {
    ",": "Write decimals with a point, as in 0.5, and one unit a line.",
    "=": "A line has one =, after its name. Compare with >=, >, <= or <; only a target has ==.",
    "=>": "Write >= for 'at least'.",
    "=<": "Write <= for 'at most'.",
    "?": "Fill in each blank with a number.",
    "&": "Write `and`.",
    "|": "Write `or`, or abs(…) for an absolute value.",
    "!": "Write `not`.",
    "~": "Write `not`.",
    ")": "It closes a bracket that was never opened.",
    **dict.fromkeys(("xor", "XOR"), "Write xor(a, b)."),
    **{word.upper(): f"Write `{word}` in lower case." for word in ("and", "or")},
    "√": "Write sqrt(2).",
    "//": "A comment starts with #.",
    "@": "Write out the sum, or give the matrices alone as W1 = …, b1 = ….",
}


def is_name(token: str) -> bool:
    return token.isidentifier() and token not in KEYWORDS


def is_number(token: str) -> bool:
    return token != "." and "." <= token[:1] <= "9" and token != "/"


def corners(token: str) -> list[str]:
    """The coordinates in a word of plain corners, or none if it is any other word."""
    if token == "(" or not token.startswith("("):
        return []
    return token.replace("(", "").replace(")", "").replace(",", " ").split()


def split(text: str, budget: Budget) -> list[str]:
    budget.spend(len(text) // 2)  # paid first, so that a flood of symbols is never listed
    tokens = _TOKEN.findall(_MODULE.sub("", text) if "." in text else text)
    budget.spend(len(tokens))
    return tokens


class Cursor:
    def __init__(self, tokens: list[str]) -> None:
        self._ahead = tokens[::-1]
        self._depth = 0
        self.previous = self.token = END
        self.take()

    def take(self) -> str:
        self.previous, self.token = self.token, self._ahead.pop() if self._ahead else END
        return self.previous

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.take())

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.surprise(f"`{token}`" if token else "an operator such as + or *")
        self.take()

    def surprise(self, wanted: str) -> Unreadable:
        after = f" after `{excerpt(self.previous)}`" if self.previous else ""
        if self.token == END:
            return Unreadable(f"Expected {wanted}{after}, but the expression ends there.")
        advice = _ADVICE.get(self.token, "")
        found = f"Expected {wanted}{after}, but found `{excerpt(self.token)}`. {advice}"
        return Unreadable(found.strip())

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise Unreadable(f"This is nested more than {limits.NESTING} deep. Flatten it.")
        yield
        self._depth -= 1
