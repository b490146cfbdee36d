import random
from typing import get_args

import pytest
from flint import fmpq

import engine
from engine import answers
from engine.language import equations, expressions
from engine.language.affine import PlainSums, Sum
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import Unreadable
from tests.engine.definitions import PARAMETERS
from tests.engine.examples import XOR, problem, read, rejection

TIMED = problem(kind="sequence")


@pytest.mark.parametrize(
    "typed",
    [
        "out = x + 2y >= 1",
        "out=x+2*y>=1;",
        "out = 1 <= x + 2 y",
        "out = x >= 1 - y*2",
        "out = (x + 2y >= 1)",
        "out = int(x + 2y >= 1)",
        "out = 1 if x + 2y >= 1 else 0",
        "out = step(x + y + y - 1)",
        "out = Step(2(x/2 + y) - 1)",
        "\tout\t=\tx + 2y >= 1  # a comment = [1]\r\n",
        "out = x +\n    2y\n    >= 1",
        "out = x \\\n + 2y >= 1",
        "```python\nimport numpy as np\nout = x + 2y >= 1\n```",
        "out\u00a0= 𝑥 + 2×𝑦 ≥ 1",
        "out = x + 2y >= 1".encode("utf-16"),
        "out = x + 2·y >= 1  # café".encode("cp1252"),
    ],
)
def test_one_unit_may_be_typed_in_many_ways(typed):
    assert read(typed) == "out = x + 2*y >= 1"


@pytest.mark.parametrize("typed", ["ReLU(x - 1)", "max(0, x - 1)", "np.maximum(x - 1, 0)"])
def test_a_relu_is_known_by_its_usual_spellings(typed):
    assert read(f"out = {typed}") == "out = relu(x - 1)"


def test_an_activation_wraps_a_whole_line_and_elsewhere_is_a_function_of_constants():
    assert read("out = tanh(0)") == "out = tanh(0)"
    assert read("out = sin(pi/2)*x + abs(-2)") == "out = x + 2"
    assert read("out = 1 >= 0") == "out = step(1)"


def test_units_may_be_used_before_they_are_defined():
    assert read("out = h >= 1; h = x > y") == "h = x - y > 0\nout = h >= 1"


def test_outputs_are_found_by_name_or_else_are_the_last_units():
    two = problem(target='low = "x and y"\nhigh = "x or y"')
    assert answers.read(two, "high = x\nlow = y\nspare = x").network.outputs == ("low", "high")
    assert answers.read(two, "a = x\nb = c\nc = y").network.outputs == ("b", "c")
    assert "No unit is named high" in rejection("low = x\nother = y", two)


def test_units_named_like_matrices_are_still_equations():
    assert read("w1 = 1\nb1 = x + w1 >= 2") == "w1 = 1\nb1 = x + w1 >= 2"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("out = 0,5*x >= 1", "decimals with a point"),
        ("out = x + y => 1", ">="),
        ("out = x + y == 1", "equality"),
        ("out = 0 < x + y < 2", "one comparison"),
        ("out = (x >= 1) + (y >= 1)", "unit of its own"),
        ("out = 2*relu(x)", "line of its own"),
        ("out = x and y", "Logic is not a unit"),
        ("out = x*y", "multiply"),
        ("out = mish(x)", "The activations are"),
        ("out = X + y", "Did you mean x?"),
        ("out = 0*z", "neither an input nor a unit"),
        ("out = nan*x", "finite"),
        ("out = x[0] + x[1]", "Square brackets"),
        ("out = x[-1]", "no ticks"),
        ("out = x >= 1 and not y", "sequence problems"),
        ("out = ?*x >= 1", "Fill in"),
        ("or = x + y >= 1", "another name"),
        ("x = y", "is an input"),
        ("h = y", "already defined on line 2"),
        ("x + y >= 1", "does not define a unit"),
        ("out = x >=", "each side"),
    ],
)
def test_a_rejection_gives_the_line_and_how_to_mend_it(typed, advice):
    verdict = engine.verify(XOR, f"# my answer\nh = x\n\n{typed}")
    assert (verdict.verdict, verdict.line) == ("rejected", 4)
    assert advice in verdict.message


def test_the_quick_reader_agrees_with_the_parser():
    """Brackets round a sum change nothing, but send it through the parser."""
    rng = random.Random(4)
    words = [
        "x",
        "y",
        "e",
        "e1",
        "2",
        "0",
        "1.5",
        ".5",
        "1e2",
        "2e-1",
        "/3",
        "/0",
        "[-1]",
        "pi",
        *"++--** ",
    ]
    asked = problem(kind="sequence", inputs='["x", "y", "e", "e1"]')
    accepted = 0
    for _ in range(3000):
        total = "".join(rng.choices(words, k=rng.randint(1, 6)))
        results = []
        for text in (total, f"({total})"):
            try:
                results.append(answers.read(asked, f"out = {text} <= 2x").network)
            except Rejected:
                results.append(None)
        assert results[0] == results[1], total
        accepted += results[0] is not None
    assert accepted > 400


