import random

import mpmath
import pytest
from flint import fmpq

from engine import answers
from engine.evaluate import exact
from engine.model import numbers
from engine.model.errors import Undecided
from tests.engine.examples import XOR, problem

ORACLE = {
    "relu": lambda z: max(z, 0),
    "abs": abs,
    "sigmoid": lambda z: 1 / (1 + mpmath.exp(-z)),
    "softplus": lambda z: mpmath.log(1 + mpmath.exp(z)),
    "tanh": mpmath.tanh,
    "sin": mpmath.sin,
}


def replay(answer, asked=XOR, x=1, y=0):
    return exact.replay(asked, answers.read(asked, answer).network, [{"x": fmpq(x), "y": fmpq(y)}])


def test_smooth_units_agree_with_mpmath():
    rng = random.Random(3)
    for _ in range(100):
        f, g = rng.choices(list(ORACLE), k=2)
        a, b, c = (rng.randint(-30, 30) for _ in range(3))
        got = replay(f"h = {f}({a}/7*x)\nout = {g}({b}*h + {c}/3)", problem("cutoff = 1e9"))
        with mpmath.workdps(60):
            expected = ORACLE[g](b * ORACLE[f](mpmath.mpf(a) / 7) + mpmath.mpf(c) / 3)
        assert float(got.trace["out"][1]) == pytest.approx(float(expected), rel=1e-14, abs=1e-18)


def test_precision_rises_for_a_sigmoid_that_misses_its_threshold_by_1e_100():
    assert replay("h = sigmoid(230x)\nout = h >= 1").got == {"out": 0}


@pytest.mark.parametrize(
    "tie",
    [
        "a = sigmoid(5x)\nb = sigmoid(-5x)\nout = a + b {} 1",
        "a = tanh(x)\nb = tanh(-x)\nout = a + b {} 0",
        "a = softplus(2x)\nb = softplus(-2x)\nout = a - b {} 2",
        "a = sin(3x)\nb = sin(x + 2)\nout = a {} b",
    ],
)
def test_a_tie_between_irrational_outputs_is_settled_by_symmetry(tie):
    assert replay(tie.format(">=")).got == {"out": 1}
    assert replay(tie.format(">")).got == {"out": 0}


def test_a_tie_that_no_precision_settles_is_undecided_and_never_guessed():
    with pytest.raises(Undecided):
        replay("a = sigmoid(2x)\nb = tanh(x)\nout = 2a - b >= 1")


def test_a_saturated_sigmoid_never_equals_one_but_passes_a_cutoff():
    assert replay("out = sigmoid(1e9x)").wrong
    assert not replay("out = sigmoid(1e9x)", problem("cutoff = 0.5")).wrong
    assert not replay("out = sigmoid(0)", problem("cutoff = 0.5")).wrong


def test_an_error_equal_to_the_tolerance_passes():
    assert not replay("out = 0.9x", problem("tolerance = 0.1")).wrong
    assert replay("out = 0.9x - 1e-60", problem("tolerance = 0.1")).wrong


def test_an_input_that_is_not_judged_is_never_wrong():
    result = replay("out = 0", problem('where = "x == y"'))
    assert (result.wrong, result.expected) == (False, {})


def test_signals_are_zero_before_the_first_tick_and_a_veto_silences():
    asked = problem(kind="sequence")
    network = answers.read(asked, "out = x[-2] + out[-1] >= 1 and not y").network
    ticks = [
        {"x": fmpq(x), "y": fmpq(y)} for x, y in [(1, 0), (0, 0), (0, 0), (0, 0), (0, 1), (0, 0)]
    ]
    assert [numbers.show(tick["out"][1]) for tick in exact.run(network, ticks)] == list("001100")


def test_a_loop_that_grows_without_bound_is_undecided():
    network = answers.read(problem(kind="sequence"), "out = 1e400*out[-1] + 1").network
    with pytest.raises(Undecided):
        exact.run(network, [{"x": fmpq(0), "y": fmpq(0)}] * 1000)


def test_the_longest_delay_is_replayed_late_in_a_long_run():
    asked = problem(kind="sequence", inputs='["a"]', target='out = "a[-64]"')
    network = answers.read(asked, "out = a[-64] >= 1").network
    ticks = [{"a": fmpq(tick == 100)} for tick in range(165)]
    replay = exact.replay(asked, network, ticks)
    assert replay.got == replay.expected == {"out": 1}
