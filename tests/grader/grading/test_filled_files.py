"""A platform's file comes back changed only where the preview says."""

import csv
import io
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grader.exports import numerals
from tests.grader.grading.term import rule, scored, url
from tests.grader.grading.test_exports import BRIGHTSPACE, CANVAS, export, rows
from tests.people import make_member, signed_in
from tests.work import make_assignment, make_problem

# The header of who a row is, of our item, and of another one.
LAYOUTS = {
    "canvas": ("SIS Login ID", "Homework 1 (11)", "Essay (12)"),
    "moodle": ("Email address", "Assignment: Homework 1 (Real)", "Essay (Real)"),
    "blackboard": ("Username", "Homework 1 [Total Pts: 10 Score] |11", "Essay |12"),
    "brightspace": ("Username", "Homework 1 Points Grade", "Essay Points Grade"),
}
NOTES = st.lists(st.sampled_from([*"-+@= ,;\"'\n\té", "good", "1+1"]), max_size=5).map("".join)


@pytest.fixture
def people(course, assistant, xor):
    graded, waiting, excused = (make_member(course) for _ in range(3))
    scored(graded, xor, 0.85)
    scored(waiting, xor, "undecided")
    rule(assistant, excused, xor, excused=True)
    scored(graded, make_problem(make_assignment(course, "extra", title="=Extra"), "extra"), 1)
    return graded, waiting, excused


