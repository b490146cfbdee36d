"""A large class's roster and grades, between the real service and a platform on loopback.

`python -m tests.benchmarks.sync`. The class is the gradebook benchmark's, with six graded
assignments. The platform checks a signed token on every call, and shares the machine's cores.
"""

import json
import re
import sys
import tempfile
import time
from html import unescape
from pathlib import Path

import httpx

from tests.benchmarks.figures import outcome, row, short
from tests.benchmarks.gradebook import API, LARGE, serving
from tests.journeys.service import netproof
from tests.lms import Lms
from tests.programs import wait_for

ASSIGNMENTS, SECONDS = 6, 300
GRADES = LARGE * ASSIGNMENTS


def link(lms, instructor):
    """As the instructor's browser does it."""
    page = instructor.get("/courses/large/settings/platform/").text
    code = unescape(re.search(r'id="code">([^<]+)', page)[1])
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        signed = fields(browser.get(lms.login_url("tess")))
        page = browser.post(f"{lms.tool}/lti/launch/", data=signed)
        sent = fields(page) | {"action": "code", "code": code}
        browser.post(page.url, data=sent).raise_for_status()


def fields(page):
    return {n: unescape(v) for n, v in re.findall(r'name="(\w+)" value="([^"]*)"', page.text)}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(instructor, lms):
    def follow(**options):
        instructor.post(f"{API}platform/roster/", json=options).raise_for_status()

    def receive(count):
        wait_for(lambda: len(lms.received) >= count, 3 * SECONDS)
        wait_for(lambda: instructor.get(f"{API}platform/").json()["waiting"] == 0)

    def move_deadline():
        later = {"due_at": "2100-01-01T00:00:00Z"}
        instructor.patch(f"{API}settings/assignments/homework-1/", json=later).raise_for_status()
        receive(GRADES + 1)

    taken = {"preview the roster": seconds(lambda: follow(dry_run=True))}
    taken["apply the roster"] = seconds(follow)
    taken[f"send the first {LARGE:,} grades"] = seconds(
        lambda: wait_for(lambda: len(lms.received) >= LARGE, SECONDS)
    )
    taken[f"send the other {GRADES - LARGE:,}"] = seconds(lambda: receive(GRADES))
    assert len(lms.scores) == len(lms.received) == GRADES
    return taken, seconds(move_deadline)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(data := Path(folder) / "large", LARGE) as (instructor, _),
        Lms(str(instructor.base_url).rstrip("/")) as lms,
    ):
        (settings := Path(folder) / "platform.json").write_text(json.dumps(lms.settings))
        netproof("platform", settings, f"--data={data}").check_returncode()
        lms.enrol("tess", "Instructor")
        for n in range(LARGE):
            lms.enrol(f"student{n}", name=f"Sample student {n}")
        link(lms, instructor)
        taken, again = measure(instructor, lms)
    total = sum(taken.values())
    row(f"{LARGE:,} students, {ASSIGNMENTS} assignments", "seconds")
    print("|---|--:|")
    for name, each in taken.items():
        row(name, short(each))
    row(f"in all (under {SECONDS}: {outcome(total < SECONDS)})", short(total))
    row(f"notice a moved deadline, and send {len(lms.received) - GRADES} again", short(again))
    return total >= SECONDS


if __name__ == "__main__":
    sys.exit(main())
