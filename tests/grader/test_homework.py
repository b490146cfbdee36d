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
def test_a_problem_has_hints_and_a_starter_that_draws(path):
    problem = engine.load_problem(path)
    assert problem.hints
    assert [
        fault for text in (problem.statement, *problem.hints) for fault in markup.faults(text)
    ] == []
    assert preview(problem, problem.starter).behaviour


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_an_untouched_starter_earns_nothing(path):
    for problem in (engine.load_problem(path, seed) for seed in range(30 if path in VARIED else 1)):
        verdict = engine.verify(problem, problem.starter)
        assert (verdict.verdict, verdict.score) == ("refuted", 0)


def parabola(seed):
    """A student's own staircase problem, and the a, p and c of its a(x - p)² + c."""
    problem = engine.load_problem(BUNDLED / "problems" / "your-staircase.toml", seed)
    p = problem.domain["x"][0]
    c, next_to_it = (exact.expect(problem, [{"x": x}])["out"] for x in (p, p + 1))
    return problem, next_to_it - c, p, c


@pytest.mark.parametrize("seed", range(5))
def test_a_straight_line_is_no_staircase(seed):
    problem, a, p, c = parabola(seed)
    assert (
        engine.verify(problem, f"out = ({2 * a})*(x - ({p})) + ({c - a / 2})").verdict == "rejected"
    )


def test_a_slope_under_the_steps_is_no_staircase():
    problem = engine.load_problem(BUNDLED / "problems" / "staircase.toml")
    steps = "".join(f"s{n} = x >= {n}/20\n" for n in range(1, 20))
    rises = " + ".join(f"({2 * n - 20}/400)*s{n}" for n in range(1, 20))
    answer = f"{steps}out = x + {rises} - 19/800"
    assert engine.verify(problem, answer).verdict == "rejected"


@pytest.mark.parametrize("edges", [("1", "1.41", "1.73"), ("1", "sqrt(2)", "sqrt(3)")])
@pytest.mark.parametrize("seed", range(5))
def test_four_treads_are_enough_as_the_hint_says(seed, edges):
    problem, a, p, c = parabola(seed)
    steps = "".join(f"s{n} = x >= {p} + {edge}\n" for n, edge in enumerate(edges))
    answer = f"{steps}out = {c + a / 2} + ({a})*(s0 + s1 + s2)"
    assert engine.verify(problem, answer).verdict == "proved"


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
