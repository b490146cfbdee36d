"""Answers as a class would give them, to every problem of the bundled course."""

import random
import re

import engine
from tests.journeys.service import ROOT

PROBLEMS = ROOT / "courses/content/neural-networks/problems"


def solutions():
    """By slug, each problem and its reference answer."""
    problems = {path.stem: engine.load_problem(path) for path in sorted(PROBLEMS.glob("*.toml"))}
    return {slug: (each, engine.reference_answer(each)) for slug, each in problems.items()}


def typed():
    """Those whose reference answer is text, and not a trained network's file."""
    return [each for each in solutions().items() if isinstance(each[1][1], str)]


def mixed():
    """For ever: half are right, and the rest have one wrong digit, or are the starter, or cut off.

    Where each student has a variant of their own, the right answer is another student's.
    """
    chance, known = random.Random(1943), typed()
    while True:
        slug, (problem, right) = chance.choice(known)
        at = chance.choice([*re.finditer(r"\b\d|$", right)]).start()
        slipped = right[:at] + str(chance.randrange(10)) + right[at + 1 :]
        answers = [right, slipped, problem.starter or right, right[: len(right) // 2]]
        yield slug, chance.choices(answers, [50, 35, 10, 5])[0]
