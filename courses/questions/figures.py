"""Numbers as people type them: 1/3, pi/2, 0,5 or 1 000 000."""

import re
from collections.abc import Mapping
from decimal import Decimal

from flint import arb, fmpq

from engine.language import Scope, constant, names_in
from engine.language.text import excerpt, plain
from engine.model import Budget, numbers
from engine.model.numbers import Unreadable

LONGEST = 120
_STEPS = 2_000
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(( \d{3})+([.,]\d+)?|(,\d{3}){2,}|(,\d{3})+\.\d+)")
_EITHER = re.compile(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d.,])")
_LISTING = re.compile(r"\b(?:max|min|sum|xor)\(")
_TIGHT_COMMA = re.compile(r"(?<=\d),(?=\d)")
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"^(?:[^\W\d]\w*+ *+)?[=≈] *+", ""),  # b = 9
        (r"(?<=[\d.]) *+x *+(?=10 *+(?:\^|\*\*))", "*"),  # 1.38x10^-1
        (r"\bln\b|(?<=\d)ln\b", "log"),
        (r"√ *+([\d.]++)", r"sqrt(\1)"),
        (r"√", "sqrt"),
        (r"(?<![\w.])e\b", "exp(1)"),
    )
]


def read(typed: str) -> fmpq:
    """Raises Unreadable, also where a comma could mean two things."""
    text = plain(typed).strip().lower()
    if len(text) > LONGEST:
        raise Unreadable(f"A number may have at most {LONGEST} characters.")
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    text = _without_decimal_commas(text)
    if names := names_in(text, Budget(_STEPS)):
        raise Unreadable(
            f"`{excerpt(names[0])}` is not known here. Type a number, such as 0.5, 1/3 or sqrt(2)."
        )
    return constant(text, Scope(budget=Budget(_STEPS)))


def _without_decimal_commas(text: str) -> str:
    if _LISTING.search(text):
        if 0 < len(_TIGHT_COMMA.findall(text)) < text.count(","):
            raise Unreadable("In a list, write decimals with a point, as in max(0.5, 2).")
        return text
    if _THOUSANDS.fullmatch(text):
        text = text.replace(" " if " " in text else ",", "")
    elif both := _EITHER.search(text):
        whole, rest = both.groups()
        raise Unreadable(f"{both[0]} can be read two ways. Type {whole}{rest} or {whole}.{rest}.")
    return _TIGHT_COMMA.sub(".", text)


def evaluate(expression: str, variables: Mapping[str, fmpq]) -> fmpq:
    """An author's number. It may use the activations, which a student could only echo."""
    scope = Scope(constants=variables, budget=Budget(_STEPS), key=True)
    return constant(expression, scope)


def show(value: fmpq) -> str:
    """Exactly where that is short, and otherwise to six significant digits."""
    if 1_000 % value.q == 0 and value.q > 1 and abs(value) < 10**9:
        return str(Decimal(int(value.p)) / int(value.q))  # 0.5 beside 0.7, and not 1/2
    exact = numbers.typed(value)
    if len(exact) <= 16:
        return exact
    with numbers.precision(64):
        return arb(value).mid().str(6, radius=False)
