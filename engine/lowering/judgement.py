"""What it means for an input to be judged and for an output to be wrong, as expressions."""

from collections.abc import Iterable

from engine.model.numbers import ONE
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name, Number


def judged(problem: Problem) -> Expression:
    """True where the inputs lie in the domain and meet `where`."""
    conditions: list[Expression] = []
    for name, (low, high) in problem.domain.items():
        conditions += [
            Apply("<=", (Number(low), Name(name))),
            Apply("<=", (Name(name), Number(high))),
        ]
    if problem.where is not None:
        conditions.append(problem.where)
    return Apply("and", tuple(conditions)) if conditions else Number(ONE)


def reading(problem: Problem, output: Expression) -> Expression:
    """An output as the problem reads it: through the cutoff, if there is one."""
    return output if problem.cutoff is None else Apply("<=", (Number(problem.cutoff), output))


def misses(
    problem: Problem, got: Iterable[Expression], wanted: Iterable[Expression]
) -> list[Expression]:
    """For each output, true where it is further from its target than the tolerance."""
    found: list[Expression] = []
    limit = Number(problem.tolerance)
    for output, target in zip(got, wanted, strict=True):
        if problem.tolerance:
            error = Apply("+", (reading(problem, output), Apply("neg", (target,))))
            sides = (Apply("<", (limit, side)) for side in (error, Apply("neg", (error,))))
            found.append(Apply("or", tuple(sides)))
        else:
            found.append(Apply("!=", (reading(problem, output), target)))
    return found


def missed(problem: Problem, got: Iterable[Expression], wanted: Iterable[Expression]) -> Expression:
    """True where some output is wrong."""
    found = misses(problem, got, wanted)
    return Apply("or", tuple(found)) if len(found) > 1 else found[0]


def stand_ins(role: str, count: int) -> list[Name]:
    """Names for a network's outputs, say, that no signal of a problem can have."""
    return [Name(f"{role} {place}") for place in range(count)]
