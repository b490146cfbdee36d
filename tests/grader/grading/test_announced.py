"""For any term and any sweeping change, the grades after are the grades that were announced."""

import re
import tempfile
from decimal import Decimal
from pathlib import Path

from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.changes import previews
from courses.quizzes import attempts
from courses.quizzes import policy as quizzes
from grader import loading
from grader.regrades import regrades
from grader.setup import policy, reloading
from tests.asking import CHOICES, tick
from tests.grader.grading.term import checked_again, late, url
from tests.grader.setup.folders import FOLDER
from tests.people import make_member, with_token
from tests.work import RIGHT, UNREADABLE, WRONG, XOR, hand_in, new_version

HOMEWORK = """title = "First"
category = "homework"
due_at = 2025-03-03T20:00:00
late_percent_per_day = {rate}
problems = {{ xor = {points} }}"""
FILES = FOLDER | {
    "assignments/first.toml": HOMEWORK.format(rate=10, points=10),
    "quizzes/first.toml": f'title = "Q"\ncategory = "homework"\n[[questions]]\nid = "q"\n{CHOICES}',
}
SHORT = "h = x + y >= 2\nout = x + y - 2*h >= 1"


def bundle(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(exist_ok=True)
            Path(root, name).write_text(text)
        return loading.read(Path(root))


def regrade(staff, n):
    tight = re.sub(r"max_units = \d+", f"max_units = {1 + n % 2}", XOR)
    new_version(staff.course.problems.get(), tight)
    return regrades.ready(actor=staff, regrade=checked_again(staff, problem="xor"))


def load(staff, n):
    files = FILES | {"assignments/first.toml": HOMEWORK.format(rate=15 * n, points=8 + n)}
    return reloading.change(staff.course, bundle(files), staff)


def key(staff, n):
    item = staff.course.quizzes.get().items.get()
    correct = tick(item, ["six", "twelve"][n % 2])["choices"]
    return quizzes.new_key(actor=staff, item=item, key={"correct": correct})


def deadline(staff, n):
    values = {"due_at": late(n), "counts": "latest"}
    return policy.change_assignment(staff, staff.course.assignments.get(), values, points={})


def grace(staff, n):
    return policy.change_course(staff, {"grace_days": n})


def drop(staff, n):
    return policy.change_category(staff, staff.course.categories.get(), {"drop_lowest": n})


def cells(staff, student):
    """Through the gradebook, which shares nothing with a preview but the deriving."""
    book = with_token(staff).get(url("api:gradebook", staff)).json()
    [row] = [row for row in book["rows"] if row["student"]["id"] == student.pk]
    grades = {
        key: None if each["state"] == "open" else each["points"]
        for key, each in row["grades"].items()
        if not key.startswith("assignment:")
    }
    found = grades | {key: row["totals"][key] for key in ("total", "overall")}
    return {key: None if value is None else Decimal(str(value)) for key, value in found.items()}


def number(words):
    return Decimal(found[0]) if (found := re.match(r"[\d.]+", words)) else None


answers = st.tuples(st.sampled_from([RIGHT, SHORT, WRONG, UNREADABLE]), st.integers(0, 3))
students = st.tuples(
    st.lists(answers, min_size=1, max_size=2), st.sampled_from([None, "six", "seven"])
)
changes = st.tuples(st.sampled_from([regrade, load, key, deadline, grace, drop]), st.integers(0, 3))


@settings(max_examples=20)
@given(
    people=st.lists(students, min_size=2, max_size=3),
    sweeps=st.lists(changes, min_size=2, max_size=3, unique_by=lambda change: change[0]),
)
def test_the_grades_after_are_the_grades_announced(db, people, sweeps):
    with transaction.atomic():
        course, _ = loading.store(bundle(FILES))
        staff, quiz = make_member(course, "instructor"), course.quizzes.get()
        members = [make_member(course) for _ in people]
        for member, (handed_in, choice) in zip(members, people, strict=True):
            for text, days in handed_in:
                hand_in(member, course.problems.get(), text, at=late(days))
            if choice:
                attempt, sent = (
                    attempts.start(member=member, quiz=quiz),
                    tick(quiz.items.get(), choice),
                )
                attempts.save(member=member, attempt=attempt, slug="q", sent=sent)
                attempts.hand_in(member=member, attempt=attempt)
        for sweep, n in sweeps:
            expected = {member: cells(staff, member) for member in members}
            effect = previews.preview(change := sweep(staff, n))
            assert {member: cells(staff, member) for member in members} == expected
            for each in effect.affected:
                for difference in each.all:
                    assert expected[each.student][difference.key] == number(difference.before)
                    expected[each.student][difference.key] = number(difference.after)
            previews.apply(change, shown=effect.token)
            assert {member: cells(staff, member) for member in members} == expected
        transaction.set_rollback(True)
