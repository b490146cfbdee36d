import pytest

import engine
from engine.answers import architecture
from tests.engine.examples import problem, read, rejection

LAYERED = "a = x + y >= 1\nb = x + y <= 1\nout = a + b >= 2"
NANDS = "n = -x - y >= -1\np = x + n < 2\nq = -2y - 2n + 3 > 0\nout = p + q <= 1.5"


def limited(limits, **keys):
    return problem(f"[network]\n{limits}", **keys)


@pytest.mark.parametrize(
    ("met", "broken", "cause"),
    [
        ("max_units = 3", "max_units = 2", "3 units"),
        ("max_depth = 2", "max_depth = 1", "2 layers"),
        ("min_depth = 2", "min_depth = 3", "passes only 2 units"),
        ("layers = [2, 1]", "layers = [3, 1]", "has 2 layers, of 2 and 1 units"),
        ("max_parameters = 9", "max_parameters = 8", "9 parameters"),
        ("max_width = 2", "max_width = 1", "Layer 1 has 2 units"),
        ("max_fan_in = 2", "max_fan_in = 1", "a reads 2 signals"),
        ('hidden = ["relu", "step"]', 'hidden = ["relu"]', "a is a step unit"),
        ('output = ["step"]', 'output = ["sign"]', "out is a step unit"),
        ('gates = ["or", "nand", "and"]', 'gates = ["or", "and"]', "b does not compute OR or AND"),
    ],
)
def test_a_limit_may_be_met_but_not_passed(met, broken, cause):
    assert engine.verify(limited(met), LAYERED).verdict == "proved"
    assert cause in rejection(LAYERED, limited(broken))
    assert architecture.describe(limited(met)) != architecture.describe(limited(broken))


@pytest.mark.parametrize(
    ("limit", "cause"), [("min_depth = 2", "passes only 1 unit"), ("layers = [1, 1]", "shortcut")]
)
def test_a_shortcut_is_not_hidden_by_a_deep_path_beside_it(limit, cause):
    assert cause in rejection("h = x + y >= 2\nout = x + y - 2h >= 1", limited(limit))


@pytest.mark.parametrize(
    "limits", ["layers = [2, 1]\nmax_units = 2", "min_depth = 3\nmax_depth = 2"]
)
def test_limits_that_nothing_can_meet_are_the_authors_fault(limits):
    with pytest.raises(engine.ProblemError, match="network"):
        limited(limits)


def test_a_row_of_zeros_is_not_a_shortcut():
    answer = "W1 = [1 1; -1 -1]; b1 = [-1 1]; W2 = [1 1; 0 0]; b2 = [-2 0]; W3 = [1 1]; b3 = -2"
    assert engine.verify(limited("skip = false\nmax_width = 2"), answer).verdict == "proved"


def test_a_nand_gate_is_known_by_what_it_does():
    nand = limited('gates = ["nand"]')
    assert engine.verify(nand, NANDS).verdict == "proved"
    assert engine.verify(nand, "out = x <= 0").verdict == "refuted"
    assert "reads 3 signals" in rejection("a = x <= 0\nout = x + y + a <= 2", nand)


def test_a_clocked_connection_takes_exactly_one_tick():
    clocked = limited("clocked = true", kind="sequence", target='out = "x[-2]"')
    assert engine.verify(clocked, "d = x[-1] >= 1\nout = d[-1] >= 1").verdict == "proved"
    assert "x[-2]" in rejection("out = x[-2] >= 1", clocked)


FROZEN = limited('frozen = """\na = x + y >= ?\nb = ?*x - y >= -1\nout = a + b >= 2"""')
MODIFIERS = limited(
    'frozen = "out = ?m1*(1 - x) + ?m2*(1 - y) >= 1"\nblanks = [0, 1]', target='out = "not y"'
)


def test_blanks_may_be_filled_in_and_are_the_starter():
    assert FROZEN.starter.startswith("a = x + y >= ?")
    assert engine.verify(FROZEN, LAYERED).verdict == "proved"
    assert engine.verify(FROZEN, FROZEN.starter.replace("?", "0")).verdict == "refuted"
    assert "Fill in" in rejection(FROZEN.starter, FROZEN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a + b >= 2", "a + b >= 1.5"),
        ("a + b", "a + b + x"),
        ("<= 1", "< 2"),
        ("y >= 1", "0y >= 1"),
    ],
)
def test_a_frozen_part_may_not_change(old, new):
    assert "frozen" in rejection(LAYERED.replace(old, new), FROZEN)


def test_units_may_not_be_added_to_a_frozen_network():
    assert "Keep the given units" in rejection(f"extra = x\n{LAYERED}", FROZEN)


def test_named_blanks_may_be_given_by_value_or_in_place():
    assert read("m2 = 1\nm1 = 0", MODIFIERS) == "out = -y >= 0"
    for answer in ("m1 = 0; m2 = 1", "out = 0*(1 - x) + 1*(1 - y) >= 1"):
        assert engine.verify(MODIFIERS, answer).verdict == "proved"
    assert "must be 0 or 1" in rejection("m1 = 0\nm2 = 2", MODIFIERS)
    assert "Give a value to m2" in rejection("m1 = 0", MODIFIERS)
    assert "frozen" in rejection("out = -y >= -1/2", MODIFIERS)


@pytest.mark.parametrize(
    "frozen", ["x >= 1", "?a*?b*x >= ?a", "?*x + ?*x >= 1", "?*z >= 1", "?x*y >= 1"]
)
def test_faulty_blanks_are_the_problems_fault(frozen):
    with pytest.raises(engine.ProblemError, match=r"^network\.frozen"):
        limited(f'frozen = "out = {frozen}"')


@pytest.mark.parametrize(
    ("limits", "sentences"),
    [
        (
            'hidden = ["step", "strict_step"]\noutput = ["strict_step", "step"]',
            ["Each unit is a threshold unit (`>`, `<`, `>=` or `<=`)."],
        ),
        (
            'hidden = ["step"]\noutput = ["relu", "linear"]',
            [
                "Each hidden unit is a threshold unit (`>=` or `<=`).",
                "Each output is written with `relu(…)`, or a plain weighted sum.",
            ],
        ),
    ],
)
def test_activations_are_described_as_they_are_typed(limits, sentences):
    assert architecture.describe(limited(limits)) == sentences
