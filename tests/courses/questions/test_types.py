import re

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from courses.errors import Refused
from courses.questions import figures, types
from engine.model.numbers import Unreadable


def question(**table):
    return types.checked({"text": "Well?", **table}).succeeding(None, answered=False).drawn(1)


def judge(asked, **sent):
    return asked.judge(asked.read(sent))


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1/3", "1/3"),
        ("0,5", "1/2"),
        (" −0,125 ", "-1/8"),
        (".5", "1/2"),
        ("1,5/3", "1/2"),
        ("2E3", "2000"),
        ("1 000 000", "1000000"),
        ("1\u202f000,5", "2001/2"),
        ("1,000,000", "1000000"),
        ("1,000.25", "4001/4"),
        ("3,14159", "314159/100000"),
        ("２", "2"),
        ("max(0,5)", "5"),
        ("min(3,2,1)", "1"),
        ("1.38x10^-1", "69/500"),
        ("1,38 × 10⁻¹", "69/500"),
        ("b = 9", "9"),
        ("w_1 ≈ -0,5", "-1/2"),
        ("2√4", "4"),
    ],
)
def test_a_number_is_read_as_people_type_it(typed, value):
    assert str(figures.read(typed)) == value


def test_the_natural_logarithm_and_its_base_are_known():
    assert figures.read("2ln(2)") == figures.read("log(4)")
    assert figures.read("e^2") == figures.read("exp(2)")


@pytest.mark.parametrize(
    ("typed", "advice"), [("max(0,5, 1)", "with a point"), ("H(3)", "Type a number")]
)
def test_a_refused_number_gets_advice_about_numbers(typed, advice):
    with pytest.raises(Unreadable, match=advice):
        figures.read(typed)


def test_a_comma_that_could_mean_two_things_is_asked_about():
    with pytest.raises(Unreadable, match=r"Type 1250 or 1\.250"):
        figures.read("1,250")


@pytest.mark.parametrize("typed", ["nan", "inf", "1/0", "x", "1 2", "9^9^9", "1,2,3", "1 1/2"])
def test_what_is_not_a_number_is_refused_and_not_marked_wrong(typed):
    with pytest.raises(Refused):
        question(type="number", answer=1).read({"text": typed})


@given(st.text("0123456789,. +-*/^()eEpi%", max_size=20) | st.text(max_size=8))
def test_anything_typed_as_a_number_is_judged_or_refused(typed):
    asked = question(type="number", answer=1)
    try:
        answer = asked.read({"text": typed})
    except Refused:
        return
    assert asked.judge(answer).score == (abs(figures.read(typed) - 1) < fmpq(1, 10**45))


@pytest.mark.parametrize(
    ("answer", "tolerance", "typed", "score"),
    [
        (0.3, 0.1, "0.4", 1),  # in floats, 0.4 - 0.3 is more than 0.1
        (0.3, 0.1, "0.4000001", 0),
        ("pi/2", 0, "π/2", 1),
        ("pi/2", 0, "PI/4*2", 1),
        ("pi/2", 0, "1.5708", 0),
        ("pi/2", 0.001, "1,5708", 1),
        (-200, "1%", "-202", 1),
        (-200, "1%", "-203", 0),
        (0, 0, "0", 1),
    ],
)
def test_a_number_is_right_within_its_tolerance_exactly(answer, tolerance, typed, score):
    asked = question(type="number", answer=answer, tolerance=tolerance)
    assert judge(asked, text=typed).score == score


def test_a_students_numbers_are_stable_and_their_key_follows_them():
    table = {"type": "number", "text": "<<a>>", "answer": "a + 1"}
    varied = types.checked({**table, "variant": {"a": {"integers": [1, 999]}}})
    drawn = [varied.drawn(seed) for seed in range(20)]
    assert len({each.text for each in drawn}) > 15
    assert all(judge(each, text=str(int(each.text) + 1)).score == 1 for each in drawn)
    assert varied.drawn(3) == drawn[3]


@pytest.mark.parametrize(
    ("ticked", "partial", "score"),
    [("ab", False, 1), ("a", False, 0), ("a", True, 0.5), ("abc", True, 0.5), ("abcd", True, 0)],
)
def test_a_wrong_tick_cancels_a_right_one(ticked, partial, score):
    choices = [{"text": letter, "correct": letter in "ab"} for letter in "abcd"]
    asked = question(type="several-choices", choices=choices, partial_credit=partial)
    assert judge(asked, choices=[c.id for c in asked.choices if c.text in ticked]).score == score


