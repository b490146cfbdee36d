"""Where a grade stands. Only the first three have points."""

from grader import ledger

GRADED = "graded"
MISSING = "missing"  # nothing handed in by the deadline: zero
OPEN = "open"  # nothing handed in, and not yet due: zero, but not in the running total
PENDING = "pending"  # waits for the checker
REVIEW = "review"  # undecided, or our failure: waits for staff
EXCUSED = "excused"
HIDDEN = "hidden"  # not yet released, as a student sees it

# What stands in a cell that has no points.
WORDS = {
    HIDDEN: "not released",
    REVIEW: "needs review",
    PENDING: "being checked",
    EXCUSED: "excused",
}
UNKNOWN = (HIDDEN, REVIEW, PENDING)
ALL = (*UNKNOWN, GRADED, MISSING, OPEN, EXCUSED)

# Outcomes of an attempt.
SCORED = ledger.SCORED
IN_THE_QUEUE = frozenset({"queued", "running"})
NO_VERDICT = frozenset({"undecided", "failed"})


def combined(states: set[str]) -> str:
    """The state of an assignment whose problems have these."""
    return min(states, key=ALL.index)
