from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from flint import fmpq

from engine.evaluate import exact
from engine.kinds import truth_table
from engine.model.budget import Budget
from engine.model.errors import ProblemError
from engine.model.syntax import Number
from engine.verification import verify
from tests.engine.solvers.discrete import oracle

TARGETS = {
    "xor(x)": lambda x: sum(v != 0 for v in x) % 2,
    "sum(x) >= 1": lambda x: int(sum(x) >= 1),
    "x1 * x2 - x3": lambda x: x[0] * x[1] - x[2],
    "(x1 + 2*x2) % 3 == 1": lambda x: int((x[0] + 2 * x[1]) % 3 == 1),
    "(x1/2 - x3) % (2/3)": lambda x: (Fraction(x[0], 2) - x[2]) % Fraction(2, 3),
    "(x1 - x2) % -2": lambda x: (x[0] - x[1]) % -2,
    "x2/2 if x1 else -x3": lambda x: Fraction(x[1], 2) if x[0] else -x[2],
    "max(x) - min(x1, x2/3)": lambda x: max(x) - min(x[0], Fraction(x[1], 3)),
    "not x1 or (x2 and x3)": lambda x: int(not x[0] or bool(x[1] and x[2])),
    "(x1 + x2 - x3)^3 < 1": lambda x: int((x[0] + x[1] - x[2]) ** 3 < 1),
    "abs(x1 - x2) != x3": lambda x: int(abs(x[0] - x[1]) != x[2]),
    "(-1)^sum(x)": lambda x: Fraction(-1) ** sum(x),
    "x3 * (1/x1 if x1 else x2)": lambda x: x[2] * (Fraction(1, x[0]) if x[0] else x[1]),
    "sin(x1 + x2) > 0.9": lambda x: int(x[0] + x[1] == 2),
}
CONDITIONS = {"x1 or x2": lambda x: x[0] or x[1], "sum(x) != 1": lambda x: sum(x) != 1}


def table(target, inputs, **keys):
    return oracle.problem("truth-table", f'[target]\nout = "{target}"', inputs=inputs, **keys)


def chain(count):
    lines = ["p1 = x1 >= 1"]
    for n in range(2, count + 1):
        lines += [f"b{n} = p{n - 1} + x{n} >= 2", f"p{n} = p{n - 1} + x{n} - 2*b{n} >= 1"]
    return "\n".join(lines)


def counter(count, activation="step", gain=1):
    total = " + ".join(f"x{n + 1}" for n in range(count))
    lines = [f"h{n} = {activation}({gain}*({total} - {n + 0.5}))" for n in range(count)]
    votes = " ".join(f"{'-' if n % 2 else '+'} h{n}" for n in range(count))
    return "\n".join([*lines, f"out = {votes} >= 0.5"])


@pytest.mark.parametrize("smooth", [False, True])
def test_wrong_rows_are_those_that_plain_enumeration_finds(smooth):
    for seed in range(60 if smooth else 300):
        random = Random(seed)
        values = random.choice([[0, 1], [-1, 1], [-1, 0, 1]])
        targets = random.sample(sorted(TARGETS), random.randint(1, 2))
        where = random.choice([None, None, *CONDITIONS])
        cutoff, tolerance = random.choice([(0, 0), (Fraction(1, 2), 0), (0, Fraction(1, 2))])
        if smooth:  # off the values at which an irrational output could tie
            cutoff, tolerance = random.choice([(Fraction(37, 100), 0), (0, Fraction(37, 100))])
        keys = {"inputs": random.randint(3, 9 - 2 * len(values) + 1), "values": values}
        keys |= {"where": f'"{where}"'} if where else {}
        keys |= {"cutoff": float(cutoff)} if cutoff else {"tolerance": float(tolerance)}
        body = "\n".join(f'o{place} = "{target}"' for place, target in enumerate(targets))
        problem = oracle.problem("truth-table", f"[target]\n{body}", **keys)
        network = oracle.random_network(
            random,
            problem.inputs,
            random.randint(2, 5),
            ("sigmoid", "tanh", "softplus", "sin", "relu") if smooth else oracle.PIECEWISE,
            outputs=len(targets),
        )
        wrong = [
            row
            for row, got in oracle.table(network, values).items()
            if (not where or CONDITIONS[where](row))
            and any(
                abs((output >= cutoff if cutoff else output) - TARGETS[target](row)) > tolerance
                for output, target in zip(got, targets, strict=True)
            )
        ]
        finding = truth_table.check(problem, network, Budget())
        assert (finding.holds, finding.measures) == (not wrong, {"wrong_rows": len(wrong)}), seed
        if wrong:
            assert tuple(finding.witness[0].values()) == wrong[0], seed
            assert exact.replay(problem, network, finding.witness).wrong


