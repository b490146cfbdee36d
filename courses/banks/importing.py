"""From a question bank to the files of a course folder, with an account of every question."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from courses.authoring import spelling
from courses.authoring.folder import Folder
from courses.banks import reading
from courses.banks.bank import Bank, Entry, Table
from courses.quizzes.loading import MOST_QUESTIONS, QuizSpec

Existing = Callable[[str], bytes | None]  # what the folder has under a name


@dataclass
class Import:
    files: dict[str, bytes] = field(default_factory=dict)  # by their names in the folder
    imported: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[dict[str, str]] = field(default_factory=list)

    @property
    def quizzes(self) -> list[str]:
        return [name for name in self.files if name.endswith(".toml")]

    def report(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("imported", "skipped", "notes", "quizzes")}


def convert(filename: str, data: bytes, existing: Existing, **settings: Any) -> Import:
    """No file that the folder has is replaced. `settings` go into each quiz."""
    made = Import()
    for bank in reading.read(filename, data):
        for entry in bank.entries:
            entry.reason = entry.reason or _fault(entry)
            if entry.reason:
                made.skipped.append({"question": entry.name, "reason": entry.reason})
            else:
                made.imported += 1
                made.notes += [{"question": entry.name, "note": each} for each in entry.notes]
                made.files |= {f"quizzes/{path}": file for path, file in entry.files.items()}
        parts = list(_parts([entry for entry in bank.entries if not entry.reason]))
        for place, entries in enumerate(parts, 1):
            title = bank.title[:180] + f", part {place}" * (len(parts) > 1)
            text = _quiz(bank, {"title": title} | bank.settings | settings, entries).encode()
            stem = slugify(title)[:70].strip("-_") or "imported"
            names = (f"quizzes/{stem}{f'-{n}' * (n > 1)}.toml" for n in count(1))
            free = (n for n in names if n not in made.files and existing(n) in (None, text))
            made.files[next(free)] = text
        made.notes += [{"question": bank.title, "note": each} for each in _of_pools(bank, parts)]
    return made


def _fault(entry: Entry) -> str:
    """What loading would say of it, in a quiz of its own."""
    with tempfile.TemporaryDirectory(prefix="netproof-bank-") as root:
        folder = Folder(Path(root))
        (folder.root / "figures").mkdir()
        quiz = f'title = "Trial"\n{_question(entry, "q", "")}'.encode()
        for name, data in {"quiz.toml": quiz, **entry.files}.items():
            (folder.root / name).write_bytes(data)
        folder.toml(folder.root / "quiz.toml", QuizSpec)
    faults = [
        f"{re.sub(r'^questions[^.]*[.]?', '', f.key)} {f.message}".strip() for f in folder.found
    ]
    return f"It would not load here: {faults[0].rstrip('.')}." if faults else ""


def _parts(entries: list[Entry]) -> Iterator[list[Entry]]:
    """As many quizzes as it takes. A pool is split only if it is too large for one."""
    part: list[Entry] = []
    for _, run in groupby(entries, lambda entry: entry.pool or id(entry)):
        group = list(run)
        for start in range(0, len(group), MOST_QUESTIONS):
            together = group[start : start + MOST_QUESTIONS]
            if len(part) + len(together) > MOST_QUESTIONS:
                yield part
                part = []
            part += together
    if part:
        yield part


def _of_pools(bank: Bank, parts: list[list[Entry]]) -> Iterator[str]:
    sizes = Counter(entry.pool for part in parts for entry in part)
    for pool, drawn in bank.pools.items():
        if sizes[pool] < drawn:
            yield f"The group {pool} drew {drawn}, and {sizes[pool]} of its questions are here."


def _quiz(bank: Bank, head: Table, entries: list[Entry]) -> str:
    sizes = Counter(entry.pool for entry in entries if entry.pool)
    pools = {pool: max(1, min(bank.pools[pool], size)) for pool, size in sizes.items()}
    worth = {entry.pool: entry.table.get("points") for entry in reversed(entries)}
    texts, taken = [spelling.document(head | {"pools": pools or None})], set[str]()
    for entry in entries:
        # Students see an id, and a bank's own name for a question may give its answer away.
        stem = "-".join(slugify(entry.table["text"]).split("-")[:5])[:40].strip("-_") or "question"
        ident = next(i for n in count(1) if (i := stem + f"-{n}" * (n > 1)) not in taken)
        taken.add(ident)
        if entry.pool:
            entry.table["points"] = worth[entry.pool]
        texts.append(_question(entry, ident, entry.pool))
    return "".join(texts)


def _question(entry: Entry, ident: str, pool: str) -> str:
    table: Table = {"id": ident, "pool": pool or None, "points": None} | entry.table
    if table["points"] == 1:
        del table["points"]
    nested = {key: table.pop(key) for key in ("blanks", "variant") if key in table}
    remarks = [f"Category: {entry.heading}"] * bool(entry.heading)
    remarks += [entry.name] * (entry.name[:20] not in table["text"]) + entry.notes
    lines = ["".join(filter(str.isprintable, f"# {each}")) + "\n" for each in remarks]
    lines += ["[[questions]]\n", spelling.document(table)]
    for key, parts in nested.items():
        lines += [f"{key}.{spelling.document({name: part})}" for name, part in parts.items()]
    return "\n" + "".join(lines)
