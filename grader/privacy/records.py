"""Each kind of record that is kept about a member, and how much of it they may read themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from courses.audit import LogEntry
from courses.enrolment import Membership
from courses.polls.models import SelfPacedAnswer, Vote
from courses.questions.models import Asked
from courses.quizzes.models import Attempt, Response
from grader.assignments.models import Extension
from grader.grades.models import MarkRuling, Ruling, Seen
from grader.ledger import Result
from grader.review.models import RegradeRequest
from grader.submissions.models import Upload
from grader.workbench.models import Draft


@dataclass(frozen=True)
class Kind:
    model: type[Model]
    owner: str  # the way from a row to its member
    own: str = ""  # the fields that the member reads
    held: str = ""  # those that only staff read, since they could betray a key or a held grade
    asked: Callable[[Any], Asked] | None = None  # the question that a row answers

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
        if self.asked is None:
            return {}
        return {
            row.pk: {"answer": self.asked(row).posed_for(row).written(row.answer)}
            for row in found.select_related()
        }


def _name(field: str) -> str:
    return field.removesuffix("__slug").rpartition("__")[2]


_JUDGED = "score feedback"
KINDS = {
    "drafts": Kind(Draft, "member", "problem__slug saved_at text earlier"),
    "chosen_files": Kind(Upload, "member", "problem__slug saved_at filename"),
    "votes": Kind(
        Vote, "member", "round__poll__slug round__number at", _JUDGED, lambda row: row.round.poll
    ),
    "poll_answers": Kind(SelfPacedAnswer, "member", "poll__slug at", _JUDGED, lambda row: row.poll),
    "quiz_attempts": Kind(Attempt, "member", "id quiz__slug started_at handed_in_at"),
    "quiz_answers": Kind(
        Response, "attempt__member", "attempt item__slug at", _JUDGED, lambda row: row.item
    ),
    "regrade_requests": Kind(
        RegradeRequest, "member", "problem__slug created_at message answered_at reply"
    ),
    "extensions": Kind(
        Extension, "member", "assignment__slug created_at until extra_attempts", "reason"
    ),
    "results": Kind(Result, "submission__member", held="submission created_at verdict score"),
    "rulings": Kind(
        Ruling, "member", held="problem__slug created_at points waived excused comment reason"
    ),
    "quiz_and_poll_rulings": Kind(
        MarkRuling, "member", held="key created_at points excused reason"
    ),
    "grades_seen": Kind(Seen, "member", held="grades"),
    "log": Kind(LogEntry, "student", held="at action summary reason"),
}


def of(member: Membership, *, for_staff: bool) -> dict[str, list[dict[str, Any]]]:
    return {
        name: kind.rows(member, for_staff=for_staff)
        for name, kind in KINDS.items()
        if kind.own or for_staff
    }
