import pytest

from engine import answers
from tests.engine.examples import XOR, problem, read, rejection

PAIR = problem(inputs=2, target='out = "x1"')


@pytest.mark.parametrize(
    "body",
    [
        "[x + y >= 1/2]",
        "1[x + y ≥ ½]",
        "𝟙(x + y >= .5)",
        "I(x + y >= 2⁻¹)",
        "float(x + y >= 0.5)",
        "((x + y >= 0.5))",
        "1*(x + y >= 0.5)",
        "(x + y >= 0.5)*1",
        r"\mathbb{1}\left[x + y \geq \frac{1}{2}\right]",
        r"\operatorname{step}(x + y - \tfrac12)",
    ],
)
def test_a_threshold_may_be_written_as_an_indicator(body):
    assert read(f"out = {body}") == "out = x + y >= 1/2"


def test_a_choice_of_plus_or_minus_one_is_a_sign_unit():
    assert read("out = 1 if x + y >= 2 else -1") == "out = sign(x + y - 2)"
    assert "tie" in rejection("out = 1 if x + y > 2 else -1")


def test_a_unit_may_be_defined_at_time_t():
    timed = problem(kind="sequence", target='out = "x"')
    assert read("out[t] = x[t] + out[t-1] >= 1", timed) == "out = x + out[-1] >= 1"
    assert "x[-1]" in rejection("out = x(t-1) >= 1", timed)


def test_equations_may_be_pasted_from_latex():
    answer = r"""\begin{align*}
        h_{1} &= x_1 + 2x_2 \ge 1 \\
        \text{out} &= \sigma(h_1 - x_{1})
        \end{align*}"""
    assert read(answer, PAIR) == "h_1 = x1 + 2*x2 >= 1\nout = sigmoid(h_1 - x1)"


def test_a_unit_keeps_a_name_that_looks_like_a_subscripted_input():
    assert read("x_1 = x1 >= 1\nout = x_1 + x_2", PAIR) == "x_1 = x1 >= 1\nout = x_1 + x2"


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("out = H(x - 1)", "strict_step(…) for 0"),
        ("out = step(x >= 1)", "not both"),
        ("a = x >= 1, out = a >= 1", "one unit a line"),
        ("out = 1/(1 + exp(-x))", "sigmoid(z)"),
        ("out = x >= 1½", "½"),
    ],
)
def test_what_could_mean_two_things_is_rejected_with_advice(answer, advice):
    assert advice in rejection(answer)


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        ("spare = y >= 1\na = x >= 1", "Nothing reads spare"),
        ("out = sin(pi/2*x)", "50 significant digits"),
    ],
)
def test_a_reading_that_may_surprise_is_noted(answer, note):
    [found] = answers.read(XOR, answer).notes
    assert note in found


def test_an_ordinary_answer_has_no_notes():
    assert answers.read(XOR, "a = 2e1*x >= 1\nlast = a + y >= 1").notes == ()
