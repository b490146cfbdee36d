from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from courses.authoring import markup


def tags(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def assert_inert(html):
    for tag, attributes in tags(html):
        assert tag not in ("script", "style", "iframe", "form", "svg", "img", "input")
        assert not [name for name in attributes if name.startswith("on") or name == "style"]
        assert not attributes.get("href", "").lower().startswith(("javascript:", "data:"))
        assert "href" not in attributes or tag == "a"


def test_markdown_and_mathematics_are_both_set():
    html = markup.render("**Fires** if $w_1 x < 2$.")
    assert "<strong>Fires</strong>" in html
    assert "<msub><mi>w</mi><mn>1</mn></msub><mi>x</mi><mo>&lt;</mo>" in html


def test_inline_text_has_no_paragraph():
    assert markup.inline("a *b*") == "a <em>b</em>"


def test_prices_are_not_mathematics():
    assert markup.inline("$5 or $10") == "$5 or $10"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a](data:image/png;base64,AAAA)",
        "![a](https://example.com/a.png)",
        "![a](//example.com/a.png)",
        "![a](data:image/svg+xml;base64,AAAA)",
        r"$\text{<img src=x onerror=alert(1)>}$",
        r"$\text{&lt;/math&gt;&lt;script&gt;}$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\style{position:fixed}{x}$",
        "| a |\n|--:|\n| 1 |",
    ],
)
def test_nothing_that_an_author_writes_runs_or_loads(text):
    assert_inert(markup.render(text))
    assert_inert(markup.inline(text))


def test_text_inside_a_formula_stays_text():
    assert "&lt;b&gt;x&lt;/b&gt;" in markup.inline(r"$\text{<b>x</b>}$")


def test_an_image_from_elsewhere_becomes_a_link_and_one_from_here_stays():
    assert tags(markup.inline("![a](https://example.com/a.png)"))[0][0] == "a"
    assert tags(markup.inline("![a](/static/icon.svg)"))[0][0] == "img"


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        ("x^", "incomplete"),
        (r"\frac{1", "braces"),
        (r"\frac{1}", "lacks an argument"),
        (r"\alhpa", r"\alhpa is not a known command"),
        (r"\def\a{xx}\a", "macro"),
        ("{" * 1500 + "x" + "}" * 1500, "nested too deeply"),
        ("x" * 5000, "longer than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_faulty_formula_shows_as_typed_and_is_reported_by_line(latex, cause):
    text = f"# Title\n\nFine $x$,\nbut ${latex}$ is not."
    assert f"<code>{latex}</code>" in markup.render(text)
    [(line, message)] = markup.faults(text)
    assert line == 4
    assert cause in message


@pytest.mark.parametrize(
    "text", ["$$x = 1$$", "a $$x$$ b", "$" + "x + " * 12 + "1$", "| a | b |\n|---|---|\n| 1 | 2 |"]
)
def test_what_may_be_wide_scrolls_in_a_box_that_the_keyboard_reaches(text):
    assert [a for _, a in tags(markup.render(text)) if a.get("tabindex") == "0"]


def test_aligned_lines_become_a_table_and_a_leading_minus_is_a_sign():
    html = markup.render("$$\n\\begin{aligned} a &= -b \\\\ &= c - d \\end{aligned}\n$$")
    assert html.count("<mtr>") == 2
    assert html.count('<mo form="prefix">−</mo>') == html.count("<mo>−</mo>") == 1


def test_a_huge_space_is_dropped():
    assert "999" not in markup.inline(r"$a\hspace{999em}b$")


def test_headings_have_anchors_only_on_request():
    [heading] = markup.headings("## The *rule*")
    assert heading == (2, "section-the-rule", "The <em>rule</em>")
    assert 'id="section-the-rule"' in markup.render("## The *rule*", anchors=True)
    assert "id=" not in markup.render("## The *rule*")


PIECES = (
    r"$ $$ { } ^ _ & \\ \frac \left( \right) \begin{cases} \end{cases} \text \sqrt[ ] x <a> ![ ]("
)


@given(st.lists(st.sampled_from([*PIECES.split(), "\n", " ", "\x00"]), max_size=20))
def test_no_text_raises(pieces):
    assert_inert(markup.render("$" + "".join(pieces) + "$"))


def test_punctuation_stays_on_the_line_of_the_formula_before_it():
    assert markup.render("(So $x$). Then $y$").count("</math>).</span> Then") == 1


def test_a_sum_in_brackets_keeps_its_limits_below_and_a_plus_after_dots_stays_binary():
    html = markup.render(r"$$\left(\sum_i a_i\right) + \cdots + b$$")
    assert "<munder>" in html
    assert "<mo>⋯</mo><mo>+</mo>" in html
