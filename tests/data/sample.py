"""A small past term, with a record of every kind, made as the product makes them."""

from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.accounts import links, tokens
from courses.accounts.hashers import Argon2
from courses.accounts.models import Letter
from courses.changes import previews
from courses.polls import live, voting
from courses.quizzes import attempts
from grader.grades import notices
from grader.grades.standing import standing
from grader.ledger import Answer
from grader.lti.models import Platform
from grader.marking import pile
from grader.outside import entering
from grader.queue import jobs
from grader.review import marks, requests
from grader.submissions import submissions, uploads
from grader.workbench import drafts
from grader.written import handing_in
from tests import asking, people, work
from tests.grader.grading.term import DUE, EARLY, checked_again, extend, rule

TOKEN = "a-sample-token"
UPLOAD = work.RIGHT.encode("utf-16")  # bytes that are not UTF-8


def make_term():
    """Ada is on time; Ben is late by a microsecond; Zoë is wrong, extended and overridden."""
    with time_machine.travel(EARLY):
        course = people.make_course()
        instructor = _member(course, "instructor", "instructor", "Sample Instructor")
        ada, ben, zoe = (
            _member(course, "student", login, f"{name} Sample")
            for login, name in (("ada", "Ada"), ("ben", "Ben"), ("zoe", "Zoë"))
        )
        instructor.user.tokens.create(label="sample", digest=tokens.digest(TOKEN))
        homework = work.make_assignment(course, due_at=DUE, late_percent_per_day=10)
        problem = work.make_problem(homework)
        _hand_in(instructor, problem, ada, ben, zoe)
        _ask(instructor, ada, zoe)
        _write(instructor, zoe, homework)
        midterm = course.outside_columns.create(slug="midterm", title="Midterm", points=40)
        previews.apply(entering.change(instructor, midterm, {zoe.pk: Decimal("31.5")}))
        checked_again(instructor, problem=problem.slug)
        _link(zoe)
    return SimpleNamespace(instructor=instructor, ada=ada, ben=ben, zoe=zoe, problem=problem)


def _write(instructor, zoe, homework):
    part, photo = work.make_part(homework), SimpleUploadedFile("page.png", work.PHOTO)
    writing = handing_in.hand_in(member=zoe, part=part, text="Zoë's proof", files=[photo])
    given = {"items": [part.task.rubric.first().pk], "adjustment": 0, "comment": "Good, Zoë."}
    pile.mark(marker=instructor, writing=writing, revision=0, **given)


def _link(zoe):
    """To a platform that is switched off, so that nothing is sent to it."""
    platform = Platform.objects.create(
        name="Sample platform", issuer="https://lms.example", client_id="1", enabled=False
    )
    zoe.user.identities.create(issuer=platform.issuer, subject="zoe-there")
    context = platform.contexts.create(course=zoe.course, deployment="1", identifier="1")
    seat = context.seats.create(member=zoe, subject="zoe-there", role="student")
    column = context.line_items.create(key="assignment:homework-1")
    column.scores.create(seat=seat, points=7.5, possible=10, changed_at=EARLY)


def leave_unchecked(term):
    """One more submission, whose message to a worker is lost."""
    answer = work.WRONG.encode()
    waiting = submissions.submit(member=term.ada, problem=term.problem, content=answer, at=DUE)
    waiting.jobs.update(dispatched_at=DUE)


def _member(course, role, login, name):
    member = people.make_member(course, role, email=f"{login}@example.edu", login=login, name=name)
    member.user.password = Argon2().encode(people.PASSWORD, Argon2().salt())
    member.user.save()
    return member


def _hand_in(instructor, problem, ada, ben, zoe):
    work.hand_in(ada, problem, work.RIGHT)
    work.hand_in(ben, problem, work.RIGHT, at=DUE + timedelta(microseconds=1))
    work.hand_in(zoe, problem, work.WRONG)
    upload = submissions.submit(member=ada, problem=problem, content=UPLOAD, filename="net.txt")
    jobs.run(upload.jobs.get().pk)
    uploads.keep(zoe, problem, Answer(UPLOAD, "zoe.npz"))
    drafts.save(zoe, problem, "out = x  # Zoë's draft")
    extend(instructor, zoe, problem.assignment, days=2)
    asked = requests.ask(member=zoe, problem=problem, message="Please look again. Zoë")
    requests.answer(actor=instructor, request=asked, reply="Zoë, I have.")
    rule(instructor, zoe, problem, reason="Zoë had the idea.", points="7.5", comment="Close.")
    notices.acknowledge(zoe, notices.news(zoe, standing(zoe)).token)
    tokens.create(zoe.user, label="Zoë's script")
    links.issue([zoe.user], issuer=instructor)
    Letter.objects.create(user=zoe.user, course=zoe.course, kind="invitation", due_at=None)


def _ask(instructor, ada, zoe):
    course = instructor.course
    poll = asking.make_poll(course, head="")
    voting.answer(voter=voting.Voter.of(zoe), slug=poll.slug, sent=asking.tick(poll, "twelve"))
    voting.answer(voter=voting.Voter.of(zoe), slug=poll.slug, sent=asking.tick(poll, "six"))
    live.open_round(actor=instructor, poll=poll)
    for member, choice in ((ada, "seven"), (zoe, "six")):
        voting.answer(voter=voting.Voter.of(member), slug=poll.slug, sent=asking.tick(poll, choice))
    live.close(actor=instructor, poll=poll)
    quiz = asking.make_quiz(course)
    quiz.extensions.create(member=zoe, extra_attempts=1, reason="Zoë asked.")
    attempt = attempts.start(member=zoe, quiz=quiz)
    sent = asking.tick(quiz.items.get(slug="hexagon"), "seven")
    attempts.save(member=zoe, attempt=attempt, slug="hexagon", sent=sent)
    attempts.hand_in(member=zoe, attempt=attempt)
    excuse = {"revision": 0, "reason": "Zoë was ill.", "points": None, "excused": True}
    marks.rule(actor=instructor, student=zoe, key="quiz:first", **excuse)
