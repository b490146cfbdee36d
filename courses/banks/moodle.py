"""Moodle XML."""

import html
import re
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import Element

from courses.banks import tables
from courses.banks.bank import Bank, Entry, Skip, Table, number
from courses.banks.tables import Option, Range
from courses.banks.texts import Texts, decoded, words
from engine.language.text import excerpt

_FORMS = {"html": "html", "markdown": "markdown", "plain_text": "plain"}
_COMBINED = {"correctfeedback": "If you were right", "incorrectfeedback": "If you were wrong"}
_COMBINED |= {"partiallycorrectfeedback": "If you were partly right", "hint": "A hint"}
_GAP = re.compile(r"\{(\d*):([A-Z_]+):((?:\\.|[^\\}])*)\}", re.DOTALL)
_GAP_ANSWER = re.compile(r"(=?)(?:%(-?[\d.]+)%)?((?:\\.|&#|[^\\#])*)#?(.*)", re.DOTALL)


def read(root: Element, title: str) -> Bank:
    bank = Bank(title)
    for element in root.iter("question"):
        if element.get("type") == "category":
            bank.heading = _said(element, "category")
        else:
            bank.add(words(_said(element, "name")), partial(_question, element))
    return bank


def _said(element: Element, path: str) -> str:
    """The text of an element, which may lie in a <text> of its own."""
    found = element.find(f"{path}/text")
    return ((element.findtext(path) if found is None else found.text) or "").strip()


def _is_on(element: Element, path: str, default: str = "0") -> bool:
    return (_said(element, path) or default).lower() in ("1", "true")


def _question(element: Element, entry: Entry) -> Table:
    files = {
        f"{each.get('path', '')}{each.get('name')}".lstrip("/"): decoded(each.text or "") or b""
        for each in element.iter("file")
    }
    if old := decoded(_said(element, "image_base64")):
        files[_said(element, "image")] = old
    reader = _Reader(element, entry, Texts(entry, files))
    key = reader.key(element.get("type", ""))
    stem = reader.text(element.find("questiontext"))
    if image := _said(element, "image"):
        stem += "\n\n" + reader.texts.markdown(f'<img src="{html.escape(image)}">', "html")
    said = [reader.text(element.find("generalfeedback"))]
    for tag, lead in _COMBINED.items():
        said += [f"{lead}: {text}" for each in element.findall(tag) if (text := reader.text(each))]
    if reader.text(element.find("graderinfo")):
        entry.note("Its notes for graders are left out, since students would see them.")
    points = reader.points or number(_said(element, "defaultgrade") or "1")
    table = tables.question(stem, key, *map(reader.filled, said))
    return table | {"text": reader.filled(table["text"]), "points": round(points, 2)}


