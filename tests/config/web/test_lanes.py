import asyncio

import pytest
from django.urls import reverse

from config.web import lanes
from config.web.lanes import Lane, Line

URGENT, ORDINARY, FORMS, SPARE = Lane


@pytest.mark.parametrize(
    ("lane", "method", "route", "arguments"),
    [
        (URGENT, "POST", "api:submissions", ["nn", "xor"]),
        (URGENT, "POST", "api:submissions", ["labs", "preview"]),
        (URGENT, "PUT", "api:quiz-answer", ["nn", "first", 1, "double"]),
        (URGENT, "POST", "api:quiz-hand-in", ["nn", "first", 1]),
        (URGENT, "POST", "quiz", ["nn", "first"]),
        (URGENT, "POST", "api:poll-answers", ["nn", "hexagon"]),
        (URGENT, "POST", "api:poll-close", ["nn", "hexagon"]),
        (URGENT, "POST", "api:guest-answers", ["a:ticket", "hexagon"]),
        (URGENT, "GET", "hall-feed", ["secret"]),
        (ORDINARY, "GET", "api:submissions", ["nn", "xor"]),
        (ORDINARY, "PUT", "api:draft", ["nn", "xor"]),
        (FORMS, "POST", "sign-in", []),
        (SPARE, "POST", "api:preview", ["nn", "xor"]),
        (SPARE, "GET", "typeset", []),
        (SPARE, "POST", "api:lab-perceptron", ["nn"]),
    ],
)
def test_each_route_has_its_lane(lane, method, route, arguments):
    assert lanes.of(method, reverse(route, args=arguments)) is lane


def test_a_desk_calls_urgent_work_first_and_passes_over_those_who_gave_up():
    async def order():
        line, served = Line(load=lambda desk: 0), []

        async def wait(name, lane, patience=None):
            desk = await line.turn(lane, patience)
            served.append((name, desk))
            if desk:
                line.free(desk, tuple(Lane))

        waiting = [wait("page", ORDINARY), wait("vote", URGENT), wait("hand-in", URGENT)]
        tasks = [asyncio.create_task(each) for each in waiting]
        await wait("preview", SPARE, 0.001)
        line.free("desk", tuple(Lane))
        await asyncio.gather(*tasks)
        await wait("next preview", SPARE, 0.001)
        return served

    called = ["vote", "hand-in", "page", "next preview"]
    assert asyncio.run(order()) == [("preview", None), *((name, "desk") for name in called)]
