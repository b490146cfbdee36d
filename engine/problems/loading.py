"""A problem's TOML file into a `Problem`. Every fault is a ProblemError that names its key."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from engine.language.text import decode
from engine.model import limits, terms
from engine.model.errors import ProblemError
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.terms import Kind
from engine.problems import claims, keys, labelled, network_table, npz, schema, variants
from engine.problems.schema import Document, Outline, SolutionTable

_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_OWN_KEYS = frozenset().union(*map(terms.keys, get_args(Kind)))


def load_problem(path: str | os.PathLike[str], seed: int = 0) -> Problem:
    """The problem in a file, with the variant that `seed` draws."""
    path = Path(path)
    with keys.blaming(""):
        text = decode(path.read_bytes())
    return _parse(text, path.parent, seed)


def parse_problem(text: str, files: Mapping[str, bytes] | None = None, seed: int = 0) -> Problem:
    """The problem in `text`. `files` holds the content of each name in `problem_files(text)`."""
    return _parse(text, files or {}, seed)


def problem_files(text: str) -> list[str]:
    """The files that a problem needs beside it, as relative paths."""
    outline = schema.validate(Outline, schema.load(text))
    solution = outline.solution.file if isinstance(outline.solution, SolutionTable) else None
    names = (outline.data, outline.held_out, solution)
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))


def _parse(text: str, files: Path | Mapping[str, bytes], seed: int) -> Problem:
    raw = schema.load(text)
    if varied := "variant" in raw:
        outline = schema.validate(Outline, raw)
        del raw["variant"]
        inputs = keys.names("inputs", outline.inputs, "x")
        raw = variants.draw(outline.variant or {}, inputs, seed).substitute(raw)
    document = schema.validate(Document, raw)
    for key in raw:
        if key in _OWN_KEYS and key not in terms.keys(document.kind):
            raise ProblemError(key, f"A {document.kind} problem does not take this key.")
    problem = claims.read(document)
    if problem.traits.goal == "labels":
        problem = labelled.with_points(problem, document, lambda name: _file(name, files))
    return replace(
        _with_solution(problem, document.solution, files),
        architecture=network_table.read(document.network, problem),
        partial_credit=keys.number("partial_credit", document.partial_credit or "0", ZERO, ONE),
        statement=document.statement,
        starter=document.starter or document.network.frozen or "",
        hints=tuple(document.hints or ()),
        varied=varied,
    )


def _file(name: str, files: Path | Mapping[str, bytes]) -> bytes:
    if isinstance(files, Path):
        if (files / name).stat().st_size > limits.DATA_BYTES:
            raise ValueError(
                f"A file beside a problem may have at most {limits.DATA_BYTES:,} bytes."
            )
        return (files / name).read_bytes()
    if name not in files:
        raise ValueError(f"There is no file {name} beside the problem.")
    return files[name]


def as_text(content: bytes) -> str | None:
    """The text of a file beside a problem, or None if it is saved data or a saved network."""
    if npz.recognise(content) or len(content) > 2 * limits.PROBLEM_BYTES:
        return None
    with suppress(ValueError):
        if not _CONTROL.search(text := decode(content)):
            return text
    return None


def _with_solution(
    problem: Problem, solution: SolutionTable | str, files: Path | Mapping[str, bytes]
) -> Problem:
    if isinstance(solution, str):
        return replace(problem, solution=solution) if solution else problem
    if solution.file and not solution.construction:
        with keys.blaming("solution.file"):
            content = _file(solution.file, files)
        answer = as_text(content) or content
        return replace(problem, solution=answer, solution_activations=solution.activations)
    if solution.file or not solution.construction:
        raise ProblemError("solution", "Give either a construction or a file.")
    if solution.activations:
        raise ProblemError("solution.activations", "Only a file needs its activations stated.")
    if solution.construction not in problem.traits.constructions:
        raise ProblemError("solution.construction", f"It does not suit a {problem.kind} problem.")
    return replace(problem, construction=solution.construction)
