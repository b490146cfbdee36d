"""QTI 1.2 as Canvas writes it. Tags arrive here without their namespaces."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from django.utils.text import slugify

from courses.banks import tables
from courses.banks.bank import Bank, Entry, Skip, Table, number
from courses.banks.tables import Option, Range
from courses.banks.texts import Texts, words
from engine.language.text import excerpt

_GENERAL = {"general_fb": "", "correct_fb": "If you were right: "}
_GENERAL |= {"general_incorrect_fb": "If you were wrong: "}
_KINDS = {  # Common Cartridge's names
    "cc.multiple_choice": "multiple_choice",
    "cc.true_false": "multiple_choice",
    "cc.multiple_response": "multiple_answers",
    "cc.fib": "short_answer",
    "cc.essay": "essay",
}


def read(roots: Sequence[Element], files: Mapping[str, bytes], title: str) -> list[Bank]:
    """A bank for each quiz, and for each of Canvas's banks that no quiz draws from."""
    holders: dict[str, Element] = {}
    for root in (each for each in roots if each.tag == "questestinterop"):
        for holder in [*root.iter("assessment"), *root.iter("objectbank")] or [root]:
            # A course's export has each quiz twice, and Canvas's own copy says more.
            ident = holder.get("ident", str(len(holders)))
            if ident not in holders or _richness(holder) > _richness(holders[ident]):
                holders[ident] = holder
    drawn = {(each.text or "").strip() for root in roots for each in root.iter("sourcebank_ref")}
    settings = {each.get("identifier"): each for each in roots if each.tag == "quiz"}
    banks = []
    for ident, holder in holders.items():
        if ident not in drawn:
            bank = Bank(holder.get("title") or _fields(holder).get("bank_title") or title)
            _fill(bank, holder, holders, files)
            bank.settings = _settings(holder, settings.get(ident))
            banks.append(bank)
    return banks


def _richness(holder: Element) -> int:
    return sum(1 + ("question_type" in _fields(item)) for item in holder.iter("item"))


def _fields(element: Element) -> dict[str, str]:
    found = [*element.findall("qtimetadata/*"), *element.findall("itemmetadata/qtimetadata/*")]
    return {
        e.findtext("fieldlabel", "").strip(): e.findtext("fieldentry", "").strip() for e in found
    }


def _settings(holder: Element, meta: Element | None) -> Table:
    """Not its dates, which are last term's."""
    fields = _fields(holder)
    given = {each.tag: (each.text or "").strip() for each in (() if meta is None else meta)}
    limits = {"max_attempts": "cc_maxattempts", "time_limit": "qmd_timelimit"}
    found: Table = {
        key: int(text)
        for key, label in limits.items()
        if re.fullmatch(r"[1-9]\d{0,2}", text := fields.get(label, ""))
    }
    if given.get("scoring_policy") == "keep_latest":
        found["counts"] = "latest"
    if given.get("shuffle_answers") == "false":
        found["shuffle"] = False
    return found | {"description": words(given.get("description", ""))[:5000] or None}


def _fill(
    bank: Bank, holder: Element, holders: Mapping[str, Element], files: Mapping[str, bytes]
) -> None:
    parents = {child: parent for parent in holder.iter() for child in parent}
    groups: dict[Element, tuple[str, str]] = {}  # the pool, and the points of each question
    for element in holder.iter():
        items, group = [element] * (element.tag == "item"), groups.get(parents.get(element, holder))
        if (selection := element.find("selection_ordering/selection")) is not None and (
            (count := selection.findtext("selection_number", "").strip()[:4]).isdecimal()
        ):
            pool = f"{slugify(element.get('title', ''))[:40].strip('-_') or 'group'}"
            pool += f"-{len(groups) + 1}" * (pool in bank.pools)
            bank.pools[pool] = int(count)
            groups[element] = group = pool, selection.findtext(".//points_per_item", "")
            source = holders.get(selection.findtext(".//sourcebank_ref", "").strip())
            items = [] if source is None else list(source.iter("item"))
        elif element.tag == "bankentry_item":
            bank.add("A question in one of Canvas's banks", _elsewhere)
        for item in items:
            name = words(item.findtext("presentation//mattext", ""))
            if not re.fullmatch(r"(Unnamed )?Question ?\d*|", item.get("title", "")):
                name = item.get("title", "")
            entry = bank.add(name, partial(_question, item, files, group[1] if group else ""))
            entry.pool = group[0] if group else ""


