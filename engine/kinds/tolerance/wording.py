"""The worst error and its place in words, with no more digits than it takes."""

from decimal import Context, Decimal

from flint import fmpq

from engine.kinds.tolerance.portfolio import HUGE
from engine.model import numbers
from engine.model.problem import Problem
from engine.solvers.intervals.intervals import ABOVE, End
from engine.solvers.polyhedra.cells import Coordinates
from engine.solvers.polyhedra.incumbent import Incumbent

_SHORT = 24  # characters in a fraction that a sentence shows in full


def worst_error(problem: Problem, incumbent: Incumbent, bound: End) -> tuple[str, str]:
    """`max_error`, and a sentence that says how well it is known and where it is."""
    if incumbent.low is ABOVE:
        return "inf", "The error grows without bound."
    if bound is ABOVE and incumbent.low > HUGE:
        return "inf", "The error grows beyond 1e300."
    if incumbent.at is None or not incumbent.low:
        measure = decimal(bound, problem.tolerance) if bound else "0"
        return measure, f"The error is at most {measure}."
    measure = decimal(incumbent.low, problem.tolerance)
    if bound == incumbent.low:
        measure, size = str(bound), brief(bound, problem.tolerance)
    elif bound <= incumbent.low * fmpq(10_001, 10_000):
        size = f"about {measure}"
    elif bound is ABOVE:
        size = f"at least {measure}"
    else:
        size = f"between {measure} and {decimal(bound, problem.tolerance)}"
    output = f" in `{problem.outputs[incumbent.output]}`" if len(problem.outputs) > 1 else ""
    how = "at" if incumbent.reached else "approached but not reached at"
    location = place(problem, incumbent.at, roughly=bound != incumbent.low)
    return measure, f"The worst error{output} is {size}, {how} {location}."


def place(problem: Problem, point: Coordinates, *, roughly: bool = False) -> str:
    values = [f"about {decimal(x, None)}" if roughly and x.q > 100 else brief(x) for x in point]
    pairs = [f"{name} = {value}" for name, value in zip(problem.inputs, values, strict=True)]
    return ", ".join(pairs if len(pairs) <= 8 else [*pairs[:6], "…"]).replace("= about", "≈")


def brief(value: fmpq, apart_from: fmpq | None = None) -> str:
    if value.height_bits() < 2000 and len(text := numbers.typed(value)) <= _SHORT:
        return text
    return f"about {decimal(value, apart_from)}"


def decimal(value: fmpq, apart_from: fmpq | None) -> str:
    """Six digits, or as many as it takes to stay on the value's side of `apart_from`."""
    top, bottom = Decimal(int(value.p)), Decimal(int(value.q))
    for digits in range(6, 61, 3):
        rounded = Context(prec=digits).divide(top, bottom)
        if not apart_from or not fmpq(1, 2) < value / apart_from < 2:
            break
        shown = fmpq(*rounded.as_integer_ratio())
        if value == apart_from or (shown - apart_from) * (value - apart_from) > 0:
            break
    return f"{rounded:g}"
