from django.db import models
from django.utils import timezone

from courses.enrolment import Course, Membership


class Edition(models.Model):
    """The course folder as one load or edit left it. It never changes."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="editions")
    number = models.PositiveIntegerField()
    at = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    summary = models.CharField(max_length=400)
    files = models.JSONField(default=dict)  # by name, the digest of each one's blocks
    edited = models.JSONField(default=list)  # those changed in the browser since the last load

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=["course", "number"], name="one_edition"),)
