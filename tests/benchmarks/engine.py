"""The engine beside z3 and float sampling: python -m tests.benchmarks.engine [WORD ...]

Words choose what runs: `cases`, `growth`, or part of a row's name. Every side starts from the
files, and is timed as its best run in four turns. "Wrong" marks a sample with the wrong verdict.
"""

import math
import statistics
import sys
from functools import partial
from pathlib import Path

import z3

import engine
from engine import answers
from tests.benchmarks import growth, sampling
from tests.benchmarks.figures import outcome, peak_megabytes, row, short, timed
from tests.engine import direct
from tests.engine.examples import CASES

Z3_SECONDS, TURNS = 10, 4
MEDIAN_MS, WORST_MS, PEAK_MB = 10, 2000, 300


# A name, an answer, and how many times faster than z3 and than sampling the engine must be.
ROWS = [
    ("XOR", CASES / "xor/proved.equations.txt", 2),
    ("Parity of 24, chained", CASES / "parity-24/proved.chain.txt", 2),
    ("Parity of 24, one hidden layer", CASES / "parity-24/proved.one-hidden-layer.txt", 10),
    ("Hexagon", CASES / "hexagon/proved.seven-units.txt", 2, 1),
    ("Two pentagons, three layers", CASES / "two-pentagons/proved.three-layers.txt", 2, 1),
    ("Two pentagons, one hidden layer", CASES / "two-pentagons/proved.one-hidden-layer.txt", 2, 1),
    ("Polygon of 64 sides", CASES / "polygon-64/proved.sides.txt", 10, 1),
    ("Staircase of 32 steps", CASES / "staircase/proved.32-steps.txt", 2, 1),
    ("Staircase of 1,000 steps", CASES / "staircase-1000/proved.steps.txt", 10, 1),
    ("Sawtooth of 512 teeth", CASES / "sawtooth/proved.depth-10.txt", 10),
    ("Bowl from 16 ReLUs", CASES / "bowl/proved.eight-knots.txt"),
    ("Fifty sigmoids", CASES / "sigmoids/proved.fifty.txt", None, 1),
    ("Sine unit", CASES / "sine-unit/proved.exact.txt", None, 1),
    ("Hexagon with a side moved by 1e-9", CASES / "hexagon/refuted.side-moved-1e-9.txt"),
    ("Sine unit, aliased", CASES / "sine-unit/refuted.aliased.txt"),
    ("Largest of 8 inputs", Path(__file__).parent / "largest" / "proved.tree.txt"),
]


def expected(path):
    return path.name.partition(".")[0]


def verified(path):
    problem = engine.load_problem(path.parent / "problem.toml")
    return engine.verify(problem, path.read_bytes()).as_dict()["verdict"]


def loaded(path):
    problem = engine.load_problem(path.parent / "problem.toml")
    return problem, answers.read(problem, path.read_bytes()).network


def by_z3(path):
    """The quicker of z3's two general solvers, or infinity if neither answers in time."""
    times = []
    for solver in (z3.SimpleSolver, z3.Solver):
        limit = min([Z3_SECONDS, *(2 * each / 1000 + 0.1 for each in times)])
        ask = partial(direct.can_fail, seconds=limit, solver=solver)
        spent, fails = timed(lambda ask=ask: ask(*loaded(path)))
        if fails is None:
            continue
        if fails != (expected(path) == "refuted"):
            raise SystemExit(f"z3 disagrees about {path}.")
        times.append(spent)
    return min(times, default=math.inf)


def against(theirs, ours, wanted, floor=""):
    """A cell that says how many times faster the engine is, and whether that meets its target."""
    ratio = theirs / ours
    cell = f"{floor}{ratio:,.1f}×" if ratio >= 1 else f"**{1 / ratio:,.1f}× slower**"
    if wanted is None:
        return cell, True
    return f"{cell}, {wanted}× {outcome(ratio >= wanted)}", ratio >= wanted


def take_turns(path):
    """Each side's best time, over turns, so that a machine whose speed drifts favours none."""
    problem, network = loaded(path)
    ours, solver, sampler, wrong = [], [], [], False
    for _ in range(TURNS):
        spent, verdict = timed(partial(verified, path))
        if verdict != expected(path):
            raise SystemExit(f"{path} is {verdict}.")
        ours.append(spent)
        if not network.smooth and math.inf not in solver:
            solver.append(by_z3(path))
        if problem.kind != "truth-table":
            spent, failures = timed(lambda: sampling.failures(*loaded(path)), runs=5)
            sampler.append(spent)
            wrong = bool(failures) != (verdict == "refuted")
    return min(ours), min(solver, default=None), min(sampler, default=None), wrong


def compare(name, path, over_z3=None, over_sampling=None):
    ours, solved, sampled, wrong = take_turns(path)
    solver, sampler, beats_solver, beats_sampler = ["cannot state it", ""], ["", ""], True, True
    if solved:
        floor = "over " if solved == math.inf else ""
        solver[0] = f"no answer in {Z3_SECONDS} s" if floor else short(solved)
        solver[1], beats_solver = against(min(solved, 1000 * Z3_SECONDS), ours, over_z3, floor)
    if sampled:
        sampler[0] = short(sampled) + (", wrong" if wrong else "")
        sampler[1], beats_sampler = against(sampled, ours, over_sampling)
    row(name, short(ours), *solver, *sampler)
    return beats_solver and beats_sampler


def all_cases():
    """Runs first, so that the peak memory is the engine's alone."""
    typical, slowest = {}, {}
    for path in sorted(CASES.glob("*/*.*.*")):
        runs = [timed(partial(verified, path), runs=1) for _ in range(3)]
        name = f"{path.parent.name}/{path.name}"
        if any(verdict != expected(path) for _, verdict in runs):
            raise SystemExit(f"{name} gets the wrong verdict.")
        typical[name] = statistics.median(spent for spent, _ in runs)
        slowest[name] = max(spent for spent, _ in runs)
    worst = max(slowest, key=slowest.get)
    figures = [
        ("Median", statistics.median(typical.values()), MEDIAN_MS, "ms"),
        (f"Slowest ({worst})", slowest[worst], WORST_MS, "ms"),
        ("Peak memory", peak_megabytes(), PEAK_MB, "MB"),
    ]
    print(f"\n| All {len(typical)} answers, from bytes to verdict | Measured | Target |")
    print("|---|--:|---|")
    for name, value, target, unit in figures:
        row(name, f"{short(value)} {unit}", f"under {target:,} {unit} {outcome(value < target)}")
    return all(value < target for _, value, target, _ in figures)


def main(words):
    def chosen(name):
        return not words or any(word.lower() in name.lower() for word in words)

    rows = [each for each in ROWS if chosen(each[0])]
    if not (rows or chosen("cases") or chosen("growth")):
        raise SystemExit(f"Choose cases, growth or one of: {'; '.join(each[0] for each in ROWS)}.")
    met = [all_cases()] if chosen("cases") else []
    if rows:
        print("\n| Answer | netproof, ms | z3, ms | Faster by | Million samples, ms | Faster by |")
        print("|---|--:|--:|---|--:|---|")
        met += [compare(*each) for each in rows]
    if chosen("growth"):
        growth.at_ten_times()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
