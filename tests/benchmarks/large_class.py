"""Fills a database with a large sample class, and prints its instructor's session and token."""

import random
import sys
from datetime import timedelta

import django

django.setup()

# ruff: noqa: E402
from django.db import transaction
from django.utils import timezone

import engine
from courses.accounts import tokens
from courses.enrolment import Membership
from courses.users import User
from grader.assignments.models import Extension
from grader.grades.models import Ruling
from grader.ledger import Result, Submission
from tests import people, work

ASSIGNMENTS, PROBLEMS, SUBMISSIONS = 6, 5, 50  # problems in each; submissions by each student
ANSWERS = [work.RIGHT] * 10 + [work.WRONG] * 7 + ["out = x - y >= 1"] * 2 + [work.UNREADABLE]
SOURCE = "partial_credit = 0.5\n" + work.XOR
draw = random.Random(0)


def set_problems(course):
    category = course.categories.create(slug="homework", title="Homework", weight=70, drop_lowest=1)
    exams = course.categories.create(slug="exams", title="Exams", weight=30)
    problems = []
    for n in range(ASSIGNMENTS):
        assignment = work.make_assignment(
            course,
            f"homework-{n}",
            category=category if n else exams,
            due_at=timezone.now() - timedelta(weeks=ASSIGNMENTS - n),
            late_percent_per_day=10,
            late_percent_cap=50,
            counts="best" if n else "latest",
        )
        problems += [
            work.make_problem(assignment, f"p{n * PROBLEMS + m}", SOURCE) for m in range(PROBLEMS)
        ]
    return problems


def enrol(course, size):
    users = User.objects.bulk_create(User(email=f"student{n}@example.edu") for n in range(size))
    return Membership.objects.bulk_create(
        Membership(
            course=course,
            user=user,
            name=f"Sample student {n}",
            section=f"S{n % 20}",
            extra_days=2 * (n % 50 == 0),
        )
        for n, user in enumerate(users)
    )


def hand_in(members, problems):
    posed = engine.parse_problem(SOURCE)
    reports = {answer: engine.verify(posed, answer).as_dict() for answer in set(ANSWERS)}
    versions = {problem: problem.current_version().pk for problem in problems}
    arrivals = []
    for member in members:
        for problem in problems + draw.choices(problems, k=SUBMISSIONS - len(problems)):
            at = problem.assignment.due_at + timedelta(hours=draw.uniform(-9 * 48, 48))
            arrivals.append((at, member.pk, problem, draw.choice(ANSWERS)))
    arrivals.sort(key=lambda arrival: arrival[0])
    submissions, results = [], []
    for pk, (at, member, problem, answer) in enumerate(arrivals, 1):
        report = reports[answer]
        submissions.append(
            Submission(
                pk,
                member_id=member,
                problem_id=problem.pk,
                created_at=at,
                content=answer.encode(),
                result_id=pk,
            )
        )
        results.append(
            Result(
                pk,
                submission_id=pk,
                version_id=versions[problem],
                verdict=report["verdict"],
                score=round(report["score"], 6),
                report=report,
            )
        )
    Submission.objects.bulk_create(submissions, 2000)
    Result.objects.bulk_create(results, 2000)


@transaction.atomic
def main(size):
    course = people.make_course("large", grace_days=3)
    problems, members = set_problems(course), enrol(course, size)
    hand_in(members, problems)
    Ruling.objects.bulk_create(
        Ruling(member=member, problem=draw.choice(problems), points=7) for member in members[::4]
    )
    homework = problems[0].assignment
    Extension.objects.bulk_create(
        Extension(member=member, assignment=homework, until=homework.due_at + timedelta(days=3))
        for member in members[::10]
    )
    work.new_version(problems[3], work.XOR)
    instructor = people.make_member(course, "instructor")
    print(people.signed_in(instructor).cookies["sessionid"].value)
    print(tokens.create(instructor.user, label="benchmark"))


if __name__ == "__main__":
    main(int(sys.argv[1]))
