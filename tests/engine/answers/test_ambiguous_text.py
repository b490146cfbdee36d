"""Typed text is read as it was meant, or rejected with the cause."""

import pytest

import engine
from engine import answers
from tests.engine.examples import XOR, problem, read, rejection

WITH_E = problem(inputs='["d", "e"]', target='out = "d"')
ADDER = problem(target='total = "xor(x, y)"\ncarry = "x and y"')
NUMBERED = problem(target='y1 = "x"\ny2 = "y"')


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        (r"out = x / \frac{8}{3}", "3/8*x"),
        (r"out = \frac{1}{2}\frac{3}{4} x", "3/8*x"),
        (r"out = \frac1{2} x", "1/2*x"),
        (r"out = \dfrac{1}2 x", "1/2*x"),
        (r"out = \frac x2", "1/2*x"),
        (r"out = \frac{x + y}{\frac{1}{2}}", "2*x + 2*y"),
        (r"out = \frac{1}{2}^2 x", "1/4*x"),
        (r"out = 2^\frac{4}{2} x", "4*x"),
        (r"$out = 2^{3}{x}$", "8*x"),
        (r"out = \sqrt{4}\sqrt9 x", "6*x"),
        (r"out = 2\frac{x}{4}", "1/2*x"),
        (r"out = \frac{\pi^2}{\pi\cdot\pi} x", "x"),
        (r"out = 1\,000 x \tag{3}", "1000*x"),
        ("```out = 2x```", "2*x"),
        ("from math import pi, sqrt\nimport numpy as np\nout = 2(3)", "6"),
        ("W1 = -(2*np.array([[1, 2]]))\nf1 = linear", "-2*x - 4*y"),
        ("W1 = (1 - 3)*np.array([[1, 2]])\nf1 = linear", "-2*x - 4*y"),
        ("W1 = np.array([[1, -2]], dtype=int)\nf1 = linear", "x - 2*y"),
        ("W1 = np.array([[0.1, 2]], dtype='float16')\nf1 = linear", "0.1*x + 2*y"),
        ("W1 = [[np.int64(1), 0.5]]\nf1 = linear", "x + 1/2*y"),
        ("import numpy as np; W1 = [[1, 2]]\nprint(W1); b1 = 3\nf1 = linear", "x + 2*y + 3"),
    ],
)
def test_a_spelling_is_read_as_it_was_meant(answer, meant):
    assert read(answer) == f"out = {meant}"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (r"out = 1\frac{1}{2} x", "their sum or their product"),
        (r"out = \frac{1} + x", "lacks an argument"),
        (r"out = \frac{x}{2", "never closed"),
        ("h = x >= 1\nh_2 = y >= 1\nout = $h^2$", "power"),
        (r"W_1 = \begin{bmatrix} 1 \ 2 \end{bmatrix}", "with &"),
        ("out = x + y >= 1    (2)", "equation's number"),
        ("out = x + y >= 1 (2.1),", "equation's number"),
        ("out = x + 1 (3)\n + y >= 1", "equation's number"),
        ("out = x + y >= 1 ⑵", "equation's number"),
        ("out = x + y >= 2  (x)", "equation's number"),
        ("out = x/2pi", "two ways"),
        ("W1 = [1/2sqrt(3), 1]", "two ways"),
        ("out = x + 50% - 1", "percentage"),
        ("out = np.sign(x - y)", "is 0 at 0"),
        ("e1 = x >= 1\nout = 2e1 + y >= 1", "Write 2*e1"),
        ("out = x\nfrom this subtract y", "does not define a unit"),
        ("W1 = 1 - 2*np.array([[0, 1]])", "stands before the matrix"),
        ("W1 = 2**np.array([[0, 1]])", "stands before the matrix"),
        ("W1 = 2/np.array([[2, 1]])", "stands before the matrix"),
        ("W1 = abs(np.array([[-2, 1]]))", "stands before the matrix"),
        ("W1 = np.array([[3, 5]]) // np.sqrt(4)", "follows the matrix"),
        ("W1 = np.array([[0.6, 1]], dtype=int)", "3/5 into 0"),
        ("W1 = np.array([[0.6, 1]], int)", "3/5 into 0"),
        ("W1 = np.array([[0.6, 1]]).astype('int32')", "3/5 into 0"),
        ("W1 = np.array([[2, 1]], dtype=bool)", "2 into True"),
        ("W1 = np.array([[-1, 1]], dtype=np.uint8)", "turn -1 into"),
        ("W1 = np.array([[2049, 1]], dtype=np.float16)", "turn 2049 into"),
        ("W1 = torch.tensor([[1.5, 1]], dtype=torch.long)", "3/2 into 1"),
        ("W1 = torch.tensor([[1.5, 1]]).int()", "3/2 into 1"),
        ("W1 = torch.LongTensor([[1.5, 1]])", "3/2 into 1"),
        ("W1 = [[np.int64(1.5), 1]]", "W1"),
        ("W1 = np.array([[1, 1]], dtype=complex)", "is not read"),
    ],
)
def test_an_ambiguous_spelling_is_rejected_with_its_cause(answer, cause):
    assert cause in rejection(answer)


def test_an_exponent_is_not_guessed_at_where_e_is_a_name():
    assert "Write 2*e - 5" in rejection("out = 2d+2e-5 >= 0", WITH_E)
    assert read("out = 2d + 2e - 5e1 + 2E-1", WITH_E) == "out = 2*d + 2*e - 249/5"
    with pytest.raises(engine.ProblemError, match="two ways"):
        problem(inputs='["d", "e"]', target='out = "d+2e+3 >= 3"')


def test_a_small_weight_is_written_so_that_it_reads_back_where_e_is_a_name():
    written = read("out = 10^-12*e + d", WITH_E)
    assert read(written, WITH_E) == written == "out = 0.000000000001*e + d"


@pytest.mark.parametrize(
    ("asked", "answer", "outputs"),
    [
        (XOR, "OUT = a >= 1\na = x >= 1", ("OUT",)),
        (XOR, "Out = x + y\nz = Out >= 1", ("z",)),
        (ADDER, "Carry = x + y >= 2\nTotal = x + y - 2*Carry", ("Total", "Carry")),
        (ADDER, "Carry = x + y >= 2\ntotal = x + y - 2*Carry", ("total", "Carry")),
        (ADDER, "h = x + y >= 2\nt = x + y - 2h\nc = h", ("t", "c")),
        (NUMBERED, "y_2 = y\ny_1 = x", ("y_1", "y_2")),
        (NUMBERED, "u1 = x\nu2 = u1\nu3 = y", ("u2", "u3")),
    ],
)
def test_outputs_are_matched_by_name_before_position(asked, answer, outputs):
    assert answers.read(asked, answer).network.outputs == outputs


@pytest.mark.parametrize(
    ("asked", "answer", "cause"),
    [
        (XOR, "top = a >= 1\na = x >= 1", "a feeds top"),
        (XOR, "output = x >= 1\nspare = y >= 1", "output comes earlier"),
        (ADDER, "c = x + y >= 2\nt = x + y - 2c", "c stands where total belongs"),
        (ADDER, "carry_out = x + y >= 2\nbit = x + y", "carry_out stands where total belongs"),
        (NUMBERED, "o2 = y\no1 = x", "numbered in another order"),
    ],
)
def test_position_does_not_overrule_a_name(asked, answer, cause):
    assert cause in rejection(answer, asked)
