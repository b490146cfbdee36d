import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from courses import spreadsheets
from tests.grader.grading.term import EARLY, rule, scored, url
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, hand_in, make_assignment, make_problem

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (4411),Essay (4412),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,5.00,(read only)
"Exämple, Zoë",2001,0012001,ZExample,A,1.00,4.00,90.00
"Stranger, Sample",2002,0012999,stranger,A,2.00,3.00,90.00
"Student, Test",9999,,3f9a0c77e1,A,,,
"""
BLACKBOARD = """"Last Name"\t"Username"\t"Student ID"\t"Homework 1 [Total Pts: 20 Score] |4411"
"Exämple"\t"zexample"\t"0012001"\t""
"""
BRIGHTSPACE = """OrgDefinedId,Username,Lab Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator
#0012001,#zexample,4,#
"""
MOODLE = """Vorname;Nachname;E-Mail-Adresse;Aufgabe: Homework 1 (Punkte)
Zoë;Exämple;zoe@example.edu;-
"""


@pytest.fixture
def zoe(course, xor):
    member = make_member(
        course, email="zoe@example.edu", name="Zoë Exämple", login="zexample", student_id="0012001"
    )
    scored(member, xor, 0.85)
    return member


def export(staff, platform, text=None, encoding="utf-8", **options):
    body = {"platform": platform, **options}
    if text is not None:
        body["file"] = SimpleUploadedFile("grades.csv", text.encode(encoding))
    return with_token(staff).post(url("api:exports", staff), body, format="multipart")


def rows(reply):
    return spreadsheets.read(reply.content).rows


def test_canvas_gets_its_own_file_back_with_only_our_column_changed(zoe, assistant):
    expected = spreadsheets.read(CANVAS.replace("A,1.00", "A,8.50").encode()).rows
    assert rows(export(assistant, "canvas", CANVAS)) == expected


def test_people_who_are_on_one_side_only_are_reported(zoe, student, assistant):
    report = export(assistant, "canvas", CANVAS, dry_run=True).json()
    assert report["only_in_file"] == ["row 5: 0012999, stranger"]
    assert (report["only_in_course"], report["matched"]) == ([student.name], 1)
    assert export(assistant, "canvas", CANVAS)["X-Unmatched"] == "2"


def test_a_row_that_fits_two_students_gets_nobodys_grade(course, zoe, assistant):
    make_member(course, login="stranger")
    file = CANVAS + "Mixed,2003,0012001,stranger,A,,,\n"
    assert (
        "fits several" in export(assistant, "canvas", file, dry_run=True).json()["only_in_file"][0]
    )
    assert rows(export(assistant, "canvas", file))[-1][5] == ""


def test_an_id_that_lost_its_zeros_gets_no_grade_and_the_cause_is_named(zoe, assistant):
    row = "Other,2003,12001,other,A,,,\n"
    report = export(assistant, "canvas", CANVAS + row, dry_run=True).json()
    assert ["leading zeros" in each for each in report["only_in_file"]] == [False, True]
    assert rows(export(assistant, "canvas", CANVAS + row))[-1][5] == ""
    alone = export(assistant, "canvas", CANVAS.splitlines(keepends=True)[0] + row)
    assert (alone.status_code, "leading zeros" in alone.text) == (400, True)


def test_canvas_gets_no_header_that_it_would_drop_or_take_for_an_id(zoe, assistant, homework):
    homework.edit({"title": "Final Score practice (2)"})
    assert rows(export(assistant, "canvas")) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Final-Score practice [2]"],
        ["Points Possible", "", "", "", "", "10.00"],
        ["Zoë Exämple", "", "0012001", "zexample", "", "8.50"],
    ]


def test_blackboard_keeps_its_column_id_and_encoding_and_a_different_maximum_is_noted(
    zoe, assistant
):
    reply = export(assistant, "blackboard", BLACKBOARD, "utf-16")
    assert reply.content.decode("utf-16").replace("\r", "") == BLACKBOARD.replace('""', '"8.50"')
    (note,) = export(assistant, "blackboard", BLACKBOARD, dry_run=True).json()["notes"]
    assert "out of 20 in Blackboard, but out of 10 here" in note


def test_brightspace_rows_keep_their_hashes_and_end_with_the_indicator(zoe, assistant):
    header, row = rows(export(assistant, "brightspace", BRIGHTSPACE))
    assert header[-2:] == ["Homework 1 Points Grade", "End-of-Line Indicator"]
    assert row == ["#0012001", "#zexample", "4", "8.50", "#"]
    assert rows(export(assistant, "brightspace"))[1] == ["#0012001", "#zexample", "8.50", "#"]


def test_moodle_is_matched_whatever_its_language(zoe, assistant):
    reply = export(assistant, "moodle", "Bewertungen\n\n" + MOODLE, "cp1252")
    assert rows(reply)[1] == ["Zoë", "Exämple", "zoe@example.edu", "8.50"]


def test_moodle_gets_only_numbers_and_people_with_an_address(course, zoe, student, assistant, xor):
    rule(assistant, student, xor, excused=True)
    scored(zoe, xor, "undecided")
    unplaced = make_member(course).user
    unplaced.email = None
    unplaced.save()
    assert [row[-1] for row in rows(export(assistant, "moodle"))] == ["Homework 1", "", ""]
    report = export(assistant, "moodle", dry_run=True).json()
    assert len(report["only_in_course"]) == 1
    assert "Zoë Exämple, Homework 1: needs review, so left empty." in report["notes"]


def test_an_excused_part_does_not_count_against_a_student_on_the_platform(zoe, assistant, xor):
    rule(assistant, zoe, make_problem(xor.assignment, "other"), excused=True)
    assert rows(export(assistant, "canvas"))[-1][-1] == "17.00"
    assert rows(export(assistant, "canvas", detail="problems"))[-1][-2:] == ["8.50", "EX"]


def test_unreleased_grades_reach_a_platform_only_on_request(course, zoe, assistant):
    scored(zoe, make_problem(make_assignment(course, "exam", verdicts="on-release"), "exam"), 0)
    make_problem(make_assignment(course, "next", due_at=timezone.now() + timedelta(1)), "next")
    assert rows(export(assistant, "moodle"))[1][3:] == ["8.50", ""]
    assert rows(export(assistant, "moodle", unreleased=True))[1][3:] == ["8.50", "0.00", ""]
    assert rows(export(assistant, "moodle", detail="total"))[1][3:] == ["85.00"]


def test_the_page_previews_and_then_fills_the_column_that_was_chosen(zoe, assistant):
    client, form = signed_in(assistant), {"platform": "canvas", "detail": "assignments"}
    file = SimpleUploadedFile("grades.csv", CANVAS.encode())
    page = client.post(url("export", assistant), form | {"file": file})
    assert "row 5: 0012999, stranger" in page.text
    form |= {"table": page.context["table"], "mapping.assignment:homework-1": "Essay (4412)"}
    assert rows(client.post(url("export", assistant), form | {"download": ""}))[3][5:7] == [
        "1.00",
        "8.50",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BLACKBOARD.replace("Student ID", "x"), "SIS Login ID"),
        ("SIS Login ID\nnobody\n", "Nobody"),
        ("\n", "empty"),
    ],
)
def test_a_file_that_cannot_be_filled_is_refused_with_its_cause(zoe, assistant, text, cause):
    reply = export(assistant, "canvas", text)
    assert reply.status_code == 400
    assert cause in reply.json()["fields"]["file"]


def test_the_archive_holds_every_answer_under_a_safe_name(course, assistant, xor):
    member = make_member(course, login="../../etc")
    first, second = (hand_in(member, xor, text, at=EARLY) for text in (RIGHT, "out = x +"))
    type(first).objects.filter(pk=second.pk).update(filename="../model.NPZ")
    hand_in(assistant, xor, RIGHT)
    reply = with_token(assistant).get(url("api:archive", assistant))
    archive = zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content)))
    folder = f"xor/etc-{member.pk}"
    names = [f"{folder}/{first.pk}-proved.txt", f"{folder}/{second.pk}-rejected.npz"]
    assert archive.namelist() == [*names, "index.csv"]
    assert archive.read(names[0]).decode() == RIGHT
    index = list(csv.DictReader(io.StringIO(archive.read("index.csv").decode("utf-8-sig"))))
    assert (index[0]["file"], index[0]["received"]) == (names[0], "2025-03-02T20:00:00-05:00")


@pytest.mark.parametrize(
    "text",
    [
        CANVAS.replace("Points Possible", "Points\u00a0Possible"),
        CANVAS.replace("(4411)", "\uff084411\uff09"),
        "Grades, spring\n\n" + CANVAS.replace(",", ";"),
        "".join(f"Note,{line}\n" for line in CANVAS.splitlines()).replace("Note,,", ",,"),
    ],
)
def test_a_file_that_a_spreadsheet_saved_again_is_filled_alike(zoe, assistant, text):
    report = export(assistant, "canvas", text, dry_run=True).json()
    assert report["mapping"]["assignment:homework-1"].startswith("Homework 1 ")
    assert report["matched"] == 1
    assert not any(
        "Points" in stranger or "Note" in stranger for stranger in report["only_in_file"]
    )


def test_a_refused_export_keeps_the_file_and_the_choices(zoe, assistant):
    client, address = signed_in(assistant), url("export", assistant)
    form = {"platform": "blackboard", "detail": "problems"}
    refused = client.post(address, form | {"file": SimpleUploadedFile("a.csv", CANVAS.encode())})
    assert (refused.status_code, "Use a.csv again" in refused.text) == (400, True)
    form |= {"platform": "canvas", "table": refused.context["upload"].signed()}
    [column] = client.post(address, form).context["targets"]
    form |= {f"mapping.{column.key}": "Essay (4412)", "download": ""}
    refused = client.post(address, form | {"mapping.withdrawn": "Essay (4412)"})
    assert (refused.status_code, refused.context["targets"]) == (400, {column: "Essay (4412)"})
    assert "Stranger, Sample" in client.post(address, form).text
