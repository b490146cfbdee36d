"""What a student is told beyond the verdict."""

from engine.feedback.slips import TITLES as SLIP_TITLES

__all__ = ["SLIP_TITLES"]
