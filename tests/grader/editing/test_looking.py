import tomllib

import pytest

from grader.editing import pieces, plain

QUIZ = """title = "Quiz"  # a comment
description = '''
answer = "not a key"
[[questions]]
'''

[[questions]]
id = "first"
text = "Which?"
choices = [
  "a",
  { text = "b", correct = true },
  { text = "none", last = true },
]

[[questions]]
id = "second"
type = "number"
text = "Twice <<a>>?"
answer = "2*a"

[questions.variant]
a = { integers = [2, 2] }

[[questions]]
id = "third"
type = "trace"
rule = "hebb"
"""
NAME = "quizzes/a.toml"


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('"2*a"', '"2*b"', 20),
        ('"Twice <<a>>?"', "Twice", 19),
        ('"hebb"', '"hebbian"', 28),
        ('id = "third"\n', "", 25),
        ('"Quiz"', '"Quiz"\ntime_limt = 5', 2),
        ("correct = true", "corect = true", 10),
        ('title = "Quiz"', "", None),
    ],
)
def test_a_fault_is_shown_at_its_line(editor, old, new, line):
    seen = editor.look(NAME, QUIZ.replace(old, new))
    assert (seen["faults"][0]["line"], seen["html"]) == (line, None)


def test_a_lectures_fault_is_shown_at_its_line(editor):
    (fault,) = editor.look("lectures/a.md", "# A\n\nText.\n\n::poll nowhere\n")["faults"]
    assert fault["line"] == 5


def test_a_problem_with_a_wrong_solution_is_still_shown_and_can_be_tried(editor, course):
    text = pieces.example("problems/truth-table").text.replace('x3 >= 2"', 'x3 >= 3"')
    seen = editor.look("problems/a.toml", text)
    assert [(f["line"], f["message"][:17]) for f in seen["faults"]] == [(7, "solution: refuted")]
    assert "at least two" in seen["html"]
    for threshold, verdict in ((2, "proved"), (1, "refuted")):
        tried = editor.try_answer(
            "problems/a.toml", text, text=f"out = x1 + x2 + x3 >= {threshold}"
        )
        assert f">{verdict}<" in tried["html"]
    assert course.editions.count() == 1


def test_right_and_wrong_answers_can_be_tried_on_a_quiz(editor):
    assert "Right." in editor.try_answer(NAME, QUIZ, choices=["1"])["html"]
    assert "Not right." in editor.try_answer(NAME, QUIZ, choices=["0"])["html"]
    assert "Right." in editor.try_answer(NAME, QUIZ, 1, text="4")["html"]
    assert "Not right." in editor.try_answer(NAME, QUIZ, 1, text="5")["html"]


def test_an_untouched_form_leaves_the_text_as_it_is():
    assert plain.write(NAME, QUIZ, plain.read(NAME, QUIZ)) == QUIZ


def test_the_form_changes_only_its_own_keys(editor):
    form = editor.look(NAME, QUIZ)["form"]
    first, second, _ = form["questions"]
    first["choices"][0]["text"] = r'$\beta$, "quoted"'
    del first["choices"][1]
    first["choices"].append({"origin": None, "text": "c", "correct": True, "explanation": ""})
    second |= {"tolerance": "1%", "points": "2.5"}
    form["questions"][2] = second | {"origin": None, "text": "One?", "answer": "1"}
    seen = editor.look(NAME, QUIZ, form=form)
    expected = tomllib.loads(QUIZ)
    choices = [r'$\beta$, "quoted"', {"text": "none", "last": True}, {"text": "c", "correct": True}]
    expected["questions"][0]["choices"] = choices
    changed = {"tolerance": "1%", "points": 2.5}
    expected["questions"][1] |= changed
    new = {"id": "question-1", "type": "number", "text": "One?", "answer": "1"}
    expected["questions"][2] = new | changed
    assert (tomllib.loads(seen["text"]), seen["faults"]) == (expected, [])
    assert "# a comment" in seen["text"]


@pytest.mark.parametrize(
    "text",
    [
        'text = "?"\n[[choices]]\ntext = "a"\n[[choices]]\ntext = "b"\n[variant]\na = 1\n',
        'text = "?"\nvariant.a = 1\nchoices = ["a", "b"]',
    ],
)
def test_the_form_writes_any_spelling_of_a_poll(text):
    form = plain.read("polls/a.toml", text) | {"title": "New"}
    form["questions"][0]["choices"][1]["correct"] = True
    assert tomllib.loads(plain.write("polls/a.toml", text, form)) == {
        "title": "New",
        "text": "?",
        "choices": ["a", {"text": "b", "correct": True}],
        "variant": {"a": 1},
    }
