"""Reading a course folder, and collecting every fault with its file and key."""

import os
import re
import tomllib
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)

from courses import times
from courses.authoring import attachments, faults
from engine.language.text import decode, excerpt

MAX_FILE_BYTES = 8 * 2**20
SLUG = r"^[a-z0-9][a-z0-9_-]{0,79}$"
_LINKED = (*attachments.IMAGE_TYPES, *attachments.HANDOUT_TYPES)
# Code, where a link is only shown, and then a link, an image or a directive.
_LINK = re.compile(
    r"(?<!`)(?P<ticks>`{3,}+)(?s:.*?)(?P=ticks)|(?<!`)`++[^`\n]*+`++"
    r"|(?:(?P<image>!)?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\( *+|(?P<directive>::(?i: *+image) ++))"
    r"(?P<name><[^<>\n]{1,200}+>|[^\s()<>]{1,200}+)"
)


class Spec(BaseModel):
    """The contents of one file. A key that it does not know is a fault: usually a misspelling."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _moment(clock: time, value: Any, info: ValidationInfo) -> datetime:
    """`clock` is the time of a date that has none."""
    zone = (info.context or {})["zone"]
    given = value if isinstance(value, date) else times.spelled(str(value))
    if isinstance(given, datetime):
        return times.parse(given.isoformat(), zone)
    return times.parse(datetime.combine(given, clock, zone).isoformat(), zone)


def _slug(name: str) -> str:
    if not re.fullmatch(SLUG, name.lower()):
        raise ValueError(f"“{excerpt(name)}” is no slug: use letters, digits and hyphens only")
    return name.lower()


def _zone(name: Any) -> ZoneInfo:
    known = {each.lower(): each for each in times.zones()}
    found = known.get(str(name).strip().replace(" ", "_").lower())
    if found is None:
        hint = faults.suggestion(str(name), known.values()) or ", such as Europe/Paris"
        raise ValueError(f"“{excerpt(str(name))}” is not a time zone{hint}")
    if found in ("EST", "MST"):
        raise ValueError(f"{found} has no summer time. Name a place, such as America/New_York")
    return ZoneInfo(found)


Slug = Annotated[str, AfterValidator(_slug)]  # in any letter case, as the names of files are
Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
Title = Annotated[str, Field(min_length=1, max_length=200)]
Points = Annotated[Decimal, Field(ge=0, le=10_000, decimal_places=2)]
# Times are the course's local ones. A date alone opens as the day starts, and is due as it ends.
Opening = Annotated[datetime, BeforeValidator(lambda given, info: _moment(time(), given, info))]
Deadline = Annotated[
    datetime, BeforeValidator(lambda given, info: _moment(time(23, 59, 59), given, info))
]
S = TypeVar("S", bound=Spec)


class Fault(NamedTuple):
    file: str
    key: str
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.zone = ZoneInfo("UTC")
        self.categories: set[str] | None = None  # unknown where course.toml is itself faulty
        self.found: list[Fault] = []
        self.used: dict[str, bytes] = {}  # each file that was read, by name
        self.attachments: dict[str, bytes] = {}  # by digest

    @property
    def faults(self) -> list[str]:
        return list(map(str, self.found))

    def fault(self, path: Path, key: str, message: str) -> None:
        self.found.append(Fault(path.relative_to(self.root).as_posix(), key, message))

    def name(self, path: Path) -> str:
        return Path(os.path.normpath(path)).relative_to(self.root).as_posix()

    def content(self, path: Path) -> bytes:
        return path.read_bytes()

    def files(self, part: str, suffix: str = ".toml") -> dict[str, Path]:
        """The files in the subfolder `part`, by slug, in the order of their names."""
        found: dict[str, Path] = {}
        if not (self.root / part).is_dir():
            # Passed over, it would look as if all that it holds had left the course.
            for other in self.root.glob("*/"):
                if other.is_dir() and other.name.lower() in (part, re.sub("(ze)?s$", "", part)):
                    self.fault(other, "", f"name this folder {part}")
        for path in sorted((self.root / part).glob("[!.]*")):
            slug = path.stem.lower()
            if path.name.lower().endswith(f"{suffix}.txt"):
                self.fault(path, "", "take .txt off the name, where an editor has added it")
            if path.suffix.lower() != suffix:
                continue
            if not re.fullmatch(SLUG, slug):
                self.fault(path, "", "name the file with letters, digits and hyphens only")
            elif slug in found:
                self.fault(path, "", f"has the same name as {found[slug].name}")
            else:
                found[slug] = path
        return found

    def has(self, part: str, slug: str) -> bool:
        return any(path.stem.lower() == slug for path in (self.root / part).glob("*"))

    def read(self, path: Path, most: int = MAX_FILE_BYTES) -> bytes | None:
        places = path.resolve(), Path(os.path.normpath(path))
        if not all(place.is_relative_to(self.root) for place in places):
            self.fault(path, "", "lies outside the course folder")
        elif not path.is_file():
            self.fault(path, "", "the file is missing")
        elif path.stat().st_size > most or len(data := self.content(path)) > most:
            self.fault(path, "", f"a file may hold at most {most // 2**20} MB")
        else:
            self.used[self.name(path)] = data
            return data
        return None

    def text(self, path: Path) -> str | None:
        data = self.read(path)
        if data is None:
            return None
        try:
            text = re.sub("\r\n?", "\n", decode(data))
        except ValueError as error:
            self.fault(path, "", str(error))
            return None
        if path.suffix.lower() == ".toml":
            for key, message in faults.swallowed_backslashes(text):
                self.fault(path, key, message)
        if path.suffix.lower() in (".toml", ".md"):
            return _LINK.sub(partial(self._attached, path), text)
        return text

    def _attached(self, path: Path, link: re.Match[str]) -> str:
        """The link with a reference in place of the file that it names, if it names one."""
        name = unquote((link["name"] or "").strip("<>"))
        in_lecture = link["directive"] and path.suffix.lower() == ".md"  # which keeps its own
        if not name or in_lecture or name.startswith(("/", "#")) or ":" in name:
            return link[0]
        file = path.parent / name
        if link["image"] or link["directive"]:
            if file.suffix.lower() not in attachments.IMAGE_TYPES or not name.isprintable():
                self.fault(path, excerpt(name), f"an image is {' '.join(attachments.IMAGE_TYPES)}")
                return link[0]
        elif file.suffix.lower() not in _LINKED or not os.path.isfile(file):
            return link[0]
        if (data := self.read(file, attachments.MAX_BYTES)) is None:
            return link[0]
        self.attachments[attachments.digest(data)] = data
        return link[0].removesuffix(link["name"]) + attachments.reference(name, data)

    def toml(self, path: Path, spec: type[S], text: str | None = None) -> S | None:
        """Validate the file, or `text` taken from it. None means that faults were recorded."""
        text = self.text(path) if text is None else text
        if text is None:
            return None
        try:
            table = tomllib.loads(text, parse_float=Decimal)
            return spec.model_validate(table, context={"zone": self.zone})
        except ValidationError as error:
            for fault in error.errors():
                self.fault(path, *faults.of_value(fault, spec.model_fields))
        except (ValueError, RecursionError) as error:
            self.fault(path, "", faults.of_syntax(error, text))
        return None

    def each(self, part: str, spec: type[S]) -> dict[str, S]:
        read = {slug: self.toml(path, spec) for slug, path in self.files(part).items()}
        return {slug: found for slug, found in read.items() if found is not None}
