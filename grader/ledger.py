"""What was handed in, which never changes, and its results, which are only ever added."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models.functions import Length
from django.utils import timezone

from courses.enrolment import Membership
from courses.prepared import prepared
from grader.assignments.models import Problem, ProblemVersion

SCORED = frozenset({"proved", "refuted"})  # the verdicts that come with a score
SHORT_BYTES = 20_000  # of an answer that a page prints


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"  # our failure, never the student's


@dataclass(frozen=True)
class Answer:
    """An answer's bytes, with what its author says of how to read them."""

    content: bytes
    filename: str = ""  # empty for a typed answer
    activations: str = ""
    samples: Any = None  # the model's own outputs at a few inputs

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def stated(self) -> dict[str, Any]:
        """As the engine's keyword arguments."""
        stated = {"activations": self.activations, "samples": self.samples}
        return {name: value for name, value in stated.items() if value}


class Submission(models.Model):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="submissions")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="submissions")
    created_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()
    filename = models.CharField(max_length=200, blank=True)  # empty for a typed answer
    digest = models.CharField(max_length=64, blank=True)  # of the content
    activations = models.TextField(blank=True)
    samples = models.JSONField(null=True)
    seed = models.BigIntegerField(default=0)  # the variant that it answers
    idempotency_key = models.CharField(max_length=200, blank=True)
    # The result that counts. A regrade adds another and points this at it.
    result = models.OneToOneField("Result", models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = (models.Index(fields=["member", "problem", "result"]),)
        constraints = (
            models.UniqueConstraint(
                fields=["member", "problem", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_submission_per_key",
            ),
        )

    @property
    def answer(self) -> Answer:
        return Answer(bytes(self.content), self.filename, self.activations, self.samples)

    @cached_property
    def short_content(self) -> bytes | None:
        """The content, unless it is too long for a page. A long one is never fetched."""
        content = _short_content.first(self.pk)
        return None if content is None else bytes(content)

    @property
    def status(self) -> str:
        """Done once it has a result, and until then as its latest job is."""
        if self.result_id is not None:
            return Status.DONE
        latest = _latest_status.first(self.pk) or Status.FAILED
        # If the job has finished since this row was read, its result is not here to be shown.
        return Status.RUNNING if latest == Status.DONE else latest


@prepared
def _short_content(submission: int) -> Iterable[bytes | memoryview]:
    row = Submission.objects.filter(pk=submission).alias(size=Length("content"))
    return row.filter(size__lte=SHORT_BYTES).values_list("content", flat=True)


@prepared
def _latest_status(submission: int) -> Iterable[str | None]:
    row = Submission.objects.filter(pk=submission).order_by("-jobs__id")
    return row.values_list("jobs__status", flat=True)[:1]


class Result(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results")
    version = models.ForeignKey(ProblemVersion, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Copied out of `report`, so that a gradebook need not read it.
    verdict = models.CharField(max_length=12)
    score = models.DecimalField(max_digits=7, decimal_places=6)
    units = models.PositiveIntegerField(null=True)
    slip = models.CharField(max_length=40, blank=True)
    report = models.JSONField()  # see `reports.compact`; figures on held-out points included
    sketch = models.JSONField(null=True)  # see `reports.sketched`; None until it is first needed