def test_writing_a_network_and_reading_it_back_gives_the_same_network():
    rng = random.Random(5)

    def number():
        return fmpq(rng.choice([1, -1, 2, -7, 10**30 + 1]), rng.choice([1, 3, 8, 1000, 10**40]))

    for _ in range(200):
        names = rng.sample(["e", "e1", "W1", "b1", "step", "sum", "t", "impossible", "é"], 4)
        units = []
        for index, name in enumerate(names):
            signals = [Signal(each) for each in ("x", "y", *names[:index])]
            signals += [Signal(each, rng.choice([1, 12])) for each in names]
            weights = {signal: number() for signal in rng.sample(signals, rng.randrange(4))}
            activation = rng.choice(get_args(Activation))
            vetoes = rng.sample(signals, rng.randrange(3)) if "step" in activation else ()
            bias, given = number() * rng.randrange(2), rng.choice(PARAMETERS.get(activation, [()]))
            units.append(Unit(name, activation, weights, bias, tuple(vetoes), parameters=given))
        read_now = {s.name for unit in units for s in unit.weights if not s.delay}
        network = Network(("x", "y"), tuple(units), (rng.choice(sorted({*names} - read_now)),))
        assert answers.read(TIMED, equations.write(network)).network == network


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("leaky_relu(x - y)", "leaky_relu(x - y, 0.01)"),
        ("LeakyReLU(x-1,-1/2)", "leaky_relu(x - 1, -1/2)"),
        ("clip(2(x + y),0,6)", "clip(2*x + 2*y, 0, 6)"),
        ("relu6(x)", "clip(x, 0, 6)"),
        ("hardtanh(x)", "clip(x, -1, 1)"),
        ("hardtanh(x, -2, 2)", "clip(x, -2, 2)"),
    ],
)
def test_an_activation_takes_its_own_numbers_after_the_sum(typed, meant):
    assert read(f"out = {typed}") == f"out = {meant}"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("clip(x)", "clip(z, low, high)"),
        ("clip(x, 1, 0)", "less than high"),
        ("clip(x, high=1, low=0)", "plain numbers"),
        ("leaky_relu(x, y)", "plain numbers"),
        ("leaky_relu(x + 0,5)", "decimals with a point"),
    ],
)
def test_an_activation_with_the_wrong_numbers_is_rejected(typed, cause):
    assert cause in rejection(f"out = {typed}")


def test_a_frozen_slope_cannot_be_changed():
    posed = problem('[network]\nfrozen = "out = leaky_relu(?*x + y, 1/2)"')
    assert "frozen part" in rejection("out = leaky_relu(x + y, 2)", posed)


ONE_UNIT = problem('[network]\nmax_units = 1\noutput = ["step"]')


@pytest.mark.parametrize(
    "typed",
    [
        "impossible: (0,1) + (1,0) = (0,0) + (1,1)",
        "# XOR\nImpossible:\n 1/2*(0, 1) + 0.5(1, 0)\n = 1/2 × [0 0] + 1/2 [1 1].",
    ],
)
def test_a_proof_of_impossibility_is_read(typed):
    assert engine.verify(ONE_UNIT, typed).verdict == "proved"


@pytest.mark.parametrize(
    "proof", ["", "(0,1) = ", "(0,1,1) = (0,0)", "(0,1) - (1,0) = (0,0)", "(x,1) = (0,0)"]
)
def test_an_unreadable_proof_is_rejected(proof):
    assert rejection(f"impossible: {proof}", ONE_UNIT).startswith("Line 1")


@pytest.mark.parametrize("limits", ["", "max_units = 2", 'max_units = 1\noutput = ["abs"]'])
def test_a_proof_is_no_answer_where_more_than_one_threshold_unit_is_allowed(limits):
    asked = problem(f"[network]\n{limits}")
    assert "Answer with a network" in rejection("impossible: (0,1) + (1,0) = (0,0) + (1,1)", asked)


def test_the_quick_reader_of_sums_agrees_with_the_parser():
    chance, compared = random.Random(0), 0
    pieces = ["x", "e1", "E", "2", "10", "1.", ".5", "1e2", "_", "/3", "[-1]", *"++--  *"]
    for _ in range(5_000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 4)))
        try:
            quick = PlainSums(text, Budget()).read(text)
        except Unreadable:  # an exponent past the limit
            continue
        if quick:
            parsed = Sum()
            parsed.add_tree(expressions.parse(text), fmpq(1), Budget())
            assert quick == parsed, text
            compared += 1
    assert compared > 1_000


@pytest.mark.parametrize("ending", ["1", "1 +", "1,", "1 ", "(1)", "y[-1]", "1; c = 2", "1 # c"])
def test_lines_are_the_same_statements_with_or_without_a_closing_comment(ending):
    text = f"a = x + {ending}\nb = a - {ending}\n"
    assert equations.statements(text) == equations.statements(text + "# end")
