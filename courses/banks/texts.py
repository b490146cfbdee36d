"""A bank's HTML or plain text as Markdown, with its mathematics and images."""

import base64
import binascii
import hashlib
import html
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import nh3
from django.utils.text import slugify
from markdownify import MarkdownConverter

from courses.authoring import attachments
from courses.banks.bank import Entry, Skip
from engine.language.text import excerpt

MOST_TAGS, LONGEST_FORMULA = 2_000, 2_000
_SPAN = f"{{1,{LONGEST_FORMULA}}}?"
_MATH = re.compile(
    r"</?[a-zA-Z][^<>]*+>|\\\$"  # in which there is none
    rf"|\\\((?P<inline>.{_SPAN})\\\)|\\\[(?P<block>.{_SPAN})\\\]|\$\$(?P<double>.{_SPAN})\$\$"
    r"|\$(?P<single>(?=[^$\n]*[\\^_])[^$\n]++|[^$\s](?:[^$\n]*[^$\s])?)\$(?!\w)",
    re.DOTALL,
)
_MATHML = re.compile(r"<math\b.*?(?:</math>|\Z)", re.DOTALL)
_ANNOTATION = re.compile(r"<annotation\b[^<>]*tex[^<>]*>([^<]*)<", re.IGNORECASE)
_LAYOUT = re.compile(r"</?(?:br|span|p|div)\b[^<>]*>")
_MARKED_UP = re.compile(r"</\w+>|<(?:br|img|hr)\b[^<>]*>|&#?\w+;", re.IGNORECASE)
_NO_TAG = re.compile(r"<(?!/?[a-zA-Z][\w:]*+(?:\s*+/?>|\s++[\w:-]++\s*+=)|!)")
_MEDIA = re.compile(r"<(iframe|video|audio|object|embed|svg)\b", re.IGNORECASE)
_HELD = re.compile("(\\d?)\ufde0(\\d+)\ufde1(?=(\\d?))")
_DATA = re.compile(r"data:image/(png|jpeg|gif|webp|svg)[\w+]*;base64,(.*)", re.DOTALL)
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\ufde0\ufde1]")
_RAISED = str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+-−=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ᵢⱼₖₙ")
_cleaner = nh3.Cleaner(
    attributes={"a": {"href"}, "img": {"src", "alt", "title", "data-equation-content"}},
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)


