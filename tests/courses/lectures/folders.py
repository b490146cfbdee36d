"""Course folders that hold lectures and the polls that they name."""

import re
from pathlib import Path

from django.db import transaction

from courses.authoring.folder import Folder
from courses.lectures import loading
from courses.polls import loading as poll_loading

BUNDLED = Path(loading.__file__).parents[1] / "content" / "neural-networks"
FIRST, SECOND = "01-from-association-to-the-perceptron", "02-convergence-and-approximation"


@transaction.atomic
def load(course, root=BUNDLED):
    folder = Folder(root)
    folder.zone = course.zone
    polls, lectures = poll_loading.read(folder), loading.read(folder)
    assert folder.faults == []
    poll_loading.store(course, polls)
    return loading.store(course, lectures)


def write(root, **lectures):
    (root / "lectures").mkdir(exist_ok=True)
    for slug, text in lectures.items():
        (root / "lectures" / f"{slug}.md").write_bytes(
            text if type(text) is bytes else text.encode()
        )
    return root


def words(slug):
    """A bundled lecture's source, on one line."""
    return re.sub(r"\s+", " ", (BUNDLED / "lectures" / f"{slug}.md").read_text("utf-8"))
