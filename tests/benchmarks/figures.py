"""How the engine's benchmarks take a figure and write it in a table."""

import resource
import sys
import time


def timed(work, runs=2000, seconds=1.0, clock=time.perf_counter):
    """The best time in milliseconds, and the result. Every side gets the same seconds to try in."""
    times = []
    while len(times) < runs and sum(times) < seconds:
        start = clock()
        result = work()
        times.append(clock() - start)
    return 1000 * min(times), result


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def outcome(met):
    return "met" if met else "**missed**"


def short(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