def test_shuffling_differs_by_seed_and_leaves_none_of_these_last():
    asked = question(choices=["a", {"text": "none", "last": True}, "b", "c"])
    orders = {tuple(c.text for c in asked.shuffled(seed).choices) for seed in range(200)}
    assert len(orders) == 6
    assert {order[-1] for order in orders} == {"none"}


@pytest.mark.parametrize(
    ("typed", "score"),
    [("  BACK-propagation. ", 1), ("back  propagatión", 1), ("forward propagation", 0), ("1", 0)],
)
def test_short_text_ignores_case_accents_and_spacing_but_not_a_minus(typed, score):
    assert (
        judge(question(type="text", answers=["Back propagation", "-1"]), text=typed).score == score
    )


def test_a_table_earns_a_share_for_each_right_row_and_names_the_first_wrong_cell():
    asked = question(type="table", answer=[[1, 2], [3, 4], [5, 6], [7, 8]], columns=["p", "q"])
    judgement = judge(asked, cells=[["1", "4/2"], ["3", "0"], ["5", "6"], ["", ""]])
    assert judgement[:2] == (0.5, "Your answer first goes astray at: Row 2, q.")


@pytest.mark.parametrize(
    ("cells", "message"),
    [([["1"]], "2 rows of 1"), ([["1"], ["two"]], "Row 2: "), ([[""], [" "]], "Fill in")],
)
def test_a_faulty_table_is_refused_with_the_place(cells, message):
    with pytest.raises(Refused, match=message):
        question(type="table", answer=[1, 2]).read({"cells": cells})


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ({"type": "essay"}, "type: choose one of one-choice"),
        ({"choices": ["only"]}, "choices: give between 2"),
        ({"choices": ["a", "b\0"]}, "null character"),
        ({"choices": ["a", r"$\frac{1$"]}, "choices[2]: the formula"),
        ({"type": "number", "answer": "1/0"}, "answer: This has a division by zero"),
        ({"type": "number", "answer": 1, "tolerance": -1}, "tolerance: it cannot be negative"),
        ({"type": "number", "answer": "1/a", "variant": {"a": {"integers": [0, 3]}}}, "a = 0"),
        ({"type": "table", "answer": [[1], [1, 2]]}, "same number of entries"),
        ({"type": "trace", "rule": "oja"}, "rule: choose one of hebb"),
        ({"type": "trace", "rule": "hebb", "answer": [1]}, "the engine works this out"),
        ({"type": "network", "problem": "kind = 3"}, "problem: "),
    ],
)
def test_a_faulty_question_is_refused_by_its_key(table, fault):
    with pytest.raises(Refused, match=re.escape(fault)), types.refusing("question"):
        question(**table)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("sigmoid(0) + relu(-3)", "0.5"),
        ("leaky_relu(-10, 0.2)", "-2"),
        ("floor(7/2) + ceil(-1/2) + floor(sqrt(2)*sqrt(2))", "5"),
        ("(32 - 5)//2 + 1", "14"),
        ("-7//2", "-4"),
    ],
)
def test_a_key_may_use_what_a_student_could_only_echo(key, typed):
    asked = question(type="number", answer=key)
    assert judge(asked, text=typed).score == 1
    with pytest.raises(Refused):
        asked.read({"text": key})


def test_a_table_may_earn_credit_by_the_cell():
    table = {"type": "table", "answer": [[1, 2], [3, 4]]}
    cells = [["1", "0"], ["3", "4"]]
    assert judge(question(**table), cells=cells).score == 0.5
    assert judge(question(**table, credit="cell"), cells=cells).score == 0.75


def test_choices_take_a_variant_which_may_decide_the_right_one():
    table = {
        "text": "Does <<w>> reach 5?",
        "variant": {"w": {"integers": [1, 9]}},
        "choices": [
            {"text": "Yes, by <<w - 5>>", "correct_if": "w >= 5"},
            {"text": "No", "correct_if": "w < 5"},
        ],
    }
    stored = types.checked(table).succeeding(None, answered=False)
    for asked in map(stored.drawn, range(20)):
        w, yes = int(asked.text.split()[1]), asked.choices[0]
        assert yes.text == f"Yes, by {w - 5}"
        assert judge(asked, choices=[yes.id]).score == (w >= 5)


def test_a_variant_may_not_make_a_wrong_choice_read_as_the_right_one():
    choices = [{"text": "<<2*n>>", "correct": True}, "<<n^2>>"]
    with pytest.raises(ValueError, match="n = 2"):
        question(choices=choices, variant={"n": {"integers": [1, 4]}})
