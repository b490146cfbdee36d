"""Aiken: a question, its lettered choices, and a line such as `ANSWER: B`."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from courses.banks import tables
from courses.banks.bank import Bank, Entry, Skip, Table
from courses.banks.tables import Option
from courses.banks.texts import Texts

KEY = re.compile(r"^[ \t]*ANSWER[ \t]*:[ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
_CHOICE = re.compile(r"\(?([A-Za-z])[.)]\s+(.*)")


@dataclass
class _Question:
    stem: list[str] = field(default_factory=list)
    choices: list[list[str]] = field(default_factory=list)  # each its letter and its text
    key: str | None = None

    def table(self, entry: Entry) -> Table:
        letters, texts = [letter for letter, _ in self.choices], Texts(entry)
        if self.key is None:
            raise Skip("It has no line that begins with ANSWER:.")
        if len(set(letters)) < len(letters):
            raise Skip("Two of its choices have the same letter.")
        if (key := self.key.strip(" .)").upper()) not in letters:
            raise Skip("Its ANSWER is not the letter of one of its choices.")
        options = [
            Option(texts.markdown(text, "plain"), Decimal(100 * (letter == key)))
            for letter, text in self.choices
        ]
        stem = texts.markdown("\n".join(self.stem), "plain")
        return tables.question(stem, tables.one_choice(entry, options))


def read(text: str, title: str) -> Bank:
    questions, after_gap = [_Question()], False
    lines = [line.strip() for line in text.splitlines()]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line:
            last, choice = questions[-1], _CHOICE.fullmatch(line)
            if key := KEY.match(line):
                last.key = key[1]
                questions.append(_Question())
            elif choice and last.stem and (last.choices or choice[1] in "Aa"):
                last.choices.append([choice[1].upper(), choice[2]])
            elif not last.choices:
                last.stem.append(line)
            elif after_gap or re.match(r"\(?[Aa][.)]\s", following):  # the last one had no key
                questions.append(_Question([line]))
            else:
                last.choices[-1][1] += f" {line}"
        after_gap = not line
    bank = Bank(title)
    for each in questions:
        if each.stem or each.key is not None:
            bank.add(" ".join(each.stem), each.table)
    return bank
