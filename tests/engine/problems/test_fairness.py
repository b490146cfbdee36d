import pytest

import engine
from engine.evaluate import exact
from tests.engine.examples import problem


def curve(target, domain="x = [0, 3]", extra="", inputs='["x"]'):
    keys = f"tolerance = 5\n{extra}\ndomain = {{ {domain} }}"
    return problem(keys, "tolerance", inputs, f'out = "{target}"')


def fault(make, *arguments, **keys):
    with pytest.raises(engine.ProblemError) as caught:
        make(*arguments, **keys)
    return caught.value.key


@pytest.mark.parametrize(
    "target",
    [
        "sqrt((x-1)*(x-1.2))",
        "sqrt((x-1)*(x-1.000001))",
        "((x-1)*(x-1.2))^0.5",
        "0*log(abs(x - 0.7))",
        "log((x - 0.7)^2)",
        "(x - 0.7)/(x - 0.7)",
        "1/(x*x - 2)",
        "min(1, 1/(x*x - 2)^2)",
        "tanh(1/cos(x))",
        "sqrt(sin(7*x + 1) + 0.999)",
        "x % (x - 0.3)",
        "(x - 0.3)^-2",
        "(abs(x - 1) - 0.1)^x",
        "0 if x < 2 else 1/(x - 2.7)",
        "x > 2 and sqrt(abs(x - 2.4) - 0.01) > 1",
    ],
)
def test_a_target_with_no_value_somewhere_in_its_domain_is_refused(target):
    assert fault(curve, target) == "target.out"


@pytest.mark.parametrize(
    ("target", "where"),
    [
        ("sqrt(x)", ""),
        ("sqrt(9 - x*x)", ""),
        ("sqrt(1 - cos(x))", ""),
        ("1/(1 + 25*x*x)", ""),
        ("1/(2 + sin(x))", ""),
        ("1 if x == 0 else sin(x)/x", ""),
        ("0 if x*x == 2 else min(1, 1/(x*x - 2)^2)", ""),
        ("1/(1 if x > 1.1 else -1)", ""),
        ("x < 1.3 or sqrt((x-1)*(x-1.2)) > 1", ""),
        ("sqrt((x-1)*(x-1.2))", "x <= 1 or x >= 1.2"),
        ("1/(x*x - 2)", "abs(x - 1.4) > 0.1"),
    ],
)
def test_a_guarded_target_loads(target, where):
    assert curve(target, extra=f'where = "{where}"' * bool(where)).target


def test_every_kind_is_searched_for_an_undefined_point():
    assert fault(problem, inputs=20, target='out = "0/(20 - sum(x))"') == "target.out"
    assert fault(problem, kind="region", target='out = "x/(x + y - 7) > 0"', extra="margin = 1")
    assert fault(problem, kind="sequence", target='out = "0/(x[-5] + y[-2] - 2)"') == "target"
    assert fault(curve, "x", extra='where = "1/(x - 0.7) > 0"') == "where"


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("region", 'where = "x > 1 and x < 0"'),
        ("region", 'where = "x*x + y*y < 0"'),
        ("region", 'where = "x + y > 2"\ndomain = { x = [0, 1], y = [0, 1] }'),
        ("tolerance", 'where = "sin(x) > 1.5"\ndomain = { x = [0, 1], y = [0, 1] }'),
        ("truth-table", 'where = "x + y > 2"'),
        ("truth-table", 'where = "x == 0"\nvalues = [-1, 1]'),
        ("truth-table", 'where = "0"'),
        ("sequence", 'where = "x[-3] > 1"'),
        ("sequence", 'where = "x[-3]"\nticks = 3'),
    ],
)
def test_a_where_that_nothing_meets_is_refused(kind, keys):
    assert fault(problem, keys, kind, target='out = "x >= 1"') == "where"


@pytest.mark.parametrize(
    ("kind", "where"),
    [("region", "x == 7/3 and y > 100"), ("tolerance", "x*x == 2"), ("sequence", "x[-9]")],
)
def test_a_where_that_little_meets_loads(kind, where):
    assert problem(f'where = "{where}"', kind, target='out = "x >= 1"').where


def test_a_margin_that_covers_the_whole_domain_is_refused():
    def square(margin):
        keys = f"margin = {margin}\ndomain = {{ x = [0, 2], y = [0, 2] }}"
        return problem(keys, "region", target='out = "x >= 1"')

    assert fault(square, 1) == "margin"
    assert square(0.99).margin


@pytest.mark.parametrize(
    ("kind", "target"),
    [("truth-table", "x + y + 1"), ("truth-table", "x/2"), ("region", "-1 if x > 70 else 1")],
)
def test_a_target_that_is_not_always_a_class_is_refused(kind, target):
    assert fault(problem, "classes = 3", kind, target=f'out = "{target}"') == "target.out"
    assert problem("classes = 3", target='out = "x + y"').classes == 3


@pytest.mark.parametrize("value", ["3/2", "-3/2", "-3"])
@pytest.mark.parametrize(
    "formula",
    [
        "x/-@",
        "x/ - -@",
        "x/+@",
        "x % -@",
        "x*2^-(2*@)",
        "@x",
        "x - @²",
        "x ÷ @",
        "x/\\n@",
        "2 @ + x",
    ],
)
def test_a_variants_number_keeps_its_value_wherever_it_stands(formula, value):
    def target(number):
        keys = f'[variant]\ns = {{ choices = ["{value}"] }}'
        asked = problem(keys, target=f'out = "{formula.replace("@", number)}"')
        return exact.expect(asked, [{"x": asked.values[1], "y": asked.values[0]}])

    assert target("<<s>>") == target(f"({value})")
