from fractions import Fraction
from itertools import product
from random import Random

import pytest

import engine
from engine.answers import architecture
from engine.language import equations
from tests.engine.examples import problem
from tests.engine.solvers.discrete import oracle

BOX = "domain = { x = [0, 1], y = [0, 1] }"
CLAIMS = {
    "a < max(b, x)": lambda a, b, x: a < max(b, x),
    "a >= min(b, 1, x) or b == 0": lambda a, b, x: a >= min(b, 1, x) or b == 0,
    "not (abs(a - b)/2 > 1 and b != x)": lambda a, b, x: not (abs(a - b) / 2 > 1 and b != x),
    "-3*a <= 2 or not b": lambda a, b, x: -3 * a <= 2 or not b,
    "xor(a > 0, b < 1)": lambda a, b, x: (a > 0) != (b < 1),
}


def claim(text, keys=BOX, outputs='["a", "b"]'):
    return problem(f'outputs = {outputs}\nclaim = "{text}"\n{keys}', "property", target="")


@pytest.mark.parametrize("text", CLAIMS)
def test_verdicts_agree_with_plain_fractions(text):
    asked, verdicts = claim(text), set()
    for seed in range(25):
        network = oracle.random_network(Random(seed), ["x", "y"], 4, oracle.PIECEWISE)
        first, second = (unit.name for unit in network.units[-2:])
        verdict = engine.verify(asked, f"{equations.write(network)}a = {first}\nb = {second}")

        def holds(x, y, network=network, first=first, second=second):
            values = oracle.step(network, [], [x, y])
            return CLAIMS[text](values[first], values[second], x)

        verdicts.add(verdict.verdict)
        if verdict.verdict == "refuted":
            assert not holds(*(Fraction(str(v)) for v in verdict.witness[0].values())), seed
        else:
            assert all(holds(*at) for at in product([Fraction(k, 6) for k in range(7)], repeat=2))
    assert verdicts == {"proved", "refuted"}


@pytest.mark.parametrize(
    ("text", "keys", "answer", "verdict"),
    [
        ("a <= b", BOX, "a = x\nb = 1", "proved"),
        ("a < b", BOX, "a = x\nb = 1", "refuted"),
        ("a < b", f'{BOX}\nwhere = "x < 1"', "a = x\nb = 1", "proved"),
        ("a > b - 2", "", "a = sigmoid(x)\nb = tanh(y)", "proved"),
        ("a < 0.73", BOX, "a = sigmoid(x)\nb = y", "refuted"),
        ("a < 0.74", BOX, "a = sigmoid(x)\nb = y", "proved"),
        ("a >= x*x", BOX, "a = x\nb = y", "proved"),
        ("a >= x*x", BOX, "a = tanh(x)\nb = y", "refuted"),
        ("a/b >= 0", BOX, "a = x\nb = abs(y - 1/7)", "refuted"),
    ],
)
def test_edges_smooth_units_and_curved_claims(text, keys, answer, verdict):
    assert engine.verify(claim(text, keys), answer).verdict == verdict


def test_a_counterexample_has_no_expected_value():
    verdict = engine.verify(claim("y1 + y2 < 2", outputs=2), "p = x\nq = y")
    assert verdict.as_dict()["counterexample"] == {
        "input": {"x": "1", "y": "1"},
        "got": {"y1": "1", "y2": "1"},
        "expected": {},
    }
    assert "Expected" not in str(verdict)
    assert "The claim fails" in verdict.picture().alternative


def test_the_claim_is_put_into_words():
    words = architecture.describe(claim("a < b", "domain = { x = [0.6, 0.68] }"))
    assert "`a < b` must hold wherever `0.6 <= x <= 0.68`." in words


@pytest.mark.parametrize(
    ("key", "text", "keys"),
    [
        ("claim", "a + b", ""),
        ("claim", "x < 1", ""),
        ("claim", "a < c", ""),
        ("where", "a < b", 'where = "a > 0"'),
        ("where", "a < b", f'where = "x > 1"\n{BOX}'),
        ("cutoff", "a < b", "cutoff = 0.5"),
        ("classes", "a < b", "classes = 2"),
    ],
)
def test_a_faulty_property_names_its_key(key, text, keys):
    with pytest.raises(engine.ProblemError) as caught:
        claim(text, keys)
    assert caught.value.key == key
