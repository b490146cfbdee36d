"""Linear feasibility, solved exactly by z3."""

from collections.abc import Sequence

from flint import fmpq

from engine.model import numbers
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.solvers.smt import solver
from engine.solvers.smt.smtlib import Script, number

Rows = Sequence[Sequence[fmpq]]


def solve(size: int, at_least_one: Rows, zero: Rows, budget: Budget) -> list[fmpq]:
    """Whole numbers, up to scale, whose products with the rows are as named, or [] if none are.

    With rows in `zero`, none of the numbers is negative.
    """
    script = Script(budget)
    unknowns = {symbol: script.variable(symbol) for symbol in (f"x{n}" for n in range(size))}
    for rows, claim in ((at_least_one, "(>= {} 1.0)"), (zero, "(= {} 0.0)")):
        for row in rows:
            terms = (f"(* {number(x)} {u})" for x, u in zip(row, unknowns, strict=True) if x)
            script.require(claim.format(f"(+ 0.0 {' '.join(terms)})"))
    for unknown in unknowns if zero else ():
        script.require(f"(>= {unknown} 0.0)")
    try:
        found = solver.solve(script, unknowns, budget)
    except Undecided:
        raise Undecided("There are too many points to solve for. Write the solution out.") from None
    return [*map(fmpq, numbers.whole(found.values())[0])] if found else []
