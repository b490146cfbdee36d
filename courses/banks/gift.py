"""Moodle's GIFT. Escaped signs, and those inside formulas, are masked while it is taken apart."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import partial

from courses.banks import tables
from courses.banks.bank import Bank, Entry, Skip, Table, number
from courses.banks.tables import Option, Range
from courses.banks.texts import LONGEST_FORMULA, Texts, words

_SIGNS, _MASKS = "{}=~#:>", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6"
_MASK, _UNMASK = str.maketrans(_SIGNS, _MASKS), str.maketrans(_MASKS, _SIGNS)
_SPAN = f".{{1,{LONGEST_FORMULA}}}?"
_MASKED = re.compile(
    rf"(?P<math>\\\\?\({_SPAN}\\\)|\\\\?\[{_SPAN}\\\]|\$\${_SPAN}\$\$"
    r"|\$(?=[^$\n]*[\\^_])(?:[^$\n~]|\\~)++\$(?!\w))"
    r"|&#\w+;|\\(?P<escaped>[{}=~#:\\n])",
    re.DOTALL,
)
_FORM = re.compile(r"\s*\[(html|markdown|plain|moodle)\]", re.IGNORECASE)
_ANSWER = re.compile(r"([=~]?)\s*(?:%(-?[\d.]+)%)?([^#]*)#?(.*)", re.DOTALL)
_TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read(text: str, title: str, files: Mapping[str, bytes]) -> Bank:
    bank = Bank(title)
    for block in _blocks(text):
        if category := re.match(r"\$CATEGORY:(.*)", block, re.IGNORECASE):
            bank.heading = _plain(category[1])
            continue
        named = re.match("::(.*?)::", block, re.DOTALL)
        block = block[named.end() :] if named else block
        name = words(_plain(named[1] if named else _FORM.sub("", block).partition("{")[0]))
        bank.add(name, partial(_question, block, files))
    return bank


def _blocks(text: str) -> Iterator[str]:
    """Each question. A blank line ends one, unless its answers are still open."""
    text = re.sub(r"(?m)^[ \t]*//.*\n?", "", text)
    text = re.sub(r"(?im)^[ \t]*\$CATEGORY:.*", "\n\\g<0>\n", text)
    text = re.sub(r"(?<=[^\\]\})(\.?[ \t]*\n)(?=[ \t]*::)", "\\1\n", text)
    waiting = ""
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", text)):
        masked = _MASKED.sub(_masked, paragraph).strip()
        is_open = waiting.count("{") > waiting.count("}") and not re.match(r"::|[^}]*\{", masked)
        if is_open or re.fullmatch("::[^:]*::", waiting):
            masked = f"{waiting}\n{masked}"
        elif waiting:
            yield waiting
        waiting = masked
    if waiting:
        yield waiting


def _masked(found: re.Match[str]) -> str:
    if sign := found["escaped"]:
        return "\n" if sign == "n" else sign.translate(_MASK)
    if not (latex := found["math"]):
        return found[0].translate(_MASK)
    opened, closed = (len(re.findall(rf"(?<!\\)\{brace}", latex)) for brace in "{}")
    if opened != closed:  # it only looked like a formula
        return latex[0] + _MASKED.sub(_masked, latex[1:])
    if not opened:  # or else it is plain LaTeX, in which \{ is a brace to show
        # Moodle doubles each backslash. Where they are single, \neq and \\ are LaTeX's own.
        signs = r"{}=~#:\\n" if re.search(r"\\\\[a-zA-Z(\[]{2}|^\\\\", latex) else "{}=~#:"
        latex = re.sub(rf"\\([{signs}])", lambda each: each[1].replace("n", " "), latex)
    return latex.translate(_MASK)


def _plain(masked: str) -> str:
    return masked.translate(_UNMASK).strip()


class _Reader:
    def __init__(self, entry: Entry, files: Mapping[str, bytes], stem: str) -> None:
        self.entry, self.texts = entry, Texts(entry, files)
        self.form = found[1].lower() if (found := _FORM.match(stem)) else "moodle"

    def text(self, masked: str) -> str:
        own = _FORM.match(masked)
        form, masked = (own[1].lower(), masked[own.end() :]) if own else (self.form, masked)
        return self.texts.markdown(_plain(masked), "auto" if form == "moodle" else form)

    def key(self, answers: str) -> Table:
        if not answers:
            return {"type": "written"}
        if answers.startswith("#"):
            return self._numerical(answers[1:])
        truth, wrong, right = (*answers.split("#", 2), "", "")[:3]
        if (is_true := _TRUTH.get(truth.strip().upper())) is not None:
            sides = [(Decimal(100), self.text(right)), (Decimal(0), self.text(wrong))]
            options = [Option(str(each), *sides[each != is_true]) for each in (True, False)]
            return tables.one_choice(self.entry, options)
        parts = _parts(answers)
        if "~" not in answers and all("->" in text for _, text, _ in parts):
            pairs = [text.partition("->") for _, text, _ in parts]
            return tables.matching([(self.text(a), self.text(b)) for a, _, b in pairs])
        if "~" not in answers:
            typed = [Option(_plain(text), weight, self.text(why)) for weight, text, why in parts]
            return tables.short_text(self.entry, tables.without_wildcards(typed))
        options = [Option(self.text(text), weight, self.text(why)) for weight, text, why in parts]
        if any(each.weight >= tables.FULL for each in options):
            return tables.one_choice(self.entry, options)
        return tables.several_choices(self.entry, options)

    def _numerical(self, answers: str) -> Table:
        answers, _, otherwise = answers.partition("~")
        ranges = []
        for weight, text, why in _parts(answers):
            low, to, high = text.partition("..")
            middle, _, margin = text.partition(":")
            if to:
                ends = sorted([number(low), number(high)])
            else:
                ends = [number(middle) + way * abs(number(margin or "0")) for way in (-1, 1)]
            ranges.append(Range(ends[0], ends[1], weight, self.text(why)))
        key = tables.numerical(self.entry, ranges)
        rest = tables.remarks([Option("*", Decimal(0), self.text(otherwise.partition("#")[2]))])
        return key | {"explanation": f"{key['explanation']}\n\n{rest}".strip()}


def _question(block: str, files: Mapping[str, bytes], entry: Entry) -> Table:
    if "{" not in block and "}" not in block:
        raise Skip("It has no answers in braces, so it is a description and not a question.")
    if not (found := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", block)):
        raise Skip(r"It needs one pair of braces. Write others as \{ and \}, or add a blank line.")
    before, answers, after = found.groups()
    answers, _, general = answers.partition("####")
    stem = before if after.strip() in ("", ".") and before.rstrip()[-1:] in "?:.\ufdd5" else None
    if stem is None:
        stem = f"{before}_____{after}" if after.strip() else before
    reader = _Reader(entry, files, stem)
    return tables.question(reader.text(stem), reader.key(answers.strip()), reader.text(general))


def _parts(answers: str) -> list[tuple[Decimal, str, str]]:
    """The weight, text and feedback of each answer."""
    lines = [line.strip() for line in answers.splitlines()]
    one_a_line = sum(line.startswith(("=", "~")) for line in lines) > 1
    glued = re.search(r"\S=", answers) and re.search(r"(?:^|\s)=", answers) and "~" in answers
    if glued or (one_a_line and "~" in answers and any("=" in line[1:] for line in lines)):
        raise Skip(r"An = inside an answer would begin another right one. Write it as \=.")
    found = []
    for part in filter(str.strip, re.split("(?=[=~])", answers)):
        parsed = _ANSWER.fullmatch(part.strip())
        assert parsed
        mark, weight, text, feedback = parsed.groups()
        if not mark and "~" in answers:
            raise Skip("Its first answer begins with neither = nor ~.")
        found.append((number(weight or ("0" if mark == "~" else "100")), text, feedback))
    return found
