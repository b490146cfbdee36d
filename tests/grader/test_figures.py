"""Images, handouts and drawn networks, from a course folder to the pages and the API."""

import base64

import pytest

from courses.errors import Refused
from grader import loading
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, XOR

FIGURE = f':::figure diagram\nsolution = """{RIGHT}"""\n{XOR}\n:::'
POLL = """
text = "![asked](pictures/asked.png)"
explanation = "![why](pictures/why.png)"
choices = [{ text = "![one](<pictures/a choice.png>)", correct = true }, "none"]
"""


def load(root, statement, **pictures):
    files = {
        "course.toml": 'slug = "nn"\ntitle = "Nets"',
        "assignments/one.toml": 'title = "One"\nproblems = { xor = 10 }',
        "problems/xor.toml": f"statement = '''\n{statement}\n'''\nsolution = '''{RIGHT}'''\n{XOR}",
        "problems/plot.svg": "PLOT",
        "problems/start.ipynb": "NOTEBOOK",
        "polls/look.toml": POLL,
        **{f"polls/pictures/{name}.png": name.upper() for name in ("asked", "why", "a choice")},
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return make_member(loading.store(loading.read(root))[0])


def holds(reply, content):
    assert reply.status_code == 200
    return base64.b64encode(content.encode()) in reply.content


@pytest.mark.parametrize("statement", ["![A plot](plot.svg)", "::image plot.svg A plot"])
def test_a_statement_shows_an_image_on_its_page_and_in_the_api(db, tmp_path, statement):
    student = load(tmp_path, statement)
    page = signed_in(student).get("/courses/nn/problems/xor/")
    assert b'<img src="data:image/svg+xml;base64,UExPVA==" alt="A plot">' in page.content
    assert holds(with_token(student).get("/api/v1/courses/nn/problems/xor/"), "PLOT")


def test_a_statement_draws_a_network_and_offers_a_handout(db, tmp_path):
    student = load(tmp_path, f"[Start](start.ipynb), not `![a](gone.png)`.\n\n{FIGURE}\n\nAfter.")
    page = signed_in(student).get("/courses/nn/problems/xor/")
    assert holds(page, "NOTEBOOK")
    text = page.content.decode()
    assert 'download="start.ipynb"' in text
    assert (
        text.index("<code>![a](gone.png)")
        < text.index('<figure class="figure">')
        < text.index("After.")
    )
    assert ":::" not in text


def test_an_image_in_an_explanation_is_held_back_with_it(db, tmp_path):
    student = load(tmp_path, "Plain.")
    browser, script = signed_in(student), with_token(student)

    def shown():
        replies = (
            browser.get("/courses/nn/polls/look/"),
            script.get("/api/v1/courses/nn/polls/look/"),
        )
        return [[holds(each, name) for name in ("ASKED", "A CHOICE", "WHY")] for each in replies]

    assert shown() == [[True, True, False]] * 2
    choice = student.course.polls.get().posed.choices[0].id
    script.post("/api/v1/courses/nn/polls/look/answers/", {"choices": [choice]}, format="json")
    assert shown() == [[True, True, True]] * 2


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("![a](gone.png)", "problems/gone.png: the file is missing"),
        ("::image gone.png A caption", "the file is missing"),
        ("::image plot.svg", "and a caption"),
        ("![a](../course.toml)", "an image is"),
        ("![a](../../outside.png)", "outside the course folder"),
        ("::poll look", "only in a lecture"),
        (FIGURE.removesuffix(":::"), "no closing"),
        (FIGURE.replace("xor(x, y)", "x and y"), "refuted"),
    ],
)
def test_a_figure_that_would_not_show_stops_the_load(db, tmp_path, statement, fault):
    with pytest.raises(Refused, match=fault):
        load(tmp_path, statement)