class Texts(MarkdownConverter):
    """Converts the texts of one question. `files` are those that they may name, by path."""

    def __init__(self, entry: Entry, files: Mapping[str, bytes] | None = None) -> None:
        super().__init__(heading_style="atx", newline_style="backslash", table_infer_header=True)
        self.entry, self.files = entry, files or {}
        self.held: list[str] = []

    def markdown(self, text: str, form: str) -> str:
        """`form` is html, markdown, plain, or auto for plain text that may have tags."""
        text = _CONTROL.sub("", text)
        is_html = form == "html" or (form == "auto" and bool(_MARKED_UP.search(text)))
        if is_html:
            text = _MATHML.sub(self._mathml, text)
        text = _MATH.sub(lambda found: self._formula(found, is_html), text)
        if form == "markdown":
            link = r"(!?)\[([^\[\]]*)\]\(([^\s()]+)\)"
            return self._restored(re.sub(link, lambda found: self._link(*found.groups()), text))
        if not is_html:
            text = html.escape(re.sub(r" *\n\s*", "\n", text.strip()))
        if media := _MEDIA.search(text):
            raise Skip(f"It embeds <{media[1].lower()}>, which cannot be shown here.")
        if text.count("<") > MOST_TAGS:
            raise Skip(f"A text of it has over {MOST_TAGS:,} tags.")
        try:
            made = self.convert(_cleaner.clean(_NO_TAG.sub("&lt;", text)))
        except RecursionError:
            raise Skip("Its HTML is nested too deeply.") from None
        return self._restored(re.sub(r"(?<!\\)\\(?=\n\s*\n|\s*\Z)", "", made))

    def hold(self, markdown: str) -> str:
        """A token that comes through the conversion as `markdown`."""
        self.held.append(markdown)
        return f"\ufde0{len(self.held) - 1}\ufde1"

    def _restored(self, text: str) -> str:
        def restored(found: re.Match[str]) -> str:
            # Beside a digit a dollar is money, so a word joiner comes between them.
            before, after = ("\u2060" * bool(digit) for digit in (found[1], found[3]))
            return found[1] + before + self.held[int(found[2])] + after

        return _HELD.sub(restored, text).replace("\xa0", " ").strip()

    def _formula(self, found: re.Match[str], is_html: bool) -> str:
        if not found.lastgroup:
            return found[0]
        latex = found[found.lastgroup]
        if is_html:
            latex = html.unescape(_LAYOUT.sub(" ", latex))
        return self._math(latex, "$$" if found.lastgroup in ("block", "double") else "$")

    def _math(self, latex: str, fence: str = "$") -> str:
        return self.hold(f"{fence}{' '.join(latex.split())}{fence}") if latex.strip() else ""

    def _mathml(self, found: re.Match[str]) -> str:
        if not (latex := _ANNOTATION.search(found[0])):
            raise Skip("It has a formula in MathML with no LaTeX beside it.")
        return self._math(html.unescape(latex[1]))

    def _link(self, mark: str, label: str, address: str) -> str:
        if re.match("https?:|mailto:", address) and "/files/" not in address:
            if mark:
                self.entry.note("An image on another site is now a link to it.")
            return f"[{label or 'image'}](<{address}>)"
        name, data = self._file(address)
        suffix = PurePosixPath(name).suffix.lower()
        known = attachments.IMAGE_TYPES if mark else attachments.HANDOUT_TYPES
        if data and suffix in known and len(data) <= attachments.MAX_BYTES:
            stem, digest = slugify(PurePosixPath(name).stem)[:40], hashlib.sha256(data).hexdigest()
            path = f"figures/{stem}-{digest[:8]}{suffix}"
            self.entry.files[path] = data
            return f"{mark}[{label}]({path})"
        if mark:
            fault = "is over 1 MB, or of a type that is not shown" if data else "is not in the file"
            raise Skip(f"Its image {excerpt(name)} {fault}.")
        self.entry.note(f"Its link to {excerpt(name) or 'the platform'} is gone.")
        return label

    def _file(self, address: str) -> tuple[str, bytes | None]:
        if inline := _DATA.fullmatch(address):
            return f"image.{inline[1]}", decoded(inline[2])
        path = re.sub(r"^(?:\$[\w-]+\$|@@\w+@@)?[./]*", "", unquote(address.partition("?")[0]))
        found = [data for name, data in self.files.items() if f"/{name}".endswith(f"/{path}")]
        return path.rpartition("/")[2], self.files.get(path) or next(iter(found), None)

    def escape(self, text: str, parent_tags: Any) -> str:
        text = re.sub(r"[\\`*\[\]$~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)", r"\\\g<0>", text)
        text = re.sub(r"(?m)^(\s*)([#>]|[-+=](?=[-=\s]|$))", r"\1\\\2", text)
        return re.sub(r"(?m)^(\s*\d+)([.)](?:\s|$))", r"\1\\\2", text)

    def convert_img(self, el: Any, text: str, parent_tags: Any) -> str:
        source, label = el.get("src", ""), el.get("alt", "")
        if (latex := el.get("data-equation-content")) or "/equation_images/" in source:
            return self._math(latex or el.get("title") or label.removeprefix("LaTeX: "))
        return self._link("!", " ".join(re.sub(r"[\[\]\\]", "", label).split()), source)

    def convert_a(self, el: Any, text: str, parent_tags: Any) -> str:
        return self._link("", text, el["href"]) if el.get("href") and text.strip() else text

    def convert_sup(self, el: Any, text: str, parent_tags: Any) -> str:
        return _small(el.get_text().strip(), _RAISED) or f"^({text})" * bool(text.strip())

    def convert_sub(self, el: Any, text: str, parent_tags: Any) -> str:
        return _small(el.get_text().strip(), _LOWERED) or f"\\_({text})" * bool(text.strip())


def _small(text: str, letters: dict[int, int]) -> str:
    return text.translate(letters) if all(ord(each) in letters for each in text) else ""


def words(text: str) -> str:
    """Without tags: a name, or an option in a list."""
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", text)).split())


def decoded(text: str) -> bytes | None:
    try:
        return base64.b64decode(text)
    except (binascii.Error, ValueError):
        return None
