from django.db import models
from django.utils import timezone

from courses.users import User


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Link(models.Model):
    """A one-time link that sets a password. Only a hash of its secret is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # The instructor who was shown it. Without one it went to the mailbox or to the operator.
    issuer = models.ForeignKey("courses.Membership", models.CASCADE, null=True, related_name="+")


class Letter(models.Model):
    """A mail in the outbox. Its link is made as it is sent, so the outbox holds no secret."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        PASSWORD = "password"
        JOINING = "joining"

    user = models.ForeignKey(User, models.CASCADE, related_name="letters")
    kind = models.CharField(max_length=16, choices=Kind)
    course = models.ForeignKey("courses.Course", models.CASCADE, null=True, related_name="+")
    origin = models.CharField(max_length=300)  # the service's address, for the link
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)  # the next try
    sent_at = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)
