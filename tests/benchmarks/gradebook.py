"""The gradebook of a large class, through the real service: `python -m tests.benchmarks.gradebook`.

Every answer is one of a few whose real verdicts are stored with it. A tenth of the work is late,
and there are grace days, extensions, overrides and a problem with results from an older version.
It runs on SQLite or, with --postgres, on a PostgreSQL of its own.
"""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.journeys.service import ROOT, Service, environment
from tests.programs import Postgres

SMALL, LARGE = 500, 2000
REPEATS = 5
BOOK = "/courses/large/gradebook/"
API = "/api/v1/courses/large/"
AFRESH = "the first sorted page after a change of policy"
# What is fetched, and the seconds that it may take for the large class.
REQUESTS = {
    "a gradebook page": (BOOK + "?page=5", 0.5),
    AFRESH: (BOOK + "?sort=-total", 0.5),
    "a page sorted by total": (BOOK + "?sort=-total", 0.5),
    "a page sorted by one problem": (BOOK + "?sort=problem:p7", 0.5),
    "a search": (BOOK + "?search=student+12", 0.5),
    "the export as CSV": (API + "gradebook.csv", 5),
    "the export as xlsx": (API + "gradebook.xlsx", 5),
    "insight into a problem": (BOOK + "insight/p7/", None),
    "the inbox": ("/courses/large/inbox/", None),
}
MEGABYTES = 300


@contextmanager
def serving(folder, students):
    """The instructor's client, and the web processes."""
    with ExitStack() as stack:
        database = {}
        if "--postgres" in sys.argv:
            database["DATABASE_URL"] = stack.enter_context(Postgres()).url
        service = stack.enter_context(Service(folder, "serve", **database))
        settings = {"NETPROOF_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "config.settings"}
        command = [sys.executable, "-m", "tests.benchmarks.large_class", str(students)]
        printed = subprocess.check_output(
            command, cwd=ROOT, env=environment(**settings, **database)
        )
        session, token = printed.decode().split()
        cookies, headers = {"sessionid": session}, {"Authorization": f"Token {token}"}
        with httpx.Client(
            base_url=service.url, cookies=cookies, headers=headers, timeout=60, trust_env=False
        ) as client:
            client.get("/courses/large/").raise_for_status()
            yield client, service.processes("web")


def measure(clients, web):
    """By request, the median seconds for each client; and the largest of `web` in MB."""
    peak, done, medians = [0], threading.Event(), {}

    def watch():
        while not done.wait(0.02):
            peak.append(max(process.memory_info().rss for process in web))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for name in REQUESTS:
            # The classes take turns, so that a machine whose speed drifts slows both alike.
            turns = [[timed(each, name, repeat) for each in clients] for repeat in range(REPEATS)]
            medians[name] = [statistics.median(own) for own in zip(*turns, strict=True)]
    finally:
        done.set()
        watcher.join()
    return medians, max(peak) / 2**20


def timed(client, name, repeat):
    if name == AFRESH:
        weight = {"weight": 31 + repeat}
        client.patch(f"{API}settings/categories/exams/", json=weight).raise_for_status()
    start = time.perf_counter()
    client.get(REQUESTS[name][0]).raise_for_status()
    return time.perf_counter() - start


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder) / "small", SMALL) as (small, _),
        serving(Path(folder) / "large", LARGE) as (large, web),
    ):
        medians, peak = measure([small, large], web)
    print(f"| 30 problems, 50 answers a student | {SMALL} students | {LARGE:,} | growth | target |")
    print("|---|--:|--:|--:|---|")
    growths = []
    for name, (_, limit) in REQUESTS.items():
        before, after = medians[name]
        growths.append(after / before)
        target = f"under {limit} s: {'met' if after < limit else 'missed'}" if limit else ""
        print(f"| {name} | {before:.2f} s | {after:.2f} s | ×{growths[-1]:.1f} | {target} |")
    times = LARGE // SMALL
    met = "met" if max(growths) <= times else "missed"
    print(
        f"\nMedians of {REPEATS}. Steepest growth: ×{max(growths):.1f} (at most ×{times}: {met})."
    )
    met = "met" if peak < MEGABYTES else "missed"
    print(f"The largest web process reached {peak:.0f} MB (under {MEGABYTES} MB: {met}).")


if __name__ == "__main__":
    main()
