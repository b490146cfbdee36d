"""A question answered with a formula, which is right if it equals the key for all values."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from django.utils.safestring import SafeString
from flint import arb
from pydantic import AfterValidator, Field, model_validator

from courses.authoring import markup
from courses.errors import Refused
from courses.questions import figures
from courses.questions.base import Answer, Judgement, Question, Wording, typed_text
from courses.questions.numeric import Formula as Constant
from engine.model.numbers import Unreadable, Value
from engine.teaching import formulas

MOST_VARIABLES = 12
_VARIABLE = re.compile(r"[^\W\d_]{1,12}(?:[_0-9]\w{0,8})?")
_RIGHT = {
    "identical": "It is equal to the key wherever both have a value, which was decided exactly.",
    "agrees": "It matches the key to {digits} digits at {points} points. "
    "That is a check at high precision, not a proof.",
}


def variables_named(names: Sequence[str]) -> tuple[str, ...]:
    """Raises ValueError."""
    if not 1 <= len(names) <= MOST_VARIABLES:
        raise ValueError(f"give between 1 and {MOST_VARIABLES} variables")
    for name in names:
        if not (_VARIABLE.fullmatch(name) and name.isidentifier()) or name in formulas.RESERVED:
            raise ValueError(f"“{name[:20]}” cannot be a variable. Name them like x, w1 or eta")
    if len({name.replace("_", "") for name in names}) < len(names):
        raise ValueError("two variables have the same name")
    return tuple(names)


def typeset(text: str, variables: Sequence[str]) -> SafeString:
    """The formula as it is read. Raises Unreadable."""
    return markup.inline(rf"$\displaystyle {formulas.read(text, variables).latex}$")


class Formula(Question):
    type: Literal["formula"]
    variables: Annotated[tuple[str, ...], AfterValidator(variables_named)]
    answer: Wording
    bounds: dict[str, tuple[Constant, Constant]] = {}
    forbid: Annotated[
        tuple[Annotated[str, AfterValidator(formulas.function_named)], ...], Field(max_length=40)
    ] = ()

    template = "questions/_formula.html"
    key_fields = ("answer",)

    @model_validator(mode="after")
    def _bounds_are_ranges(self) -> Self:
        for name, (low, high) in self._bounds.items():
            if name not in self.variables or low >= high:
                raise ValueError(f"bounds.{name}: give a variable its lowest and highest values")
        return self

    @property
    def _bounds(self) -> formulas.Bounds:
        return {
            name: (figures.evaluate(low, {}), figures.evaluate(high, {}))
            for name, (low, high) in self.bounds.items()
        }

    def check(self) -> None:
        try:
            formulas.check_key(self._allowed(self.answer).term, self.variables, self._bounds)
        except Unreadable as error:
            raise ValueError(f"answer: {error}") from None

    @property
    def solution(self) -> Answer:
        return {"text": self.answer}

    def form(self) -> object:
        return type(self), set(self.variables)

    def outline(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include={"variables", "bounds", "forbid"})

    def read(self, sent: Mapping[str, Any]) -> Answer:
        text = typed_text(sent, longest=formulas.LONGEST).strip()
        try:
            self._allowed(text)
        except Unreadable as error:
            raise Refused(str(error), field="text") from None
        return {"text": text}

    def judge(self, answer: Answer) -> Judgement:
        found, group = self._compared(answer), "".join(answer["text"].split())
        if found.equal:
            how = _RIGHT[found.outcome].format(digits=formulas.DIGITS, points=found.points)
            return Judgement(1.0, how, group)
        if found.outcome == "unknown":
            return Judgement(0.0, "Its values are too large or too small to compare.", group)
        return Judgement(0.0, "It is not equal to the key for all values.", group)

    def remark(self, answer: Answer) -> str:
        if (found := self._compared(answer)).expected is None:
            return ""
        place = ", ".join(f"{name} = {figures.show(x)}" for name, x in found.point.items())
        if found.got is None or found.gap is None:
            return f"At {place}, yours has no value, and the key is {_shown(found.expected)}."
        got, expected = _shown(found.got), _shown(found.expected)
        if got == expected:
            return f"At {place}, yours is off by {_shown(found.gap)}."
        return f"At {place}, yours is {got}, and the key is {expected}."

    def _allowed(self, text: str) -> formulas.Formula:
        formula = formulas.read(text, self.variables)
        if used := sorted(formula.functions.intersection(self.forbid)):
            raise Unreadable(f"Write the answer without {' or '.join(used)}.")
        return formula

    def _compared(self, answer: Answer) -> formulas.Comparison:
        given, key = (formulas.read(text, self.variables) for text in (answer["text"], self.answer))
        return formulas.compare(given.term, key.term, self.variables, self._bounds)


def _shown(value: Value) -> str:
    return value.mid().str(6, radius=False) if isinstance(value, arb) else figures.show(value)