@pytest.mark.parametrize("platform", LAYOUTS)
@settings(max_examples=20, phases=[Phase.generate])
@given(data=st.data(), separator=st.sampled_from(",;\t"), mark=st.sampled_from(".,"))
def test_a_filled_file_changes_only_what_the_preview_lists(
    people, assistant, platform, data, separator, mark
):
    who, ours, other = LAYOUTS[platform]
    old = st.sampled_from(["", "-", "EX", f"9{mark}00", f" 8{mark}5"])
    before = [[who, ours, other, "Notes "]] + [
        [name, data.draw(old), f"4{mark}50", data.draw(NOTES)]
        for name in [*(person.email for person in people), "stranger@example.edu"]
    ]
    if platform == "brightspace":
        before = [[*row, "#" if n else "End-of-Line Indicator"] for n, row in enumerate(before)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(before)
    encoding = data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    report = export(assistant, platform, text.getvalue(), encoding, dry_run=True).json()
    reply = export(assistant, platform, text.getvalue(), encoding, version=report["version"])
    after = list(csv.reader(io.StringIO(reply.content.decode(encoding), ""), delimiter=separator))

    added = after[0][4]
    assert added == ("Extra Points Grade" if platform == "brightspace" else "'=Extra")
    expected = [[*row[:4], "" if n else added, *row[4:]] for n, row in enumerate(before)]
    for change in report["changes"]:
        row, place = expected[change["row"] - 1], expected[0].index(change["column"])
        assert row[place] == change["old"]
        row[place] = change["new"]
    assert after == expected
    assert after[1][1].strip() in (f"8{mark}50", f"8{mark}5")
    assert after[1][4] == f"10{mark}00"
    kept = [before[2][1], "EX" if platform == "canvas" else before[3][1], before[4][1]]
    assert [row[1] for row in after[2:]] == kept


def moodle(assistant, person, *headers, cell="-", **options):
    text = f"Email address,{','.join(headers)}\n{person.email}{f',{cell}' * len(headers)}\n"
    return export(assistant, "moodle", text, **options)


@pytest.mark.parametrize("prefix", ["", "Assignment: ", "Devoir\u00a0: "])
def test_points_go_under_the_real_column_of_a_title_with_a_colon(
    people, assistant, homework, prefix
):
    homework.edit({"title": "Week 1: gates"})
    shown = [f"{prefix}Week 1: gates ({d})" for d in ("Percentage", "Real", "Letter", "Feedback")]
    assert rows(moodle(assistant, people[0], *shown))[1][1:5] == ["-", "8.50", "-", "-"]


@pytest.mark.parametrize(
    ("display", "cell"),
    [("Percentage", "-"), ("Letter", "B"), ("백분율", "90.00 %"), ("문자", "-")],
)
def test_points_never_go_under_another_display(people, assistant, display, cell):
    header = f"Homework 1 ({display})"
    assert rows(moodle(assistant, people[0], header, cell=cell))[1][1] == cell
    report = moodle(assistant, people[0], header, cell=cell, dry_run=True).json()
    assert f"does not go under “{header}”" in report["notes"][0]


def test_points_cannot_be_sent_under_a_percentage_or_a_calculated_total(people, assistant):
    for header in ("Lab [Total Pts: 10 Percentage] |1", "Total [Total Pts: up to 9 Score] |2"):
        mapping = {"mapping.assignment:homework-1": header}
        reply = export(
            assistant, "blackboard", f"Username,{header}\n{people[0].email},\n", **mapping
        )
        assert "does not hold points" in reply.json()["fields"]["mapping"]


@pytest.mark.parametrize(
    ("cell", "mark", "number"),
    [
        ("1,000", ".", "1000"),
        ("1,000.50", ".", "1000.5"),
        ("1.000", ",", "1000"),
        ("1.000,50", ",", "1000.5"),
        ("1 000,5", ",", "1000.5"),
        ("1.125", ".", "1.125"),
        ("10,5", ".", "10.5"),
    ],
)
def test_a_number_is_read_with_its_groups(cell, mark, number):
    assert numerals.read(cell, mark) == Decimal(number)


def test_a_maximum_of_a_thousand_is_a_thousand(people, assistant):
    text = f'Username\t"Homework 1 [Total Pts: 1,000 Score] |1"\n{people[0].email}\t\n'
    notes = export(assistant, "blackboard", text, dry_run=True).json()["notes"]
    assert "out of 1000 in Blackboard" in notes[0].replace(",", "")


@pytest.mark.parametrize(
    ("platform", "advice"),
    [
        ("moodle", ["out of 100", "does not know one of the addresses"]),
        ("blackboard", ["text column"]),
        ("brightspace", ["maximum points"]),
    ],
)
def test_the_page_says_what_to_set_for_a_new_column(people, assistant, platform, advice):
    form = {"platform": platform, "detail": "assignments"}
    page = signed_in(assistant).post(url("export", assistant), form).text
    assert all(words in page for words in ["” out of 10", *advice])


def test_moodles_maximum_is_to_be_checked_since_its_file_has_none(people, assistant):
    report = moodle(assistant, people[0], "Homework 1 (Real)", dry_run=True).json()
    assert "check that Moodle has “Homework 1” out of 10" in report["notes"][0]


def test_brightspaces_headers_are_distinct_allowed_and_found_again(course, people, assistant):
    for assignment in course.assignments.all():
        assignment.edit({"title": 'A/B, "C" <5%> +=|*'})
    first = export(assistant, "brightspace", BRIGHTSPACE.replace("zexample", people[0].email))
    assert rows(first)[0][3:5] == ["A B C 5 Points Grade", "A B C 5 - 2 Points Grade"]
    again = export(assistant, "brightspace", first.content.decode(), dry_run=True).json()
    assert "A B C 5 Points Grade" in again["mapping"].values()


def test_canvass_test_student_is_no_stranger_under_two_name_columns(people, assistant):
    text = f"LastName,FirstName,ID,SIS Login ID\nA,B,1,{people[0].email}\nStudent,Test,9,3f9a0c\n"
    assert export(assistant, "canvas", text, dry_run=True).json()["only_in_file"] == []


def test_the_page_keeps_a_refused_file_and_gives_only_the_file_that_it_described(
    people, assistant, xor
):
    client, page = signed_in(assistant), url("export", assistant)
    file = SimpleUploadedFile("g.csv", CANVAS.replace("ZExample", people[0].email).encode())
    form = {"platform": "blackboard", "detail": "assignments"}
    refused = client.post(page, form | {"file": file})
    form |= {"platform": "canvas", "table": refused.context["upload"].signed()}
    preview = client.post(page, form)
    assert (refused.status_code, "Grades replaced: 1" in preview.text) == (400, True)
    form |= {"version": preview.context["filled"].version, "download": ""}
    assert client.post(page, form).status_code == 200
    rule(assistant, people[0], xor, points=3)
    assert client.post(page, form).status_code == 409
