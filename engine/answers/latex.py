"""LaTeX respelled as it is typed, with matrices as MATLAB's, keeping each line where it was."""

import re

_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\\cr(?![a-z])|\\\\(?:\[[0-9.]{1,6}(?:pt|ex|em|mm)\])?", ";"),
        (r"\\(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}|\$|\\[\[\]()]", ""),
        (r"\\(?:left|right|hline|displaystyle|q?quad)(?![a-z])|\\[,;:! ]|&(?= *+=)", ""),
        (r"\\phantom\{[^{}]*+\}|\\text\{ *+and *+\}|\\(?:mathbf|boldsymbol|bm|bf|vec) ", " "),
        (r"\\(?:math[a-z]{2}|boldsymbol|bm|text|vec|operatorname)\{(\\?\w++)\}", r"\1"),
        (r"\\geq?(?:slant)?(?![a-z])", ">="),
        (r"\\leq?(?:slant)?(?![a-z])", "<="),
        (r"\\begin\{array\}\{[lcr|]*+\}|\\begin\{(?:[pbBvV]|small)?matrix\*?\}(?:\[[lcr]\])?", "«"),
        (r"\\end\{\w++\*?\}", "»"),
        (r"\\(?:top|intercal)", "T"),
        (r"\\(?:cdot|times)(?![a-z])", "*"),
        (r"\\sigma(?![a-z])", "sigmoid"),
        (r"\\[cvdl]?dots", "..."),
        (r"\\[dt]?frac *+([0-9]) *+([0-9])", r"(\1/\2)"),
        (r"\\sqrt *+([0-9])", r"sqrt(\1)"),
        (r"\\[dt]?frac *+|\\(?=pi|sqrt|theta|tanh|sin|cos|max)", ""),
        (r"(?<=[A-Za-z])[_^]\{[(\[]?(\w++)[)\]]?\}|(?<=[A-Za-z])\^([0-9])", r"_\1\2"),
        (r"\} *+\{", ")/("),
        (r"\{", "("),
        (r"\}", ")"),
    )
]
_BODY = re.compile(r"«([^«»]*+)»")


def plain(text: str) -> str:
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    return _BODY.sub(_matrix, text)


def _matrix(body: re.Match[str]) -> str:
    entries = "".join(body[1].split()).replace("&", ",")
    return f"[{entries};]" + "\n" * body[1].count("\n")
