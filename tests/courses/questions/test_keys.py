"""Correcting a key in the browser."""

import pytest

from courses.questions.corrections import applied
from courses.questions.forms import KeyForm
from courses.quizzes import attempts
from grader.grades.standing import standing
from tests.asking import QUIZ, make_quiz, tick
from tests.changes import announced, confirm
from tests.people import signed_in, with_token

TRACE = '[[questions]]\nid = "trace"\ntype = "trace"\nrule = "novikoff"\n'
SUM = """[[questions]]
id = "sum"
type = "number"
text = "One and one?"
answer = 3
explanation = "It is three."
"""
API = "/api/v1/courses/nn/quizzes/first/"


def page(slug):
    return f"/courses/nn/quizzes/first/questions/{slug}/"


def put(instructor, slug, **body):
    return with_token(instructor).put(f"{API}questions/{slug}/key/", body, format="json")


def question(course, slug):
    return course.quizzes.get().items.get(slug=slug).question


def test_a_new_key_is_previewed(course, instructor, student):
    attempt = attempts.start(member=student, quiz=make_quiz(course, questions=SUM))
    with_token(student).put(f"{API}attempts/{attempt.pk}/answers/sum/", {"text": "2"})
    with_token(student).post(f"{API}attempts/{attempt.pk}/hand-in/")
    client = signed_in(instructor)
    typed = {"revision": 1, "answer": "2", "tolerance": "0", "explanation": "It is three."}
    preview = client.post(page("sum"), typed)
    assert announced(preview)[student.label]["quiz:first"] == ("0", "1")
    assert "explanation is withdrawn" in preview.text
    assert question(course, "sum").answer == "3"
    assert confirm(client, preview).status_code == 302
    assert standing(student, unreleased=True).marks["quiz:first"].points == 1
    assert course.log.filter(student=student, action="key corrected").count() == 1
    assert question(course, "sum").explanation == ""


def test_a_trace_shows_the_tolerance_that_it_uses(course, instructor):
    item = make_quiz(course, questions=TRACE).items.get()
    used = item.drawn(0).tolerance
    assert KeyForm(item).initial["tolerance"] == used != "0"
    assert with_token(instructor).get(f"{API}questions/").json()[0]["key"] == {"tolerance": used}
    assert put(instructor, "trace", key={"tolerance": "0"}).status_code == 200
    assert float(question(course, "trace").drawn(0).tolerance) == 0


@pytest.mark.parametrize(("answer", "status"), [("2468", 400), ("0*a + 7", 400), ("3*a", 200)])
def test_a_varied_question_takes_no_constant_key(course, instructor, answer, status):
    make_quiz(course)
    reply = put(instructor, "double", key={"answer": answer})
    assert (reply.status_code, "formula in a" in reply.text) == (status, status == 400)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"key": {"answer": "2"}}, ""),
        ({"key": {"answer": "2"}, "explanation": "It is two."}, "It is two."),
        ({"key": {"answer": "2"}, "explanation": "It is three."}, "It is three."),
        ({"key": {"tolerance": "0.5"}}, "It is three."),
    ],
)
def test_an_explanation_does_not_outlive_its_answer_unasked(course, instructor, body, shown):
    make_quiz(course, questions=SUM)
    assert put(instructor, "sum", **body).status_code == 200
    make_quiz(course, questions=SUM)
    assert question(course, "sum").explanation == shown


def test_a_file_that_catches_up_brings_its_explanation(course, instructor):
    make_quiz(course, questions=SUM)
    put(instructor, "sum", key={"answer": "2"})
    make_quiz(course, questions=SUM.replace("3", "2").replace("three", "two"))
    assert question(course, "sum").explanation == "It is two."


def test_the_choices_own_explanations_are_withdrawn_too(course, instructor):
    item = make_quiz(course, questions=QUIZ).items.get(slug="hexagon")
    put(instructor, "hexagon", key={"correct": tick(item, "six")["choices"]})
    before = item.question
    item.refresh_from_db()
    assert "SECRET" not in applied(before, item.correction).model_dump_json()
