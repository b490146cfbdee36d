"""Each kind of record that is kept about a member."""

from typing import Any

from courses.audit import LogEntry
from courses.enrolment import Membership
from courses.personal import Kind
from grader.activities import ACTIVITIES
from grader.grades.models import MarkRuling, Ruling, Seen
from grader.ledger import Result
from grader.lti.models import Score, Seat
from grader.review.models import RegradeRequest
from grader.submissions.models import Upload
from grader.workbench.models import Draft

KINDS = {
    **{name: kind for each in ACTIVITIES for name, kind in each.personal.items()},
    "drafts": Kind(Draft, "member", "problem__slug saved_at text earlier"),
    "chosen_files": Kind(Upload, "member", "problem__slug saved_at filename"),
    "regrade_requests": Kind(
        RegradeRequest, "member", "problem__slug key created_at message answered_at reply"
    ),
    "results": Kind(Result, "submission__member", held="submission created_at verdict score"),
    "rulings": Kind(
        Ruling, "member", held="problem__slug created_at points waived excused comment reason"
    ),
    "quiz_and_poll_rulings": Kind(
        MarkRuling, "member", held="key created_at points waived excused reason"
    ),
    "grades_seen": Kind(Seen, "member", held="grades"),
    "platform": Kind(Seat, "member", "context__platform__issuer subject role"),
    "grades_for_platform": Kind(
        Score, "seat__member", held="line_item__key points possible changed_at waiting"
    ),
    "log": Kind(LogEntry, "student", held="at action summary reason"),
}


def of(member: Membership, *, for_staff: bool) -> dict[str, list[dict[str, Any]]]:
    return {
        name: kind.rows(member, for_staff=for_staff)
        for name, kind in KINDS.items()
        if kind.own or for_staff
    }
