"""Problem files: TOML, with any data and reference answer beside it."""

from engine.problems.loading import as_text, load_problem, parse_problem, problem_files

__all__ = ["as_text", "load_problem", "parse_problem", "problem_files"]
