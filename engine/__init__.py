"""Proves a small neural network right everywhere, or finds an input where it fails."""

from engine.model.errors import ProblemError
from engine.model.problem import Problem
from engine.problems import load_problem, parse_problem, problem_files
from engine.teaching.reference import reference_answer
from engine.verdict import Verdict
from engine.verification import verify

__all__ = [
    "Problem",
    "ProblemError",
    "Verdict",
    "load_problem",
    "parse_problem",
    "problem_files",
    "reference_answer",
    "verify",
]
