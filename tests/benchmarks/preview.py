"""A workbench preview of each textbook network: `python -m tests.benchmarks.preview`.

The time is a whole request to the real service over loopback, so a little above the server's own.
"""

import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks import textbook
from tests.journeys.service import Service

MILLISECONDS, REPEATS, SHOWN = 50, 9, 6


def measure(service, client, slug, answer):
    """The first request, and the median of the rest, in ms."""
    times = []
    sent = {"json": {"text": answer}} if isinstance(answer, str) else {"files": {"file": answer}}
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        reply = client.post(f"courses/{service.course}/problems/{slug}/preview/", **sent)
        times.append(1000 * (time.perf_counter() - start))
        reply.raise_for_status()
    return statistics.median(times[1:]), times[0], slug


def main():
    known = textbook.solutions()
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder) / "data", "demo", f"--students={len(known)}") as service,
    ):
        rows = [
            measure(service, service.client(account), slug, answer)
            for account, (slug, (_, answer)) in zip(service.accounts(), known.items(), strict=True)
        ]
    rows.sort(reverse=True)
    print(f"| the slowest previews of {len(rows)} reference answers | ms | first time | target |")
    print("|---|--:|--:|---|")
    for index, (median, first, slug) in enumerate(rows):
        if index < SHOWN or median > MILLISECONDS:
            met = "met" if median <= MILLISECONDS else "missed"
            print(f"| {slug} | {median:.0f} | {first:.0f} | {MILLISECONDS} ms: {met} |")
    print(f"\nThe median over all of them is {statistics.median(row[0] for row in rows):.0f} ms.")


if __name__ == "__main__":
    main()
