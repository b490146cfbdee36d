"""The files of a course as the editor lists them, and the working examples to start one from."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath

from django.utils.text import slugify

from courses.authoring import spelling
from courses.enrolment import Course
from courses.errors import Refused
from grader.editions import files
from grader.editions.models import Edition
from grader.setup import kept

EXAMPLES = Path(__file__).parent / "examples"
HEADINGS = {
    "lectures": "Lectures",
    "assignments": "Assignments",
    "problems": "Problems",
    "written": "Written questions",
    "quizzes": "Quizzes",
    "polls": "Polls",
    "outside": "Outside marks",
}
_TITLE = re.compile(r'^(?:title = "|# )(?P<title>[^"\n]*)"?$', re.M)


@dataclass(frozen=True)
class Example:
    key: str  # such as "problems/region"
    label: str
    text: str


@cache
def examples() -> dict[str, Example]:
    """Each file's name starts with its place in the list, and its title is its label."""
    found = {}
    for part in HEADINGS:
        for path in sorted((EXAMPLES / part).glob("*")):
            text, key = path.read_text(), f"{part}/{path.stem.partition('-')[2]}"
            found[key] = Example(key, next(_TITLE.finditer(text))["title"], text)
    return found


def example(key: str) -> Example:
    if key not in examples():
        raise Refused("Choose an example to start from.", field="example")
    return examples()[key]


def free_name(edition: Edition, key: str, title: str) -> str:
    part = example(key).key.partition("/")[0]
    stem, taken = slugify(title)[:70].strip("-_") or "new", set(map(str.lower, edition.files))
    names = (f"{part}/{stem}{f'-{n}' if n > 1 else ''}{files.SUFFIXES[part]}" for n in count(1))
    return next(name for name in names if name not in taken)


def started(course: Course, key: str, title: str) -> str:
    """The example under a new title, in this course's first category and assignment."""
    found, title = example(key), " ".join(title.split())
    line = f"title = {spelling.value(title or found.label).as_string()}"
    line = f"# {title or found.label}" if key.startswith("lectures/") else line
    text = _TITLE.sub(lambda _: line, found.text, count=1)
    firsts = {
        "category": course.categories.first(),
        "assignment": course.assignments.filter(retired=False).first(),
    }
    for name, row in firsts.items():
        text = text.replace(f'{name} = ""\n', f'{name} = "{row.slug}"\n' if row else "")
    return text


def listed(course: Course, edition: Edition) -> list[tuple[str, list[tuple[str, str]]]]:
    """Under each heading, every file's name and title."""
    titles = {owner: title for _, owner, title in kept.rows(course)}
    return [
        (
            heading,
            [
                (name, titles.get(owner(name), ""))
                for name in sorted(edition.files)
                if name.startswith(f"{part}/") and files.is_piece(name)
            ],
        )
        for part, heading in HEADINGS.items()
    ]


def owner(name: str) -> str:
    """As `grader.setup.kept` names the row that a file is loaded into."""
    return str(PurePosixPath(name).with_suffix("")).lower()


def overridden(course: Course, name: str) -> list[kept.Kept]:
    """Values set under Settings, which this file cannot change."""
    return [each for each in kept.values(course) if f"{each.owner}/".startswith(f"{owner(name)}/")]