def _elsewhere(_: Entry) -> Table:
    raise Skip("The export only names it. Export the bank that holds it.")


class _Rule(NamedTuple):
    """What happens if a condition holds."""

    condition: Element
    score: Decimal
    feedback: list[str]

    def wanted(self, response: str | None = None) -> Iterator[str]:
        """The answers that it asks for. Those under <not> are the ones that must be absent."""
        denied = {each for negation in self.condition.iter("not") for each in negation.iter()}
        for each in self.condition.iter("varequal"):
            if each not in denied and response in (None, each.get("respident")):
                yield (each.text or "").strip()


def _question(item: Element, files: Mapping[str, bytes], points: str, entry: Entry) -> Table:
    reader, fields = _Reader(item, entry, Texts(entry, files)), _fields(item)
    kind = fields.get("question_type", "").removesuffix("_question")
    kind = kind or _KINDS.get(fields.get("cc_profile", "").rpartition(".")[0]) or reader.evident()
    parts = [*item.findall("presentation/material"), *item.findall("presentation/flow/material")]
    key, stem = reader.key(kind), "\n\n".join(map(reader.text, parts))
    for name, mark in reader.marks.items():
        stem = stem.replace(reader.texts.markdown(f"[{name}]", "plain"), mark)
        stem = stem.replace(f"[{name}]", mark) if mark.startswith("<<") else stem  # in a formula
    said = [lead + text for name, lead in _GENERAL.items() if (text := reader.feedback.get(name))]
    said += [text for name, text in reader.feedback.items() if name not in reader.placed]
    worth = points or fields.get("points_possible") or fields.get("cc_weighting") or "1"
    return tables.question(stem, key, *said) | {"points": round(number(worth), 2)}


