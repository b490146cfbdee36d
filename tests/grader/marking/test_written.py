"""Written work: handed in, marked with a rubric, released and re-scored."""

from decimal import Decimal
from functools import partial

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.quizzes import attempts
from grader.grades import notices
from grader.grades.standing import standing
from grader.marking import pile
from grader.review import requests
from tests.asking import at_once, make_quiz
from tests.changes import announced
from tests.grader.grading.term import DUE, EARLY, extend, late, scored
from tests.people import make_member, signed_in, with_token
from tests.work import PHOTO, WRITTEN, make_assignment, make_part, make_problem

API = "/api/v1/courses/nn/"
KEY = "written:collapse"


@pytest.fixture
def part(course):
    return make_part(make_assignment(course, due_at=DUE, late_percent_per_day=10))


def write(member, text="$W_2 W_1$ is one matrix.", *files, at=EARLY):
    sent = {"text": text, "files": [SimpleUploadedFile("mine.png", each) for each in files]}
    with time_machine.travel(at):
        return with_token(member).post(f"{API}written/collapse/", sent, format="multipart")


def mark(marker, task, *places, **given):
    client, base = with_token(marker), f"{API}marking/{task.pk}/"
    answer, items = client.post(f"{base}next/").json(), client.get(f"{base}rubric/").json()
    sent = {"revision": answer["revision"], "items": [items[n]["id"] for n in places]} | given
    return client.put(f"{base}answers/{answer['id']}/", sent)


def grade(member):
    return standing(member, unreleased=True).marks[KEY]


def test_a_mark_and_its_items_are_secret_until_release(student, assistant, part):
    write(student)
    assert (grade(student).state, grade(student).points) == ("review", None)  # not a zero
    mark(assistant, part.task, 0, adjustment="0.5", comment="SECRET: name the bias.")
    assert grade(student).points == Decimal("2.5")

    def seen():
        pages = [f"/courses/nn/{page}/" for page in ("written/collapse", "grades")]
        replies = [*map(signed_in(student).get, pages), with_token(student).get(f"{API}written/")]
        return "".join(reply.text for reply in replies)

    assert not [words for words in ("SECRET", "Substitutes") if words in seen()]
    part.assignment.edit({"released": True})
    assert all(words in seen() for words in ("name the bias", "Substitutes", "2.5 of 5"))
    assert "Names the layer" not in seen()
    assert "final" in write(student, "Another go.").json()["detail"]


@pytest.mark.parametrize(("grace", "days", "points"), [(0, 0, 4), (1, 0, 4.5), (0, 2, 5)])
def test_late_rules_extensions_and_grace_days_apply(
    course, student, instructor, part, grace, days, points
):
    course.edit({"grace_days": grace})
    part.assignment.edit({"released": True})
    if days:
        extend(instructor, student, part.assignment, days=days)
    write(student, at=late(2))
    mark(instructor, part.task, 0, 1)
    assert grade(student).points == Decimal(str(points))


def test_a_part_shares_its_assignments_grace_day_and_is_not_dropped_alone(
    course, student, instructor, part
):
    course.edit({"grace_days": 1})
    category = course.categories.create(slug="homework", weight=1, drop_lowest=1)
    part.assignment.edit({"released": True, "category": category})
    scored(student, make_problem(part.assignment), 1, at=late(1))
    write(student, at=late(1))
    mark(instructor, part.task, 0)
    assert (standing(student).total, standing(student).grace_left) == (80, 0)


def test_a_changed_item_is_previewed_and_rescores_all_who_have_it(
    student, classmate, instructor, part
):
    for member, place in ((student, 0), (classmate, 1)):
        write(member)
        mark(instructor, part.task, place)
    item = f"{API}marking/{part.task_id}/rubric/{part.task.rubric.first().pk}/"
    trial = with_token(instructor).patch(f"{item}?dry_run=true", {"points": 1})
    assert {name: cells[KEY] for name, cells in announced(trial).items()} == {
        student.name: ("2", "1")
    }
    assert grade(student).points == 2
    with_token(instructor).patch(item, {"points": 1, "shown": trial.json()["effect"]["token"]})
    assert [grade(each).points for each in (student, classmate)] == [1, 3]


