"""Work is counted in steps, never seconds, so that every machine stops at the same place."""

from engine.model.errors import Undecided

# A step is about one exact operation on small numbers, near a microsecond.
FULL = 20_000_000
QUICK = 200_000


def effort(bits: int, *, whole: bool = False) -> int:
    """The steps that one operation costs on numbers this long. Fractions pay for cancelling."""
    return 1 + bits // (512 if whole else 128) + bits * bits // 800_000


class Budget:
    __slots__ = ("left",)

    def __init__(self, steps: int = FULL) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise Undecided("The work budget ran out before a proof or a failing input was found.")
