"""Telling a question bank's format by its content."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from courses import archives
from courses.banks import aiken, gift, moodle, qti
from courses.banks.bank import MOST_QUESTIONS, Bank
from courses.errors import Refused
from engine.language.text import decode, excerpt

MOST_BYTES, MOST_UNPACKED_BYTES, MOST_TAGS = 30 * 2**20, 100 * 2**20, 1_000_000
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|quiz\b|questestinterop\b)")
_FORMATS = "Give GIFT, Aiken, Moodle XML, or the zip of a Canvas quiz export (QTI 1.2)."


def read(filename: str, data: bytes) -> list[Bank]:
    if len(data) > MOST_BYTES:
        raise _refusal(f"A bank may have at most {MOST_BYTES // 2**20} MB.")
    title = " ".join(re.sub("[-_]", " ", PurePath(filename).stem).split()) or "Imported"
    if data.startswith(b"PK\3\4"):
        files = archives.unpack(data, limit=MOST_UNPACKED_BYTES, wanted=_is_wanted)
        banks = _of_archive(files, title)
    elif _XML.match(text := _text(data)):
        banks = _of_xml({filename: text}, {}, title)
    else:
        banks = _of_text(text, {}, title)
    count = sum(len(bank.entries) for bank in banks)
    if not count:
        raise _refusal(f"No question was found in this file. {_FORMATS}")
    if count > MOST_QUESTIONS:
        raise _refusal(f"A bank may have at most {MOST_QUESTIONS:,} questions.")
    return banks


def _is_wanted(name: str) -> bool:
    return not re.search(r"(^|/)(__MACOSX/|\.|$)", name)


def _of_archive(files: Mapping[str, bytes], title: str) -> list[Bank]:
    def texts(*suffixes: str) -> dict[str, str]:
        chosen = (name for name in files if name.lower().endswith(suffixes))
        return {name: _text(files[name]) for name in chosen if "web_resources/" not in name}

    banks = _of_xml(texts(".xml", ".qti"), files, title)
    return banks or [
        b for text in texts(".gift", ".txt").values() for b in _of_text(text, files, title)
    ]


def _of_text(text: str, files: Mapping[str, bytes], title: str) -> list[Bank]:
    answers = len(re.findall(r"(?i)(?<!\\)\{\s*(?:[=~#}]|(?:t|f|true|false)\s*[#}])", text))
    if len(aiken.KEY.findall(text)) > answers:
        return [aiken.read(text, title)]
    return [gift.read(text, title, files)] if answers or re.search(r"(?m)\}\.?\s*$", text) else []


def _of_xml(texts: Mapping[str, str], files: Mapping[str, bytes], title: str) -> list[Bank]:
    if sum(text.count("<") for text in texts.values()) > MOST_TAGS:
        raise _refusal(f"A bank may have at most {MOST_TAGS:,} tags.")
    roots = [_parsed(name, text) for name, text in texts.items()]
    quizzes = [root for root in roots if root.tag == "quiz" and root.find("question") is not None]
    return [moodle.read(root, title) for root in quizzes] + qti.read(roots, files, title)


def _parsed(name: str, text: str) -> Element:
    try:
        root = ElementTree.fromstring(text.strip())
    except DefusedXmlException:
        raise _refusal(f"{excerpt(name)} declares entities, which are not read.") from None
    except ParseError as error:
        raise _refusal(f"{excerpt(name)} is not sound XML: {error}.") from None
    level = [root]
    for _ in range(100):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        level = [child for element in level for child in element]
    if level:
        raise _refusal(f"{excerpt(name)} is nested more than 100 deep.")
    return root


def _text(data: bytes) -> str:
    try:
        return re.sub("\r\n?", "\n", decode(data)).lstrip("\ufeff")
    except ValueError:
        raise _refusal(f"This is not a text file. {_FORMATS}") from None


def _refusal(message: str) -> Refused:
    return Refused(message, field="file")