class _Reader:
    def __init__(self, item: Element, entry: Entry, texts: Texts) -> None:
        self.item, self.entry, self.texts = item, entry, texts
        self.responses = list(item.iter("response_lid"))
        self.feedback = {
            each.get("ident", ""): self.text(each) for each in item.iter("itemfeedback")
        }
        self.placed = set(_GENERAL)
        self.marks: dict[str, str] = {}  # what replaces each [name] in its text
        self.rules = [
            _Rule(
                condition,
                sum((_score(each) for each in rule.findall("setvar")), Decimal(0)),
                [each.get("linkrefid", "") for each in rule.findall("displayfeedback")],
            )
            for rule in item.iter("respcondition")
            for condition in rule.findall("conditionvar")
        ]
        self.best = max((rule.score for rule in self.rules), default=Decimal(0))

    def text(self, holder: Element | None) -> str:
        if holder is None:
            return ""
        if holder.find(".//matimage") is not None:
            raise Skip("It has an image outside its HTML, which Canvas does not write.")
        parts = [
            self.texts.markdown(
                _content(each), "html" if "html" in each.get("texttype", "") else "plain"
            )
            for each in holder.iter("mattext")
        ]
        return "\n\n".join(filter(None, parts))

    def evident(self) -> str:
        """The type, where the file does not name it."""
        if len(self.responses) == 1:
            several = self.responses[0].get("rcardinality") == "Multiple"
            return "multiple_answers" if several else "multiple_choice"
        return "unnamed"

    def key(self, kind: str) -> Table:
        entry = self.entry
        match kind:
            case "multiple_choice" | "true_false" if len(self.responses) == 1:
                return tables.one_choice(entry, self._options(self.responses[0]))
            case "multiple_answers" if len(self.responses) == 1:
                options = self._options(self.responses[0])
                share = Decimal(100) / (sum(each.weight > 0 for each in options) or 1)
                shared = [e._replace(weight=share if e.weight > 0 else -share) for e in options]
                return tables.several_choices(entry, shared)
            case "short_answer":
                typed = dict.fromkeys(text for rule in self.rules for text in rule.wanted())
                return tables.short_text(entry, [self._option(text, text, None) for text in typed])
            case "fill_in_multiple_blanks" | "multiple_dropdowns":
                return self._blanks(typed=kind == "fill_in_multiple_blanks")
            case "matching":
                return self._matching()
            case "numerical":
                ranges = [found for rule in self.rules if (found := self._range(rule))]
                return tables.numerical(entry, ranges)
            case "calculated":
                return self._calculated()
            case "essay" | "file_upload":
                return {"type": "written"}
            case "text_only":
                raise Skip("It is a description and not a question.")
        raise Skip(f"There is no type of question here like “{excerpt(kind)}”.")

    def _said(self, rules: Sequence[_Rule]) -> str:
        names = dict.fromkeys(n for rule in rules for n in rule.feedback if n not in _GENERAL)
        self.placed.update(names)
        return "\n\n".join(filter(None, map(self.feedback.get, names)))

    def _option(self, text: str, ident: str, response: str | None) -> Option:
        rules = [rule for rule in self.rules if ident in rule.wanted(response)]
        score = max((rule.score for rule in rules), default=Decimal(0))
        return Option(text, 100 * score / (self.best or 1), self._said(rules))

    def _options(self, response: Element, *, typed: bool = False) -> list[Option]:
        return [
            self._option(
                label.findtext(".//mattext", "").strip() if typed else self.text(label),
                label.get("ident", ""),
                response.get("ident") if len(self.responses) > 1 else None,
            )
            for label in response.iter("response_label")
        ]

    def _blanks(self, *, typed: bool) -> Table:
        found, said = {}, []
        for response in self.responses:
            name = response.findtext("material/mattext", "").strip()
            options = [  # each earns a share, which rounding makes unequal
                each._replace(weight=Decimal(100 * (typed or each.weight > 0)))
                for each in self._options(response, typed=True)
                if each.text
            ]
            # Canvas lists every spelling that it accepts, and scores only the first.
            key = {"answers": tables.accepted(self.entry, options)} if typed else None
            found[tables.variable(name)] = key or tables.picked(self.entry, options)
            self.marks[name] = f"[[{tables.variable(name)}]]"
            said.append(tables.remarks(options))
        return tables.blanks(found, *said)

    def _matching(self) -> Table:
        pairs, offered = [], []
        for response in self.responses:
            prompt, options = self.text(response.find("material")), self._options(response)
            right = [each.text for each in options if each.weight > 0]
            if len(right) != 1:
                raise Skip(f"“{excerpt(prompt)}” has {len(right)} matches, and needs one.")
            if not prompt:
                self.entry.note("Its empty rows are left out.")
            pairs.append((prompt, right[0]))
            offered += [("", each.text) for each in options]
        return tables.matching([*pairs, *offered])

    def _range(self, rule: _Rule) -> Range | None:
        def bounds(*tags: str) -> list[Decimal]:
            return [number(each.text) for each in rule.condition.iter() if each.tag in tags]

        low, high = bounds("vargte", "vargt"), bounds("varlte", "varlt")
        exact = [number(each) for each in rule.wanted()]
        if not (low or high or exact):
            return None
        if len(low) != len(high) or len(low) > 1 or len(exact) > 1:
            raise Skip("What it accepts is not one number or one range.")
        if low and exact and not low[0] <= exact[0] <= high[0]:
            raise Skip("Its exact answer lies outside its own range.")
        if bounds("vargt", "varlt"):
            self.entry.note("Both ends of its range now count as right.")
        weight = 100 * rule.score / (self.best or 1)
        return Range((low or exact)[0], (high or exact)[0], weight, self._said([rule]))

    def _calculated(self) -> Table:
        """With the answers that Canvas worked out, so that its formulas need not be read."""
        sets = []
        for each in self.item.iter("var_set"):
            values = {v.get("name", ""): f"{number(v.text):f}" for v in each.findall("var")}
            self.marks |= {name: f"<<v_{tables.variable(name)}>>" for name in values}
            named = {tables.variable(name): value for name, value in values.items()}
            sets.append(named | {"right_answer": f"{number(each.findtext('answer')):f}"})
        tolerance = self.item.findtext(".//answer_tolerance", "").strip() or "0"
        return tables.calculated(sets, "v_right_answer", tolerance)


def _score(change: Element) -> Decimal:
    return -number(change.text) if change.get("action") == "Subtract" else number(change.text)


def _content(text: Element) -> str:
    if len(text):
        raise Skip("Its HTML is not escaped, as Canvas would have it.")
    return text.text or ""
