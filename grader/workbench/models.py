from django.db import models

from courses.enrolment import Membership
from grader.assignments.models import Problem


class Draft(models.Model):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="drafts")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    saved_at = models.DateTimeField(auto_now=True)
    earlier = models.JSONField(default=list)  # texts that it has replaced, the latest first

    class Meta:
        constraints = (models.UniqueConstraint(fields=["member", "problem"], name="one_draft"),)
