"""A course folder that arrives as a zip."""

import tempfile
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from courses import archives
from courses.errors import Refused
from engine.language.text import excerpt
from grader import loading

MAX_UNPACKED_BYTES = 64 * 2**20
MAX_DEPTH = 16


def read(data: bytes | None, *, zone: ZoneInfo | None = None) -> loading.Bundle:
    """The course in a zip, or without one the bundled course. Raises Refused with every fault."""
    if data is None:
        return loading.read(loading.BUNDLED, zone=zone)
    files = archives.unpack(data, limit=MAX_UNPACKED_BYTES, wanted=_wanted)
    paths = {_path(name): content for name, content in files.items()}
    root = _root(list(paths))
    with tempfile.TemporaryDirectory(prefix="netproof-course-") as folder:
        # Only plain files are written, so no link can lead out of the folder.
        for path, content in paths.items():
            if path.is_relative_to(root):
                _write(Path(folder), path.relative_to(root), content)
        return loading.read(Path(folder), zone=zone)


def _wanted(name: str) -> bool:
    """Leaves out folders, and what version control and macOS add."""
    parts = name.replace("\\", "/").split("/")
    hidden = any(p == "__MACOSX" or (p.startswith(".") and p not in (".", "..")) for p in parts)
    return bool(parts[-1]) and not hidden


def _path(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in name:
        raise Refused(f"{excerpt(name, 100)} lies outside the course folder.", field="file")
    if len(path.parts) > MAX_DEPTH:
        raise Refused(f"{excerpt(name, 100)} is nested too deeply.", field="file")
    return path


def _root(paths: list[PurePosixPath]) -> PurePosixPath:
    """The zip may hold the folder's contents, or the folder itself."""
    roots = [path.parent for path in paths if path.name == "course.toml"]
    top = [root for root in roots if not any(other in root.parents for other in roots)]
    if len(top) != 1:
        found = "several courses" if top else "no course.toml"
        raise Refused(f"The upload holds {found}. Choose one course's folder.", field="file")
    return top[0]


def _write(folder: Path, path: PurePosixPath, content: bytes) -> None:
    try:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    except OSError as error:
        raise Refused(f"{excerpt(str(path), 100)}: {error.strerror}.", field="file") from None
