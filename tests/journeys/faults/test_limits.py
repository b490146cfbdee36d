"""Answers that take all the time or memory that a check may have."""

from tests.journeys.faults.classroom import ENDLESS, PATIENCE


def fails_alone_and_for_free(room, student, cause, **limit):
    room.service.restart(**limit)
    left = room.attempts_left(student)
    heavy = room.hand_in(student, ENDLESS)
    room.wait_until("failed", heavy)
    assert room.attempts_left(student) == left
    failure = room.queue()["failures"][0]
    assert failure["submission"] == heavy
    assert failure["error"].endswith(f"of {cause}.")
    room.wait_until("done", *room.everyone_hands_in())
    return heavy


def test_answers_that_exhaust_time_or_memory_fail_alone_and_can_be_checked_again(room):
    room.wait_until("done", *room.everyone_hands_in())
    # A quick answer needs no more than this, and the endless one over 30 MB more.
    megabytes = max(process.memory_info().data for process in room.checkers()) // 2**20 + 16
    slow = fails_alone_and_for_free(room, room.students[0], "time", NETPROOF_CHECK_SECONDS="1")
    assert "Traceback" not in room.service.output
    # Python raises MemoryError, but a C library may abort the process. Either way it fails.
    greedy = fails_alone_and_for_free(
        room,
        room.students[1],
        "memory",
        NETPROOF_CHECK_MEGABYTES=str(megabytes),
    )
    room.service.restart()
    for each in (slow, greedy):
        room.instructor.post(f"{room.course}inbox/submissions/{each}/retry/").raise_for_status()
    room.wait_until("done", slow, greedy, seconds=PATIENCE)
    room.assert_nothing_was_lost()
    assert {room.read(each)["result"]["verdict"] for each in (slow, greedy)} == {"undecided"}
    assert room.queue()["failures"] == []
