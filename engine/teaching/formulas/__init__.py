"""Formulas as answers: read from what a student types, and compared with a key."""

from engine.teaching.formulas.equivalence import DIGITS, Bounds, Comparison, check_key, compare
from engine.teaching.formulas.grammar import Formula, read
from engine.teaching.formulas.words import LONGEST, RESERVED, function_named

__all__ = [
    "DIGITS",
    "LONGEST",
    "RESERVED",
    "Bounds",
    "Comparison",
    "Formula",
    "check_key",
    "compare",
    "function_named",
    "read",
]
