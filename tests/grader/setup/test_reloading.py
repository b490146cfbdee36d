"""Loading a folder into a course that has students and grades."""

import io
import re
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from courses.quizzes import attempts
from grader.assignments import variants
from grader.grades.standing import standing
from grader.renames import Likeness, match
from grader.review import marks, requests
from tests.changes import announced, confirm
from tests.grader.setup.folders import FOLDER
from tests.grader.setup.test_starting import send, zipped
from tests.people import signed_in, with_token
from tests.work import RIGHT, hand_in

PAGE = "/courses/nn/settings/content/"
FIRST = "assignments/first.toml"
QUIZ = """title = "Sums"
category = "homework"
[[questions]]
id = "sum"
type = "number"
text = "One and one?"
answer = 3
"""
FILES = FOLDER | {"quizzes/1-sums.toml": QUIZ}
PENALISED = FILES | {FIRST: "late_percent_per_day = 50" + FOLDER[FIRST]}
OTHER = {
    "course.toml": 'slug = "art"\ntitle = "Art history"',
    "lectures/giotto.md": "# Giotto\n\nFrescoes.",
}
HALVED = {"problem:xor": ("10", "5"), "total": ("90.91", "45.45"), "overall": ("90.91", "45.45")}


@pytest.fixture(autouse=True)
def term(course, instructor, student):
    assert send(instructor, FILES).status_code == 200
    course.refresh_from_db()
    hand_in(student, course.problems.get(), RIGHT, at=datetime(2026, 10, 31, 12, tzinfo=UTC))
    quiz, script = course.quizzes.get(), with_token(student)
    attempt = attempts.start(member=student, quiz=quiz)
    route = f"/api/v1/courses/nn/quizzes/1-sums/attempts/{attempt.pk}/"
    assert script.put(f"{route}answers/sum/", {"text": "2"}).status_code == 200
    assert script.post(f"{route}hand-in/").status_code == 200


@pytest.fixture
def load(tmp_path_factory):
    def load(files, *flags):
        folder, out = tmp_path_factory.mktemp("course"), io.StringIO()
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        call_command("load", folder, "--course", "nn", *flags, stdout=out)
        return out.getvalue()

    return load


def total(student):
    student.course.refresh_from_db()
    return str(standing(student, unreleased=True).total)


def moved(files, **names):
    for old, new in names.items():
        files = {
            name.replace(old, new): text.replace(f"{{ {old} =", f"{{ {new} =")
            for name, text in files.items()
        }
    return files


def test_the_page_asks_before_a_load_changes_a_grade(instructor, student):
    client = signed_in(instructor)
    preview = client.post(PAGE, {"source": "upload", "file": zipped(PENALISED)})
    assert (announced(preview), total(student)) == ({student.label: HALVED}, "90.91")
    assert "late_percent_per_day changes from 0 to 50" in preview.text
    assert "The content is loaded" in confirm(client, preview).text
    assert total(student) == "45.45"
    assert "from 10 to 5" in instructor.course.log.filter(student=student).latest("pk").summary


def test_a_checked_folder_can_be_loaded_without_choosing_it_again(course, instructor):
    client, files = signed_in(instructor), FILES | {"lectures/one.md": "# One\n\nText."}
    preview = client.post(PAGE, {"source": "upload", "file": zipped(files), "dry_run": "yes"})
    assert not course.lectures.exists()
    confirm(client, preview)
    assert course.lectures.exists()
    course.held_folders.all().delete()
    assert "no longer kept" in confirm(client, preview, even_so="on").text


def test_a_key_mended_in_its_file_is_previewed(instructor, student):
    files = FILES | {"quizzes/1-sums.toml": QUIZ.replace("= 3", "= 2")}
    preview = send(instructor, files, dry_run=True)
    assert announced(preview)[student.label]["quiz:1-sums"] == ("0", "1")
    assert total(student) == "90.91"
    assert send(instructor, files, shown=preview.json()["effect"]["token"]).status_code == 200
    assert total(student) == "100.00"


