from django.db import models
from django.utils import timezone

from courses.enrolment import Course


class HeldFolder(models.Model):
    """An uploaded course folder, kept while its preview is read."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="held_folders")
    digest = models.CharField(max_length=64)
    archive = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)
