"""A class at its homework, as browsers use the service: `python -m tests.benchmarks.minute`.

In a minute each student opens the home page and a problem, is shown 11 previews, saves 5 drafts,
hands in, follows the verdict and opens Grades. Meanwhile a poll is open, and each votes once.
Every preview is of a network that can be drawn, and differs from the one before it.
"""

import argparse
import asyncio
import random
import re
import sys
import time

from tests.benchmarks import browsers, textbook
from tests.benchmarks.browsers import Browser, Log, until

PREVIEWS = 11  # and a draft after every second
CPU_SECONDS, WITHIN_SECONDS = 0.15, 1
TYPED_LETTERS = 500
POLL = "hexagon-count"


def typed_problems():
    """Trained networks are longer, and come as files, which are previewed once."""
    return [each for each in textbook.typed() if len(each[1][1]) <= TYPED_LETTERS]


class Student:
    def __init__(self, browser, course, solutions, seed):
        self.browser, self.solutions, self.chance = browser, solutions, random.Random(seed)
        self.pages, self.api = f"/courses/{course}", f"/api/v1/courses/{course}"
        self.saved_at, self.verdicts = {}, []

    async def work(self, start, minutes):
        for minute in range(minutes):
            await self.minute(start + 60 * minute)

    async def minute(self, start):
        slug, (_, right) = self.chance.choice(self.solutions)
        page, api = f"{self.pages}/problems/{slug}/", f"{self.api}/problems/{slug}/"
        browser = self.browser
        await until(start)
        await browser.open("home", f"{self.pages}/")
        await until(start + 3)
        await browser.open("problem", page)
        for turn in range(PREVIEWS):
            await until(start + 5 + 4 * turn)
            text = self.altered(right)
            await browser.ask("preview", f"{api}preview/", {"text": text, "probe": {}})
            if turn % 2:
                draft = {"text": text, "over": self.saved_at.get(slug), "earlier": []}
                saved = await browser.api("draft", f"{api}draft/", draft, "PUT")
                self.saved_at[slug] = saved and saved["saved_at"]
        await until(start + 50)
        await self.hand_in(page, api, self.chance.choice([right, text]))
        await until(start + 57)
        await browser.open("Grades", f"{self.pages}/grades/")

    def altered(self, text):
        """With one number changed, as a keystroke would."""
        numbers = [*re.finditer(r"(?<![\w\[.])(?<!\[-)\d+", text)]
        at = self.chance.choice(numbers).end() if numbers else len(text)
        return f"{text[:at]}{'' if numbers else ' # '}{self.chance.randrange(10)}{text[at:]}"

    async def hand_in(self, page, api, text):
        """As following.js does it."""
        browser, pressed = self.browser, time.monotonic()
        sent = {"text": text, "unless_repeated": True}
        if not (receipt := await browser.api("receipt", f"{api}submissions/", sent)):
            return
        shown, pause = await browser.open("progress", f"{page}progress/"), 0.2
        while "data-pending" in shown:
            await asyncio.sleep(pause)
            url = f"/api/v1/submissions/{receipt['id']}/?detail=summary"
            state = await browser.api("status", url)
            if state["status"] not in ("queued", "running"):
                shown = await browser.open("progress", f"{page}progress/")
            pause = min(max(pause, (state["place_in_queue"] or 0) * 0.015) * 1.4, 5)
        self.verdicts.append(time.monotonic() - pressed)

    async def vote(self, moment, choices):
        await until(moment)
        sent = {"choices": [self.chance.choice(choices)["id"]]}
        await self.browser.ask("vote", f"{self.api}/polls/{POLL}/answers/", sent)


async def measure(service, minutes):
    staff, log = service.client(service.accounts("instructor")[0]), Log()
    poll = f"courses/{service.course}/polls/{POLL}/"
    choices = staff.get(poll).raise_for_status().json()["choices"]
    staff.post(f"{poll}open/").raise_for_status()
    solutions = typed_problems()
    students = [
        Student(Browser(phone, log), service.course, solutions, seed)
        for seed, phone in enumerate(browsers.phones(service))
    ]
    count, start = len(students), time.monotonic()
    before = browsers.cpu_seconds(service.processes())
    # They come over the first minute. The votes fall in ten seconds, when all are at work.
    await asyncio.gather(
        *(each.work(start + 60 * n / count, minutes) for n, each in enumerate(students)),
        *(each.vote(start + 60 + each.chance.uniform(0, 10), choices) for each in students),
    )
    spent = (browsers.cpu_seconds(service.processes()) - before) / count / minutes
    log.seconds["from handing in to the verdict"] = [s for each in students for s in each.verdicts]
    lost = count - staff.post(f"{poll}close/").raise_for_status().json()["voted"]
    lost += count * minutes - len(log.seconds["from handing in to the verdict"])
    rested = log.statuses["preview"][429]
    errors = log.refused() - rested
    rows = [
        ("CPU for a student's minute", f"{spent:.3f} s", f"{CPU_SECONDS} s", spent <= CPU_SECONDS),
        *(
            (
                f"95% of {kind}s within",
                f"{took:.2f} s",
                f"{WITHIN_SECONDS} s",
                took < WITHIN_SECONDS,
            )
            for kind in ("vote", "receipt")
            for took in [log.within(kind)]
        ),
        ("votes and hand-ins lost", f"{lost}", "none", not lost),
        ("errors", f"{errors}", "none", not errors),
        # A preview that gives way costs next to nothing, so the CPU above would flatter.
        ("previews that gave way", f"{rested}", "none", not rested),
    ]
    return rows, log


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("database", nargs="?", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--minutes", type=int, default=2, help="that each works")
    asked = parser.parse_args()
    with browsers.demo(asked.database, asked.students) as (service, _):
        rows, log = asyncio.run(measure(service, asked.minutes))
    met = browsers.report(f"{asked.students:,} students at their homework", rows)
    log.print()
    sys.exit(not met)


if __name__ == "__main__":
    main()
