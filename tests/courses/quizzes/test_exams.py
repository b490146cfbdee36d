"""Time limits, pools, codes, sections and more time, on the schedule that homework has too."""

from datetime import timedelta
from decimal import Decimal

import pytest

from courses.errors import Refused
from courses.quizzes import attempts, policy
from grader.grades.standing import standing
from tests.asking import make_quiz
from tests.courses.quizzes.test_attempts import QUIZ, Sitting, at
from tests.grader.grading.term import extend
from tests.people import make_member, with_token

EXAM = """opens_at = 2030-05-01T09:00:00
due_at = 2030-05-01T10:00:00
time_limit = 30
max_attempts = 1"""
POOL = "".join(
    f'[[questions]]\nid = "q{n}"\npool = "sums"\ntype = "number"\ntext = "{n}+0"\nanswer = "{n}"\n'
    for n in range(6)
)


def points(member):
    return standing(member, unreleased=True).marks["quiz:first"].points


def test_the_server_ends_an_attempt_and_counts_what_was_saved(course, student):
    make_quiz(course, EXAM)
    with at("2030-05-01 09:10"):
        sitting = Sitting(student)
        sitting.pick("seven")
    with at("2030-05-01 09:39"):
        assert Sitting(student).url == sitting.url  # as after a dead battery
        assert 55 < sitting.client.get(f"{sitting.url}clock/").json()["seconds_left"] <= 61
    with at("2030-05-01 09:41"):
        assert "Your time is up" in sitting.type(2 * sitting.a).json()["detail"]
        assert points(student) == 1
        assert "hexagon?" not in sitting.everything()  # others may still sit it


def test_a_late_start_ends_with_the_exam(course, student):
    quiz = make_quiz(course, EXAM)
    with at("2030-05-01 09:50"):
        assert attempts.start(member=student, quiz=quiz).ends_at == quiz.due_at


@pytest.mark.parametrize(("factor", "extra", "minutes"), [(1.5, 0, 45), (1, 10, 40), (2, 5, 65)])
def test_one_students_extra_time_moves_their_limit_and_their_end(
    course, student, classmate, instructor, factor, extra, minutes
):
    quiz = make_quiz(course, EXAM)
    student.time_factor = Decimal(factor)
    if extra:
        extend(instructor, student, quiz, extra_minutes=extra)
    own = quiz.terms(student)
    assert own.time_limit == timedelta(minutes=minutes)
    assert own.closes_at == quiz.due_at + timedelta(minutes=minutes - 30)
    assert quiz.terms(classmate).time_limit == timedelta(minutes=30)


def test_staff_see_who_is_sitting_and_add_time_once(course, student, classmate, instructor):
    make_quiz(course, EXAM)
    staff = with_token(instructor)
    with at("2030-05-01 09:00"):
        sitting = Sitting(student)
        sitting.pick("six")
        room = staff.get(f"{QUIZ}sitting/").json()
        assert [(seat["member"], seat["answered"]) for seat in room["seats"]] == [(student.pk, 1)]
        assert room["absent"] == 1
        added = [staff.post(f"{QUIZ}sitting/", {"minutes": 10, "was": 0}) for _ in range(2)]
        assert [reply.status_code for reply in added] == [200, 409]
    with at("2030-05-01 09:39"):
        assert sitting.pick("seven").status_code == 200
    with at("2030-05-01 09:41"):
        assert sitting.pick("six").status_code == 400


def test_a_code_is_needed_to_start_and_is_told_to_no_student(course, student):
    make_quiz(course, 'access_code = "Blue Whale"')
    client = with_token(student)
    assert "whale" not in client.get(QUIZ).text.lower()
    assert "code" in client.post(f"{QUIZ}attempts/", {"code": "red"}).json()["fields"]
    first = client.post(f"{QUIZ}attempts/", {"code": " bluewhale"}).json()
    assert client.post(f"{QUIZ}attempts/").json()["id"] == first["id"]


def test_each_student_gets_their_own_draw_and_can_answer_no_other(course):
    make_quiz(course, "pools = { sums = 2 }\nshuffle_questions = true", POOL)
    draws = set()
    for member in [make_member(course) for _ in range(8)]:
        client = with_token(member)
        paper = client.post(f"{QUIZ}attempts/").json()
        own, asked = f"{QUIZ}attempts/{paper['id']}/", [q["id"] for q in paper["questions"]]
        assert [q["id"] for q in client.get(own).json()["questions"]] == asked
        for n in range(6):
            saved = client.put(f"{own}answers/q{n}/", {"text": str(n)})
            assert saved.status_code == (200 if f"q{n}" in asked else 404)
        client.post(f"{own}hand-in/")
        mark = standing(member, unreleased=True).marks["quiz:first"]
        assert (mark.points, mark.possible) == (2, 2)
        draws.add(tuple(asked))
    assert len(draws) > 1


def test_pools_cannot_change_under_students(course, student):
    attempts.start(member=student, quiz=make_quiz(course, "pools = { sums = 2 }", POOL))
    with pytest.raises(Refused, match="its pools must stay"):
        make_quiz(course, "pools = { sums = 3 }", POOL)


def test_a_section_has_its_own_dates(course, student):
    evening = "sections.Evening = { opens_at = 2030-05-01T18:00:00, due_at = 2030-05-01T19:00:00 }"
    quiz, owl = make_quiz(course, f"{EXAM}\n{evening}"), make_member(course, section="evening ")
    for moment, taken, refused in (("09:30", student, owl), ("18:30", owl, student)):
        with at(f"2030-05-01 {moment}"):
            attempts.start(member=taken, quiz=quiz)
            with pytest.raises(Refused, match=r"not opened|closed"):
                attempts.start(member=refused, quiz=quiz)


@pytest.mark.parametrize(("grace", "extension", "left"), [(0, 0, 1.5), (1, 0, 2.25), (0, 2, 3)])
def test_a_quiz_is_late_as_homework_is(course, student, instructor, grace, extension, left):
    course.edit({"grace_days": grace})
    dates = "due_at = 2030-05-01T10:00:00\ncloses_at = 2030-05-09T10:00:00"
    quiz = make_quiz(course, f'{dates}\nlate_percent_per_day = 25\nscores = "at-once"')
    if extension:
        extend(instructor, student, quiz, days=extension)
    with at("2030-05-03 09:00"):
        sitting = Sitting(student)
        sitting.pick("seven")
        sitting.type(2 * sitting.a)
        sitting.hand_in()
        assert points(student) == Decimal(str(left))


def test_withholding_a_released_quiz_does_not_reopen_it(course, student, instructor):
    quiz = make_quiz(course)
    sitting = Sitting(student)
    for released in (True, False):
        policy.release(actor=instructor, quiz=quiz, released=released)
    assert sitting.pick("seven").status_code == 400
    assert "closed" in sitting.client.post(f"{QUIZ}attempts/").json()["detail"]