def test_renamed_files_keep_their_work_settings_and_variants(course, instructor, student):
    assignment, problem = course.assignments.get(), course.problems.get()
    assignment.edit({"late_percent_per_day": 50, "verdicts": "on-release"})
    decision = {"revision": 0, "reason": "Fair.", "points": 1, "excused": False}
    marks.rule(actor=instructor, student=student, key="quiz:1-sums", **decision)
    seed, before = variants.seed(student, problem), total(student)
    reply = send(instructor, moved(FILES, first="01-first", xor="either", **{"1-sums": "sums"}))
    assert (announced(reply), total(student)) == ({}, before)
    assert "assignments/first is renamed to 01-first" in " ".join(reply.json()["notes"])
    assert course.assignments.get(slug="01-first") == course.assignments.get() == assignment
    assert variants.seed(student, course.problems.get(slug="either")) == seed
    assert standing(student).problems[problem.pk].state == "hidden"
    assert standing(student, unreleased=True).marks["quiz:sums"].overridden


def test_a_renamed_written_part_keeps_its_ruling_and_its_second_look(course, instructor, student):
    text = 'title = "Why"\nassignment = "first"\ntext = "Why does one unit not do?"'
    files = FILES | {"written/why.toml": text}
    send(instructor, files)
    course.assignments.get().edit({"released": True})
    decision = {"revision": 0, "reason": "Said in class.", "points": 7, "excused": False}
    marks.rule(actor=instructor, student=student, key="written:why", **decision)
    requests.ask_about_mark(member=student, key="written:why", message="Why not 8?")
    assert announced(send(instructor, moved(files, why="reasons"))) == {}
    assert course.written_parts.get().slug == "reasons"
    assert standing(student).marks["written:reasons"].points == 7
    assert student.regrade_requests.get().key == "written:reasons"


def test_a_file_may_take_the_name_of_one_that_left(course, instructor, student):
    other = FILES | {"quizzes/spare.toml": QUIZ.replace("One and one", "Two and one")}
    send(instructor, other)
    spare = course.quizzes.get(slug="spare")
    reply = send(instructor, moved(FILES, **{"1-sums": "spare"}))
    assert list(announced(reply)[student.label]) == ["overall"]
    assert course.quizzes.get(slug=f"spare-old-{spare.pk}").retired
    assert course.quizzes.get(slug="spare").attempts.count() == 1


@pytest.mark.parametrize(
    ("stored", "files", "found"),
    [
        ({"1-a": "A"}, {"01-a": "changed"}, {"1-a": "01-a"}),
        ({"hw1": "A", "hw2": "B"}, {"hw1": "B", "hw2": "A"}, {"hw1": "hw2", "hw2": "hw1"}),
        ({"hw1": "A"}, {"hw1": "new", "hw2": "A"}, {"hw1": "hw2"}),
        ({"a": "A"}, {"a": "A", "copy": "A"}, {"a": "a"}),
        ({"a": "A"}, {"b": "A", "c": "A"}, {}),
        ({"quiz-1": "A"}, {"quiz-2": "B"}, {}),
    ],
)
def test_a_rename_is_followed_only_where_it_is_plain(stored, files, found):
    sides = ({slug: Likeness(each) for slug, each in side.items()} for side in (stored, files))
    assert match(*sides) == found


def test_another_courses_folder_needs_consent_everywhere(course, instructor, load):
    refused = send(instructor, OTHER)
    assert (refused.status_code, "another course" in refused.json()["detail"]) == (409, True)
    with pytest.raises(CommandError, match=r"another course(.|\n)*--shown"):
        load(OTHER)
    client = signed_in(instructor)
    preview = client.post(PAGE, {"source": "upload", "file": zipped(OTHER)})
    assert "Students would lose First homework" in preview.text
    assert not course.assignments.get().retired
    confirm(client, preview)
    assert course.assignments.get().retired


def test_the_command_lists_changes_and_applies_only_what_it_showed(student, load):
    shown = load(PENALISED, "--preview")
    assert "Exactly one sensor 10 -> 5; Total % 90.91 -> 45.45" in shown
    token = re.search(r"--shown (\w+)", shown)[1]
    harsher = PENALISED | {FIRST: PENALISED[FIRST].replace("50", "60")}
    with pytest.raises(CommandError, match="no longer"):
        load(harsher, "--shown", token)
    assert total(student) == "90.91"
    load(PENALISED, "--shown", token)
    assert total(student) == "45.45"
    assert "5 -> 10" in load(FILES)


def test_at_a_terminal_the_command_asks(student, load, monkeypatch):
    typed = io.StringIO("n\ny\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    with pytest.raises(CommandError, match="Nothing was loaded"):
        load(PENALISED)
    assert total(student) == "90.91"
    load(PENALISED)
    assert total(student) == "45.45"
