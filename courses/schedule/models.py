from django.db import models
from django.utils import timezone

from courses.enrolment import Membership


class Decision(models.Model):
    actor = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    reason = models.TextField(blank=True)

    class Meta:
        abstract = True
