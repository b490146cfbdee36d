"""Choice and number questions as the fields of a form, and those fields back into their file.

Only what the form changes is written, so comments and keys that it has no field for stay.
"""

import re
import tomllib
from decimal import Decimal
from itertools import count
from typing import Any

import tomlkit
from tomlkit.items import AoT

from courses.authoring import spelling
from courses.errors import Refused

Table = dict[str, Any]
TYPES = ("one-choice", "several-choices", "number")
_FIELDS = {"type": "one-choice", "text": "", "explanation": "", "points": "1"}
_NUMBER_FIELDS = {"answer": "", "tolerance": ""}
_CHOICE_FIELDS = {"text": "", "correct": False, "explanation": ""}


def read(name: str, text: str) -> Table | None:
    """None for a file that has no form, or that cannot be shown in one until it is mended."""
    if (found := _questions(name, text)) is None:
        return None
    table, questions = found
    return {
        "title": str(table.get("title", "")),
        "questions": [_fields(each) | {"origin": at} for at, each in enumerate(questions)],
    }


def write(name: str, text: str, form: Table) -> str:
    """`text` with the form's values. An `origin` is the place in `text` of a question or choice."""
    if (found := _questions(name, text)) is None:
        raise Refused("This file has no form. Edit it as text.", field="form")
    (table, before), document = found, tomlkit.parse(text)
    _put(document, {"title": form["title"]}, {"title": str(table.get("title", ""))})
    kept = {each["origin"]: each for each in form["questions"] if each["origin"] is not None}
    is_poll = name.startswith("polls/")
    if not kept.keys() <= set(range(len(before))) or (is_poll and len(form["questions"]) != 1):
        raise Refused("The form does not fit this file. Reload the page.", field="form")
    places: Any = [document] if is_poll else document.setdefault("questions", tomlkit.aot())
    for at in reversed(range(len(before))):
        if at not in kept:
            del places[at]
        elif _fields(before[at])["type"] in TYPES:
            _change(places[at], before[at], kept[at])
    taken = {str(each.get("id")) for each in before}
    free = (slug for n in count(1) if (slug := f"question-{n}") not in taken)
    for fields in (each for each in form["questions"] if each["origin"] is None):
        new = spelling.section({}) if isinstance(places, AoT) else tomlkit.inline_table()
        new["id"] = next(free)
        _change(new, {}, fields)
        places.append(new)
    return document.as_string()


def _questions(name: str, text: str) -> tuple[Table, list[Table]] | None:
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError):
        return None
    found = {"polls": [table], "quizzes": table.get("questions", [])}.get(name.partition("/")[0])
    if isinstance(found, list) and all(
        isinstance(each, dict) and isinstance(each.get("choices", []), list) for each in found
    ):
        return table, found
    return None


def _choices(question: Table) -> list[Table]:
    return [c if isinstance(c, dict) else {"text": c} for c in question.get("choices", [])]


def _shown(table: Table, defaults: Table) -> Table:
    return {key: type(default)(table.get(key, default)) for key, default in defaults.items()}


def _fields(question: Table) -> Table:
    choices = [_shown(c, _CHOICE_FIELDS) | {"origin": n} for n, c in enumerate(_choices(question))]
    return _shown(question, _FIELDS | _NUMBER_FIELDS) | {"choices": choices}


def _change(place: Any, before: Table, fields: Table) -> None:
    was = _fields(before)
    own = _FIELDS | _NUMBER_FIELDS if fields["type"] == "number" else _FIELDS
    _put(place, {key: fields[key] for key in own}, was)
    if fields["type"] != "number" and fields["choices"] != was["choices"]:
        old = dict(enumerate(_choices(before)))
        choices = [_choice(old.get(each["origin"], {}), each) for each in fields["choices"]]
        place.pop("choices", None)
        place["choices"] = spelling.value(choices)


def _choice(before: Table, fields: Table) -> Table | str:
    merged = before | {key: fields[key] for key in _CHOICE_FIELDS}
    choice = {key: value for key, value in merged.items() if value or key == "text"}
    return choice if len(choice) > 1 else choice["text"]


def _put(place: Any, values: Table, was: Table) -> None:
    for key, typed in values.items():
        if typed == was[key]:
            continue
        if not typed.strip():
            place.pop(key, None)
        elif key == "points" and re.fullmatch(r"\d{1,9}(\.\d{1,9})?", typed.strip(), re.ASCII):
            place[key] = spelling.value(Decimal(typed))
        else:
            place[key] = spelling.value(typed)
