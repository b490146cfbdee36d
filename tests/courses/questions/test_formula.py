import pytest

from courses.errors import Refused
from courses.questions import serializers, types
from courses.questions.display import Sheet

GRADIENT = {"type": "formula", "text": "?", "variables": ["x", "y", "t"], "answer": "(y - t)*x"}


def judged(text, **table):
    question = types.checked(GRADIENT | table)
    return question, *question.take({"text": text}, person=None)


def test_a_right_formula_is_told_how_it_was_decided():
    exact, sampled = judged("x(y-t)")[2], judged("sin(2x)", answer="2 sin(x) cos(x)")[2]
    assert (exact.score, sampled.score) == (1, 1)
    assert "decided exactly" in exact.feedback
    assert "not a proof" in sampled.feedback


def test_a_wrong_formula_is_shown_values_only_with_the_key():
    question, answer, judgement = judged("y - t", bounds={"x": [2, 9], "y": [1, 9], "t": [3, 9]})
    remark = Sheet(question, answer, judgement, key=True).remark
    x, y, t, got, key = (eval(each.strip(",.")) for each in remark.split() if each[-2:-1].isdigit())
    assert (judgement.score, got, key) == (0, y - t, (y - t) * x)
    assert serializers.result(question, judgement, key=True, answer=answer)["remark"] == remark

    assert Sheet(question, answer, judgement).remark == ""
    held = serializers.result(question, judgement, key=False, answer=answer)
    assert not any(map(str.isdigit, held["feedback"]))
    assert held.keys() == {"score", "feedback"}


@pytest.mark.parametrize("echo", ["sigmoid(x)", "σ(x)", "Logistic(x)", r"\sigma(x)"])
def test_a_forbidden_function_is_refused_under_any_name(echo):
    with pytest.raises(Refused, match="without sigmoid"):
        judged(echo, answer="1/(1 + e^-x)", forbid=["sigmoid"])


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ({"answer": "x + w"}, "neither a function"),
        ({"variables": ["x", "exp"]}, "cannot be a variable"),
        ({"bounds": {"w": [0, 1]}}, "bounds.w"),
        ({"bounds": {"x": [1, 0]}}, "bounds.x"),
        ({"forbid": ["sigmod"]}, "none of the functions"),
        ({"answer": "log(x)", "bounds": {"x": [-2, -1]}}, "too few points"),
    ],
)
def test_a_faulty_question_is_named(table, fault):
    with pytest.raises(ValueError, match=fault):
        types.checked(GRADIENT | table)


def test_a_formula_is_typeset_as_it_was_read(client, db):
    def shown(text):
        return client.get("/typeset/", {"variables": "x,y", "text": text}).content.decode()

    assert "<mfrac><mrow><mi>x</mi></mrow><mrow><mn>2</mn></mrow></mfrac>" in shown("x/2y")
    assert "<script" not in shown("<script>")
    assert "<mo>&lt;</mo>" in shown("x < y")
