import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq

from engine.evaluate import exact, polygons
from engine.language import expressions
from engine.language.expressions import Scope
from engine.model import numbers
from engine.model.numbers import Unreadable


def value(text, **point):
    tree = expressions.parse(text, Scope(list(point)))
    return exact.evaluate(tree, {name: fmpq(each) for name, each in point.items()})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", "3/10"),
        ("2x", 6),
        ("0x1", 0),
        ("1/2x", "3/2"),
        ("2e1", 20),
        ("2e1x", 60),
        ("2x^2", 18),
        ("2(x + 1)", 8),
        ("(1/2)x", "3/2"),
        ("1_000", 1000),
        ("2*3^2", 18),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", "1/2"),
        ("8^(2/3)", 4),
        ("-x % 2", 1),
        ("x % -2", -1),
        ("1 < x <= 3 != 4", 1),
        ("not x == 4", 1),
        ("2 and x", 1),
        ("1 if x < 0 else 2 if x < 4 else 3", 2),
        ("x != 3 and 1/(x - 3) > 0", 0),
        ("xor(1, x, -1)", 1),
        ("max([1, x, 2])", 3),
        ("sqrt(2)*sqrt(2)", 2),
        ("sin(pi)", 0),
        ("cos(pi/3)", "1/2"),
        ("sqrt(x + 1/16)", "7/4"),
        ("x² − 2·x₁ ≥ 1", 0),
    ],
)
def test_the_language_means_what_the_manual_says(text, expected):
    assert value(text, x=3, x1=5) == fmpq(expected)


def test_a_bare_x_spans_the_numbered_inputs():
    assert value("sum(x) + 10*xor(x)", x1=1, x2=1, x3=1) == 13


def test_an_irrational_constant_is_rounded_once_to_fifty_digits():
    with mpmath.workdps(80):
        expected = mpmath.nstr(mpmath.sqrt(3) / 7, 50)
    assert expressions.constant("sqrt(3)/7") == numbers.decimal(expected)
    assert value("x/7*sqrt(3)", x=1) == numbers.decimal(expected)


@pytest.mark.parametrize(
    "text",
    [
        *("", "x +", "(x", "x)", "x y", "1 2", "1.2.3", "0,5", "x.real", "'x'", "x // 2", "x[1]"),
        *("x[-0]", "x[-1.5]", "x[-65]", "1/0", "x % 0", "log(0)", "sqrt(-1)", "(-8)^0.5", "0^-1"),
        *("1/sin(pi)", "__import__('os')", "lambda: 1", "min()", "sin(1, 2)", "1e401", "٣"),
    ],
)
def test_what_is_not_in_the_language_is_refused(text):
    with pytest.raises(Unreadable):
        expressions.parse(text)


def random_text(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "c"])
    left, right = (random_text(rng, rng.randrange(depth)) for _ in range(2))
    operator = rng.choice(
        ["+", "-", "*", "+ -", "% c *", "/ c +", "**2 -", "<", ">=", "==", "if b else"]
    )
    return rng.choice(["{} {} {}", "({} {} {})", "abs({} {} {})"]).format(left, operator, right)


def test_precedence_agrees_with_python():
    rng = random.Random(1)
    for _ in range(400):
        text = random_text(rng, 5)
        point = {"a": rng.randint(-3, 3), "b": rng.randint(-1, 1), "c": rng.choice([-2, 3])}
        expected = eval(text, {name: Fraction(each) for name, each in point.items()})
        assert str(value(text, **point)) == str(Fraction(expected)), text


def test_the_simplest_fraction_has_the_least_denominator():
    rng = random.Random(2)
    for _ in range(300):
        low = Fraction(rng.randint(-40, 40), rng.randint(1, 12))
        high = low + Fraction(rng.randint(1, 5), rng.randint(1, 30))
        for q in range(1, 100):
            if inside := list(range(math.floor(low * q) + 1, math.ceil(high * q))):
                break
        found = numbers.simplest_between(fmpq(str(low)), fmpq(str(high)))
        assert found == fmpq(min(inside, key=abs), q)
    assert numbers.simplest_between(None, fmpq(-2)) == -3


@pytest.mark.parametrize("text", ["1/3", "3/8", "0.7", "-0.92388", "1e-9", "127/4096", "1.5e-300"])
def test_a_number_is_written_as_a_person_would_type_it(text):
    assert numbers.typed(expressions.constant(text)) == text


def test_a_polygon_holds_its_edges_and_corners_but_not_its_notch():
    shape = "polygon((0,2), (1,2), (1,1), (2,1), (2,0), (0,0), (0,2))"
    inside = {
        (x, y) for x in range(-1, 6) for y in range(-1, 6) if value(shape, x=f"{x}/2", y=f"{y}/2")
    }
    assert inside == {(x, y) for x in range(5) for y in range(5) if x <= 2 or y <= 2}


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (1, 1)],
        [(0, 0), (1, 1), (2, 2)],
        [(0, 0), (3, 3), (3, 0), (0, 1)],
        [(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)],
        [(0, 0), (4, 0), (2, 0), (2, 2)],
        [(0, 10), (6, -8), (-10, 3), (10, 3), (-6, -8)],
    ],
)
def test_a_polygon_that_is_not_simple_is_refused(corners):
    with pytest.raises(Unreadable):
        polygons.simple([(fmpq(x), fmpq(y)) for x, y in corners])


@pytest.mark.parametrize("count", [3, 5, 400])
@pytest.mark.parametrize("ending", ["", ","])
def test_plain_corners_are_read_as_the_parser_reads_them(count, ending):
    corners = [(f"{k - 2}.5", f"{(k - 2) ** 2 - 3}e-1") for k in range(count)]
    spellings = ["({}, {})".format, "[{}, {}]".format, "({} + 0, {})".format]
    lists = [[spell(*corner) for corner in corners] for spell in spellings]
    lists.append([spellings[place == 1](*corner) for place, corner in enumerate(corners)])
    scope = expressions.Scope(("x", "y"))
    trees = [expressions.parse(f"polygon({', '.join(each)}{ending}) or x", scope) for each in lists]
    assert len(trees[0].arguments[0].corners) == count
    assert all(tree == trees[0] for tree in trees)
