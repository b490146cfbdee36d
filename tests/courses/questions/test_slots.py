import json

import pytest

from courses.errors import Refused
from courses.questions import serializers, types
from courses.questions.display import Sheet

MATCHING = {"type": "matching", "text": "?", "pairs": [["a", "X"], ["b", "x"]], "extra": ["y"]}
BLANKS = {
    "type": "blanks",
    "text": "[[word]] and [[n]] or [[pick]]",
    "variant": {"k": {"integers": [3, 3]}},
    "blanks": {
        "pick": {"options": ["up", "down <<k>>"], "answers": ["down <<k>>"]},
        "n": {"number": "k/9", "tolerance": 0.01},
        "word": ["Hebb", "Donald Hebb"],
    },
}


def score(question, *cells):
    asked = question.drawn(0)
    return asked.judge(asked.read({"cells": [[cell] for cell in cells]})).score


def test_each_right_match_earns_its_share():
    question = types.checked(MATCHING)
    assert [score(question, *row) for row in (("X", "x"), ("x", "x"), ("y", ""))] == [1, 0.5, 0]
    with pytest.raises(Refused, match="b: Pick one of the options"):
        score(question, "X", "z")


def test_what_students_are_sent_does_not_depend_on_the_key():
    question = types.checked(MATCHING)
    corrected = question.with_key({"matches": ["y", "X"]})
    assert serializers.public(corrected) == serializers.public(question)
    assert corrected.form() == question.form()
    assert score(corrected, "y", "X") == 1


def test_blanks_run_in_the_order_of_the_text_however_they_are_stored():
    stored = types.checked(BLANKS).model_dump(mode="json", exclude_defaults=True)
    question = types.parse(json.loads(json.dumps(stored, sort_keys=True)))
    assert score(question, "hebb.", "0,33", "down 3") == 1
    assert score(question, "", "1/3", "up") == 1 / 3
    assert score(question.with_key({"accepted": [["Bain"], ["k"], ["up"]]}), "bain", "3", "up") == 1
    with pytest.raises(Refused, match="Blank 2"):
        score(question, "Hebb", "a third", "up")


def test_what_is_typed_in_a_blank_stays_text():
    answer = {"cells": [['"><b>②'], [""], [""]]}
    wording = Sheet(types.checked(BLANKS).drawn(0), answer).wording
    assert 'value="&quot;&gt;&lt;b&gt;&#9313;"' in wording
    assert wording.count('name="cell"') == 3


@pytest.mark.parametrize(
    ("text", "fault"),
    [("[[word]] [[n]]", "each of"), ("[[word]] $2 + [[n]]$ [[pick]]", "inside a formula")],
)
def test_a_misplaced_blank_is_a_fault(text, fault):
    with pytest.raises(ValueError, match=fault):
        types.checked(BLANKS | {"text": text})
