import os
import resource
from datetime import timedelta
from mmap import MAP_PRIVATE, mmap
from time import monotonic, sleep
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
import time_machine
from django.utils import timezone

import engine
from grader import loading
from grader.ledger import Answer
from grader.queue import checker, dispatch, jobs
from grader.queue.models import Job
from grader.queue.seats import Seats
from grader.regrades.models import Regrade
from grader.submissions import submissions
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, XOR, hand_in, make_assignment, make_problem


class WorkerKilled(BaseException):
    pass


@pytest.fixture
def problem(course):
    return make_problem(make_assignment(course, max_attempts=3))


def queued(member, problem):
    return submissions.submit(member=member, problem=problem, content=RIGHT.encode()).jobs.get()


def sent():
    messages = []
    dispatch.dispatch(messages.append)
    return messages


def run_raising(job, error, monkeypatch):
    def verify(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(engine, "verify", verify)
        jobs.run(job.pk)


def reclaim_after_the_lease():
    with time_machine.travel(timezone.now() + jobs.LEASE + timedelta(seconds=1)):
        jobs.reclaim()


def test_a_job_delivered_twice_has_one_result(student, problem):
    job = queued(student, problem)
    jobs.run(job.pk)
    jobs.run(job.pk)
    assert job.submission.results.count() == 1


def test_one_person_never_has_two_jobs_out_at_once(student, classmate, problem):
    first, second, other = (queued(each, problem) for each in (student, student, classmate))
    assert sent() == [first.pk, other.pk]
    assert sent() == []
    jobs.run(first.pk)
    assert sent() == [second.pk]


def test_a_lost_message_is_sent_again_but_one_still_in_the_broker_is_not(student, problem):
    job = queued(student, problem)
    sent()
    with time_machine.travel(timezone.now() + 2 * dispatch.PRESUMED_LOST):
        dispatch.forget_lost(broker_is_empty=lambda: False)
        assert sent() == []
        dispatch.forget_lost(broker_is_empty=lambda: True)
        assert sent() == [job.pk]


def test_fresh_work_goes_ahead_of_a_regrade_that_was_sent_first(
    course, student, classmate, problem
):
    old = hand_in(student, problem, RIGHT)
    jobs.enqueue_regrade(Regrade.objects.create(course=course).pk, [old])
    [bulk] = sent()
    fresh = queued(classmate, problem)
    assert sent() == [fresh.pk]
    jobs.run(bulk)
    assert Job.objects.values_list("status", "tries").get(pk=bulk) == ("queued", 0)
    jobs.run(fresh.pk)
    assert sent() == [bulk]


def test_a_job_that_keeps_killing_workers_ends_as_our_failure(student, problem, monkeypatch):
    job = queued(student, problem)
    statuses = []
    for _ in range(jobs.MOST_TRIES):
        with pytest.raises(WorkerKilled):
            run_raising(job, WorkerKilled, monkeypatch)
        jobs.reclaim()
        assert sent() == []
        reclaim_after_the_lease()
        job.submission.refresh_from_db()
        statuses.append(job.submission.status)
    assert statuses == ["queued", "queued", "failed"]
    assert submissions.allowance(student, problem, timezone.now()).attempts_left == 3


def test_a_worker_that_wakes_after_losing_its_job_adds_nothing(student, problem, monkeypatch):
    job, verify = queued(student, problem), engine.verify

    def overtaken(*arguments):
        monkeypatch.undo()
        reclaim_after_the_lease()
        jobs.run(job.pk)
        return verify(*arguments)

    monkeypatch.setattr(engine, "verify", overtaken)
    jobs.run(job.pk)
    assert job.submission.results.count() == 1


@pytest.mark.parametrize("error", [MemoryError, KeyError, engine.ProblemError("target", "1/0")])
def test_a_crash_is_never_a_wrong_answer_and_can_be_retried(student, problem, monkeypatch, error):
    job = queued(student, problem)
    submission, arrived = job.submission, job.submission.created_at
    run_raising(job, error, monkeypatch)
    submission.refresh_from_db()
    assert (submission.status, submission.result) == ("failed", None)
    jobs.retry(submission)
    jobs.run(*sent())
    submission.refresh_from_db()
    assert (submission.result.verdict, submission.created_at) == ("proved", arrived)


def later(seconds):
    return time_machine.travel(timezone.now() + timedelta(seconds=seconds))


def left_running(job, monkeypatch):
    with pytest.raises(WorkerKilled):
        run_raising(job, WorkerKilled, monkeypatch)
    return job


def test_a_lost_message_is_sent_again_in_a_rush_once_it_is_overtaken(
    student, classmate, problem, monkeypatch
):
    lost = queued(student, problem)
    sent()
    with later(11):
        overtaking = queued(classmate, problem)
        assert sent() == [overtaking.pk]
        left_running(overtaking, monkeypatch)
        dispatch.forget_lost(broker_is_empty=lambda: False)
        assert sent() == [lost.pk]


class Scripted:
    """A checker that lets `steps` happen, a second apart, while its check runs."""

    def __init__(self, *steps):
        self.steps = steps

    def check(self, problem, answer, carry_on, once):
        for second, step in enumerate(self.steps, 1):
            step()
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: monotonic() + second))  # noqa: B023
                if not carry_on():
                    return checker.Outcome()
        return checker.check(problem, answer)


