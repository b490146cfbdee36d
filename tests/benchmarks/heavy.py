"""What trained and slow answers cost the real service: `python -m tests.benchmarks.heavy`."""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from tests.benchmarks import browsers
from tests.engine.examples import npz
from tests.journeys.faults.classroom import LONG, PATIENCE, open_classroom
from tests.journeys.service import Service
from tests.programs import wait_for

SLOW, SECONDS, UPLOADS = 20, 3, 20
ENROL = f"""
from courses.accounts import tokens
from courses.enrolment import Course
from tests import people
for n in range({SLOW}):
    member = people.make_member(Course.objects.get(), email=f"slow{{n}}@example.edu")
    print(tokens.create(member.user, label="benchmark"))
"""


def behind_slow_answers(folder):
    with open_classroom(folder, on_redis=False) as room:
        tokens = room.service.netproof("shell", "--no-imports", "-c", ENROL).stdout.split()
        room.wait_until("done", room.hand_in(room.students[0]))
        slow = [room.hand_in(room.service.client({"token": each}), LONG) for each in tokens]
        waits = []
        for student in room.students[1:]:
            start = time.perf_counter()
            room.wait_until("done", room.hand_in(student))
            waits.append(time.perf_counter() - start)
            time.sleep(1)
        room.wait_until("done", *slow, seconds=PATIENCE)
        proved = sum(room.read(each)["result"]["verdict"] == "proved" for each in slow)
    name = f"a textbook answer behind {SLOW} slow ones, at the worst of {len(waits)}"
    yield name, f"{max(waits):.2f} s", f"{SECONDS} s", max(waits) < SECONDS
    yield "slow ones proved", str(proved), str(SLOW), proved == SLOW


def stored_bytes(service):
    with closing(sqlite3.connect(service.data / "netproof.sqlite3")) as database:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def trained_files(folder):
    draw = np.random.default_rng(0)
    with Service(folder / "demo", "demo", "--students=1") as service:
        student = service.client(service.accounts()[0])
        address = f"courses/{service.course}/problems/ten-digits/submissions/"
        for units in (450, 1800):
            shapes = {"W1": (units, 64), "b1": units, "W2": (10, units), "b2": 10}
            before = stored_bytes(service)
            for _ in range(UPLOADS):
                file = npz(**{k: np.float32(draw.normal(size=v)) for k, v in shapes.items()})
                sent = student.post(address, files={"file": file}).raise_for_status().json()
                url = f"submissions/{sent['id']}/?detail=summary"
                wait_for(lambda: student.get(url).json()["result"])  # noqa: B023
            each, most = (stored_bytes(service) - before) / UPLOADS, 2 * len(file) + 20_000
            name = f"stored for a file of {len(file) / 1000:.0f} KB"
            yield name, f"{each / 1000:.0f} KB", f"{most / 1000:.0f} KB", each <= most
        listed = len(student.get(f"{address}?detail=summary").content)
        yield f"a list of those {2 * UPLOADS}, as summaries", f"{listed / 1000:.0f} KB", "", True


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = [*behind_slow_answers(Path(folder)), *trained_files(Path(folder))]
    return not browsers.report("Heavy answers", rows)


if __name__ == "__main__":
    sys.exit(main())