def test_a_network_is_proved_against_itself_written_as_a_target():
    for seed in range(60):
        network = oracle.random_network(Random(seed), ["x1", "x2", "x3"], 3, oracle.PIECEWISE)
        written = {}
        for unit in network.units:
            written[unit.name] = oracle.as_expression(unit, written)
        problem = table(written["u2"], 3, values=[-1, 0, 1])
        assert truth_table.check(problem, network, Budget()).holds, seed


@pytest.mark.parametrize(
    ("count", "answer"),
    [(200, chain(200)), (64, counter(64)), (40, counter(40, "sigmoid", 30))],
    ids=["chain", "one hidden layer", "sigmoids"],
)
def test_parity_is_proved_far_beyond_what_could_be_listed(count, answer):
    assert verify(table("xor(x)", count), answer).verdict == "proved"


def test_the_wrong_rows_of_a_huge_table_are_counted_exactly():
    verdict = verify(table("xor(x) and not (x1 and x2 and x70)", 100), chain(100))
    assert verdict.measures == {"wrong_rows": 2**96}


def test_fifty_digit_weights_are_counted_exactly_on_a_million_rows():
    random = Random(5)
    # Each weight is big * 10^49 + small, so the sum's sign can be found with 64-bit integers.
    big, small = ([random.randint(-size, size) for _ in range(20)] for size in (3, 10**15))
    terms = (f"({b * 10**49 + s})*x{n}" for n, (b, s) in enumerate(zip(big, small, strict=True), 1))
    rows = np.arange(1 << 20)
    high, low = (sum(w * ((rows >> n) & 1) for n, w in enumerate(ws)) for ws in (big, small))
    fires = np.where(high == 0, low >= 0, high > 0)
    verdict = verify(table("x1", 20), f"out = {' + '.join(terms)} >= 0")
    assert verdict.measures == {"wrong_rows": int(np.count_nonzero(fires != (rows & 1)))}


def test_a_table_too_large_to_count_is_still_refuted_but_never_proved():
    random = Random(2)
    total = " + ".join(f"{random.getrandbits(60) - 2**59}*x{n}" for n in range(1, 61))
    wrong = verify(table("xor(x)", 60), f"out = {total} >= 0", steps=400_000)
    assert (wrong.verdict, wrong.measures) == ("refuted", {})
    rare = verify(table(f"{total} + x1 >= 12345", 60), f"out = {total} >= 12345", steps=400_000)
    assert rare.verdict != "proved"


@pytest.mark.parametrize("target", ["xor(x)", "sum(x) >= 3", "sum(x) / 2", "sqrt(sum(x))"])
@pytest.mark.parametrize("constant", ["0", "1", "1/2", "1.3"])
def test_no_constant_earns_partial_credit(target, constant):
    problem = table(target, 3, partial_credit=1, tolerance=0.3, where='"x1 or x2"')
    verdict = verify(problem, f"out = linear(0*x1 + {constant})")
    assert (verdict.verdict, verdict.score) == ("refuted", 0)


def test_progress_runs_from_the_best_constant_to_right():
    problem = replace(table("sum(x) == 2", 3), partial_credit=fmpq(1, 2))
    verdict = verify(problem, "out = x1 + x2 + x3 >= 2")
    assert verdict.score == 0.3333  # one row wrong, where a constant gets three wrong


def test_the_solver_settles_a_table_that_can_be_neither_merged_nor_listed():
    random = Random(3)
    weights = [random.getrandbits(40) + 2**40 for _ in range(40)]
    total = " + ".join(f"{weight}*x{n}" for n, weight in enumerate(weights, 1))
    half = sum(weights) // 2
    answer = f"h = {total} >= {half}\ng = {total} + x1 >= {half}\nout = x2 + 2*h - g >= 2"
    assert (
        verify(table(f"x2 and {total} >= {half}", 40), answer, steps=1_500_000).verdict == "proved"
    )


