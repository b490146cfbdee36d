import re
import shutil
from datetime import UTC, datetime

import pytest
from django.urls import reverse

import engine
from courses.access import AS_STUDENT
from courses.authoring import drawings
from courses.labs.catalogue import LABS
from courses.lectures import script
from courses.polls import live
from tests.courses.lectures.folders import BUNDLED, FIRST, SECOND, load, write
from tests.people import signed_in, with_token
from tests.work import XOR, make_assignment, make_problem

HELD = """# Shapes
## Open
:::box A box
:::after hexagon-count
## Seven of them
::problem hexagon Seven units
:::
:::
Afterwards.
"""


def page(member, slug):
    return signed_in(member).get(reverse("lecture", args=[member.course.slug, slug]))


def api(member, slug):
    return with_token(member).get(reverse("api:lecture", args=[member.course.slug, slug]))


@pytest.fixture
def held(course, tmp_path):
    for name in "polls/hexagon-count.toml", "problems/hexagon.toml":
        (tmp_path / name).parent.mkdir()
        shutil.copy(BUNDLED / name, tmp_path / name)
    load(course, write(tmp_path, **{FIRST: HELD}))
    return course.polls.get()


def test_a_passage_is_held_back_until_its_poll_is_revealed(held, student, instructor):
    def seen():
        return ["seven" in reply(student, FIRST).text.lower() for reply in (page, api)]

    assert "Afterwards" in page(student, FIRST).text
    assert seen() == [False, False]
    live.open_round(actor=instructor, poll=held)
    live.close(actor=instructor, poll=held)
    assert seen() == [False, False]
    live.reveal(actor=instructor, poll=held)
    assert seen() == [True, True]
    assert 'href="#section-seven-of-them"' in page(student, FIRST).text


def test_staff_see_a_held_passage_labelled_unless_they_view_as_a_student(held, assistant):
    client, url = signed_in(assistant), reverse("lecture", args=["nn", FIRST])
    assert re.search("Held back from students.*Seven units", client.get(url).text, re.S)
    session = client.session
    session[AS_STUDENT] = ["nn"]
    session.save()
    assert "Seven" not in client.get(url).text


def test_the_bundled_notes_keep_the_hexagons_count_from_students(course, student, instructor):
    load(course)
    assert "<strong>seven</strong>" in page(instructor, FIRST).text
    first, second = (api(student, slug).json()["html"] for slug in (FIRST, SECOND))
    assert not re.search(r"\bseven\b|\b7 units", first, re.I)
    question = re.search(r'id="poll-hexagon-count".*?</section>', first, re.S)[0]
    labs = [signed_in(student).get(reverse("lab", args=["nn", slug])).text for slug in LABS]
    assert "hexagon" not in "".join([first.replace(question, ""), second, *labs]).lower()


def test_no_figure_shows_equations_that_solve_a_homework_problem():
    shown = [
        drawings.draw(block.argument, block.text).equations
        for lecture in BUNDLED.glob("lectures/*.md")
        for block in script.walk(script.parse(lecture.read_text("utf-8")))
        if block.kind == "figure"
    ]
    assert any(shown)
    for path in BUNDLED.glob("problems/*.toml"):
        problem = engine.load_problem(path)
        verdicts = {engine.verify(problem, text).verdict for text in shown if text}
        assert "proved" not in verdicts, path.name


def test_an_embedded_lab_asks_its_scenes_question(course, student, tmp_path):
    load(course, write(tmp_path, a="# A\n::lab hebb slow"))
    assert "only put off the trouble?" in page(student, "a").text


def test_each_bundled_lecture_has_all_its_polls_in_place(course):
    load(course)
    for lecture in course.lectures.all():
        embedded = re.findall(r"(?m)^::poll (\S+)", lecture.text)
        assert embedded
        assert set(embedded) == {p.slug for p in course.polls.all() if p.lecture == lecture.slug}


def test_a_lecture_that_is_not_open_is_for_staff_alone(course, student, assistant, tmp_path):
    load(course, write(tmp_path, a="# Now", b="+++\nopens_at = 2199-01-01\n+++\n# Someday"))
    assert page(student, "b").status_code == api(student, "b").status_code == 404
    assert "Students see this lecture from" in page(assistant, "b").text
    for route, arguments in ("lectures", []), ("api:lectures", []), ("lecture", ["a"]):
        url = reverse(route, args=["nn", *arguments])
        assert "Someday" not in signed_in(student).get(url).text
        assert "Someday" in signed_in(assistant).get(url).text


def test_another_courses_lecture_is_not_found(course, outsider, tmp_path):
    load(course, write(tmp_path, a="# Ours"))
    assert page(outsider, "a").status_code == 404
    assert signed_in(outsider).get(reverse("lecture", args=["nn", "a"])).status_code == 404


def test_an_authors_words_stay_text(course, student, tmp_path):
    attack = '"><script>'
    (tmp_path / "lectures").mkdir()
    (tmp_path / "lectures/a.png").write_bytes(b"abc")
    text = f"# {attack}\n## {attack}\n::image a.png {attack}\n:::details {attack}\n{attack}\n:::"
    load(course, write(tmp_path, a=text))
    html = page(student, "a").text
    assert "<script>" not in html
    assert 'src="data:image/png;base64,YWJj"' in html


def test_an_empty_list_says_what_to_do(student, instructor):
    url = reverse("lectures", args=["nn"])
    assert "try the" in signed_in(student).get(url).text
    assert "Put Markdown files" in signed_in(instructor).get(url).text


def test_the_manuals_example_loads(held, course, instructor, tmp_path):
    manual = (BUNDLED.parents[2] / "docs/authoring/lectures.md").read_text("utf-8")
    load(course, write(tmp_path, example=manual.split("````")[1].removeprefix("markdown\n")))
    html = page(instructor, "example").text
    assert "It waits for <em>both</em> inputs." in html
    assert "out = " in html


def test_homework_that_has_not_opened_is_a_date_and_no_link(course, student, assistant, tmp_path):
    (tmp_path / "problems").mkdir()
    (tmp_path / "problems/xor.toml").write_text(XOR)
    load(course, write(tmp_path, a="# A\n::problem xor Now build it\n\n::problem xor"))
    link = reverse("problem", args=["nn", "xor"])
    assert "No longer set" in page(student, "a").text
    homework = make_assignment(course, opens_at=datetime(2199, 2, 10, 12, tzinfo=UTC))
    make_problem(homework, title="A secret title")
    for reply in page, api:
        shown = reply(student, "a").text
        assert re.search("Now build it.*Opens Sun 10 Feb 2199", shown)
        assert link not in shown
        assert "secret title" not in shown
        assert link in reply(assistant, "a").text
    homework.edit({"opens_at": None})
    assert f'href="{link}">A secret title' in page(student, "a").text
