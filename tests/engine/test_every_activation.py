"""Every activation in the table against every kind, with mpmath as the oracle."""

from itertools import product
from typing import get_args

import mpmath
import pytest

import engine
from engine.model.activations import TABLE, THRESHOLDS
from engine.model.terms import Kind
from tests.engine.definitions import PARAMETERS, defined
from tests.engine.examples import problem

ROWS = [(name, each) for name in TABLE for each in PARAMETERS.get(name, [()])]
GRID = [mpmath.mpf(n) / 256 for n in range(-768, 769)]  # the line from -3 to 3
LINE = "[domain]\nx = [-3, 3]"


class Subject:
    """One activation, as an answer writes it and as the oracle computes it."""

    def __init__(self, name, parameters):
        self.name, self.parameters = name, parameters

    def of(self, total):
        return f"{self.name}({', '.join([total, *map(str, self.parameters)])})"

    def __call__(self, z):
        return defined(self.name, mpmath.mpf(z), self.parameters)


def short(value):
    return f"({float(value):.9f})"


def truth_table(f):
    """Sums from -3 to 4, against the oracle's values and then with one of them moved."""
    rows = list(product((0, 1), repeat=3))
    for shift in (0, 1e-4):
        cells = (
            f"{short(f(4 * a + 2 * b + c - 3) + shift * (row == 2))}*(4*a + 2*b + c == {row})"
            for row, (a, b, c) in enumerate(rows)
        )
        target = f'out = "{" + ".join(cells)}"'
        posed = problem("tolerance = 1e-6", inputs='["a", "b", "c"]', target=target)
        yield posed, f"out = {f.of('4a + 2b + c - 3')}", not shift


def points(f):
    for shift in (0, 1e-4):
        labels = {z / 8: float(f(z / 8)) + shift * (z == -9) for z in range(-40, 41)}
        rows = ", ".join(f"[{z}, {label:.9f}]" for z, label in labels.items())
        extra = f'outputs = ["out"]\ntolerance = 1e-6\npoints = [{rows}]'
        yield problem(extra, "points", '["x"]', ""), f"out = {f.of('x')}", not shift


def sequence(f):
    """A threshold just below the value at one pair of inputs, and then just above it."""
    values = {(now, before): f(3 * now - 2 * before) for now, before in product((0, 1), repeat=2)}
    level = values[0, 1]
    pairs = (f"(x == {a} and x[-2] == {b})" for (a, b), value in values.items() if value >= level)
    posed = problem("", "sequence", '["x"]', f'out = "{" or ".join(pairs)}"')
    for shift in (-1e-6, 1e-6):
        yield posed, f"h = {f.of('3x - 2x[-2]')}\nout = h >= {short(level + shift)}", shift < 0


def tolerance(f):
    """The worst distance from a sloping line, with a tolerance just above it and just below."""
    worst = max(abs(f(z) - z / 3) for z in GRID)
    for room in (0.01, -0.01):
        extra = f"tolerance = {float(worst + room):.9f}\n{LINE}"
        yield problem(extra, "tolerance", '["x"]', 'out = "x/3"'), f"out = {f.of('x')}", room > 0


def region(f):
    """Where the activation is above a level: below 0 if it ever is, to meet SiLU's trough."""
    values = [f(z) for z in GRID]
    level = min(values) + (max(values) - min(values)) / (3 if f.name in THRESHOLDS else 40)
    fires = [value >= level for value in values]
    edges = [z for z, a, b in zip(GRID, fires, fires[1:], strict=False) if a != b]
    for shift in (0, 0.1):
        passed = ", ".join([str(int(fires[0])), *(f"x > {short(z + shift)}" for z in edges)])
        posed = problem(f"margin = 0.01\n{LINE}", "region", '["x"]', f'out = "xor({passed})"')
        yield posed, f"h = {f.of('x')}\nout = h >= {short(level)}", not shift


def property_(f):
    least = min(f(z) for z in GRID)
    for room in (0.01, -0.01):
        extra = f'outputs = ["out"]\nclaim = "out >= {short(least - room)}"\n{LINE}'
        yield problem(extra, "property", '["x"]', ""), f"out = {f.of('x')}", room > 0


CASES = {
    "truth-table": truth_table,
    "points": points,
    "sequence": sequence,
    "tolerance": tolerance,
    "region": region,
    "property": property_,
}


@pytest.mark.parametrize("kind", get_args(Kind))
@pytest.mark.parametrize(("name", "parameters"), ROWS, ids=str)
def test_a_right_answer_is_proved_and_a_near_miss_refuted(name, parameters, kind):
    for posed, answer, right in CASES[kind](Subject(name, parameters)):
        verdict = engine.verify(posed, answer)
        assert verdict.verdict == ("proved" if right else "refuted"), verdict


@pytest.mark.parametrize(("name", "parameters"), ROWS, ids=str)
def test_no_activation_passes_or_off_as_and(name, parameters):
    """A solver that assumed a unit to lie within some range would never see this one fire."""
    f = Subject(name, parameters)
    low, high = sorted((-2, 5), key=f)
    answer = f"""
        either = x + y >= 1
        h = {f.of(f"{low} + {high - low}*either")}
        out = h >= {short(f(high) - 1e-6)}
    """
    assert engine.verify(problem(target='out = "x or y"'), answer).verdict == "proved"
    assert engine.verify(problem(target='out = "x and y"'), answer).verdict == "refuted"


@pytest.mark.parametrize(
    ("answer", "target", "extra"),
    [
        ("silu(2x - 1)", "(2*x - 1)/(1 + exp(1 - 2*x))", f"tolerance = 1e-30\n{LINE}"),
        ("elu(x)", "x if x > 0 else exp(x) - 1", "tolerance = 1e-30"),
        (
            "gelu_tanh(x)",
            "x/2*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))",
            f"tolerance = 1e-9\n{LINE}",
        ),
        ("gelu(x)", "max(x, 0)", "tolerance = 0.17"),
        ("silu(x)", "max(x, 0)", "tolerance = 0.2785"),
        ("clip(x, -1, 2)", "min(2, max(x, -1))", ""),
        ("leaky_relu(x, -1)", "abs(x)", ""),
    ],
)
def test_an_activation_is_proved_close_to_its_formula(answer, target, extra):
    posed = problem(extra, "tolerance", '["x"]', f'out = "{target}"')
    assert engine.verify(posed, f"out = {answer}").verdict == "proved"
    assert engine.verify(posed, f"h = {answer}\nout = h - 0.001").verdict == "refuted"


def test_a_fractional_slope_keeps_a_counter_from_being_taken_for_a_whole_number():
    posed = problem('[state]\nn = "n[-1] + x"', "sequence", '["x"]', 'out = "0"')
    answer = """
        c = c[-1] + x
        h = leaky_relu(-c, 1/2000)
        low = h <= -1/2
        high = h > -1
        out = low + high >= 2
    """
    assert engine.verify(posed, answer, steps=2_000_000).verdict != "proved"
