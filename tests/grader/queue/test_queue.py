from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

import engine
from grader.queue import dispatch, jobs
from grader.queue.models import Job
from grader.regrades.models import Regrade
from grader.submissions import submissions
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, hand_in, make_assignment, make_problem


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


def statuses(*each):
    return [Job.objects.get(pk=job.pk).status for job in each]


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


def test_a_long_check_gives_way_only_while_someone_waits(student, classmate, problem, monkeypatch):
    long = left_running(queued(student, problem), monkeypatch)
    with later(3):
        jobs.make_way()
        assert statuses(long) == ["running"]
        quick = queued(classmate, problem)
        sent()
    with later(5):
        jobs.make_way()
    assert Job.objects.values_list("status", "slow", "tries").get(pk=long.pk) == ("queued", True, 0)
    assert sent() == []
    jobs.run(quick.pk)
    assert sent() == [long.pk]


def test_of_several_slow_checks_the_first_runs_to_its_end(course, student, problem, monkeypatch):
    slow = [queued(make_member(course), problem) for _ in range(3)]
    Job.objects.update(slow=True)
    for job in slow:
        left_running(job, monkeypatch)
    queued(student, problem)
    sent()
    with later(3):
        jobs.make_way()
    assert statuses(*slow) == ["running", "queued", "queued"]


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
