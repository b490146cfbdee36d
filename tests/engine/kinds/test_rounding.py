import pytest

from engine import answers, catalogue
from engine.kinds import rounding
from engine.model import Budget, Undecided
from tests.engine.examples import problem

TRIANGLE = problem(kind="region", target='out = "polygon((0,0), (7,0), (0,7))"')
SQUARES = problem(
    "tolerance = 0.5", "tolerance", '["x"]', 'out = "x^2"\n[domain]\nx = [0, 2]'
)  # fmt: skip
TREADS = "a = x >= 1\nb = x >= sqrt(2)\nc = x >= sqrt(3)\nout = 1/2 + a + b + {}*c"
SIDES = "a = x >= 0\nb = y >= 0\nc = {}\nout = a + b + c >= 3"
AND = problem(target='out = "x and y"')


def verdict(asked, answer):
    network, _ = rounding.without_common_factors(answers.read(asked, answer).network)
    try:
        finding = rounding.wary(catalogue.entry(asked.kind).check)(asked, network, Budget())
    except Undecided:
        return "undecided"
    return "proved" if finding.holds else "refuted"


@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        (TRIANGLE, SIDES.format("(x + y)/sqrt(2) <= 7/sqrt(2)"), "proved"),
        (TRIANGLE, SIDES.format("cos(pi/4)*x + sin(pi/4)*y <= 3.5*sqrt(2)"), "proved"),
        (TRIANGLE, SIDES.format("(x + y)/sqrt(2) < 7/sqrt(2)"), "refuted"),
        (TRIANGLE, SIDES.format("(x + y)/sqrt(2) <= 4.95"), "refuted"),
        (TRIANGLE, SIDES.format("x + y <= 5*sqrt(2)"), "refuted"),
        (TRIANGLE, "s = (x + y)/sqrt(2)\n" + SIDES.format("s <= 7/sqrt(2)"), "undecided"),
        (TRIANGLE, "s = (x + y)/sqrt(2)\n" + SIDES.format("s <= 6/sqrt(2)"), "refuted"),
        (SQUARES, TREADS.format(1), "undecided"),
        (SQUARES, TREADS.format(0.999), "refuted"),
        (SQUARES, TREADS.format(1.001), "refuted"),
        (SQUARES, TREADS.format(1).replace("sqrt(3)", "1.7320508"), "refuted"),
        (AND, "out = (x + y)/sqrt(2) >= sqrt(2)", "proved"),
        (AND, "out = (x + y)/sqrt(2) > sqrt(2)", "refuted"),
        (AND, "out = (x + y)/sqrt(3) >= 2/sqrt(3)", "proved"),
        (AND, "out = (x + y)/sqrt(3) > 2/sqrt(3)", "refuted"),
    ],
)
def test_rounding_a_constant_never_decides_the_verdict(asked, answer, expected):
    assert verdict(asked, answer) == expected
