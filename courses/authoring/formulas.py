"""LaTeX as MathML, mended where the converter's output would set badly in a browser."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

LONGEST = 4_000
TAGS = frozenset(
    [
        "math",
        "menclose",
        "mfrac",
        "mi",
        "mmultiscripts",
        "mn",
        "mo",
        "mover",
        "mpadded",
        "mphantom",
        "mprescripts",
        "mroot",
        "mrow",
        "mspace",
        "msqrt",
        "mstyle",
        "msub",
        "msubsup",
        "msup",
        "mtable",
        "mtd",
        "mtext",
        "mtr",
        "munder",
        "munderover",
    ]
)
ATTRIBUTES = frozenset(
    [
        "accent",
        "accentunder",
        "columnalign",
        "display",
        "displaystyle",
        "fence",
        "form",
        "largeop",
        "linethickness",
        "lspace",
        "mathvariant",
        "movablelimits",
        "notation",
        "rspace",
        "scriptlevel",
        "separator",
        "stretchy",
        "symmetric",
    ]
)
# Lengths are kept only where they are small, so that no formula can cover the page.
LENGTHS = frozenset({"width", "minsize", "maxsize"})
SMALL_LENGTH = re.compile(r"\d(\.\d+)?em")

_MACRO = re.compile(r"\\(newcommand|newenvironment|def|DeclareMathOperator)(?![A-Za-z])")
_ALIGNED = re.compile(r"(\\(?:begin|end))\s*\{(?:aligned|align|gathered|gather\*?)\}")
_ARITY = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2)
_CLOSING = frozenset(")]}|‖⟩⌋⌉′!⋯")
_TIGHT = frozenset("|‖/.∂")
_LIMITS = {"msub": "munder", "msubsup": "munderover"}


class Faulty(ValueError):
    """The formula cannot be set. The text says why."""


def convert(latex: str, *, block: bool) -> Element:
    if len(latex) > LONGEST:
        raise Faulty(f"it is longer than {LONGEST:,} characters")
    if _MACRO.search(latex):  # a few nested macros expand without bound
        raise Faulty("it defines a macro, which is not supported")
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise Faulty("its braces do not match")
    try:
        math = convert_to_element(
            _ALIGNED.sub(r"\1{align*}", latex), display="block" if block else "inline"
        )
        _mend(math)
    except Faulty:
        raise
    except Exception as error:  # the converter's errors share no base class
        raise Faulty("it is incomplete, or nested too deeply") from error
    return math


def write(math: Element) -> str:
    return tostring(math, encoding="unicode", method="html")


def _mend(parent: Element) -> None:
    """The converter leaves entities and raw text mixed, and leaves TeX's spacing to MathJax."""
    if len(parent) != _ARITY.get(parent.tag, len(parent)):
        raise Faulty("a command lacks an argument")
    text = parent.text = html.unescape(parent.text or "")
    if parent.tag == "mi" and re.match(r"\\[A-Za-z]", text):
        raise Faulty(f"{text} is not a known command")
    if parent.tag == "mo" and (text in _TIGHT or (len(text) > 1 and text.isalpha())):
        parent.attrib |= {"lspace": "0", "rspace": "0"}
    for child in parent:
        _mend(child)
    if parent.tag in _LIMITS and parent[0].text in ("∑", "∏"):
        parent.tag = _LIMITS[parent.tag]  # within a line, the browser moves them back to the side
    if parent.tag in ("mrow", "mtd"):
        parent[:] = _spaced(list(parent))


def _spaced(row: list[Element]) -> list[Element]:
    spaced: list[Element] = []
    for item in row:
        before = spaced[-1] if spaced else None
        after_operator = before is not None and before.tag == "mo" and before.text not in _CLOSING
        if item.tag == "mo" and item.text in ("−", "+", "±") and (before is None or after_operator):
            item.set("form", "prefix")
        if before is not None and (
            (_is_word(before) and item.tag != "mo") or (_is_word(item) and not after_operator)
        ):
            spaced.append(Element("mspace", width="0.17em"))
        spaced.append(item)
    return spaced


def _is_word(item: Element) -> bool:
    """A function's name, such as cos."""
    return item.tag in ("mi", "mo") and len(item.text or "") > 1 and str(item.text).isalpha()
