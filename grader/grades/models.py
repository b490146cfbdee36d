"""What staff decide about a grade. Rows are only added, and the latest of each kind holds."""

from django.db import models

from courses.enrolment import Membership
from courses.schedule.models import Decision
from grader.assignments.models import Problem
from grader.ledger import Submission


class Ruling(Decision):
    """All that staff have decided about one student's work on one problem."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="rulings")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="rulings")
    # An override: the points before any penalty, and the attempt whose lateness applies.
    points = models.DecimalField(max_digits=7, decimal_places=2, null=True)
    attempt = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    waived = models.BooleanField(default=False)
    excused = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    # Attempts up to this one need no further look, even those that have no verdict.
    reviewed = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")


class MarkRuling(Decision):
    """What staff have decided about one student's grade in a column of marks, such as a quiz."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="mark_rulings")
    key = models.CharField(max_length=120)  # of the column, such as "quiz:history"
    points = models.DecimalField(max_digits=7, decimal_places=2, null=True)
    waived = models.BooleanField(default=False)
    excused = models.BooleanField(default=False)


class Seen(models.Model):
    """The grades as a student last saw them. Whatever differs now is news."""

    member = models.OneToOneField(Membership, models.CASCADE, related_name="grades_seen")
    grades = models.JSONField(default=dict)
