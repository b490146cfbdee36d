"""Banks are converted, loaded as a folder is, and then asked: keys are judged, not compared."""

import base64
import json
import tomllib
from pathlib import Path

import pytest

from courses.authoring import prose
from courses.banks import importing
from courses.errors import Refused
from courses.questions import types
from tests.engine.examples import archive
from tests.journeys.service import netproof
from tests.work import PHOTO

# Written from our own questions by text2qti 0.8.0 and moocloze 1.0.2.
SAVED = Path(__file__).parent / "saved"


def convert(data, name="bank.txt"):
    return importing.convert(name, data if isinstance(data, bytes) else data.encode(), {}.get)


def tables(data):
    made = convert(data)
    assert made.skipped == []
    return [
        q for name in made.quizzes for q in tomllib.loads(made.files[name].decode())["questions"]
    ]


def score(table, *answer):
    own = {key: value for key, value in table.items() if key not in ("id", "points", "pool")}
    question = types.parse(own).succeeding(None, answered=False).drawn(0)
    ids = {choice.text: choice.id for choice in getattr(question, "choices", ())}
    sent = {"text": answer[0], "cells": [[a] for a in answer], "choices": [*map(ids.get, answer)]}
    return question.take(sent, person=0).judgement.score


def moodle(kind, text, rest=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?><quiz>
<question type="category"><category><text>$course$/top/Units</text></category></question>
<question type="{kind}"><name><text>Its name</text></name>
<questiontext format="html"><text><![CDATA[{text}]]></text>
<file name="a plot.png" path="/" encoding="base64">{base64.b64encode(PHOTO).decode()}</file>
</questiontext><defaultgrade>2.0000000</defaultgrade>{rest}</question></quiz>"""


def answers(*given):
    return "".join(
        f'<answer fraction="{f}"><text>{t}</text>{"".join(r)}</answer>' for f, t, *r in given
    )


def values(name, *numbers):
    items = "".join(
        f"<dataset_item><number>{n}</number><value>{v}</value></dataset_item>"
        for n, v in enumerate(numbers, 1)
    )
    named = f"<name><text>{name}</text></name><dataset_items>{items}</dataset_items>"
    one = f"<dataset_definition>{named}</dataset_definition>"
    return f"<dataset_definitions>{one}</dataset_definitions>"


PAIRS = "".join(
    f"<subquestion><text>{prompt}</text><answer><text>{match}</text></answer></subquestion>"
    for prompt, match in (("tanh", "odd"), ("abs", "even"), ("", "neither"))
)
OPTIONS = "".join(f"<selectoption><text>{t}</text><group>1</group></selectoption>" for t in "zyx")
RELATIVE = "<tolerance>0.01</tolerance><tolerancetype>1</tolerancetype>"


@pytest.mark.parametrize(
    ("bank", "right", "wrong"),
    [
        ("Which? {~AND =XOR ~OR}", ["XOR"], ["OR"]),
        ("::Name::\n\nWhich?{\n~AND\n\n=XOR # yes\n}", ["XOR"], ["AND"]),
        ("// a note\nDepth helps.{f}", ["False"], ["True"]),
        ("Which? {~%50%a ~%50%b ~%-100%c}", ["a", "b"], ["a", "c"]),
        ("Who? {=Hebb =Donald Hebb}", ["donald hebb"], ["Bain"]),
        ("How much? {#0.5:0.01}", ["0.51"], ["0.511"]),
        ("How much? {#-2..-1}", ["-2"], ["-0.99"]),
        ("Match {=tanh -> odd =abs -> even = -> neither}", ["odd", "even"], ["neither", "odd"]),
        (r"Which? {=$$\frac{a}{b} = c$$ ~$$a$$}", [r"$$\frac{a}{b} = c$$"], ["$$a$$"]),
        ("It costs {=$5 ~$6}", [r"\$5"], [r"\$6"]),
        ("A. Turing wrote of?\na) B-types\nb) LSTMs\nAnswer: a\n", ["B-types"], ["LSTMs"]),
        (moodle("multichoice", "Which?", answers((0, "a"), (100, "b"))), ["b"], ["a"]),
        (moodle("truefalse", "So?", answers((0, "true"), (100, "false"))), ["False"], ["True"]),
        (moodle("shortanswer", "Times?", answers((100, r"a\*b"), (0, "*"))), ["a*b"], ["ab"]),
        (moodle("numerical", "?", answers((100, "3", "<tolerance>1</tolerance>"))), ["4"], ["5"]),
        (moodle("matching", "Match.", PAIRS), ["odd", "even"], ["even", "neither"]),
        (moodle("gapselect", "<p>[[2]] or [[1]]</p>", OPTIONS), ["y", "z"], ["x", "y"]),
        (
            moodle(
                "calculated", "{w}?", answers((100, "-pow({w}, 2)", RELATIVE)) + values("w", -10)
            ),
            ["-101"],
            ["100"],
        ),
        ((SAVED / "moocloze.xml").read_text(), ["5.5", "fires", "hebb"], ["6", "rests", "Bain"]),
    ],
)
def test_a_key_is_kept(bank, right, wrong):
    [table] = tables(bank)
    assert (score(table, *right), score(table, *wrong)) == (1, 0)


@pytest.mark.parametrize(
    ("bank", "reason"),
    [
        ("Which? {~a ~%50%b =c}", "50% for “b”"),
        ("Which? {~a ~b}", "No answer is marked right"),
        ("Which? {\n~x = 1\n=x = 2\n}", "An = inside an answer"),
        ("Who? {=Heb*}", "wildcard"),
        ("Who? {=Hebb =%0%hebb}", "would be taken as right"),
        ("How much? {#=1 =2}", "not one range"),
        ("How much? {#1,5}", "where a number should"),
        ("Two {=a} and {=b}", "one pair of braces"),
        (r"What is \(\frac{1}\)? {=a}", "would not load"),
        ("Why?\nA. So\nB. Not\nANSWER: E", "not the letter"),
        (moodle("ddmarker", "Drag."), "ddmarker"),
        (moodle("shortanswer", "?", "<usecase>1</usecase>" + answers((100, "W"))), "letter case"),
        (moodle("essay", '<img src="@@PLUGINFILE@@/lost.png">'), "lost.png is not in the file"),
        (moodle("essay", '<iframe src="https://example.org"></iframe>'), "embeds"),
        (moodle("essay", "<div>" * 1500 + "Deep."), "nested too deeply"),
        (moodle("calculated", "{w}", answers((100, "{w}^2")) + values("w", 3)), "operator"),
    ],
)
def test_what_cannot_be_kept_is_listed_with_its_reason(bank, reason):
    made = convert(bank)
    assert (made.imported, made.files) == (0, {})
    [skipped] = made.skipped
    assert reason in skipped["reason"]


@pytest.mark.parametrize(
    ("written", "markdown"),
    [
        (r"Is \(\nabla f \neq 0\)?", r"Is $\nabla f \neq 0$?"),
        (r"[html]<p>Is \\(\\frac\{a\}\{b\} &lt; \\nu\\)?</p>", r"Is $\frac{a}{b} < \nu$?"),
        (r"Is 2\(x\) in \(\{0, \frac{1}{2}\}\)?", "Is 2\u2060$x$ in $\\{0, \\frac{1}{2}\\}$?"),
        ("[html]10<sup>-3</sup> w<sub>1</sub>, <b>if</b> a<b?", "10⁻³ w₁, **if** a<b?"),
        ("[html]<script>alert(1)</script><a href='javascript:x'>Safe</a>?", "Safe?"),
        ("Is a*b*c <b> [x](y) _z_?", r"Is a\*b\*c <b> \[x\](y) \_z\_?"),
        ("[markdown]Is it **so**?", "Is it **so**?"),
    ],
)
def test_text_keeps_its_mathematics_and_loses_its_scripts(written, markdown):
    [table] = tables(written + " {T}")
    assert table["text"] == markdown
    assert not [tag for tag in ("<script", "<a ", "<b>") if tag in prose.render(markdown)]


def test_feedback_an_image_and_points_come_along_and_a_private_name_does_not_show():
    general = (
        '<generalfeedback format="html"><text>See &lt;i&gt;why&lt;/i&gt;.</text></generalfeedback>'
    )
    rest = answers((100, "a", "<feedback><text>Yes.</text></feedback>"), (0, "b")) + general
    bank = moodle("multichoice", '<img src="@@PLUGINFILE@@/a%20plot.png?time=1" alt="Plot">', rest)
    [table], files = tables(bank), convert(bank).files
    assert files[f"quizzes/{table['text'].removeprefix('![Plot](')[:-1]}"] == PHOTO
    assert (table["choices"][0]["explanation"], table["explanation"]) == ("Yes.", "See *why*.")
    assert (table["points"], "name" in table["id"]) == (2, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "Qui a écrit ?\nA. Hebb\nB. Cajál\nANSWER: B\n\n"
    text += "No key?\nA. a\nB. b\n\nLast?\nA. a\nB. b\nANSWER: A"
    made = convert(text.replace("\n", "\r\n").encode(encoding))
    assert made == convert(text)
    assert (made.imported, [each["question"] for each in made.skipped]) == (2, ["No key?"])


def test_a_large_bank_becomes_several_quizzes():
    made = convert("".join(f"What is {n}? {{#{n}}}\n\n" for n in range(201)))
    assert (made.imported, len(made.quizzes)) == (201, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "No question"),
        (b"name,email\nAda,ada@example.edu", "No question"),
        (b"<?xml version='1.0'?><quiz><question>", "not sound XML"),
        (b'<!DOCTYPE q [<!ENTITY a "aa">]><quiz>&a;</quiz>', "declares entities"),
        (b"<quiz>" * 200 + b"</quiz>" * 200, "nested"),
        (archive({"big.xml": bytes(101 * 2**20)}), "too large"),
        (b"Q {T}\n\n" * 5001, "at most 5,000"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_bank_or_too_much_is_refused(data, cause):
    with pytest.raises(Refused, match=cause):
        convert(data)


def test_the_command_writes_a_folder_that_loads_and_replaces_nothing(tmp_path):
    (tmp_path / "course.toml").write_text('slug = "sample"\ntitle = "Sample"')

    def run():
        printed = netproof("import", SAVED / "text2qti.zip", "--into", tmp_path, "--json").stdout
        return json.loads(printed)

    quiz = "quizzes/units-layers.toml"
    assert run() == run() == {"imported": 6, "skipped": [], "notes": [], "quizzes": [quiz]}
    written = tomllib.loads((tmp_path / quiz).read_text())
    first, several, number, *pooled, essay = written["questions"]
    assert first["text"].startswith(r"What is $\nabla_w (w x)$ when $x < 3$? ![A plot]")
    assert (score(first, "$x$"), score(several, "ReLU", "tanh"), score(number, "0.49")) == (1, 1, 1)
    assert (score(several, "ReLU", "step"), score(number, "0.48")) == (0, 0)
    assert [(each["pool"], each["points"]) for each in pooled] == [("group", 3)] * 2
    assert (written["pools"], essay["type"]) == ({"group": 1}, "written")
    (tmp_path / quiz).write_text("# Edited.\n" + (tmp_path / quiz).read_text())
    assert run()["quizzes"] == ["quizzes/units-layers-2.toml"]
    assert "Quizzes: 2" in netproof("load", tmp_path, "--dry-run").stdout
