from django.db import models
from django.utils import timezone

from grader.assignments.models import ProblemVersion
from grader.ledger import Result, Status, Submission

UNFINISHED = (Status.QUEUED, Status.RUNNING)
# The jobs that go first. The rest, slow checks and regrades, use the time that these leave.
PROMPT = models.Q(regrade=None, slow=False)


class Job(models.Model):
    """One check of one submission. This row is the truth; a message only wakes a worker."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="jobs")
    version = models.ForeignKey(ProblemVersion, models.CASCADE, related_name="+")
    # A regrade's jobs wait for fresh work, and their results count only once it is applied.
    regrade = models.ForeignKey("grader.Regrade", models.CASCADE, null=True, related_name="jobs")
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    created_at = models.DateTimeField(default=timezone.now)
    dispatched_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)  # also tells one claim from the next
    lease_until = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    # Set once its check has kept others waiting. From then on it runs only in a seat.
    slow = models.BooleanField(default=False)
    result = models.OneToOneField(Result, models.SET_NULL, null=True, related_name="+")
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = (models.Index(fields=["status", "regrade", "id"]),)