class _Reader:
    def __init__(self, element: Element, entry: Entry, texts: Texts) -> None:
        self.element, self.entry, self.texts = element, entry, texts
        self.points = Decimal(0)  # where its parts have their own
        self.variables: list[str] = []
        self.gaps: list[str] = []

    def text(self, holder: Element | None) -> str:
        if holder is None:
            return ""
        text = self.texts.markdown(_said(holder, "."), _FORMS.get(holder.get("format", ""), "auto"))
        for name in self.gaps:
            text = text.replace(rf"\[\[{name}\]\]", f"[[{name}]]")
        return text

    def filled(self, text: str) -> str:
        """With `{x}` and `{=2*{x}}` as a variant's values."""
        if not self.variables:
            return text
        text = re.sub(
            r"\{=((?:[^{}]|\{[^{}]*\})*)\}",
            lambda found: f"<<{self._formula(found[1].replace(chr(92), ''))}>>",
            text,
        )
        for name in self.variables:
            text = text.replace(f"{{{name}}}", f"<<v_{tables.variable(name)}>>")
        return text

    def key(self, kind: str) -> Table:
        entry, element = self.entry, self.element
        match kind:
            case "multichoice" if not _is_on(element, "single", "true"):
                return tables.several_choices(entry, self._options(typed=False))
            case "multichoice":
                return tables.one_choice(entry, self._options(typed=False))
            case "truefalse":
                options = [each._replace(text=each.text.title()) for each in self._options()]
                return tables.one_choice(entry, options)
            case "shortanswer" if _is_on(element, "usecase"):
                raise Skip("Its answer depends on letter case, which is ignored here.")
            case "shortanswer":
                return tables.short_text(entry, tables.without_wildcards(self._options()))
            case "numerical":
                return self._numerical()
            case "calculated" | "calculatedsimple":
                return self._calculated()
            case "matching" | "match":
                rows = element.findall("subquestion")
                plain = partial(self.texts.markdown, form="plain")
                return tables.matching([(self.text(r), plain(_said(r, "answer"))) for r in rows])
            case "cloze" | "multianswer":
                return self._cloze()
            case "gapselect" | "ddwtos":
                return self._missing_words()
            case "essay":
                return {"type": "written"}
            case "description":
                raise Skip("It is a description and not a question.")
        raise Skip(f"There is no type of question here like Moodle's “{excerpt(kind)}”.")

    def _options(self, *, typed: bool = True) -> list[Option]:
        return [
            Option(
                _said(each, ".") if typed else self.text(each),
                number(each.get("fraction") or _said(each, "fraction") or "0"),
                self.text(each.find("feedback")),
            )
            for each in self.element.findall("answer")
        ]

    def _units(self) -> None:
        units = self.element.findall("units/unit")
        if units and _said(self.element, "unitgradingtype") not in ("", "0"):
            raise Skip("It grades the unit of the answer.")
        if units:
            unit = excerpt(_said(units[0], "unit_name"))
            self.entry.note(f"Its answer is now a bare number, in {unit}. Say so in its text.")

    def _numerical(self) -> Table:
        self._units()
        ranges, otherwise = [], []
        for each, option in zip(self.element.findall("answer"), self._options(), strict=True):
            if option.text == "*" and option.weight <= 0:
                otherwise.append(option)
            else:
                ranges.append(_range(option, _said(each, "tolerance")))
        key = tables.numerical(self.entry, ranges)
        return key | {"explanation": tables.remarks([*ranges, *otherwise])}

    def _calculated(self) -> Table:
        self._units()
        columns = {
            _said(each, "name"): {
                _said(item, "number"): f"{number(_said(item, 'value')):f}"
                for item in each.iter("dataset_item")
            }
            for each in self.element.iter("dataset_definition")
        }
        self.variables = list(columns)
        sets = [
            {tables.variable(name): values[row] for name, values in columns.items()}
            for row in next(iter(columns.values()), {})
            if all(row in values for values in columns.values())
        ]
        options = self._options()
        if len(formulas := tables.accepted(self.entry, options)) > 1:
            raise Skip("It accepts several formulas.")
        answer = self.element.findall("answer")[[o.text for o in options].index(formulas[0])]
        margin, kind = number(_said(answer, "tolerance") or "0"), _said(answer, "tolerancetype")
        if kind == "3" and margin:
            raise Skip("Its tolerance is geometric.")
        tolerance = f"{margin:f}" if kind == "2" else f"{(100 * margin).normalize():f}%"
        said = self.filled(tables.remarks(options))
        return tables.calculated(sets, self._formula(formulas[0]), tolerance) | {
            "explanation": said
        }

    def _formula(self, formula: str) -> str:
        """Moodle's formulas are PHP, in which ^ and % mean something else."""
        if re.search(r"[\^%?&|]", formula):
            raise Skip(f"Its formula “{excerpt(formula)}” has an operator that differs here.")
        formula = re.sub(r"\{([^{}]+)\}", lambda found: f"v_{tables.variable(found[1])}", formula)
        formula = formula.replace("pi()", "pi")
        inner = r"((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)"
        while (powered := re.sub(rf"\bpow\({inner},{inner}\)", r"((\1)^(\2))", formula)) != formula:
            formula = powered
        return formula

    def _cloze(self) -> Table:
        found, said, weights = dict[str, Table](), list[str](), list[Decimal]()

        def blank(gap: re.Match[str]) -> str:
            options = [self._gap_option(each) for each in re.split(r"(?<!\\)~", gap[3]) if each]
            found[name := f"gap{len(found) + 1}"] = self._gap(gap[2], options)
            said.append(tables.remarks(options))
            weights.append(number(gap[1] or "1"))
            return f"[[{name}]]"

        for text in self.element.findall("questiontext/text"):
            text.text = _GAP.sub(blank, text.text or "")
        if not found:
            raise Skip("Its text has no embedded answer that can be read.")
        if len(set(weights)) > 1:
            self.entry.note("Its blanks now earn equal shares.")
        self.gaps, self.points = list(found), sum(weights, Decimal(0))
        return tables.blanks(found, *said)

    def _gap_option(self, written: str) -> Option:
        parsed = _GAP_ANSWER.fullmatch(written.strip())
        assert parsed
        text, feedback = (re.sub(r'\\([}#~/"\\])', r"\1", each) for each in parsed.groups()[2:])
        weight = number(parsed[2] or ("100" if parsed[1] else "0"))
        return Option(words(text), weight, self.texts.markdown(feedback, "auto"))

    def _gap(self, kind: str, options: list[Option]) -> Table:
        if kind in ("SHORTANSWER", "SA", "MW"):
            return {"answers": tables.accepted(self.entry, tables.without_wildcards(options))}
        if kind in ("NUMERICAL", "NM"):
            numbers = [each for each in options if each.text != "*" or each.weight > 0]
            return tables.middle(self.entry, [_range(each) for each in numbers], "number")
        if re.fullmatch(r"MULTICHOICE(_[VH]?S?)?|MC[VH]?S?", kind):
            return tables.picked(self.entry, options)
        raise Skip(f"There is no blank here like Moodle's {excerpt(kind)}.")

    def _missing_words(self) -> Table:
        boxes = [*self.element.findall("selectoption"), *self.element.findall("dragbox")]
        choices = [(words(_said(each, ".")), _said(each, "group")) for each in boxes]
        found: dict[str, Table] = {}

        def blank(gap: re.Match[str]) -> str:
            if not 1 <= int(gap[1]) <= len(choices):
                raise Skip(f"Its blank {gap[0]} names no choice.")
            right, group = choices[int(gap[1]) - 1]
            # In the file's order the right choices would tend to come first.
            offered = sorted({text for text, own in choices if own == group and text})
            found[name := f"gap{len(found) + 1}"] = {"options": offered, "answers": [right]}
            return f"[[{name}]]"

        for text in self.element.findall("questiontext/text"):
            text.text = re.sub(r"\[\[(\d{1,4})\]\]", blank, text.text or "")
        self.gaps = list(found)
        return tables.blanks(found)


def _range(option: Option, tolerance: str = "") -> Range:
    middle, _, margin = option.text.partition(":")
    value, half = number(middle), abs(number(margin or tolerance or "0"))
    return Range(value - half, value + half, option.weight, option.feedback)
