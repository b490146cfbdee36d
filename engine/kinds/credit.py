"""How far a wrong network got, measured from the best that a constant can do."""

from collections.abc import Mapping

from flint import fmpq


def fewest_missed(tally: Mapping[fmpq, int], tolerance: fmpq) -> int:
    """The fewest rows that one constant gets wrong, given how many rows want each value."""
    values = sorted(tally)
    best = within = start = 0
    for value in values:
        within += tally[value]
        while value - values[start] > 2 * tolerance:
            within -= tally[values[start]]
            start += 1
        best = max(best, within)
    return sum(tally.values()) - best


def progress(wrong: int, constant: int, things: str, allowed: int = 0) -> tuple[fmpq, str]:
    """0 at the `constant` errors that no constant beats, and 1 at the `allowed` errors."""
    if wrong >= constant:
        return fmpq(0), f"An output that never changes gets at least as many {things} right."
    reason = (
        f"Yours gets {wrong:,} of the {things} wrong, and an output that never changes gets "
        f"{constant:,} or more wrong."
    )
    return fmpq(constant - wrong, constant - allowed), reason
