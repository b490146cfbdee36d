"""Values as an author would write them in TOML, for the files that netproof writes itself."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.items import Float, Item, Table, Trivia

_WIDTH = 80
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def document(table: Mapping[str, Any]) -> str:
    """A whole file. Keys whose value is None are left out, and `questions` get headings."""
    whole = tomlkit.document()
    for key, given in table.items():
        if given and key in ("questions", "categories"):
            whole[key] = tomlkit.items.AoT([section(each) for each in given])
        elif given and key in ("problems", "sections"):
            whole[key] = section(given)
        elif given is not None:
            whole[key] = value(given)
    return whole.as_string()


def section(table: Mapping[str, Any]) -> Table:
    """A table that stands under a heading."""
    made = tomlkit.table()
    made.update({key: value(given) for key, given in table.items() if given is not None})
    made.trivia.indent = "\n"
    return made


def value(given: Any) -> Item:
    match given:
        case str():
            return _string(given)
        case Decimal() if given == int(given):
            return tomlkit.integer(int(given))
        case Decimal():
            return Float(float(given), Trivia(), f"{given:f}")
        case Mapping():
            inline = tomlkit.inline_table()
            inline.update({key: value(each) for key, each in given.items() if each is not None})
            return inline
        case list() | tuple():
            array = tomlkit.array()
            array.extend(value(each) for each in given)
            return array.multiline(len(array.as_string()) > _WIDTH)
    return tomlkit.item(given)


def _string(text: str) -> Item:
    """In single quotes where it holds LaTeX, so that each backslash stays one."""
    if not re.search(r'[\\"\n]', text) or _CONTROL.search(text) or "'''" in text or text[-1] == "'":
        return tomlkit.string(text)
    if "\n" not in text and "'" not in text:
        return tomlkit.string(text, literal=True)
    kind = tomlkit.items.StringType.MLL
    return tomlkit.items.String(kind, text, "\n" * ("\n" in text) + text, Trivia())
