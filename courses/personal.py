"""A kind of record that is kept about a member, and how much of it they may read themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from courses.enrolment import Membership


@dataclass(frozen=True)
class Kind:
    model: type[Model]
    owner: str  # the way from a row to its member
    own: str = ""  # the fields that the member reads
    held: str = ""  # those that only staff read, since they could betray a key or a held grade
    answer: Callable[[Any], str] | None = None  # a row's answer in words

    def rows(self, member: Membership, *, for_staff: bool) -> list[dict[str, Any]]:
        fields = f"{self.own} {self.held if for_staff else ''}".split()
        found = self.model._base_manager.filter(**{self.owner: member}).order_by("pk")
        answers = self._answers(found)
        return [
            {_name(field): row[field] for field in fields} | answers.get(row["pk"], {})
            for row in found.values("pk", *fields)
        ]

    def _answers(self, found: Any) -> dict[int, dict[str, str]]:
        """In words, since what is stored of a choice is only its id."""
        if self.answer is None:
            return {}
        return {row.pk: {"answer": self.answer(row)} for row in found.select_related()}


def _name(field: str) -> str:
    return field.removesuffix("__slug").rpartition("__")[2]
