"""Tolerance claims whose worst error is known from calculus, each tried from both sides."""

from fractions import Fraction

import pytest

import engine
from tests.engine.kinds.tolerance.claims import checked, claim, witness_of

UNIT, BOTH, XY, XYZ = (0, 1), (-1, 1), ("x", "y"), ("x", "y", "z")
SORTED = "a = relu(x - y); b = relu(a + y - z); c = relu(z - x + a); lo = z - c; hi = b + z"


def case(answer, target, worst, *sides, **keys):
    return pytest.param(answer, target, worst, sides, keys, id=f"{target}: {answer[:30]}")


IDENTITIES = [
    case("h = relu(x - y); out = h + y", "max(x, y)", 0, inputs=XY),
    case("h = abs(x - y); out = x/2 + y/2 - h/2", "min(x, y)", 0, inputs=XY),
    case(SORTED, {"lo": "min(x, y, z)", "hi": "max(x, y, z)"}, 0, inputs=XYZ),
    case("a = softplus(x); b = softplus(-x); out = a - b", "x", 0),
    case("h = sigmoid(2x); out = 2h - 1", "(exp(x) - exp(-x)) / (exp(x) + exp(-x))", 1e-9),
    case("out = sigmoid(x - y)", "exp(x) / (exp(x) + exp(y))", 1e-9, inputs=XY),
    case("h = softplus(x - y); out = h + y", "log(exp(x) + exp(y))", 1e-9, inputs=XY),
    case("a = sin(x + y); b = sin(x - y); out = a/2 + b/2", "cos(y) * sin(x)", 1e-9, inputs=XY),
    case(
        "a = relu(x + 9y - 9); b = relu(-x + 9y - 9); out = a - b",
        "x*y", 0, (-9, 9), UNIT, inputs=XY, where="y == 0 or y == 1",
    ),
]  # fmt: skip

TIES = [
    case("out = x - 1/8", "x^2", "1/8", UNIT),
    case("out = 3/4x", "x^3", "1/4", BOTH),
    case("a = x >= 1/2; b = x >= 1; out = a/2 + b/2", "x", "1/2", UNIT),
    case("out = sigmoid(100x)", "x >= 0", "1/2"),
    case("out = tanh(x)", "0", "1"),
    case("out = 0*x + 1/2", "x % 1", "1/2"),
    case("out = 0*x", "x / (1 + x^2)", "1/2"),
    case("out = x + 1/8", "sqrt(x)", "1/8", UNIT),
    case("out = 5/4 - x/4", "1/x", "1/4", (1, 4)),
    case("out = relu(x + y - 1)", "x*y", "1/4", UNIT, UNIT, inputs=XY),
]

CURVES = [
    case("out = softplus(x)", "max(x, 0)", 0.693147),
    case("h = softplus(10x - 10y); out = h/10 + y", "max(x, y)", 0.0693147, inputs=XY),
    case("out = sigmoid(100x)", "x >= 0", 4.53979e-5, where="abs(x) >= 0.1"),
    case("out = relu(x)", "x / (1 + exp(-x))", 0.278465),
    case("out = relu(x)", "x/2 * (1 + tanh(sqrt(2/pi) * (x + 0.044715x^3)))", 0.170041),
    case("out = 0*x", "x * exp(-x^2)", 0.428882),
    case("out = tanh(x)", "x / (1 + abs(x))", 0.306305),
    case("out = tanh(x)", "x / (1 + abs(x))", 0.306305, ("-1e350", "1e350")),
    case("out = sin(2x + 1.5708)", "cos(2x)", 3.67321e-6),
    case("out = sin(x - 1)", "cos(-x)", 1.919099),
    case("out = x", "x^(1/3)", 0.384900, UNIT),
    case("out = 0*x", "x * log(x)", 0.367879, UNIT, where="x > 0"),
    case("out = 0*x", "log(x) / x", 0.367879, where="x >= 1"),
    case("out = 0*x", "tanh(x / (1 + x^2))", 0.462117, (-3, 3)),
    case("out = 0*x + 1", "sin(x) / x", 0.158529, BOTH, where="x != 0"),
    case("h = abs(x); out = 1 - h", "sqrt(1 - x^2)", 0.414214, BOTH),
    case("h = tanh(1e-20x); out = 1e20h", "x", 3.33333e-41, BOTH),
    case(
        "a = sigmoid(1e12x - 314159265358); b = sigmoid(1e12x - 314159265359); out = a - b",
        "0", 0.244919, UNIT,
    ),
]  # fmt: skip

HIDDEN_FAULTS = [
    case("a = x >= 1/3; b = x > 1/3; s = sin(x); out = a - b + s", "sin(x)", "1/2", UNIT),
    case(
        "a = relu(x - 0.3); b = relu(x - 0.3 - 1e-30); c = relu(x - 0.3 - 2e-30)\n"
        "out = 1e30a - 2e30b + 1e30c",
        "0", "1/2", UNIT,
    ),
    case("out = sin(x + 2000000*pi*x)", "sin(x)", 0.1, UNIT),
    case("out = sin(1.0000000001x)", "sin(x)", "1/2"),
    case("out = x <= 1.41421356237", "x^2 <= 2", "1/2", (0, 2)),
    case("h = sigmoid(x); out = h >= 0.7", "x >= 0.8473", 0),
    case("h = sigmoid(100x + 1000); out = h + x", "1 + x", 0, UNIT),
    case("h = relu(x - 1e300); out = 1e-300h", "0", 1),
    case("out = x", "1/x", 10**6, UNIT, where="x > 0"),
    case("out = x", "exp(exp(x))", 1, (0, 100)),
]  # fmt: skip

