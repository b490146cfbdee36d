"""Markdown with LaTeX, as HTML that is safe whoever wrote it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from courses.authoring import formulas

# Browsers never break a formula across lines, and this many symbols may not fit a phone's.
_WIDE = 18
_SCROLLS = 'tabindex="0" role="group"'
_OWN_IMAGE = re.compile(r"/(?![/\\])|data:image/(png|jpeg|gif|webp);")
_TIMES = re.compile(r"(?<=[^\W_]|[)\]])\*+(?=[^\W_]|[(\[]|[.-]\d)")
_FORMULAS = ("math_inline", "math_inline_double", "math_block")


class Heading(NamedTuple):
    level: int
    anchor: str
    html: SafeString


@lru_cache(maxsize=2048)
def render(text: str, *, anchors: bool = False) -> SafeString:
    """With `anchors`, each heading gets the id that `headings` gives for it."""
    return _clean(_markdown.render(text or "", {"anchors": anchors}))


@lru_cache(maxsize=2048)
def inline(text: str) -> SafeString:
    """The same without paragraphs, for a label or a title."""
    return _clean(_markdown.renderInline(text or ""))


@lru_cache(maxsize=512)
def headings(text: str) -> tuple[Heading, ...]:
    tokens = _markdown.parse(text)
    return tuple(
        Heading(int(token.tag[1]), _anchor(tokens[at + 1]), inline(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open"
    )


def faults(text: str) -> Iterator[tuple[int, str]]:
    """What would not show as its author meant, each with its line, counted from 1."""
    line = 1
    for block in _markdown.parse(text):
        line = block.map[0] + 1 if block.map else line
        for token in block.children or [block]:
            if token.type in _FORMULAS:
                try:
                    formulas.convert(token.content, block=True)
                except formulas.Faulty as fault:
                    yield line, f"the formula ${token.content.strip()[:40]}$ is faulty: {fault}"
            elif token.type == "image" and not _OWN_IMAGE.match(str(token.attrs["src"])):
                yield (
                    line,
                    "this image is not in the course folder; save it there",
                )
            line += token.type.endswith("break") + token.content.count("\n")


def _times(state: StateInline, silent: bool) -> bool:
    """The stars in `2*3*4` multiply. Between letters a star can end emphasis, but not begin it."""
    found = _TIMES.match(state.src, state.pos, state.posMax)
    stars = (each for each in state.delimiters if each.marker == ord("*"))
    if not found or sum(-1 if each.close else each.open for each in stars) > 0:
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _anchor(heading: Token) -> str:
    return "section-" + slugify(heading.content, allow_unicode=True)


def _heading(self: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    if env.get("anchors"):
        tokens[at].attrSet("id", _anchor(tokens[at + 1]))
    return self.renderToken(tokens, at, options, env)


def _formula(self: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    latex, block = tokens[at].content.strip(), tokens[at].type != "math_inline"
    try:
        math, width = _typeset(latex, block)
    except formulas.Faulty:
        return f"<code>{escape(latex)}</code>"
    if not block and width < _WIDE:
        return f'<span class="unbroken">{math}{_stops(tokens, at + 1)}</span>'
    kind = "formula" if block else "formula in-line"
    return f'<span class="{kind}" {_SCROLLS} aria-label="Formula">{math}</span>'


@lru_cache(maxsize=4096)  # a text that varies by student repeats most of its formulas
def _typeset(latex: str, block: bool) -> tuple[str, int]:
    """Its MathML, and about how many symbols wide that is."""
    math = formulas.convert(latex, block=block)
    width = len("".join(math.itertext())) + 3 * len(math.findall(".//mspace"))
    return formulas.write(math), width


def _stops(tokens: Sequence[Token], at: int) -> str:
    """Take the punctuation after a formula, which a browser would let start the next line."""
    if at == len(tokens) or tokens[at].type != "text":
        return ""
    text = tokens[at].content
    tokens[at].content = text.lstrip(".,;:?!)")
    return text.removesuffix(tokens[at].content)


def _image(self: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """Loading another host's image would tell that host who is reading, so it becomes a link."""
    source = str(tokens[at].attrs["src"])
    if _OWN_IMAGE.match(source):
        return self.image(tokens, at, options, env)
    return f'<a href="{escape(source)}">{escape(tokens[at].content or source)}</a>'


def _cell(self: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """The content policy forbids the style attribute that aligns a column."""
    side = str(tokens[at].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[at].tag} class="align-{side}">' if side else f"<{tokens[at].tag}>"


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name in formulas.LENGTHS and not formulas.SMALL_LENGTH.fullmatch(value):
        return None
    return None if name == "href" and value.lower().startswith("data:") else value


def _clean(html: str) -> SafeString:
    return mark_safe(_cleaner.clean(html))


_markdown = MarkdownIt("js-default").use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,  # so that "$5 or $10" stays money
    allow_digits=False,
    allow_blank_lines=False,
    double_inline=True,
)
_markdown.inline.ruler.before("emphasis", "times", _times)
for _name in _FORMULAS:
    _markdown.add_render_rule(_name, _formula)
_markdown.add_render_rule("heading_open", _heading)
_markdown.add_render_rule("image", _image)
_markdown.add_render_rule("th_open", _cell)
_markdown.add_render_rule("td_open", _cell)
_markdown.add_render_rule(
    "table_open", lambda *_: f'<div class="scroll" {_SCROLLS} aria-label="Table"><table>'
)
_markdown.add_render_rule("table_close", lambda *_: "</table></div>")

# Raw HTML is off, so an author cannot set these attributes. This is the second line of defence.
_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | formulas.TAGS,
    attributes={
        "a": {"href", "title"},
        "img": {"src", "alt", "title"},
        "ol": {"start"},
        **{tag: {"class"} for tag in ("th", "td")},
        **{tag: {"class", "tabindex", "role", "aria-label"} for tag in ("div", "span")},
        **{f"h{level}": {"id"} for level in range(1, 7)},
        **{tag: {*formulas.ATTRIBUTES, *formulas.LENGTHS} for tag in formulas.TAGS},
    },
    attribute_filter=_attribute,
    url_schemes={"http", "https", "mailto", "data"},
)
