import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from courses.users import User
from tests.courses.accounts.steps import add, call, courses_of, link_for, sign_in, upload, use
from tests.people import make_member, signed_in
from tests.work import RIGHT, hand_in, make_assignment, make_problem

ROSTERS = Path(__file__).parents[1] / "rosters"
UPLOAD = "/courses/nn/roster/upload/"


def sample(name):
    return (ROSTERS / name).read_bytes()


def students(course, *fields):
    return list(course.members.students().order_by("id").values_list(*fields))


def test_a_dry_run_lists_the_people_and_changes_nothing(course, instructor):
    reply = upload(instructor, sample("canvas.csv"), dry_run="true").json()
    first = {key: reply["people"][0][key] for key in ("login", "email", "name", "action")}
    assert first == {"login": "zexample", "email": "", "name": "Zoë Exämple", "action": "add"}
    assert (course.members.count(), User.objects.count(), course.log.count()) == (1, 1, 0)


def test_a_byte_order_mark_changes_nothing_and_accents_stay(course, instructor):
    assert sample("moodle.csv").startswith(b"\xef\xbb\xbf")
    upload(instructor, sample("moodle.csv"))
    assert students(course, "name") == [("Zoë Exämple",), ("Sample O'Place",), ("示例 王",)]


def test_an_address_in_another_case_or_listed_twice_is_one_account(course, instructor):
    known = make_member(course, email="soplace@example.edu")
    reply = upload(instructor, sample("typed-by-hand.csv")).json()
    assert reply["repeats"] == [
        {"row": 8, "message": "zexample@example.edu is already in row 4, which counts."}
    ]
    assert User.objects.count() == 4
    assert course.members.get(name="Sample O'Place") == known


def test_applying_a_list_again_changes_nothing(instructor):
    upload(instructor, sample("brightspace.csv"))
    again = upload(instructor, sample("brightspace.csv")).json()
    assert {person["action"] for person in again["people"]} == {"keep"}


def test_one_faulty_row_changes_nothing(course, instructor):
    reply = upload(instructor, "email\na@example.edu\nb@example\n")
    assert reply.status_code == 400
    assert "Row 3" in reply.json()["fields"]["file"]
    assert students(course) == []


def test_two_platforms_lists_meet_in_one_entry_by_the_student_id(course, instructor):
    upload(instructor, sample("canvas.csv"))
    upload(instructor, sample("moodle.csv"))
    assert students(course, "login", "user__email")[0] == ("zexample", "zexample@example.edu")
    assert User.objects.count() == 4


def test_a_list_does_not_lock_out_someone_who_signs_in_by_login(instructor):
    use(link_for(instructor, add(instructor, login="zexample")))
    reply = upload(instructor, sample("brightspace.csv")).json()
    assert "already signs in" in reply["warnings"][0]["message"]
    assert courses_of(sign_in("zexample")) == ["nn"]


def test_a_row_that_names_two_entries_drops_neither(course, instructor):
    add(instructor, login="z")
    add(instructor, email="z@example.edu")
    reply = upload(instructor, "login,email\nz,z@example.edu\n", drop_absent=True).json()
    assert "merge them" in reply["warnings"][0]["message"]
    assert students(course, "login") == [("z",), ("",)]


def test_dropping_is_opt_in_spares_staff_and_keeps_work(course, instructor, assistant, student):
    submission = hand_in(student, make_problem(make_assignment(course)), RIGHT)
    client = signed_in(student)
    assert [p["id"] for p in upload(instructor, sample("plain.csv")).json()["absent"]] == [
        student.pk
    ]
    assert courses_of(client) == ["nn"]
    upload(instructor, sample("plain.csv"), drop_absent=True)
    assert list(course.members.filter(dropped=True)) == [student]
    assert courses_of(client) == []
    assert upload(instructor, f"email\n{student.email}").json()["people"][0]["action"] == "restore"
    assert (
        client.get(f"/api/v1/submissions/{submission.pk}/").json()["result"]["verdict"] == "proved"
    )


def test_a_list_neither_demotes_an_instructor_nor_gives_a_dropped_one_power(course, instructor):
    former = make_member(course, "instructor", dropped=True)
    upload(instructor, f"email,role\n{instructor.email},student\n{former.email},\n")
    assert list(course.members.order_by("id").values_list("role", flat=True)) == [
        "instructor",
        "student",
    ]


def test_the_number_of_queries_does_not_grow_with_the_class(instructor):
    def queries(prefix, size, section):
        rows = "".join(f"{prefix}{n}@example.edu,{section}\n" for n in range(size))
        with CaptureQueriesContext(connection) as made:
            assert upload(instructor, f"email,section\n{rows}").status_code == 200
            assert signed_in(instructor).get("/courses/nn/roster/").status_code == 200
            assert call(instructor, "get", "").status_code == 200
            assert call(instructor, "post", "links/").status_code == 201
        return len(made)

    assert queries("a", 2, "A") == queries("b", 60, "A")
    assert queries("a", 2, "B") == queries("b", 60, "B")


def hidden(page):
    return dict(re.findall(r'type="hidden" name="(carried|version)" value="([^"]*)"', page.text))


