import tomllib
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from courses.authoring import spelling

TEXTS = st.text("ab \\\"'\n\t\r\x07#é[]{}", max_size=12)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
def test_what_is_written_reads_back_the_same(first, second):
    question = {"text": first, "choices": [second, {"text": first}], "points": Decimal("0.10")}
    table = {"questions": [question, question], "title": second, "problems": {"xor": 5}}
    assert tomllib.loads(spelling.document(table), parse_float=Decimal) == table


def test_latex_keeps_single_backslashes():
    assert spelling.document({"text": r"$\beta$", "gone": None}) == "text = '$\\beta$'\n"