CASE = ("answer", "target", "size", "sides", "keys")


@pytest.mark.parametrize(CASE, IDENTITIES)
def test_an_identity_is_proved_with_no_error_at_all(answer, target, size, sides, keys):
    finding = checked(claim(target, size, *sides, **keys), answer)
    assert finding.holds
    assert finding.measures == {"max_error": "0"}


@pytest.mark.parametrize(CASE, TIES)
def test_an_error_equal_to_the_tolerance_passes_and_no_more(answer, target, size, sides, keys):
    assert checked(claim(target, size, *sides, **keys), answer).holds
    assert not checked(claim(target, f"{size} - 1e-12", *sides, **keys), answer).holds


@pytest.mark.parametrize(CASE, CURVES)
def test_a_curved_error_is_measured_and_decides_the_verdict(answer, target, size, sides, keys):
    proof = checked(claim(target, size * 1.0001, *sides, **keys), answer)
    assert proof.holds
    assert float(proof.measures["max_error"]) == pytest.approx(size, rel=1e-5, abs=0)
    assert not checked(claim(target, size * 0.9999, *sides, **keys), answer).holds


@pytest.mark.parametrize(CASE, HIDDEN_FAULTS)
def test_a_fault_that_samples_or_floats_would_miss_is_found(answer, target, size, sides, keys):
    assert not checked(claim(target, size, *sides, **keys), answer, 1_000_000).holds


def test_a_worst_error_that_is_only_approached_is_called_so():
    finding = checked(claim("x", "1/2", UNIT), "a = x >= 1/2; b = x >= 1; out = a/2 + b/2")
    assert "The worst error is 1/2, approached but not reached at x = 1/2." in finding.message


def test_a_worst_error_along_an_endless_edge_with_an_open_end_is_reached():
    finding = checked(claim("0", 1, UNIT, inputs=XY), "h = y < 0; out = h + x")
    assert "The worst error is 2, at x = 1, y = -1." in finding.message


def test_the_failing_input_is_the_simplest_and_the_worst_output_is_named():
    problem = claim({"same": "x", "square": "x^2"}, 0.2, UNIT)
    finding = checked(problem, "same = x; square = x")
    assert witness_of(finding) == (Fraction(1, 2),)
    assert "in `square` is 1/4, at x = 1/2" in finding.message


def test_an_error_without_bound_is_measured_as_inf():
    assert checked(claim("x^2", 1000), "out = relu(x)").measures == {"max_error": "inf"}


def test_a_tolerance_is_shown_with_the_digits_that_set_it_apart_from_the_error():
    finding = checked(claim("x^2", "1/8 - 1e-40", UNIT), "out = x - 1/8")
    assert "more than about 0.12499999" in finding.message


def test_a_target_that_is_undefined_in_its_domain_is_the_fault_of_the_problem():
    with pytest.raises(engine.ProblemError, match="target"):
        engine.verify(claim("1/x", 10**6, BOTH), "out = x")


@pytest.mark.parametrize(
    ("answer", "share"), [("out = 0*x + 1/2", 0), ("out = 0*x + 9", 0), ("out = x", 0.625)]
)
def test_credit_runs_from_the_best_constant_to_the_tolerance(answer, share):
    verdict = engine.verify(claim("x^2", 0.1, UNIT, partial_credit=0.5), answer)
    assert (verdict.verdict, verdict.score) == ("refuted", share / 2)


def running_total(count):
    lines = [f"r{i} = relu(x - {i}/{count}); h{i} = h{i - 1} + r{i}" for i in range(1, count)]
    return "\n".join(["h0 = relu(x)", *lines])


def test_a_running_total_costs_steps_in_proportion_to_its_length():
    finding = checked(claim("1000x^2 + x/2", 1, UNIT), running_total(2000), 1_000_000)
    assert finding.measures == {"max_error": "1/16000"}


def test_sums_too_long_to_keep_end_undecided():
    readers = [f"s{i} = relu(h{i} - 1)" for i in range(1000)]
    verdict = engine.verify(claim("x", 1, UNIT), "\n".join([running_total(1000), *readers]))
    assert verdict.verdict == "undecided"
    assert "too long" in verdict.message


def test_a_small_budget_ends_undecided_and_never_in_a_wrong_verdict():
    problem, answer = claim("x / (1 + abs(x))", 0.30631), "out = tanh(x)"
    verdicts = [engine.verify(problem, answer, steps=4**k).verdict for k in range(1, 11)]
    assert set(verdicts) == {"undecided", "proved"}
    assert verdicts[-1] == "proved"