def test_the_page_asks_about_columns_then_previews_then_applies(course, instructor):
    client = signed_in(instructor)
    file = SimpleUploadedFile("a.csv", b"name,work,home\n<b>Z</b>,z@example.edu,z@example.org\n")
    asked = client.post(UPLOAD, {"file": file})
    assert "Which column holds the email address" in asked.text
    preview = client.post(UPLOAD, hidden(asked) | {"email_column": 3})
    assert "&lt;b&gt;Z" in preview.text
    assert students(course) == []
    client.post(UPLOAD, hidden(preview) | {"email_column": 3, "apply": "yes"})
    assert students(course, "user__email") == [("z@example.org",)]


def test_what_is_applied_is_what_was_previewed(course, instructor):
    client = signed_in(instructor)
    preview = client.post(UPLOAD, {"file": SimpleUploadedFile("a.csv", sample("plain.csv"))})
    latecomer = make_member(course)
    reply = client.post(UPLOAD, hidden(preview) | {"apply": "yes", "drop_absent": "on"})
    assert reply.status_code == 409
    assert students(course, "id") == [(latecomer.pk,)]


@pytest.mark.parametrize("data", [{}, {"carried": "é"}, {"carried": ""}, {"carried": "YQ"}])
def test_a_damaged_upload_is_a_refusal(instructor, data):
    assert signed_in(instructor).post(UPLOAD, data).status_code == 400


def listing(instructor, *rows, **options):
    reply = upload(instructor, "\n".join(["name,email,student id", *rows]), **options).json()
    return " ".join(note["message"] for note in reply["warnings"])


def test_a_known_id_with_a_new_address_is_the_same_person(course, instructor):
    known = add(instructor, name="Zoë Exämple", email="old@example.edu", student_id="00124")
    said = listing(instructor, "Zoe Married,new@example.edu,00124", drop_absent=True)
    assert "old@example.edu has this student ID or login, and becomes new@example.edu" in said
    assert students(course, "id", "user__email") == [(known.pk, "new@example.edu")]


def test_a_known_id_does_not_move_someone_who_signs_in(course, instructor):
    known = make_member(course, name="Zoë", student_id="7")
    assert "already signs in" in listing(instructor, "Zoë,new@example.edu,7", drop_absent=True)
    assert students(course, "user__email") == [(known.email,)]


@pytest.mark.parametrize(("name", "role"), [("Someone Else", "student"), ("Zoë", "assistant")])
def test_a_mistyped_id_hands_over_neither_work_nor_powers(course, instructor, name, role):
    add(instructor, name="Zoë", email="z@example.edu", student_id="7", role=role)
    assert "left out" in listing(instructor, f"{name},new@example.edu,7", drop_absent=True)
    assert course.members.get(student_id="7", dropped=False).email == "z@example.edu"


def test_an_address_outweighs_an_id_in_an_earlier_row(course, instructor):
    known = add(instructor, name="Zoë A", email="z@example.edu", student_id="7")
    said = listing(instructor, "Zoë B,b@example.edu,7", "Zoë A,z@example.edu,7")
    assert "has the student ID 7 too" in said
    assert students(course, "id", "name")[0] == (known.pk, "Zoë A")
    assert len(students(course, "id")) == 2


def test_one_person_under_two_addresses_in_one_file_is_added_once(course, instructor):
    listing(instructor, "Zoë,z@example.edu,7", "Zoë,z@example.org,7")
    assert students(course, "user__email") == [("z@example.edu",)]


@pytest.mark.parametrize(("stored", "given"), [("00124", "124"), ("124", "00124")])
def test_lost_zeros_are_named_and_never_stored_over_the_whole_id(course, instructor, stored, given):
    add(instructor, name="Zoë", email="z@example.edu", student_id=stored)
    said = listing(instructor, f"Zoë,new@example.edu,{given}", dry_run=True)
    assert "leading zeros" in said
    assert "do not match" in said
    assert "leading zeros" in listing(instructor, f"Zoë,z@example.edu,{given}")
    assert students(course, "student_id") == [("00124",)]


@pytest.mark.parametrize(
    ("header", "unread"),
    [
        ("Keresztnév,Vezetéknév,Email", "“1: Keresztnév”, “2: Vezetéknév”"),
        ("First name,Vezetéknév,Email", "“2: Vezetéknév”"),
        ("Name,Vezetéknév,Email", "“2: Vezetéknév”"),
        ("fname,lname,Email", None),
    ],
)
def test_a_column_of_names_is_read_or_reported(instructor, header, unread):
    reply = upload(instructor, f"{header}\nZoë,Exämple,z@example.edu\n").json()
    said = [note["message"].partition(". If")[0] for note in reply["warnings"]]
    assert said == ([f"Not read: {unread}"] if unread else [])


@pytest.mark.parametrize(
    "text", ["name,email\n", "email", "Student,SIS Login ID,Lab (1)\nPoints Possible,,10\n"]
)
def test_a_file_with_only_a_header_is_told_that_it_lists_nobody(instructor, text):
    assert "lists nobody" in upload(instructor, text).json()["fields"]["file"]