class Taken:
    """The seats of a worker whose other processes hold them all."""

    def take(self, even_the_last=False):
        return False

    def leave(self):
        pass


def row(job):
    return Job.objects.values_list("status", "slow", "tries").get(pk=job.pk)


def arrives(member, problem):
    return lambda: (queued(member, problem), sent())


def test_a_long_check_runs_on_while_nobody_waits(student, problem):
    long = queued(student, problem)
    jobs.run(long.pk, jobs.Worker(Scripted(sent, sent), Taken()))
    assert row(long) == ("done", False, 1)


def test_a_long_check_with_a_seat_is_not_interrupted(student, classmate, problem):
    long = queued(student, problem)
    jobs.run(long.pk, jobs.Worker(Scripted(sent, arrives(classmate, problem), sent), Seats(2)))
    assert row(long) == ("done", True, 1)


def test_a_long_check_without_a_seat_gives_way_once(course, student, classmate, problem):
    long = queued(student, problem)
    jobs.run(long.pk, jobs.Worker(Scripted(arrives(classmate, problem)), Seats(1)))
    assert row(long) == ("queued", True, 0)
    assert sent() == []
    jobs.run(classmate.submissions.get().jobs.get().pk)
    assert sent() == [long.pk]
    jobs.run(long.pk, jobs.Worker(Scripted(), Taken()))
    assert (row(long), sent()) == (("queued", True, 0), [])
    another = arrives(make_member(course), problem)
    jobs.run(long.pk, jobs.Worker(Scripted(another, sent), Seats(1)))
    assert row(long) == ("done", True, 1)


def test_a_slow_answer_holds_back_neither_its_authors_other_problems_nor_a_regrade(
    course, student, problem
):
    old = hand_in(student, problem, RIGHT)
    slow = queued(student, problem)
    Job.objects.filter(pk=slow.pk).update(slow=True)
    queued(student, problem)
    other = queued(student, make_problem(problem.assignment, "other"))
    assert sent() == [other.pk]
    jobs.run(other.pk)
    jobs.enqueue_regrade(Regrade.objects.create(course=course).pk, [old])
    assert sent() == [slow.pk, old.jobs.last().pk]


def test_a_check_is_made_in_a_child_that_can_be_stopped_and_replaced():
    child, xor, answer = checker.Checker(), engine.parse_problem(XOR), Answer(RIGHT.encode())
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(engine, "verify", lambda *_: sleep(60))
            assert child.check(xor, answer, lambda: False) == checker.Outcome()
            patch.setattr(engine, "verify", lambda *_: os._exit(1))
            assert child.check(xor, answer, lambda: True) == checker.Outcome()
        assert child.check(xor, answer, lambda: True).report["verdict"] == "proved"
    finally:
        child.stop()


def test_a_child_that_is_stuck_at_its_memory_limit_is_stopped_for_that(monkeypatch):
    child, turns = checker.Checker(), iter(range(200))
    limit = psutil.Process().memory_info().data + 2**26
    monkeypatch.setattr(resource, "getrlimit", lambda _: (limit, limit))
    monkeypatch.setattr(engine, "verify", lambda *_: [mmap(-1, 2**27, MAP_PRIVATE), sleep(60)])
    outcome = child.check(engine.parse_problem(XOR), Answer(b""), lambda: next(turns) < 199)
    assert outcome.fault == "The check ran out of memory."


def test_variants_are_each_judged_as_their_own_by_one_child(monkeypatch):
    source = (loading.BUNDLED / "problems" / "your-hexagon.toml").read_text()
    drawn = [engine.parse_problem(source, seed=seed) for seed in (1, 2, 1)]
    child, answer = checker.Checker(), Answer(engine.reference_answer(drawn[0]).encode())
    monkeypatch.setattr(os, "fork", fork := Mock(wraps=os.fork))
    try:
        verdicts = [
            child.check(p, answer, lambda: True, once=True).report["verdict"] for p in drawn
        ]
    finally:
        child.stop()
    assert (verdicts, fork.call_count) == (["proved", "refuted", "proved"], 1)


def test_staff_see_their_own_course_s_queue(
    student, classmate, assistant, outsider, problem, monkeypatch
):
    failed = queued(classmate, problem)
    run_raising(failed, MemoryError, monkeypatch)
    queued(student, problem)
    queued(outsider, make_problem(make_assignment(outsider.course)))
    url, api = "/api/v1/courses/nn/queue/", with_token(assistant)
    seen = api.get(url).json()
    assert (seen["waiting"], seen["running"], seen["failed"], seen["stalled"]) == (1, 0, 1, False)
    assert seen["failures"][0]["error"] == "The check ran out of memory."
    assert with_token(student).get(url).status_code == 403
    assert with_token(outsider).get("/api/v1/courses/elsewhere/queue/").json()["failures"] == []

    with later(100):
        assert api.get(url).json()["oldest_seconds"] >= 100
        page = signed_in(assistant).get("/courses/nn/inbox/queue/").text
        for part in ("Nothing has been checked", student.name, classmate.name, "out of memory"):
            assert part in page
        jobs.retry(failed.submission)
        jobs.run(failed.submission.jobs.latest("pk").pk)
        seen = api.get(url).json()
        assert (seen["waiting"], seen["failed"], seen["stalled"]) == (1, 0, False)
