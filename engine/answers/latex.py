"""LaTeX respelled as it is typed, with matrices as MATLAB's, keeping each line where it was."""

import re

from engine.model import limits
from engine.model.errors import Rejected

_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\\cr(?![a-z])|\\\\(?:\[[0-9.]{1,6}(?:pt|ex|em|mm)\])?", ";"),
        (r"\\(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}|\$|\\[\[\]()]", ""),
        (r"\\(?:left|right|hline|displaystyle|nonumber|notag)(?![a-z])|&(?= *+=)", ""),
        (r"\\(?:tag\*?|label)\{[^{}]*+\}|(?<=[0-9])\\,(?=[0-9]{3}(?![0-9]))|\\!", ""),
        (r"\\q?quad(?![a-z])|\\[,;: ]|\\phantom\{[^{}]*+\}|\\text\{ *+and *+\}", " "),
        (r"\\(?:mathbf|boldsymbol|bm|bf|vec) ", " "),
        (r"\\(?:math[a-z]{2}|boldsymbol|bm|text|vec|operatorname)\{(\\?\w++)\}", r"\1"),
        (r"\\geq?(?:slant)?(?![a-z])", ">="),
        (r"\\leq?(?:slant)?(?![a-z])", "<="),
        (r"\\begin\{array\}\{[lcr|]*+\}|\\begin\{(?:[pbB]|small)?matrix\*?\}(?:\[[lcr]\])?", "«"),
        (r"\\end\{\w++\*?\}", "»"),
        (r"\\(?:top|intercal)", "T"),
        (r"\\(?:cdot|times)(?![a-z])", "*"),
        (r"\\sigma(?![a-z])", "sigmoid"),
        (r"\\[cvdl]?dots", "..."),
        (r"\\(?=theta|tanh|sin|cos|max)", ""),
        (r"(?<=[A-Za-z])(?:_\{[(\[]?(\w++)[)\]]?\}|\^\{[(\[](\w++)[)\]]\})", r"_\1\2"),
    )
]
_RAISED = re.compile(r"(?<![\w\\])([A-Za-z]++)\^(?:\{(\w++)\}|([0-9]))( *+=(?!=))?")
_ARGUMENTS = {"\\frac": 2, "\\dfrac": 2, "\\tfrac": 2, "\\sqrt": 1}
_COMMAND = r"\\(?:[dt]?frac|sqrt|pi)(?![a-z])"
_STRUCTURE = re.compile(rf"[{{}}]|{_COMMAND}")
_ARGUMENT = re.compile(rf" *+({_COMMAND}|[{{A-Za-z0-9])")
_MIXED_NUMBER = re.compile(r"(?<![\w.^])[0-9]++ *+\\[dt]?frac(?: *+(?:\{[0-9 ]++\}|[0-9])){2}")
_BODY = re.compile(r"«([^«»]*+)»")
_SPACE_IN_A_NUMBER = re.compile(r"(?<=[0-9.])\s++(?=[0-9.])")


def plain(text: str) -> str:
    """Raises Rejected."""
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    if mixed := _MIXED_NUMBER.search(text):
        raise _fault(
            "A whole number before a fraction can mean their sum or their product. "
            "Write one fraction, or put + or \\cdot between them.",
            mixed,
        )
    return _BODY.sub(_matrix, _group(_labelled(text), 0, 0)[0])


def _labelled(text: str) -> str:
    """`W^1` is a name where a line defines it, and any other raised number is a power."""
    defined = {(each[1], each[2] or each[3]) for each in _RAISED.finditer(text) if each[4]}

    def spelling(raised: re.Match[str]) -> str:
        name = raised[1], raised[2] or raised[3]
        return "_".join(name) + (raised[4] or "") if name in defined else raised[0]

    return _RAISED.sub(spelling, text) if defined else text


def _group(text: str, start: int, depth: int) -> tuple[str, int]:
    """The text from `start` to the brace that closes its group, respelled, and where that ends."""
    parts = []
    while found := _STRUCTURE.search(text, start):
        parts.append(text[start : found.start()])
        if found[0] == "}":
            if not depth:
                raise _fault("A } closes a brace that was never opened.", found)
            return "".join(parts), found.end()
        part, start = _item(found[0], found, depth + 1)
        parts.append(part)
    if depth:
        raise Rejected("A { is never closed.")
    return "".join(parts) + text[start:], len(text)


def _item(word: str, found: re.Match[str], depth: int) -> tuple[str, int]:
    """A group, a character or a command with its arguments, as one factor, and where it ends."""
    if depth > limits.NESTING:
        raise _fault(f"This is nested more than {limits.NESTING} deep. Flatten it.", found)
    text, end = found.string, found.end()
    if word == "{":
        inner, end = _group(text, end, depth)
        return f"({inner})", end
    if word not in _ARGUMENTS:
        return word.lstrip("\\"), end
    arguments = []
    for _ in range(_ARGUMENTS[word]):
        if not (following := _ARGUMENT.match(text, end)):
            raise _fault(f"{word} lacks an argument. Put each one in braces.", found)
        argument, end = _item(following[1], following, depth + 1)
        arguments.append(argument)
    return ("sqrt({})" if word == "\\sqrt" else "({}/{})").format(*arguments), end


def _fault(message: str, found: re.Match[str]) -> Rejected:
    return Rejected(message, found.string.count("\n", 0, found.start()) + 1)


def _matrix(body: re.Match[str]) -> str:
    if _SPACE_IN_A_NUMBER.search(body[1]):
        raise _fault("Part a matrix's entries with & and its rows with \\\\.", body)
    entries = "".join(body[1].split()).replace("&", ",")
    return f"[{entries};]" + "\n" * body[1].count("\n")
