"""What it costs to reject an answer that is past a limit: python -m tests.benchmarks.limits"""

import sys
from functools import partial

import engine
from tests.benchmarks.figures import outcome, peak_megabytes, row, short, timed
from tests.engine.examples import problem
from tests.engine.oversized import ANSWERS

MILLISECONDS, MEGABYTES, SHOWN = 1000, 300, 5


def main():
    asked = problem("[network]\nmax_units = 1")
    rows = []
    for name, make in ANSWERS.items():
        spent, verdict = timed(partial(engine.verify, asked, make()), runs=1)
        missed = spent >= MILLISECONDS or verdict.verdict != "rejected"
        rows.append((missed, spent, name, verdict.verdict))
    misses = sum(missed for missed, *_ in rows)
    print(f"\n| The slowest of {len(rows)} oversized answers | Measured | Target |\n|---|--:|---|")
    for missed, spent, name, verdict in sorted(rows, reverse=True)[: max(SHOWN, misses)]:
        row(name, f"{verdict} in {short(spent)} ms", f"under 1 s {outcome(not missed)}")
    peak = peak_megabytes()
    target = f"under {MEGABYTES} MB {outcome(peak < MEGABYTES)}"
    row("Peak memory over all of them", f"{short(peak)} MB", target)
    return 1 if misses or peak >= MEGABYTES else 0


if __name__ == "__main__":
    sys.exit(main())
