"""Work for the demo's sample students: reference solutions, some with a slip, really graded."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from django.utils import timezone

import engine
from courses.enrolment import Course, Membership
from engine.answers import read
from engine.language import write_equations
from grader.assignments import variants
from grader.assignments.models import Problem
from grader.queue import jobs
from grader.review import requests
from grader.submissions import submissions

PROBLEMS = (
    "and-or-not",
    "exactly-two",
    "your-table",
    "bain-network",
    "half-plane",
    "hexagon",
    "pulse",
)
REQUEST = "A sample request: I think that only one sign is wrong. Could you take a look?"


def generate(course: Course, students: list[Membership]) -> None:
    chance = random.Random(1943)
    for student in students:
        diligence = chance.random() ** 0.4
        at = timezone.now() - timedelta(hours=chance.uniform(30, 200))
        for problem in course.problems.filter(slug__in=PROBLEMS):
            if chance.random() > diligence:
                continue
            posed = variants.draw(problem.current_version(), variants.seed(student, problem))
            right = engine.reference_answer(posed)
            assert isinstance(right, str)  # the problems chosen here are all built by hand
            answers = [
                _slipped(posed, right, chance) for _ in range(chance.choice([0, 0, 1, 1, 2]))
            ]
            if chance.random() < diligence:
                answers.append(right)
            for answer in answers:
                at += timedelta(minutes=chance.uniform(2, 40))
                _hand_in(student, problem, answer, at)
            if len(answers) == 2 and right not in answers and chance.random() < 0.5:
                requests.ask(member=student, problem=problem, message=REQUEST)
    if len(students) > 2:
        _copy(course.problems.get(slug="your-hexagon"), *students[-2:])


def _copy(problem: Problem, author: Membership, copier: Membership) -> None:
    """Something for the page on similar work to find."""
    posed = variants.draw(problem.current_version(), variants.seed(author, problem))
    for hours, student in ((26, author), (25, copier)):
        at = timezone.now() - timedelta(hours=hours)
        _hand_in(student, problem, str(engine.reference_answer(posed)), at)


def _hand_in(student: Membership, problem: Problem, answer: str, at: datetime) -> None:
    made = submissions.submit(member=student, problem=problem, content=answer.encode(), at=at)
    jobs.run(made.jobs.get().pk)


def _slipped(problem: engine.Problem, right: str, chance: random.Random) -> str:
    network = read(problem, right).network
    if network is None:
        return right
    units = list(network.units)
    index = chance.randrange(len(units))
    unit = units[index]
    flipped = {signal: -weight for signal, weight in unit.weights.items()}
    units[index] = chance.choice(
        [
            replace(unit, bias=unit.bias + 1),
            replace(unit, bias=-unit.bias),
            replace(unit, bias=-unit.bias, weights=flipped),
        ]
    )
    return write_equations(replace(network, units=tuple(units)))
