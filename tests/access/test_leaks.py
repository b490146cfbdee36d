"""What is kept from a student is in no reply to them, and nothing they get depends on it."""

import io
import re
import zipfile
from decimal import Decimal

import numpy as np
import pytest
import time_machine
from django.core.cache import caches
from django.utils import timezone

from courses.questions import keys
from courses.quizzes import attempts
from grader.ledger import Result
from tests.access import world as planted
from tests.access.rules import RULES
from tests.grader.grading.term import rule

OTHERS = [
    {"problem": "held"},
    {"problem": "later", "slug": "later"},
    {"poll": "alone"},
]


def text_of(reply):
    """Arrays of numbers are spelled out, so that a secret in one is found too."""
    body = reply.getvalue()
    if not zipfile.is_zipfile(io.BytesIO(body)):
        return body.decode()
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return "".join(name + spelled(name, archive.read(name)) for name in archive.namelist())


def spelled(name, data):
    return str(np.load(io.BytesIO(data)).tolist()) if name.endswith(".npy") else data.decode()


def everything(world, client):
    """By address, each reply that this client can get without changing anything."""
    for cache in caches.all():
        cache.clear()
    submissions = world.people["student"].course.problems.values_list("submissions", flat=True)
    others = [{}, *OTHERS, *({"pk": pk} for pk in submissions if pk)]
    urls = {world.url(r, **each) for r, method in RULES if method == "GET" for each in others}
    replies = {url: text_of(client.get(url)) for url in sorted(urls)}
    for problem in ("held", "shown"):
        url = world.url("api:preview", problem=problem)
        replies[url] = text_of(client.post(url, {"text": "out = x >= 2"}))
    return replies


@pytest.fixture
def secrets(world):
    student = world.people["student"]
    attempts.hand_in(member=student, attempt=student.quiz_attempts.get())
    names = "SOLUTION EXPLANATION HELD_OUT NUMBER_KEY POINTS COMMENT UNOPENED CLASSMATE"
    seeds = [student.secret, student.submissions.first().seed, student.quiz_attempts.get().seed]
    return [getattr(planted, name) for name in names.split()] + list(map(str, seeds))


def found(secrets, replies):
    return [(url, secret) for url, text in replies.items() for secret in secrets if secret in text]


@pytest.mark.parametrize("who", ["student", "guest", "anonymous"])
def test_no_planted_secret_is_in_any_reply(world, secrets, who):
    assert found(secrets, everything(world, world.client(who))) == []


def test_the_same_search_finds_them_in_an_instructors_replies(world, secrets):
    seen = {secret for _, secret in found(secrets, everything(world, world.client("instructor")))}
    assert seen >= {planted.POINTS, planted.COMMENT, planted.UNOPENED, planted.CLASSMATE}
    assert seen >= {planted.EXPLANATION, planted.NUMBER_KEY}


@time_machine.travel(timezone.now(), tick=False)
def test_no_reply_changes_with_an_unreleased_verdict_grade_or_key(world, secrets):
    student, instructor = world.people["student"], world.people["instructor"]
    course, client = student.course, world.client("student")

    def replies():
        one_time = r'name="(csrfmiddlewaretoken|key)" value="\w+"'
        return {url: re.sub(one_time, "", text) for url, text in everything(world, client).items()}

    replies()  # the first look marks news as read
    before = replies()
    held = course.problems.get(slug="held")
    for result in Result.objects.filter(submission__problem=held).exclude(verdict="rejected"):
        result.verdict, result.score = "refuted", Decimal("0.25")
        result.report |= {"verdict": "refuted", "score": 0.25}
        result.save()
    rule(instructor, student, held, points="1")
    item = course.quizzes.get().items.get(slug="words")
    assert keys.correct(actor=instructor, asked=item, label="", key={"answers": ["sample"]}) == 1
    poll = course.polls.get(slug="hall")
    key = {"correct": [poll.question.choices[0].id]}
    assert keys.correct(actor=instructor, asked=poll, label="", key=key) == 1
    assert [url for url, text in replies().items() if text != before[url]] == []
