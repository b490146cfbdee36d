from django.db import models
from django.utils import timezone

from courses.enrolment import Course, Membership


class Platform(models.Model):
    """One registration with a learning platform. Hosted schools may share an issuer."""

    name = models.CharField(max_length=200)
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=255)
    deployments = models.JSONField(default=list)
    auth_url = models.TextField()
    token_url = models.TextField()
    jwks_url = models.TextField()
    audience = models.TextField(blank=True)  # of a request for a token, if not `token_url`
    enabled = models.BooleanField(default=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["issuer", "client_id"], name="one_registration"),
        )


class PlatformInvitation(models.Model):
    """Lets one platform register itself. Only a hash of its secret is stored."""

    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ToolKey(models.Model):
    """In the database, so that every process has it and every backup holds it."""

    number = models.PositiveIntegerField(unique=True)
    private = models.TextField()
    public = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Arrival(models.Model):
    """A launch that was accepted, and so cannot be used again. Kept for an hour."""

    nonce = models.CharField(max_length=64, unique=True)
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    launch = models.JSONField(null=True)  # while its person has something to choose


class Context(models.Model):
    """A platform's course, and ours that it is linked to."""

    platform = models.ForeignKey(Platform, models.PROTECT, related_name="contexts")
    deployment = models.CharField(max_length=255)
    identifier = models.CharField(max_length=255)
    course = models.OneToOneField(Course, models.CASCADE, related_name="lti_context")
    title = models.CharField(max_length=200)
    members_url = models.TextField(blank=True)
    line_items_url = models.TextField(blank=True)
    scopes = models.JSONField(default=list)
    kept_back = models.JSONField(default=list)  # the keys of work whose grades are not to be sent
    former_keys = models.JSONField(default=dict)  # of renamed work, by its key; see `name_of`
    # The sending of grades:
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    leased_until = models.DateTimeField(null=True)
    stamped_at = models.DateTimeField(null=True)  # the timestamp on the last scores
    compared_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["platform", "deployment", "identifier"], name="one_linked_course"
            ),
        )

    def name_of(self, key: str) -> str:
        """What the platform's links and columns call this work. A rename does not change it."""
        if key in self.former_keys:
            return str(self.former_keys[key])
        while key in self.former_keys.values():  # new work, in a file that took an old name
            key += "_"
        return key


class Seat(models.Model):
    """Who an entry of the roster is on the platform. It signs nobody in: an Identity does."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="seats")
    member = models.OneToOneField(Membership, models.CASCADE, related_name="lti_seat")
    subject = models.CharField(max_length=255)
    role = models.CharField(max_length=16)  # as the platform last gave it

    class Meta:
        constraints = (models.UniqueConstraint(fields=["context", "subject"], name="one_seat"),)


class LineItem(models.Model):
    """A column of the platform's gradebook."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="line_items")
    key = models.CharField(max_length=200)  # of the work
    url = models.TextField(blank=True)  # empty until the platform has made it
    maximum = models.DecimalField(max_digits=12, decimal_places=2, null=True)  # as last told
    error = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)


class Score(models.Model):
    """What a cell of the platform's gradebook should hold, and whether it is yet to be told."""

    line_item = models.ForeignKey(LineItem, models.CASCADE, related_name="scores")
    seat = models.ForeignKey(Seat, models.CASCADE, related_name="scores")
    points = models.DecimalField(max_digits=12, decimal_places=2, null=True)  # none empties it
    possible = models.DecimalField(max_digits=12, decimal_places=2, null=True)
    changed_at = models.DateTimeField()
    waiting = models.BooleanField(default=True)
    tried = models.BooleanField(default=False)  # the platform may hold something of ours
    error = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["line_item", "seat"], name="one_score"),)