@pytest.mark.parametrize(("least", "wrong_rows"), [(0, 0), (1, 2**32)])
def test_a_ripple_comparator_is_checked_against_arithmetic_on_two_words(least, wrong_rows):
    a, b = (" + ".join(f"{2**n}*x{start + n}" for n in range(32)) for start in (1, 33))
    lines = [f"g{n} = x{n + 1} - x{n + 33} + g{n - 1} >= 1" for n in range(1, 32)]
    verdict = verify(table(f"{a} >= {b}", 64), "\n".join([f"g0 = x1 - x33 >= {least}", *lines]))
    assert verdict.measures == {"wrong_rows": wrong_rows}


def number(places, first=1):
    return "(" + " + ".join(f"{2**place}*x{first + place}" for place in range(places)) + ")"


def test_two_long_numbers_are_compared_from_their_high_bits():
    a, b = number(32), number(32, first=33)
    problem = table(" and ".join(f"x{n} == x{n + 32}" for n in range(1, 33)), 64)
    assert verify(problem, f"p = {a} >= {b}\nq = {a} <= {b}\nout = p + q >= 2").verdict == "proved"
    loose = verify(problem, f"p = {a} >= {b}\nq = {a} <= {b} + 1\nout = p + q >= 2")
    assert loose.measures == {"wrong_rows": 2**32 - 1}


def test_the_top_bit_of_a_long_sum_is_proved():
    lines = ["c1 = x1 + x33 >= 2"]
    lines += [f"c{n} = x{n} + x{n + 32} + c{n - 1} >= 2" for n in range(2, 33)]
    problem = table(f"({number(32)} + {number(32, first=33)}) % 2^32 >= 2^31", 64)
    answer = "\n".join([*lines, "out = x32 + x64 + c31 - 2*c32 >= 1"])
    assert verify(problem, answer).verdict == "proved"


def test_a_threshold_on_a_remainder_counts_the_rows_that_python_counts():
    for seed in range(200):
        random = Random(seed)
        weights = [random.choice([1, 1, -1, 3]) * 2 ** random.randint(0, 4) for _ in range(6)]
        shift, modulus = random.randint(-9, 9), random.choice([8, 12, 16, 32])
        cut = random.choice([1, 4, 6, 8])
        total = " + ".join(f"{weight}*x{n}" for n, weight in enumerate(weights, 1))
        problem = table(f"({total} + {shift}) % {modulus} >= {cut}", 6)
        silent = sum(
            (np.dot(weights, row) + shift) % modulus < cut for row in product((0, 1), repeat=6)
        )
        assert verify(problem, "out = 0 >= 0").measures == {"wrong_rows": silent}, seed


def test_nearly_equal_weights_are_rounded_only_where_no_row_changes():
    random = Random(0)
    extra = [random.randint(1, 9) for _ in range(41)]
    total = " + ".join(f"{1000 + each}*x{n}" for n, each in enumerate(extra, 1))
    most_of_twenty = 20_000 + sum(sorted(extra)[-20:])
    problem = table("sum(x) > 20", 41)
    assert verify(problem, f"out = {total} > 20500").verdict == "proved"
    assert verify(problem, f"out = {total} > {most_of_twenty}").verdict == "proved"
    assert verify(problem, f"out = {total} >= {most_of_twenty}").verdict == "refuted"


def test_a_long_product_of_signs_is_parity():
    problem = table("*".join(f"x{n + 1}" for n in range(60)), 60, values=[-1, 1])
    lines = [f"h{n} = sign(sum(x) - {2 * n - 59})" for n in range(60)]
    votes = " ".join(f"{'+' if n % 2 else '-'} h{n}" for n in range(60))
    assert verify(problem, "\n".join([*lines, f"out = sign({votes} + 1)"])).verdict == "proved"


def test_a_condition_that_no_row_meets_proves_nothing():
    problem = replace(table("x1", 2), where=Number(fmpq(0)))
    with pytest.raises(ProblemError, match="No row meets"):
        verify(problem, "out = x2 >= 1")
