"""What was handed in, which never changes, and its results, which are only ever added."""

from django.db import models
from django.utils import timezone

from courses.enrolment import Membership
from grader.assignments.models import Problem, ProblemVersion

SCORED = frozenset({"proved", "refuted"})  # the verdicts that come with a score


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"  # our failure, never the student's


class Submission(models.Model):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="submissions")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="submissions")
    created_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()
    filename = models.CharField(max_length=200, blank=True)  # empty for a typed answer
    seed = models.BigIntegerField(default=0)  # the variant that it answers
    idempotency_key = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    # The result that counts. A regrade adds another and points this at it.
    result = models.OneToOneField("Result", models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = (models.Index(fields=["member", "problem", "status", "result"]),)
        constraints = (
            models.UniqueConstraint(
                fields=["member", "problem", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_submission_per_key",
            ),
        )


class Result(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results")
    version = models.ForeignKey(ProblemVersion, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Copied out of `report`, so that a gradebook need not read it.
    verdict = models.CharField(max_length=12)
    score = models.DecimalField(max_digits=7, decimal_places=6)
    units = models.PositiveIntegerField(null=True)
    slip = models.CharField(max_length=40, blank=True)
    report = models.JSONField()  # the engine's verdict, figures on held-out points included
