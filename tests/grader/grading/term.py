"""Work with chosen scores, and the grades as each kind of reader gets them."""

import csv
import io
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from django.urls import reverse

from courses.changes import previews
from courses.schedule import decisions, extensions
from grader.grades.standing import standing
from grader.ledger import Result, Submission
from grader.queue import jobs
from grader.regrades import regrades
from grader.review import rulings
from tests.people import with_token

NEW_YORK = ZoneInfo("America/New_York")
DUE = datetime(2025, 3, 3, 20, tzinfo=NEW_YORK)
EARLY = DUE - timedelta(days=1)


def late(days):
    """An hour before the end of that many late days."""
    return DUE + timedelta(days=days, hours=-1)


def scored(member, problem, outcome, at=EARLY, slip=""):
    """`outcome` is a score from 0 to 1, a verdict that has no score, or a status."""
    submission = Submission(member=member, problem=problem, created_at=at, content=b"out = x >= 1")
    submission.save()
    if outcome in ("queued", "failed"):
        submission.jobs.create(version=problem.current_version(), status=outcome)
        return submission
    verdict = outcome if isinstance(outcome, str) else "proved" if outcome == 1 else "refuted"
    submission.result = Result.objects.create(
        submission=submission,
        version=problem.current_version(),
        verdict=verdict,
        score=0 if isinstance(outcome, str) else Decimal(str(outcome)),
        slip=slip,
        report={"verdict": verdict, "network": None, "trace": []},
    )
    submission.save()
    return submission


def grade(member, problem):
    return standing(member, unreleased=True).problems[problem.pk]


def rule(actor, student, problem, reason="Looked at it.", **changes):
    revision = decisions.revision_of(grade(student, problem).ruling)
    if changes.get("points") is not None:
        changes["points"] = Decimal(changes["points"])
    rulings.rule(
        actor=actor,
        student=student,
        problem=problem,
        revision=revision,
        reason=reason,
        changes=changes,
    )


def extend(actor, student, assignment, **given):
    revision = decisions.revision_of(assignment.extension(student))
    extensions.grant(
        actor=actor,
        student=student,
        work=assignment,
        revision=revision,
        reason="Ill.",
        **given,
    )


def checked_again(actor, **subject):
    regrade = regrades.start(actor=actor, **subject)
    for job in regrade.jobs.all():
        jobs.run(job.pk)
    return regrade


def apply_regrade(actor, regrade, **options):
    return previews.apply(regrades.ready(actor=actor, regrade=regrade, **options))[1]


def url(name, member, *arguments):
    return reverse(name, args=[member.course.slug, *arguments])


def exported(staff):
    """The rows of gradebook.csv, by address."""
    text = with_token(staff).get(url("api:gradebook-csv", staff)).content.decode()
    return {row["email"]: row for row in csv.DictReader(io.StringIO(text))}
