"""What a problem claims of a right network: its targets, and where and how closely they hold."""

from collections.abc import Sequence

from flint import fmpq

from engine.model import terms
from engine.model.errors import ProblemError
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.problems import fairness, keys, schema, targets
from engine.problems.schema import Document

# TOML gives a key to the table above it, where these would pass for the name of a signal.
_STRAYS = frozenset(
    {"where", "tolerance", "margin", "cutoff", "partial_credit", "statement", "solution"}
    | {"max_units", "max_depth", "max_width", "max_fan_in", "mcculloch_pitts"}
    | {"min_depth", "max_parameters"}
)


def read(document: Document) -> Problem:
    inputs = keys.names("inputs", document.inputs, "x")
    traits = terms.record(document.kind).traits
    key = "target" if traits.goal == "target" else "outputs"
    if not (named := document.outputs or list(document.target or ())):
        raise ProblemError(key, "This key is required, with at least one output.")
    outputs = keys.names(key, named, "y" if traits.goal == "claim" else "out", taken=inputs)
    keys.names("state", list(document.state or ()), "", taken=inputs + outputs)
    tables = {"state": document.state or {}, "target": document.target or {}}
    for table, signals in tables.items():
        for name in signals:
            if name in _STRAYS:
                raise ProblemError(f"{table}.{name}", schema.misplaced(name))
    texts = {f"{key}.{name}": text for key, table in tables.items() for name, text in table.items()}
    if document.where is not None:
        texts["where"] = document.where
    trees = targets.Definitions(inputs, texts, timed=traits.inputs == "ticks")
    margin, cutoff, values = document.margin, document.cutoff, document.values
    problem = Problem(
        title=document.title,
        kind=document.kind,
        inputs=inputs,
        outputs=outputs,
        target={name: trees[f"target.{name}"] for name in tables["target"]},
        state={name: trees[f"state.{name}"] for name in tables["state"]},
        where=trees["where"] if "where" in texts else None,
        domain=_domain(document.domain or {}, inputs),
        values=(ZERO, ONE) if values is None else _values(values),
        tolerance=keys.number("tolerance", document.tolerance, ZERO)
        if document.tolerance
        else ZERO,
        margin=None if margin is None else keys.number("margin", margin, ZERO),
        cutoff=None if cutoff is None else keys.number("cutoff", cutoff),
        classes=document.classes,
        ticks=document.ticks,
    )
    if traits.goal == "claim":
        claim = targets.claim(document.claim, inputs, outputs)
        problem = problem.but(claim=claim, claim_text=" ".join(str(document.claim).split()))
    if problem.classes:
        _refuse_beside_classes(document, outputs)
    targets.examine(problem, trees.rounded)
    fairness.examine(problem)
    return problem


def _refuse_beside_classes(document: Document, outputs: Sequence[str]) -> None:
    if len(outputs) != 1:
        raise ProblemError("classes", "Give one target or label column, the number of the class.")
    for key in ("cutoff", "tolerance", "mean_squared_error"):
        if getattr(document, key) is not None:
            raise ProblemError(key, "With classes the largest output answers, so leave this out.")


def _values(texts: list[str]) -> tuple[fmpq, ...]:
    values = sorted(keys.number("values", text) for text in texts)
    if len(values) < 2 or len(set(values)) < len(values):
        raise ProblemError("values", "List two or more different values, such as [-1, 1].")
    return tuple(values)


def _domain(table: dict[str, list[str]], inputs: Sequence[str]) -> dict[str, tuple[fmpq, fmpq]]:
    domain = {}
    for name, bounds in table.items():
        key = f"domain.{name}"
        if name not in inputs:
            raise ProblemError(key, "This is not an input.")
        low, high = domain[name] = keys.number(key, bounds[0]), keys.number(key, bounds[1])
        if low > high:
            raise ProblemError(key, "Give the lower bound first.")
    return domain
