"""A service too busy to reach its requests: here its web processes are frozen outright."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, datetime, timedelta

import pytest

from tests.journeys.faults.classroom import QUICK, frozen, open_classroom

ADD_QUIZ = """
from courses.enrolment import Course
from tests import asking
asking.make_quiz(Course.objects.get())
"""
SECONDS = 8  # to set the deadlines and send the work, on a machine that is busy with other tests


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with open_classroom(tmp_path_factory.mktemp("room"), on_redis=False) as room:
        assert room.service.netproof("shell", "--no-imports", "-c", ADD_QUIZ).returncode == 0
        yield room


def test_previews_give_way_and_hold_up_no_hand_in(room):
    student, url = room.students[0], f"{room.course}problems/wide/preview/"
    drawing = [each for each in room.service.processes("--sockets") if each.nice() > 0]
    threads = sum(each.num_threads() for each in drawing)
    with ThreadPoolExecutor(threads + 1) as pool, frozen(drawing):
        waiting = [pool.submit(student.post, url, json={"text": QUICK}) for _ in range(threads + 1)]
        room.wait_until("done", room.hand_in(room.students[1]))
        refused = next(as_completed(waiting)).result()
    assert refused.status_code == 429
    assert "you can hand in" in refused.json()["detail"]
    assert {each.result().status_code for each in waiting} == {200, 429}


def test_work_that_arrived_in_time_counts_however_long_it_waited(room):
    staff, course, (punctual, tardy) = room.instructor, room.course, room.students[2:4]
    choice = staff.get(f"{course}polls/hexagon/").json()["choices"][0]["id"]

    def work(student):
        attempt = student.post(f"{course}quizzes/first/attempts/").json()["id"]
        answer = f"{course}quizzes/first/attempts/{attempt}/answers/double/"
        return [
            lambda: student.post(f"{course}problems/wide/submissions/", json={"text": QUICK}),
            lambda: student.put(answer, json={"text": "2"}),
            lambda: student.post(f"{course}polls/hexagon/answers/", json={"choices": [choice]}),
        ]

    early, late, views = work(punctual), work(tardy), room.service.processes("--sockets")
    closes_at = datetime.now(UTC) + timedelta(seconds=SECONDS)
    dates = {"due_at": closes_at.isoformat(), "closes_at": closes_at.isoformat()}
    staff.post(f"{course}polls/hexagon/open/", json={"seconds": SECONDS}).raise_for_status()
    staff.patch(f"{course}settings/assignments/homework-1/", json=dates).raise_for_status()
    staff.patch(f"{course}quizzes/first/", json=dates).raise_for_status()
    with ThreadPoolExecutor(6) as pool, frozen(views):
        sent = [pool.submit(each) for each in early]
        time.sleep(SECONDS + 1)
        sent += [pool.submit(each) for each in late]
    assert [each.result().status_code for each in sent] == [202, 200, 200, 400, 400, 400]
    assert datetime.fromisoformat(sent[0].result().json()["created_at"]) < closes_at
