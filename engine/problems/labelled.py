"""The points of a `points` problem, and the goal that a network must meet on them."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.evaluate import exact
from engine.language import expressions
from engine.model import decimals
from engine.model.data import DataSet
from engine.model.errors import ProblemError
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.syntax import Name, Polygon
from engine.model.terms import LabelledPoint
from engine.problems import keys, npz, tables
from engine.problems.schema import Document

Points = Sequence[LabelledPoint]


def with_points(problem: Problem, document: Document, file: Callable[[str], bytes]) -> Problem:
    def read(key: str, source: str | list[list[str]]) -> Points:
        with keys.blaming(key):
            points = _parsed(problem, file(source) if isinstance(source, str) else source)
        if problem.where is not None and not (points := _judged(problem, points)):
            raise ProblemError("where", f"No point in {key} meets this condition.")
        if problem.classes and not all(
            label.q == 1 and 0 <= label < problem.classes
            for label in decimals.exact(np.unique(DataSet.of(points).y))
        ):
            last = problem.classes - 1
            raise ProblemError(key, f"Each label must be a class, a whole number from 0 to {last}.")
        return points

    source = document.data or document.points
    if source is None or (document.data and document.points):
        raise ProblemError("points", "Give either points or data, the name of a CSV or .npz file.")
    error = None
    if document.mean_squared_error is not None:
        error = keys.number("mean_squared_error", document.mean_squared_error, ZERO)
        for key in ("accuracy", "tolerance", "cutoff"):
            if getattr(document, key) is not None:
                raise ProblemError(key, "The goal is mean_squared_error, so leave this out.")
    return problem.but(
        points=read("data" if document.data else "points", source),
        held_out=read("held_out", document.held_out) if document.held_out else (),
        accuracy=keys.number("accuracy", document.accuracy or "1", ZERO, ONE),
        mean_squared_error=error,
    )


def _parsed(problem: Problem, source: bytes | list[list[str]]) -> Points:
    if isinstance(source, list):
        return tables.inline(source, problem.inputs, problem.outputs)
    if npz.recognise(source):
        return npz.read(source, len(problem.inputs), len(problem.outputs), problem.classes)
    return tables.read(source, problem.inputs, problem.outputs)


def _judged(problem: Problem, points: Points) -> Points:
    """The points that meet `where`. Only the inputs that it mentions are made exact."""
    assert problem.where is not None
    nodes = list(expressions.walk(problem.where))
    read = {node.name for node in nodes if isinstance(node, Name)}
    read.update(axis for node in nodes if isinstance(node, Polygon) for axis in node.axes)
    names = [name for name in problem.inputs if name in read]
    data = DataSet.of(points)
    rows = decimals.exact(data.x[:, [problem.inputs.index(name) for name in names]]).tolist()
    kept = [exact.judged(problem, [dict(zip(names, row, strict=True))]) for row in rows]
    if isinstance(points, DataSet):
        return DataSet(data.x[kept], data.y[kept])
    return tuple(point for point, keep in zip(points, kept, strict=True) if keep)
