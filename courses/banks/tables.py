"""From a platform's weighted answers to a question here. A key is kept, or the question is not."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from courses.banks.bank import Entry, Skip, Table
from courses.questions.text import gist
from engine.language.text import excerpt

FULL = Decimal("99.9")  # percent, as three thirds add up to


class Option(NamedTuple):
    text: str
    weight: Decimal  # in percent
    feedback: str = ""


class Range(NamedTuple):
    low: Decimal
    high: Decimal
    weight: Decimal
    feedback: str = ""

    @property
    def text(self) -> str:
        return f"{self.low:f}" if self.low == self.high else f"{self.low:f} to {self.high:f}"


def question(text: str, key: Table, *explanations: str) -> Table:
    if not text:
        raise Skip("It has no text.")
    said = [*explanations, key.get("explanation", "")]
    explanation = "\n\n".join(dict.fromkeys(filter(None, said))) or None
    return {"type": key.get("type"), "text": text} | key | {"explanation": explanation}


def one_choice(entry: Entry, options: Sequence[Option]) -> Table:
    if len(right := _right(entry, options)) > 1:
        entry.note(f"It marks {len(right)} choices right, and any one of them earns full marks.")
    return {"choices": _choices(options)}


def several_choices(entry: Entry, options: Sequence[Option]) -> Table:
    right = [each.weight for each in options if each.weight > 0]
    if not right:
        raise Skip("No answer is marked right.")
    if not FULL <= sum(right) <= 200 - FULL:
        raise Skip(f"The credit of its right choices adds up to {sum(right):f}%, not 100%.")
    if any(abs(abs(each.weight) - right[0]) > 1 for each in options if each.text):
        entry.note("Its right ticks now earn equal shares, and each wrong tick cancels one.")
    return {"type": "several-choices", "partial_credit": True, "choices": _choices(options)}


def short_text(entry: Entry, options: Sequence[Option]) -> Table:
    return {"type": "text", "answers": accepted(entry, options), "explanation": remarks(options)}


def accepted(entry: Entry, options: Sequence[Option]) -> list[str]:
    right = [each.text for each in _right(entry, options)]
    for each in options:
        if each.weight <= 0 and gist(each.text) in map(gist, right):
            raise Skip(f"Its wrong answer “{excerpt(each.text)}” would be taken as right here.")
    return list(dict.fromkeys(right))


def without_wildcards(options: Sequence[Option]) -> list[Option]:
    """In Moodle a star in a short answer stands for any text."""
    for each in options:
        if each.weight > 0 and re.search(r"(?<!\\)\*", each.text):
            raise Skip(f"Its answer “{excerpt(each.text)}” has a wildcard.")
    return [each._replace(text=each.text.replace("\\*", "*")) for each in options]


def numerical(entry: Entry, ranges: Sequence[Range]) -> Table:
    return {"type": "number", **middle(entry, ranges, "answer"), "explanation": remarks(ranges)}


def middle(entry: Entry, ranges: Sequence[Range], key: str) -> Table:
    """The right range, as its middle and a tolerance. The first range to fit an answer decides."""
    _right(entry, [Option(each.text, each.weight) for each in ranges])
    right = [each for each in ranges if each.weight > 0]
    low, high = min(each.low for each in right), max(each.high for each in right)
    if low > high or not (whole := [e for e in right if (e.low, e.high) == (low, high)]):
        raise Skip(f"It accepts {' or '.join(each.text for each in right)}, and not one range.")
    for each in ranges[: ranges.index(whole[0])]:
        if each.weight <= 0 and each.low <= high and low <= each.high:
            raise Skip(f"It refuses {each.text}, inside the range that it accepts.")
    half = (high - low) / 2
    return {key: f"{(low + half).normalize():f}", "tolerance": f"{half:f}" if half else None}


def matching(pairs: Sequence[tuple[str, str]]) -> Table:
    """A pair with no prompt adds an option that matches nothing."""
    asked = [[prompt, match] for prompt, match in pairs if prompt]
    extra = {match: None for _, match in pairs if match and match not in (m for _, m in asked)}
    return {"type": "matching", "pairs": asked, "extra": list(extra) or None}


def picked(entry: Entry, options: Sequence[Option]) -> Table:
    """A blank that is filled from a list."""
    offered = list(dict.fromkeys(each.text for each in options if each.text))
    return {"options": offered, "answers": [each.text for each in _right(entry, options)]}


def blanks(found: Mapping[str, Table], *feedback: str) -> Table:
    return {
        "type": "blanks",
        "blanks": dict(found),
        "explanation": "\n\n".join(filter(None, feedback)),
    }


def calculated(sets: Sequence[Mapping[str, str]], answer: str, tolerance: str) -> Table:
    """Each student gets one of the bank's own sets of values, which are named `v_…`."""
    if not sets:
        raise Skip("It has no sets of values to draw from.")
    variant = {"v": {"choices": [dict(each) for each in sets]}}
    return {"type": "number", "answer": answer, "tolerance": tolerance, "variant": variant}


def variable(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def remarks(options: Sequence[Option | Range]) -> str:
    """Only choices have feedback of their own here, so the rest joins the explanation."""
    said = [(each.text.replace("`", "'"), each.feedback) for each in options if each.feedback]
    return "\n\n".join(f"{'Otherwise' if t == '*' else f'For `{t}`'}: {why}" for t, why in said)


def _right(entry: Entry, options: Sequence[Option]) -> list[Option]:
    for each in options:
        if 0 < each.weight < FULL:
            share = f"{each.weight.normalize():f}%"
            raise Skip(f"It gives {share} for “{excerpt(each.text)}”; here that is right or wrong.")
        if each.weight < 0:
            entry.note("A wrong answer no longer takes points away.")
    if not (right := [each for each in options if each.weight > 0]):
        raise Skip("No answer is marked right.")
    return right


def _choices(options: Sequence[Option]) -> list[str | Table]:
    return [
        {"text": text, "correct": weight > 0 or None, "explanation": feedback or None}
        if weight > 0 or feedback
        else text
        for text, weight, feedback in options
        if text or weight > 0
    ]
