"""The guide's examples and the bundled questions load, and accept their own solutions."""

import re
from pathlib import Path

import pytest

from courses.questions.exercises import EXERCISES
from courses.questions.types import TYPES
from courses.quizzes.loading import QuizSpec
from grader import loading
from tests.asking import load

GUIDE = (Path(__file__).parents[3] / "docs/authoring/questions.md").read_text()
POLL, QUIZ, EXAM, *QUESTIONS, WRITTEN = re.findall(r"```toml\n(.*?)```", GUIDE, re.S)


def score_of_solution(question):
    return question.judge(question.read(question.solution)).score


@pytest.mark.parametrize("example", [POLL, *QUESTIONS])
def test_each_example_is_a_poll(course, example):
    load(course, "polls", example=example)
    assert score_of_solution(course.polls.get().posed) == 1


def test_the_examples_together_are_a_quiz(course):
    more = "".join(f'[[questions]]\nid = "q{n}"\n{each}' for n, each in enumerate(QUESTIONS))
    load(course, "quizzes", example=QUIZ + more)
    scores = [score_of_solution(item.posed(1)) for item in course.quizzes.get().items.all()]
    assert scores == [1] * (1 + len(QUESTIONS))


def test_the_exam_loads_with_the_written_question(course):
    load(course, "quizzes", example=f'{EXAM}\n[[questions]]\nid = "why"\n{WRITTEN}')
    assert (course.quizzes.get().time_limit, course.tasks.get().rubric.count()) == (50, 2)


def test_the_guide_names_every_type_rule_and_setting():
    names = {*TYPES, *EXERCISES, *QuizSpec.model_fields}
    assert {name for name in names if not re.search(rf'[`"\[]{name}[`"\]]', GUIDE)} == set()


def test_each_bundled_question_accepts_the_solution_that_it_shows(db):
    course, _ = loading.store(loading.read(loading.BUNDLED))
    items = [item for quiz in course.quizzes.all() for item in quiz.items.all()]
    posed = [item.posed(seed) for item in items if not item.task for seed in range(20)]
    posed += [poll.posed for poll in course.polls.all()]
    assert {score_of_solution(question) for question in posed} == {1}
    assert {item.definition.get("rule") for item in items} >= set(EXERCISES)
