"""A typed formula cut into words, where names side by side, as in `xy`, are separate words."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from engine.answers import latex
from engine.language import ambiguity, tokens
from engine.language.text import excerpt, listed, plain
from engine.model.errors import Rejected
from engine.model.numbers import Unreadable
from engine.teaching.formulas.terms import FUNCTIONS

LONGEST = 400
GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξρστφχψω"
}
RESERVED = frozenset({*FUNCTIONS, "pi", "ln"})
_ALIASES = {"ln": "log", "logistic": "sigmoid", "sigma": "sigmoid", "σ": "sigmoid", "√": "sqrt"}
_WORD = re.compile(rf"{tokens.NUMBER}|{tokens.NAME}|\*\*|[<>]=?|//|\S")
_LEFT_SIDE = re.compile(r"^[^=<>]*+=")
_COMMAND = re.compile(
    r"\\(?!(?:[dt]?frac|sqrt|left|right|cdot|times|[lg]eq?|math..|text|op))(?=[a-z])"
)


def function_named(name: str) -> str:
    """The function's usual name. Raises Unreadable."""
    if (usual := _ALIASES.get(name.lower(), name.lower())) not in FUNCTIONS:
        raise Unreadable(f"`{excerpt(name)}` is none of the functions: {', '.join(FUNCTIONS)}.")
    return usual


def stem_and_index(variable: str) -> tuple[str, str]:
    """`w_12` and `w12` are both a `w` with the index 12."""
    stem = re.split(r"[_\d]", variable)[0]
    return stem, variable[len(stem) :].lstrip("_")


def split(text: str, variables: Sequence[str]) -> list[str]:
    """Each name comes out as one of `variables`, a function, `pi` or `e`. Raises Unreadable."""
    if len(text) > LONGEST:
        raise Unreadable(f"A formula may have at most {LONGEST} characters.")
    text = _LEFT_SIDE.sub("", plain(text))  # dL/dw = …
    if "\\" in text or "{" in text or "$" in text:
        try:
            text = latex.plain(_COMMAND.sub(" ", text))
        except Rejected as error:
            raise Unreadable(str(error).removeprefix("Line 1: ")) from None
    ambiguity.check_exponents(text, variables)
    meanings = _meanings(variables)
    words: list[str] = []
    for word in _WORD.findall(text):
        if word.lower() in meanings or word.isidentifier():
            words += _names(word, meanings, variables)
        else:
            words.append(word)
    return words


def _meanings(variables: Sequence[str]) -> dict[str, str]:
    """Each spelling of a name, without underscores, and the name."""
    meanings = {name.replace("_", ""): name for name in (*FUNCTIONS, "pi", "e")} | _ALIASES
    for name in variables:
        stem, index = stem_and_index(name)
        for each in next((pair for pair in GREEK.items() if stem in pair), ()):
            meanings[(each + index).replace("_", "")] = name
    return meanings | {name.replace("_", ""): name for name in variables}


def _names(word: str, meanings: Mapping[str, str], variables: Sequence[str]) -> list[str]:
    """The fewest known names that spell `word`."""
    letters = word.replace("_", "")
    if letters not in meanings and meanings.get(letters.lower()) in FUNCTIONS:
        letters = letters.lower()  # ReLU
    spelled: dict[int, list[str]] = {0: []}
    for end in range(1, len(letters) + 1):
        ways = [
            [*names, meanings[letters[start:end]]]
            for start, names in spelled.items()
            if letters[start:end] in meanings
        ]
        if ways:
            spelled[end] = min(ways, key=len)
    if not letters or len(letters) not in spelled:
        raise Unreadable(
            f"`{excerpt(word)}` is neither a function nor one of the variables "
            f"({listed(variables)}). Write a power with ^."
        )
    return spelled[len(letters)]