def test_markers_who_ask_at_once_get_different_answers(transactional_db, course, part):
    for _ in range(3):
        write(make_member(course))
    markers = [make_member(course, "assistant") for _ in range(4)]
    taken = at_once(*(partial(pile.take, marker, part.task) for marker in markers))
    assert len(set(taken)) == 4
    assert taken.count(None) == 1


def test_a_mark_replaces_neither_a_colleagues_nor_lands_on_an_old_answer(
    student, assistant, instructor, part
):
    write(student)
    first = mark(assistant, part.task, 0).json()
    answer = f"{API}marking/{part.task_id}/answers/{first['id']}/"
    stale = with_token(instructor).put(answer, {"revision": 0})
    assert (stale.status_code, assistant.name in stale.text) == (409, True)
    write(student, "A better one.", at=DUE)
    assert grade(student).state == "review"
    assert with_token(instructor).put(answer, {"revision": 1}).status_code == 409


def test_names_can_be_hidden_from_markers(student, assistant, part):
    write(student, "", PHOTO)
    base = f"/courses/nn/marking/{part.task_id}/"
    staff, pages = signed_in(assistant), (base, f"{base}answers/{student.writings.get().pk}/")
    assert all(student.name in staff.get(page).text for page in pages)
    staff.post(base, {"names": "hide"})
    assert not any(student.name in staff.get(page).text for page in pages)


def test_a_file_is_its_authors_and_cannot_run_as_a_page(student, classmate, assistant, part):
    for fake in (b"<svg onload='alert(1)'/>", b"", PHOTO + bytes(10 * 2**20)):
        assert write(student, "", fake).status_code in (400, 413)
    assert not student.writings.exists()
    [file] = write(student, "<script>alert(1)</script>", PHOTO).json()["answer"]["files"]
    address = f"{API}files/{file['id']}/"
    served = with_token(assistant).get(address)
    assert (served.getvalue(), served["Content-Type"]) == (PHOTO, "image/png")
    assert "sandbox" in served["Content-Security-Policy"]
    assert with_token(classmate).get(address).status_code == 404
    assert "<script>alert" not in signed_in(student).get("/courses/nn/written/collapse/").text


def test_the_same_answer_again_is_not_made_late(student, part):
    write(student, "Same.", PHOTO)
    write(student, "Same.\r\n", PHOTO, at=late(1))
    assert (student.writings.get().at < DUE, student.scans.count()) == (True, 1)


def test_a_second_look_is_asked_on_the_grades_page_and_its_reply_is_news(student, assistant, part):
    write(student)
    mark(assistant, part.task, 0)
    part.assignment.edit({"released": True})
    notices.acknowledge(student, notices.news(student, standing(student)).token)
    own = signed_in(student)
    assert "Ask for a second look" in own.get("/courses/nn/grades/").text
    asked = requests.ask_about_mark(member=student, key=KEY, message="See line 2.")
    requests.answer(actor=assistant, request=asked, reply="It has no bias.")
    page = own.get("/courses/nn/grades/").text
    assert "staff have written to you" in page
    assert "It has no bias." in page


def test_a_quiz_has_no_score_until_its_written_answer_is_marked(course, student, assistant):
    question = f'[[questions]]\nid = "why"\ntype = "written"\npoints = 5\n{WRITTEN}'
    quiz = make_quiz(course, 'scores = "at-once"', question)
    attempt, task = attempts.start(member=student, quiz=quiz), quiz.items.get().task
    attempts.save(member=student, attempt=attempt, slug="why", sent={"text": "Because."})
    assert pile.take(assistant, task) is None  # while they are still writing
    attempts.hand_in(member=student, attempt=attempt)
    assert standing(student, unreleased=True).marks["quiz:first"].points is None
    listed = signed_in(assistant).get("/courses/nn/quizzes/first/students/").text
    assert "to be marked" in listed
    mark(assistant, task, 1)
    assert standing(student, unreleased=True).marks["quiz:first"].points == 3
    assert standing(student).marks["quiz:first"].state == "hidden"


def test_a_problem_links_to_the_explanation_beside_it(student, part):
    part.beside = make_problem(part.assignment)
    part.save()
    assert "/written/collapse/" in signed_in(student).get("/courses/nn/problems/xor/").text
