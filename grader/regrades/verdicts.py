"""Which new verdicts a regrade would take, and what they mean for staff's decisions."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field, replace
from decimal import Decimal

from django.utils import timezone

from courses.enrolment import Membership, Role
from courses.wording import points
from grader.assignments.models import Problem
from grader.grades import records, states
from grader.grades.models import Ruling
from grader.grades.records import Attempt
from grader.grades.scoring import ZERO, ProblemGrade
from grader.grades.standing import derive
from grader.ledger import Status
from grader.regrades.models import Regrade


@dataclass(frozen=True)
class HeldDown:
    """An override that gives less than the new result would."""

    student: Membership
    problem: Problem
    before: str
    after: str


@dataclass
class Verdicts:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # from which, to which
    overrides: int = 0  # that stay, though a verdict under them changes
    held_down: list[HeldDown] = field(default_factory=list)
    spared: list[int] = field(default_factory=list)  # submissions that stay rejected
    # Staff have settled these cells, but not the answer that would now become undecided.
    reopened: list[tuple[Membership, Problem, int]] = field(default_factory=list)  # and revision

    @property
    def flips(self) -> list[dict[str, str | int]]:
        return [
            {"before": before, "after": after, "answers": answers}
            for (before, after), answers in self.counts.most_common()
        ]


def new_verdicts(regrade: Regrade) -> Verdicts:
    done = regrade.jobs.filter(status=Status.DONE)
    fresh, touched = {}, set()
    for submission, owner, verdict, score in done.values_list(
        "submission", "submission__member", "result__verdict", "result__score"
    ):
        fresh[submission] = (verdict, score)
        touched.add(owner)
    course, now, verdicts = regrade.course, timezone.now(), Verdicts()
    students = course.members.filter(role=Role.STUDENT).select_related("user").order_by("name")
    members = [member for member in students if member.pk in touched]
    scheme, found = records.scheme(course, marks=False), records.records(course, members)
    for member in members:
        record = found[member.pk]
        attempts = {p: _renewed(old, fresh, verdicts) for p, old in record.attempts.items()}
        if attempts == record.attempts or not record.rulings:
            continue
        before = derive(scheme, record, now, unreleased=True)
        rulings = dict(record.rulings)
        for pk, ruling in record.rulings.items():
            if _must_reopen(ruling, record.attempts[pk], attempts.get(pk, [])):
                verdicts.reopened.append((member, before.problems[pk].problem, ruling.pk))
                rulings[pk] = copy(ruling)
                rulings[pk].reviewed_id = None
        renewed = replace(record, attempts=attempts, rulings=rulings)
        after = derive(scheme, renewed, now, unreleased=True)
        for old, new in zip(before.problems.values(), after.problems.values(), strict=True):
            if old.overridden and old.attempts != new.attempts:
                verdicts.overrides += 1
                plain = replace(renewed, rulings=_without_override(rulings, new.problem.pk))
                own = derive(scheme, plain, now, unreleased=True).problems[new.problem.pk]
                if (own.points or ZERO) > (new.points or ZERO):
                    held = HeldDown(member, new.problem, _shown(new), _shown(own))
                    verdicts.held_down.append(held)
    return verdicts


def _without_override(rulings: dict[int, Ruling], problem: int) -> dict[int, Ruling]:
    lifted = copy(rulings[problem])
    lifted.points = None
    return rulings | {problem: lifted}


def _renewed(
    old: list[Attempt], fresh: dict[int, tuple[str, Decimal]], verdicts: Verdicts
) -> list[Attempt]:
    """A rejected answer was free, so its new verdict is taken only where it raises the score."""
    new = [Attempt(a.id, *fresh[a.id], a.late_at) if a.id in fresh else a for a in old]
    pairs = list(zip(old, new, strict=True))
    best = max((b.score or ZERO for a, b in pairs if a.outcome != "rejected"), default=ZERO)
    for index, (before, after) in enumerate(pairs):
        if before.outcome == after.outcome:
            continue
        if before.outcome == "rejected":
            if after.outcome in states.SCORED and (after.score or ZERO) <= best:
                new[index] = before
                verdicts.spared.append(before.id)
                continue
            best = max(best, after.score or ZERO)
        verdicts.counts[before.outcome, after.outcome] += 1
    return new


def _must_reopen(ruling: Ruling, old: list[Attempt], new: list[Attempt]) -> bool:
    return ruling.points is None and any(
        after.outcome == "undecided" != before.outcome and after.id <= (ruling.reviewed_id or 0)
        for before, after in zip(old, new, strict=True)
    )


def _shown(grade: ProblemGrade) -> str:
    return states.WORDS.get(grade.state) or points(grade.points)
