from django.db import models

from courses.enrolment import Membership
from grader.assignments.models import Problem


class Upload(models.Model):
    """The file that a member has chosen for a problem and not yet handed in."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="uploads")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="+")
    saved_at = models.DateTimeField(auto_now=True)
    filename = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)
    content = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["member", "problem"], name="one_upload"),)
