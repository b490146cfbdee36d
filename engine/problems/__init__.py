"""Problem files: TOML, with any data and reference answer beside it."""

from engine.problems.loading import as_text, load_problem, parse_problem, problem_files
from engine.problems.schema import Draw
from engine.problems.variants import Variant
from engine.problems.variants import draw as draw_variant

__all__ = [
    "Draw",
    "Variant",
    "as_text",
    "draw_variant",
    "load_problem",
    "parse_problem",
    "problem_files",
]
