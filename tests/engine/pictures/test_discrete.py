from random import Random

import pytest
from flint import fmpq

from engine import answers, catalogue, load_problem, pictures, verify
from engine.pictures import labels
from tests.engine.kinds.test_points import LINE, labelled
from tests.engine.pictures.reading import CASES, words
from tests.engine.solvers.discrete import oracle


def case(name, answer):
    problem = load_problem(CASES / name / "problem.toml")
    return problem, answers.read(problem, (CASES / name / answer).read_bytes()).network


def test_a_small_diagram_shows_each_name_threshold_and_weight():
    shown = words(pictures.diagram(case("xor", "proved.equations.txt")[1]))
    assert {"either", "not_both", "out", "≥ −1", "≥ 2"} <= set(shown)
    assert (shown.count("1"), shown.count("−1")) == (4, 2)


def test_a_diagram_tells_of_vetoes_and_delays():
    latch = pictures.diagram(case("latch", "proved.loop.txt")[1])
    assert {"veto", "Every connection takes one tick."} <= set(words(latch))
    assert "unless vetoed by clear 1 tick ago" in latch.alternative
    assert (
        words(pictures.diagram(case("serial-adder", "proved.published.txt")[1])).count("1[−1]") == 3
    )


def test_a_diagram_of_a_thousand_units_is_a_small_summary():
    answer = next((CASES / "staircase-1000").glob("proved.*")).name
    picture = pictures.diagram(case("staircase-1000", answer)[1])
    assert "⋮ 989 more" in words(picture)
    assert len(picture.svg) < 20_000


def test_any_wiring_can_be_drawn():
    for seed in range(60):
        random = Random(seed)
        inputs = [f"x{n}" for n in range(random.choice([1, 2, 9, 40]))]
        size, delay = random.choice([1, 2, 5, 12, 60]), random.randint(0, 2)
        network = oracle.random_network(random, inputs, size, [*oracle.ACTIVATIONS], delay=delay)
        picture = pictures.diagram(network)
        assert words(picture)
        assert len(picture.svg) < 100_000


def test_a_large_table_is_an_excerpt_that_holds_the_failing_row():
    problem = load_problem(CASES / "parity-24" / "problem.toml")
    picture = verify(problem, (CASES / "parity-24" / "refuted.one-row.txt").read_bytes()).picture()
    assert "12 of the 16,777,216 rows are shown." in words(picture)
    assert "Wrong rows shown: 1 of 12." in picture.alternative


def test_a_timing_diagram_names_the_wrong_tick():
    problem = load_problem(CASES / "heat-illusion" / "problem.toml")
    verdict = verify(problem, (CASES / "heat-illusion" / "refuted.no-veto.txt").read_bytes())
    assert "Input cold: 1 1 0 0." in verdict.picture().alternative
    assert verdict.picture().alternative.endswith("Wrong at tick 4.")


def test_a_scatter_plot_can_be_tapped_and_counts_the_mistakes():
    picture = verify(labelled(LINE), "out = x1 >= 7").picture()
    assert "data-plot=" in picture.svg
    assert "Wrong on 2 of 10 points." in words(picture)


def test_wrongly_classed_images_are_drawn_first():
    rows = [(*[n] * 64, int(n >= 30)) for n in range(40)]
    picture = verify(labelled(rows), "out = x1 >= 33").picture()
    assert picture.alternative.count("label 1, got 0") == 3


@pytest.mark.parametrize("name", ["xor", "parity-24", "latch", "saved-by-keras"])
def test_a_target_is_drawn_without_a_network(name):
    shown = words(catalogue.target(load_problem(CASES / name / "problem.toml")))
    assert "target" in shown
    assert "network" not in shown


@pytest.mark.parametrize(
    ("value", "label"),
    [(fmpq(-1, 3), "−1/3"), (fmpq(10**9 - 1, 10**9), "≈1"), (fmpq(123 * 10**48), "1.23e50")],
)
def test_a_number_is_exact_when_short_and_never_passes_for_a_whole_one(value, label):
    assert labels.number(value) == label
