from datetime import UTC, datetime, timedelta

import pytest

from courses.authoring.folder import Folder
from courses.lectures import loading
from tests.courses.lectures.folders import load, write
from tests.people import make_course

FIGURE = """:::figure {}
title = "AND"
kind = "truth-table"
inputs = ["x", "y"]
solution = "{}"
target.out = "x and y"
:::"""
LECTURE = '+++\nsummary = "Short."\nopens_at = 2031-02-03\n+++\n\n# Café\n\n::lab hebb slow\n'


def faults(root, text):
    folder = Folder(write(root, one=text))
    loading.read(folder)
    return folder.faults


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("::pol bain", 3, "no directive `pol`"),
        ("::poll", 3, "which one"),
        ("::poll bain", 3, "no polls/bain.toml"),
        (":::after bain\n:::", 3, "no polls/bain.toml"),
        ("::problem xor Try it", 3, "no problems/xor.toml"),
        ("::lab chemistry", 3, "use one of circuits"),
        ("::lab hebb fast", 3, "no scene `fast`"),
        (":::box Open\ntext", 3, "no closing :::"),
        ("text\n:::", 4, "nothing to close"),
        ("```\n:::after bain", 3, "no closing ```"),
        (":::box A\n" * 9, 10, "nested too deeply"),
        (":::box A\nfine\n\n$\\alhpa$\n:::", 6, "not a known command"),
        ("![a](https://example.com/a.png)", 3, "not in the course folder"),
        ("::image a.exe A program", 3, "write ::image"),
        ("::image a.png", 3, "caption"),
        (FIGURE.format("", "out = x + y >= 1"), 3, "is refuted, not proved"),
        (FIGURE.format("refuted", "out = x + y >= 2"), 3, "is proved, not refuted"),
        (FIGURE.format("", "out = x +"), 3, "is rejected"),
        (FIGURE.format("", ""), 3, "give the network"),
        (FIGURE.format("photo", "out = x + y >= 2"), 3, "no view `photo`"),
        (":::figure\ntitle = 'a'\n:::", 3, "inputs: This key is required"),
    ],
)
def test_a_fault_names_its_file_and_line(tmp_path, body, line, cause):
    [fault] = faults(tmp_path, f"# Title\n\n{body}\n")
    assert fault.startswith(f"lectures/one.md: line {line}: ")
    assert cause in fault


def test_lines_are_counted_through_the_settings_and_every_fault_is_listed(tmp_path):
    found = faults(tmp_path, LECTURE.replace("summary", "sumary") + "::lab a\n::lab b\n")
    assert [fault.split(": ")[1] for fault in found] == ["sumary", "line 9", "line 10"]


def test_a_lecture_needs_a_title(tmp_path):
    [fault] = faults(tmp_path, "Just text.")
    assert "# Title" in fault


def test_a_directive_in_a_code_block_is_only_text(tmp_path):
    assert faults(tmp_path, "# Title\n````\n```\n::pol bain\n```\n````\n") == []


@pytest.mark.parametrize("name", ["../../outside.png", "/etc/outside.png"])
def test_an_image_cannot_come_from_outside_the_folder(tmp_path, name):
    (tmp_path / "outside.png").write_bytes(b"secret")
    (tmp_path / "course").mkdir()
    assert len(faults(tmp_path / "course", f"# Title\n::image {name} A picture\n")) == 1


@pytest.mark.parametrize(
    "saved",
    [
        LECTURE.replace("\n", "\r\n").encode("utf-8-sig"),
        LECTURE.replace("\n", "\r").encode(),
        f"{LECTURE}Text.\0".encode(),
        LECTURE.encode("utf-16"),
        LECTURE.encode("cp1252"),
        LECTURE.replace("\n", "  \n").replace("::lab hebb", ":::Lab\tHebb").encode(),
    ],
)
def test_a_lecture_loads_however_it_was_saved(course, tmp_path, saved):
    load(course, write(tmp_path, one=saved))
    lecture = course.lectures.get()
    assert (lecture.title, lecture.summary) == ("Café", "Short.")
    assert lecture.opens_at == datetime(2031, 2, 3, 5, tzinfo=UTC)


def test_a_reload_updates_in_place_and_retires_what_has_gone(course, tmp_path):
    load(course, write(tmp_path, a="# A", b="# B"))
    kept = course.lectures.get(slug="b").pk
    (tmp_path / "lectures/a.md").unlink()
    assert load(course, write(tmp_path, b="# New")) == [
        "Lecture a has left the folder, and is now hidden."
    ]
    assert [*course.lectures.filter(retired=False).values_list("pk", "title", "position")] == [
        (kept, "New", 1)
    ]
    load(course, write(tmp_path, a="# Back"))
    assert not course.lectures.get(slug="a").retired


def test_next_terms_copy_has_shifted_dates_that_outlast_a_reload(course, tmp_path):
    load(course, write(tmp_path, one=LECTURE))
    later = make_course("next")
    loading.copy(course, later, lambda moment: moment + timedelta(days=7))
    load(later, tmp_path)
    assert later.lectures.get().opens_at - course.lectures.get().opens_at == timedelta(days=7)
    assert later.lectures.get().text == course.lectures.get().text
