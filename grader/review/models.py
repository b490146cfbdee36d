from django.db import models
from django.utils import timezone

from courses.enrolment import Membership
from grader.assignments.models import Problem


class RegradeRequest(models.Model):
    """A student asks staff to look at a grade again. It is open until it has a reply."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="regrade_requests")
    problem = models.ForeignKey(Problem, models.CASCADE, null=True, related_name="regrade_requests")
    # Or else the key of a column of marks, and its title.
    key = models.CharField(max_length=120, blank=True)
    title = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    message = models.TextField()
    reply = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)
    answered_by = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ("id",)

    @property
    def subject(self) -> str:
        return self.problem.title if self.problem else self.title
