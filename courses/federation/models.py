from django.db import models
from django.utils import timezone

from courses.users import User


class Identity(models.Model):
    """Someone as a learning platform or the campus knows them, and the account that they open."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity"),)
