"""A course folder that is held in the database, and read as one on disk is."""

import hashlib
import io
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from courses.authoring.folder import Folder
from courses.errors import Refused
from engine.language.text import excerpt
from grader.activities import ACTIVITIES
from grader.assignments import attachments

COURSE = "course.toml"
SUFFIXES = {"lectures": ".md", "problems": ".toml"} | {each.name: ".toml" for each in ACTIVITIES}
MOST_UNUSED_BYTES = 2**20  # in a file that nothing names
MOST_UNUSED_FILES = 500


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_piece(name: str) -> bool:
    """Whether the loader looks for this file, which is not so of images and data."""
    path = PurePosixPath(name)
    is_in_part = SUFFIXES.get(str(path.parent)) == path.suffix.lower()
    return name == COURSE or (is_in_part and name == path.as_posix())


@dataclass(frozen=True)
class Files:
    digests: Mapping[str, str] = field(default_factory=dict)  # by name
    unstored: Mapping[str, bytes] = field(default_factory=dict)  # by digest

    def __getitem__(self, name: str) -> bytes:
        key = self.digests[name]
        return self.unstored[key] if key in self.unstored else attachments.content(key)

    def but(self, changes: Mapping[str, bytes | None]) -> "Files":
        """None removes a file."""
        new = {name: digest(data) for name, data in changes.items() if data is not None}
        kept = {name: key for name, key in self.digests.items() if name not in changes}
        contents = {key: changes[name] or b"" for name, key in new.items()}
        return Files(dict(sorted((kept | new).items())), {**self.unstored, **contents})

    def zipped(self, top: str) -> bytes:
        whole = io.BytesIO()
        with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in self.digests:
                archive.writestr(f"{top}/{name}", self[name])
        return whole.getvalue()


def differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def of(folder: Folder) -> Files:
    """What a load has read, and the small files beside it, such as a data set's licence."""
    if isinstance(folder, Stored):
        return folder.held
    tops = {*SUFFIXES, *(name.partition("/")[0] for name in folder.used)}
    nearby = [path for top in sorted(tops) for path in sorted((folder.root / top).rglob("*"))]
    unused = {
        name: path
        for path in (*folder.root.glob("*.md"), *nearby)
        if (name := folder.name(path)) not in folder.used
        and name.isprintable()
        and "/." not in f"/{name}"
        and path.is_file()
        and path.resolve().is_relative_to(folder.root)
        and path.stat().st_size <= MOST_UNUSED_BYTES
    }
    kept = {name: unused[name].read_bytes() for name in list(unused)[:MOST_UNUSED_FILES]}
    return Files().but(kept | folder.used)


class Stored(Folder):
    """Its files are empty on disk, and are fetched as they are read."""

    def __init__(self, root: Path, held: Files, only: Collection[str] | None) -> None:
        super().__init__(root)
        self.held, self.only = held, only

    def content(self, path: Path) -> bytes:
        return self.held[self.name(path)]

    def text(self, path: Path) -> str | None:
        name = path.relative_to(self.root).as_posix()
        passed_over = self.only is not None and is_piece(name) and name not in (COURSE, *self.only)
        return None if passed_over else super().text(path)


@contextmanager
def opened(files: Files, *, only: Collection[str] | None = None) -> Iterator[Stored]:
    """With `only`, the other lectures, problems and so on are there by name, but are not read."""
    with tempfile.TemporaryDirectory(prefix="netproof-course-") as root:
        for name in files.digests:
            try:
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).touch()
            except OSError as error:
                raise Refused(f"{excerpt(name, 100)}: {error.strerror}.") from None
        yield Stored(Path(root), files, only)
