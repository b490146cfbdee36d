"""The demo's course and its sample accounts."""

import secrets
from datetime import timedelta
from typing import TypedDict

from django.db import transaction
from django.utils import timezone

from courses.accounts import tokens
from courses.accounts.hashers import Argon2
from courses.accounts.models import Token
from courses.enrolment import Course, Membership, Role
from courses.users import User
from grader import loading
from grader.samples import sample_answers, sample_work

STAFF = (Role.INSTRUCTOR, Role.ASSISTANT)
STUDENTS = 24


class Account(TypedDict):
    role: str
    email: str
    password: str
    token: str


class _QuickHash(Argon2):
    """A random password needs no slow hash, and signing in replaces this with the usual one."""

    time_cost = 1
    memory_cost = 8


def draw_accounts(known: list[Account], students: int | None) -> list[Account]:
    """Staff, then `students` students. Those already `known` keep their secrets."""
    if students is None:
        students = len(known) - len(STAFF) if known else STUDENTS
    people = [(role.value, role.value) for role in STAFF]
    people += [(Role.STUDENT.value, f"student{n + 1}") for n in range(students)]
    return known[: len(people)] + [
        Account(
            role=role,
            email=f"{name}@example.edu",
            password="-".join(secrets.token_hex(2) for _ in range(4)),
            token=secrets.token_hex(24),
        )
        for role, name in people[len(known) :]
    ]


@transaction.atomic
def install(accounts: list[Account]) -> Course:
    """Add whatever is missing. A course that is there already keeps its content as it is."""
    course = Course.objects.filter(slug=loading.BUNDLED.name).first()
    is_new = course is None
    if course is None:
        course, _ = loading.store(loading.read(loading.BUNDLED))
    members = _enrol(course, accounts)
    if is_new:
        _set_due_dates(course)
    if is_new and len(members) == len(accounts):
        # The first student starts with a clean slate, for whoever is trying the demo.
        busy = members[len(STAFF) + 1 :][: STUDENTS - 1]
        sample_work.generate(course, busy)
        sample_answers.generate(members[0], members[1], busy)
    return course


def _set_due_dates(course: Course) -> None:
    """One assignment a week. Late work is still taken, at no penalty."""
    today = timezone.now().astimezone(course.zone)
    evening = today.replace(hour=20, minute=0, second=0, microsecond=0)
    for week, assignment in enumerate(course.assignments.all(), 1):
        assignment.edit({"due_at": evening + timedelta(weeks=week)})


def _enrol(course: Course, accounts: list[Account]) -> list[Membership]:
    present = set(User.objects.values_list("email", flat=True))
    accounts = [account for account in accounts if account["email"] not in present]
    hasher = _QuickHash()
    users = User.objects.bulk_create(
        User(
            email=account["email"],
            password=hasher.encode(account["password"], hasher.salt()),
            is_operator=account["role"] == Role.INSTRUCTOR,
        )
        for account in accounts
    )
    Token.objects.bulk_create(
        Token(user=user, label="demo.json", digest=tokens.digest(account["token"]))
        for user, account in zip(users, accounts, strict=True)
    )
    members = []
    for user, account in zip(users, accounts, strict=True):
        role, login = account["role"], account["email"].partition("@")[0]
        number = login.removeprefix(role)
        members.append(
            Membership(
                course=course,
                user=user,
                role=role,
                login=login,
                name=f"Sample {role.title()} {number.zfill(2) if number else ''}".strip(),
                section="AB"[int(number) % 2 == 0] if number else "",
            )
        )
    return Membership.objects.bulk_create(members)
