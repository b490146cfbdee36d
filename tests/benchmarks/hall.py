"""A full lecture hall against the real server: `python -m tests.benchmarks.hall [sqlite|postgres]`.

Each phone is a signed-in session with a connection of its own, and asks what phone.js asks.
"""

import asyncio
import json
import random
import statistics
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil
import psycopg

from tests.benchmarks import browsers
from tests.benchmarks.browsers import Phone

PHONES, VOTERS, BURSTS = 2_000, 1_000, 3
FOLLOW_SECONDS = 1.5
MOST_RATIO, MOST_SECONDS, MOST_MEGABYTES, MOST_CONNECTIONS = 10, 3, 500, 10
draw = random.Random(0)


async def follow(phone, feed, seen):
    await asyncio.sleep(draw.uniform(0, FOLLOW_SECONDS))
    etag = ""
    while True:
        started = time.monotonic()
        status, headers, body = await phone.request(feed, None, f"If-None-Match: {etag}\r\n")
        assert status in (200, 304), status
        if status == 200:
            etag, room = headers["etag"], json.loads(body)
            seen.setdefault(room.get("state"), {}).setdefault(phone, time.monotonic())
        await asyncio.sleep(max(0.1, FOLLOW_SECONDS - (time.monotonic() - started)))


class Hall:
    def __init__(self, service, postgres):
        self.service, self.postgres = service, postgres
        self.staff = service.client(service.accounts("instructor")[0])
        self.course = f"courses/{service.course}"
        self.phones = browsers.phones(service)

    async def call(self, method, path):
        reply = await asyncio.to_thread(self.staff.request, method, f"{self.course}/{path}")
        return reply.raise_for_status().json()

    async def burst(self, path, bodies):
        """Everyone connects and asks at the same moment. Returns the seconds and the errors."""
        voters, started = self.phones[:VOTERS], time.monotonic()
        replies = await asyncio.gather(*map(Phone.request, voters, [path] * VOTERS, bodies))
        seconds = time.monotonic() - started
        for phone in voters:
            phone.hang_up()
        return seconds, sum(status != 200 for status, *_ in replies)

    async def vote(self, poll, bodies, expected):
        """Bursts in as many rounds, each after the same burst to /healthz."""
        await self.burst("/healthz", [None] * VOTERS)  # starts the server's threads
        runs, errors, miscounted = [], 0, 0
        for _ in range(BURSTS):
            await self.call("POST", f"polls/{poll}/open/")
            plain, _ = await self.burst("/healthz", [None] * VOTERS)
            seconds, failed = await self.burst(
                f"/api/v1/{self.course}/polls/{poll}/answers/", bodies
            )
            ended = time.monotonic()
            found = await self.call("POST", f"polls/{poll}/close/")
            while "Still being checked" in found["tally"]:
                await asyncio.sleep(0.5)
                found = await self.call("GET", f"polls/{poll}/")
            runs.append((seconds, plain, seconds / plain, time.monotonic() - ended))
            errors += failed
            miscounted += abs(found["voted"] - VOTERS)
            miscounted += sum(abs(found["tally"].get(key, 0) - n) for key, n in expected.items())
        return *map(statistics.median, zip(*runs, strict=True)), errors, miscounted

    async def votes(self):
        choices = (await self.call("GET", "polls/hexagon-count/"))["choices"]
        picks = [draw.choice(choices)["id"] for _ in range(VOTERS)]
        bodies = [{"choices": [pick]} for pick in picks]
        seconds, plain, ratio, _, errors, wrong = await self.vote(
            "hexagon-count", bodies, Counter(picks)
        )
        name = f"{VOTERS:,} simultaneous votes"
        yield name, f"{wrong} lost or doubled, {errors} errors", "none", not (wrong or errors)
        yield (
            f"{name}: time",
            f"{seconds:.2f} s, {ratio:.1f} times `/healthz` ({plain:.2f} s)",
            f"at most {MOST_RATIO} times",
            ratio <= MOST_RATIO,
        )

        # All differ, and every other one is right.
        fence = "a = {0}x >= 0\nb = y >= 0\nc = x + 2y <= 4\nout = a + b + c >= {1}"
        bodies = [{"text": fence.format(n + 1, 2 + n % 2)} for n in range(VOTERS)]
        seconds, _, _, later, errors, wrong = await self.vote(
            "fence-a-triangle", bodies, {"Proved": VOTERS // 2}
        )
        yield (
            f"{VOTERS:,} simultaneous networks",
            f"{wrong} lost or misjudged, {errors} errors; saved in {seconds:.2f} s, "
            f"all checked {later:.1f} s later",
            "none",
            not (wrong or errors),
        )

    def web(self):
        parents = self.service.processes("web")
        return {*parents, *(child for each in parents for child in each.children())}

    def connections(self):
        if self.postgres:
            with psycopg.connect(self.postgres.url) as database:
                query = (
                    "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
                )
                return database.execute(query).fetchone()[0] - 1
        files = (file.path for each in self.service.processes() for file in each.open_files())
        return sum(path.endswith(".sqlite3") for path in files)

    async def following(self):
        await self.call("POST", "hall/end/")
        feed, seen = (await self.call("GET", "hall/seat/"))["feed"], {}
        phones = [asyncio.create_task(follow(phone, feed, seen)) for phone in self.phones]

        async def until_all_see(state):
            while len(seen.get(state, ())) < PHONES:
                for stopped in filter(asyncio.Task.done, phones):
                    stopped.result()
                await asyncio.sleep(0.1)
            return max(seen.pop(state).values())

        await until_all_see(None)
        delays, megabytes, connections = [], 0, 0
        for step, state in [("open", "open"), ("spread", "closed"), ("reveal", "revealed")] * 2:
            started = time.monotonic()
            await self.call("POST", f"polls/hexagon-count/{step}/")
            delays.append(await until_all_see(state) - started)
            web = await asyncio.to_thread(self.web)
            with suppress(psutil.NoSuchProcess):
                megabytes = max(megabytes, sum(each.memory_info().rss for each in web) // 2**20)
            connections = max(connections, await asyncio.to_thread(self.connections))
        for each in phones:
            each.cancel()
        name = f"{PHONES:,} phones following"
        yield (
            f"{name}: until the last sees a change",
            f"{max(delays):.2f} s, the worst of {len(delays)} changes",
            f"at most {MOST_SECONDS} s",
            max(delays) <= MOST_SECONDS,
        )
        yield (
            f"{name}: web processes and their prover",
            f"{megabytes} MB",
            f"under {MOST_MEGABYTES} MB",
            0 < megabytes < MOST_MEGABYTES,
        )
        yield (
            f"{name}: database connections of the whole service",
            connections,
            f"at most {MOST_CONNECTIONS}",
            0 < connections <= MOST_CONNECTIONS,
        )


async def measure(database):
    with browsers.demo(database, PHONES) as (service, postgres):
        hall = Hall(service, postgres)
        print(f"\n### A lecture hall on {'PostgreSQL' if postgres else 'SQLite'}\n")
        print("| What | Measured | Target | |\n|---|---|---|---|")
        for rows in (hall.votes(), hall.following()):
            async for what, measured, target, met in rows:
                print(
                    f"| {what} | {measured} | {target} | {'met' if met else 'missed'} |", flush=True
                )
        print(f"\nTimes of bursts are medians of {BURSTS}.")


if __name__ == "__main__":
    for each in sys.argv[1:] or ("sqlite", "postgres"):
        asyncio.run(measure(each))
