"""Finding copies in a generated class of 2,000: `python -m tests.benchmarks.similar`.

A tenth of the class hands in a disguised copy of a classmate's answer. Each answer is really
checked and sketched, as a worker would, before the clock starts.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from itertools import combinations
from random import Random

import django
from django.core.management import call_command

import engine
from tests.benchmarks.figures import outcome, row, short
from tests.grader.similar import disguises as make

STUDENTS, COPIES, SECONDS = 2000, 200, 10


def by_hand(chance):
    """Half of the honest take even steps, of one of eight numbers."""
    posed = engine.parse_problem(make.CURVE)
    steps = [
        chance.choice([5, 6, 8, 10, 12, 15, 16, 18]) * (n % 2) for n in range(STUDENTS - COPIES)
    ]
    answers = [make.by_hand(chance, each) for each in steps]
    for n in range(COPIES):
        yield (
            "own edges" if not steps[n] else "even steps",
            make.disguised(posed, answers[n], chance),
        )
    yield from ((None, each) for each in answers)


def by_training(_):
    honest = [make.trained(seed) for seed in range(STUDENTS - COPIES)]
    for n in range(COPIES):
        if n % 5 == 4:
            yield "20 more epochs", make.saved(make.train(honest[n], 20))
        else:
            noise = [0, 0.01, 0.03, 0.1][n % 5]
            yield f"noise of {noise:.0%}", make.saved(make.shaken(honest[n], n, noise))
    yield from ((None, make.saved(each)) for each in honest)


def measure(members, problem, answers):
    """Copy `n` is of the honest answer `n`, which is at the place `COPIES + n`."""
    ledger, jobs = import_module("grader.ledger"), import_module("grader.queue.jobs")
    version = problem.current_version()
    for member, (_, answer) in zip(members, answers, strict=True):
        content = answer.encode() if isinstance(answer, str) else answer
        submission = member.submissions.create(problem=problem, content=content)
        jobs.run(submission.jobs.create(version=version).pk)
    places, seconds = {member: n for n, member in enumerate(members)}, []
    for _ in range(2):
        start = time.perf_counter()
        groups = import_module("grader.similar.groups").of(problem)
        seconds.append(time.perf_counter() - start)
        ledger.Result.objects.update(sketch=None)
    flagged = {
        pair
        for group in groups
        if group.kind != "common"
        for pair in combinations(sorted(places[entry.student] for entry in group.entries), 2)
    }
    copies = {(n, COPIES + n): answers[n][0] for n in range(COPIES)}
    caught = Counter(disguise for pair, disguise in copies.items() if pair in flagged)
    found = "; ".join(
        f"{name}: {caught[name]} of {n}" for name, n in Counter(copies.values()).items()
    )
    honest = f"{len(flagged - copies.keys())} of {STUDENTS * (STUDENTS - 1) // 2 - COPIES:,}"
    met = seconds[0] < SECONDS
    row(problem.title, found, honest, f"{short(seconds[0])} ({outcome(met)})", short(seconds[1]))
    return met


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", NETPROOF_DATA=folder)
        os.environ.setdefault("SECRET_KEY", "only-for-tests")
        django.setup()
        call_command("migrate", verbosity=0)
        large = import_module("tests.benchmarks.large_class")  # needs the models
        course = large.people.make_course()
        members, homework = large.enrol(course, STUDENTS), large.work.make_assignment(course)
        row("problem", "copies found", "honest pairs flagged", "seconds", "with no sketches stored")
        print("|---|---|--:|--:|--:|")
        met = [
            measure(
                members, large.work.make_problem(homework, f"p{n}", source), [*maker(Random(0))]
            )
            for n, (source, maker) in enumerate([(make.CURVE, by_hand), (make.BOWL, by_training)])
        ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
