"""A timed exam, through the real service: `python -m tests.benchmarks.exam`.

All start within a minute, with the access code, and are cut off at the same moment. Each saves an
answer every 15 s, and one more in the last 10 s. Pages ask the time and reload like clock.js.
"""

import argparse
import asyncio
import random
import re
import sys
import time
from datetime import UTC, datetime, timedelta

from tests.benchmarks import browsers
from tests.benchmarks.browsers import Browser, Log, until

QUIZ, CODE = "2-convergence-and-approximation", "perceptron"
STARTING, CLOSING = 60, 100  # seconds from the first start to the last, and to the end
SAVE_SECONDS, LAST_SECONDS, CLOCK_SECONDS = 15, 10, 30
WITHIN_SECONDS = 1


class Candidate:
    def __init__(self, browser, course, seed):
        self.browser, self.chance = browser, random.Random(seed)
        self.quiz = f"/courses/{course}/quizzes/{QUIZ}/"
        self.given = {}  # by address, the last answer that was sent in time
        self.saved = {}  # and that answer as the server acknowledged it

    async def sit(self, start, end):
        await until(start)
        await self.browser.open("the quiz's page", self.quiz)
        form = {"code": CODE, "csrfmiddlewaretoken": browsers.CSRF}
        paper = await self.browser.open("starting, and the paper", self.quiz, form)
        self.attempt = re.search(r'data-attempt="([^"]+)"', paper)[1]
        self.forms = re.findall(r'data-answer="([^"]+)"(.*?)</form>', paper, re.DOTALL)
        await asyncio.gather(self.answer(end), self.watch_clock(end))
        await self.browser.open("the page after the end", self.attempt.removeprefix("/api/v1"))

    async def answer(self, end):
        last = end - self.chance.uniform(0.2, LAST_SECONDS)
        moment = time.monotonic() + self.chance.uniform(0, SAVE_SECONDS)
        while moment < end - LAST_SECONDS:
            await until(moment)
            await self.save("save", end)
            moment += SAVE_SECONDS
        await until(last)
        await self.save(f"save in the last {LAST_SECONDS} s", end)

    async def save(self, kind, end):
        url, form = self.chance.choice(self.forms)
        answer = self.filled(form)
        if time.monotonic() < end:
            self.given[url] = answer
            sent = answer | {"over": self.saved.get(url)}
            self.saved[url] = await self.browser.api(kind, url, sent, "PUT")

    def filled(self, form):
        number = str(self.chance.randrange(1000))
        if choices := re.findall(r'name="choices" value="([^"]+)"', form):
            return {"choices": [self.chance.choice(choices)]}
        if 'name="text"' in form:
            variable = re.search(r"variables=(\w+)", form)
            return {"text": f"{number}*{variable[1]}" if variable else number}
        rows = re.findall(r'<tr><th scope="row">.*?</tr>|class="slot">.*?</span>', form, re.DOTALL)
        options = (re.findall(r'<option value="([^"]+)"', row) or [number] for row in rows)
        widths = (row.count('name="cell"') for row in rows)
        return {
            "cells": [[self.chance.choice(o)] * n for o, n in zip(options, widths, strict=True)]
        }

    async def watch_clock(self, end):
        while True:
            usual = time.monotonic() + CLOCK_SECONDS * self.chance.uniform(0.5, 1.5)
            await until(min(usual, end + self.chance.uniform(1, 5)))
            if (await self.browser.api("the clock", f"{self.attempt}clock/"))["over"]:
                return

    async def is_refused(self):
        url, form = self.forms[0]
        status, *_ = await self.browser.phone.request(url, self.filled(form), method="PUT")
        return status == 400

    def lost(self, staff):
        """Answers that staff do not find as they were last sent, and any that were never sent."""
        paper = staff.get(self.attempt.removeprefix("/api/v1/")).raise_for_status().json()
        stored = {f"{self.attempt}answers/{q['id']}/": q["answer"] for q in paper["questions"]}
        return sum(stored.get(url) != self.given.get(url) for url in stored | self.given)


async def measure(service):
    staff, log = service.client(service.accounts("instructor")[0]), Log()
    candidates = [
        Candidate(Browser(phone, log), service.course, seed)
        for seed, phone in enumerate(browsers.phones(service))
    ]
    count, start = len(candidates), time.monotonic() + 2
    closes_at = datetime.now(UTC) + timedelta(seconds=2 + CLOSING)
    rules = {"time_limit": 60, "access_code": CODE, "shuffle_questions": True, "max_attempts": None}
    rules["due_at"] = closes_at.isoformat()
    staff.patch(f"courses/{service.course}/quizzes/{QUIZ}/", json=rules).raise_for_status()
    before = browsers.cpu_seconds(service.processes())
    await asyncio.gather(
        *(e.sit(start + STARTING * n / count, start + CLOSING) for n, e in enumerate(candidates))
    )
    spent = (browsers.cpu_seconds(service.processes()) - before) / count
    late = sum([not await each.is_refused() for each in candidates])
    lost = sum(each.lost(staff) for each in candidates)
    kinds = [kind for kind in log.seconds if kind.startswith("save")]
    saves, took = sum(len(log.seconds[kind]) for kind in kinds), log.within(*kinds)
    rows = [
        (f"answers lost, of {saves:,} saves", f"{lost}", "none", not lost),
        ("95% of saves within", f"{took:.2f} s", f"{WITHIN_SECONDS} s", took < WITHIN_SECONDS),
        ("saves taken after the end", f"{late}", "none", not late),
        ("errors", f"{log.refused()}", "none", not log.refused()),
        ("CPU for each student", f"{spent:.3f} s", "", None),
    ]
    return rows, log


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("database", nargs="?", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--students", type=int, default=1000)
    asked = parser.parse_args()
    with browsers.demo(asked.database, asked.students) as (service, _):
        rows, log = asyncio.run(measure(service))
    met = browsers.report(f"{asked.students:,} students in a timed exam", rows)
    log.print()
    sys.exit(not met)


if __name__ == "__main__":
    main()
