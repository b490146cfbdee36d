"""The bundled homework."""

import re
from itertools import combinations_with_replacement, pairwise, product

import pytest

import engine
from courses.authoring import markup
from engine.evaluate import exact
from engine.pictures import timing
from engine.preview import preview
from grader.loading import BUNDLED

PATHS = sorted(BUNDLED.glob("problems/*.toml"))
VARIED = [path for path in PATHS if "[variant]" in path.read_text()]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_problem_has_hints_and_a_starter_that_draws_but_does_not_solve_it(path):
    problem = engine.load_problem(path)
    assert problem.hints
    assert [
        fault for text in (problem.statement, *problem.hints) for fault in markup.faults(text)
    ] == []
    assert engine.verify(problem, problem.starter).verdict == "refuted"
    assert preview(problem, problem.starter).behaviour


@pytest.mark.parametrize("path", VARIED, ids=lambda path: path.stem)
def test_each_variant_can_be_solved_and_a_neighbours_answer_fails(path):
    for mine, theirs in pairwise(engine.load_problem(path, seed) for seed in range(20)):
        answer = engine.reference_answer(mine)
        assert engine.verify(mine, answer).verdict == "proved"
        assert engine.verify(theirs, answer).verdict in ("refuted", "rejected")


def proof_by_the_hints(table):
    """Four rows in which one change, of one or two inputs, makes the output rise and fall."""
    for places in combinations_with_replacement(range(5), 2):
        moves = {}
        for row in table:
            changed = tuple(bit ^ (place in places) for place, bit in enumerate(row))
            start = tuple(row[place] for place in places)
            moves[start, table[changed] - table[row]] = row, changed
        for start in product((0, 1), repeat=2):
            if (start, 1) in moves and (start, -1) in moves:
                (low, risen), (high, fallen) = moves[start, 1], moves[start, -1]
                return f"impossible: {risen} + {high} = {low} + {fallen}"
    return None


def test_the_hints_find_a_proof_whenever_one_unit_cannot_do_it():
    found = 0
    for seed in range(60):
        problem = engine.load_problem(BUNDLED / "problems" / "one-unit.toml", seed)
        lines = [re.findall(r"\b[01]\b", line) for line in problem.statement.splitlines()]
        table = {tuple(map(int, bits[:5])): int(bits[5]) for bits in lines[-32:]}
        proof = proof_by_the_hints(table)
        assert bool(proof) == engine.reference_answer(problem).startswith("impossible")
        if proof:
            assert engine.verify(problem, proof).verdict == "proved"
            found += 1
    assert 15 < found < 45


def test_the_example_of_a_circuit_that_must_settle_shows_both_outputs():
    problem = engine.load_problem(BUNDLED / "problems" / "nand-xor.toml")
    ticks = timing.sample(problem)
    outputs = [exact.expect(problem, ticks[: end + 1]).get("out") for end in range(len(ticks))]
    assert min(outputs.count(0), outputs.count(1)) >= 2
