"""Questions whose numbers can be drawn anew for each student."""

from abc import abstractmethod
from contextlib import suppress
from typing import Any, Self

from courses.questions.base import Question
from engine import ProblemError
from engine.problems import Draw, Variant, draw_variant

VARIANTS_TRIED = 100


class Varied(Question):
    variant: dict[str, Draw | list[str] | str] = {}  # as in a problem file

    @abstractmethod
    def worked_out(self, variant: Variant) -> dict[str, Any]:
        """The fields that depend on the values drawn. Raises ValueError."""

    def check(self) -> None:
        for seed in range(VARIANTS_TRIED if self.variant else 1):
            self._draw(seed)

    def drawn(self, seed: int) -> Self:
        """A rare draw that loading did not meet may have no answer; the next is taken instead."""
        for each in range(seed, seed + 20):
            with suppress(ValueError):
                return self._draw(each)
        return self._draw(0)

    def form(self) -> object:
        return type(self), self.variant

    def filled(self, key: str, prose: str, variant: Variant) -> str:
        try:
            return variant.substitute(prose, "statement") if self.variant else prose
        except ProblemError as error:
            raise ValueError(f"{key}: {error.message}") from None

    def _draw(self, seed: int) -> Self:
        variant = draw_variant(self.variant, (), seed)
        prose = {
            key: self.filled(key, getattr(self, key), variant) for key in ("text", "explanation")
        }
        return self.model_copy(update=prose | self.worked_out(variant))
