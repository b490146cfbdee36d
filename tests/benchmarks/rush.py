"""A deadline rush, through the real service: `python -m tests.benchmarks.rush`.

Each student hands in one answer at a random moment, and asks for the result as the workbench does.
Then a backlog is drained by one checking process and by two. To see whether memory grows, the
embedded service is taken on to ten times the count. --full does so on Redis too.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import aiohttp
import psutil

from tests.benchmarks import textbook
from tests.benchmarks.browsers import cpu_seconds
from tests.journeys.faults.classroom import frozen
from tests.journeys.service import Service
from tests.programs import Postgres, Redis

SECONDS_EACH = 60 / 2000
WITHIN_SECONDS, CPU_MILLISECONDS, MEGABYTES, FLAT = 2, 80, 400, 1.1
EMBEDDED, ON_REDIS = "embedded", "PostgreSQL and Redis"


class Crowd:
    def __init__(self, service, session):
        self.service, self.session = service, session
        self.answers = textbook.mixed()
        self.students = service.accounts()

    async def ask(self, account, method, path, **body):
        url = f"{self.service.url}/api/v1/{path}"
        headers = {"Authorization": f"Token {account['token']}"}
        async with self.session.request(method, url, headers=headers, **body) as reply:
            reply.raise_for_status()
            return await reply.json()

    async def hand_in(self, student):
        slug, answer = next(self.answers)
        path = f"courses/{self.service.course}/problems/{slug}/submissions/"
        return await self.ask(student, "POST", path, json={"text": answer})

    async def follow(self, student, delay):
        """The seconds from pressing the button to knowing the outcome, and that outcome."""
        pressed = time.monotonic() + delay
        await asyncio.sleep(delay)
        receipt, pause = await self.hand_in(student), 0.2
        while receipt["status"] in ("queued", "running"):
            await asyncio.sleep(pause)
            receipt = await self.ask(student, "GET", f"submissions/{receipt['id']}/")
            pause = min(max(pause, (receipt["place_in_queue"] or 0) * 0.015) * 1.4, 5)
        verdict = receipt["result"]["verdict"] if receipt["result"] else "failed"
        return time.monotonic() - pressed, verdict

    async def rush(self, seconds):
        chance = random.Random(1)
        return await asyncio.gather(
            *(self.follow(each, chance.uniform(0, seconds)) for each in self.students)
        )

    async def flood(self, count):
        """As fast as the service takes them."""
        turns = iter(range(count))

        async def send():
            for turn in turns:
                await self.hand_in(self.students[turn % len(self.students)])

        await asyncio.gather(*(send() for _ in range(3)))

    async def drained(self):
        staff, path = (
            self.service.accounts("instructor")[0],
            f"courses/{self.service.course}/queue/",
        )
        while (queue := await self.ask(staff, "GET", path))["oldest_seconds"] is not None:
            await asyncio.sleep(min(0.05 + queue["waiting"] / 500, 2))
        assert not queue["failed"], (queue["failures"], self.service.output)


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


async def with_peaks(service, work):
    """The outcome of `work`, and the largest web and worker process in MB while it ran."""
    task, peaks = asyncio.ensure_future(work), {"web": 0, "worker": 0}
    while not task.done():
        await asyncio.wait([task], timeout=0.5)
        for process in family(service.process):
            with suppress(psutil.NoSuchProcess):
                role = "web" if "web" in process.cmdline() else "worker"
                peaks[role] = max(peaks[role], process.memory_info().rss / 2**20)
    return task.result(), peaks


def judged(text, met):
    return f"{text}: {'met' if met else 'missed'}"


async def measure_rush(crowd, servers, seconds):
    service, count = crowd.service, len(crowd.students)

    def spent():
        others = [process for server in servers for process in family(server.process)]
        groups = service.processes(), service.processes("web"), others
        return [1000 * cpu_seconds(group) / count for group in groups]

    before = spent()
    outcomes, peaks = await with_peaks(service, crowd.rush(seconds))
    whole, web, others = (new - old for old, new in zip(before, spent(), strict=True))
    waits = [wait for wait, _ in outcomes]
    verdicts = Counter(verdict for _, verdict in outcomes)
    graded, p95 = count - verdicts["failed"], statistics.quantiles(waits, n=20)[-1]
    return peaks, {
        f"graded, of {count:,} in {seconds:.0f} s": judged(f"{graded:,}", graded == count),
        "verdicts": ", ".join(f"{n:,} {verdict}" for verdict, n in sorted(verdicts.items())),
        f"95% know their result within (target {WITHIN_SECONDS} s)": judged(
            f"{p95:.2f} s", p95 <= WITHIN_SECONDS
        ),
        "median, and longest": f"{statistics.median(waits):.2f} s, {max(waits):.2f} s",
        f"CPU a submission, all our processes (target {CPU_MILLISECONDS} ms)": judged(
            f"{whole:.0f} ms", whole <= CPU_MILLISECONDS
        ),
        "of which the web server": f"{web:.0f} ms",
        "and besides, in PostgreSQL and Redis": f"{others:.0f} ms" if servers else "",
        f"largest web and worker process (target {MEGABYTES} MB)": judged(
            "{web:.0f} MB, {worker:.0f} MB".format(**peaks), max(peaks.values()) < MEGABYTES
        ),
    }


async def measure_growth(crowd, first):
    async def nine_more():
        await crowd.flood(9 * len(crowd.students))
        await crowd.drained()

    _, peaks = await with_peaks(crowd.service, nine_more())
    flat = all(peaks[role] <= min(FLAT * first[role], MEGABYTES) for role in peaks)
    return {
        f"the same at {10 * len(crowd.students):,} (target: within a tenth)": judged(
            "{web:.0f} MB, {worker:.0f} MB".format(**peaks), flat
        )
    }


async def measure_throughput(crowd, processes):
    service, count = crowd.service, len(crowd.students) // 5
    service.restart(NETPROOF_WORKER_PROCESSES=str(processes))
    crowd.answers = textbook.mixed()  # the same ones for each number of processes
    await crowd.flood(count // 3)  # to warm up
    await crowd.drained()
    workers = service.processes("worker")
    with frozen([each for each in workers if each.parent() in workers]):
        await crowd.flood(count)
    start = time.monotonic()
    await crowd.drained()
    rate = count / (time.monotonic() - start)
    return {f"checks a second from a backlog, `--processes {processes}`": f"{rate:.0f}"}


async def measure(mode, count, *, growth):
    with ExitStack() as stack:
        servers, addresses = [], {}
        if mode == ON_REDIS:
            servers = [stack.enter_context(Postgres(durable=True)), stack.enter_context(Redis())]
            addresses = {"DATABASE_URL": servers[0].url, "REDIS_URL": servers[1].url}
        data = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "data"
        service = stack.enter_context(Service(data, "demo", f"--students={count}", **addresses))
        # A connection for each request, since each comes from another student.
        connector = aiohttp.TCPConnector(limit=500, force_close=True)
        async with aiohttp.ClientSession(connector=connector) as session:
            crowd = Crowd(service, session)
            await crowd.flood(1)  # the worker is up once this is checked
            await crowd.drained()
            peaks, rows = await measure_rush(crowd, servers, count * SECONDS_EACH)
            if growth:
                rows |= await measure_growth(crowd, peaks)
            for processes in (1, 2):
                rows |= await measure_throughput(crowd, processes)
    return rows


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=2000, help="fewer, at the same rate")
    parser.add_argument("--full", action="store_true", help="measure growth on Redis too")
    asked = parser.parse_args()
    embedded = asyncio.run(measure(EMBEDDED, asked.students, growth=True))
    on_redis = asyncio.run(measure(ON_REDIS, asked.students, growth=asked.full))
    print(f"| a deadline rush | {EMBEDDED} | {ON_REDIS} |\n|---|---|---|")
    for label, figure in embedded.items():
        print(f"| {label} | {figure} | {on_redis.get(label, 'not run without `--full`')} |")


if __name__ == "__main__":
    main()
