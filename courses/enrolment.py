"""Courses, and who belongs to each in which role."""

import hmac
import secrets
from decimal import Decimal
from zoneinfo import ZoneInfo

from django.db import models

from courses.editable import Editable
from courses.users import User


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Course(Editable):
    slug = models.SlugField(max_length=80, unique=True)
    title = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    grace_days = models.PositiveSmallIntegerField(default=0)
    letters = models.CharField(max_length=500, blank=True)  # see `courses.letters`
    letters_shown = models.BooleanField(default=False)  # to students
    enrolment_code = models.CharField(max_length=16, unique=True, null=True)  # noqa: DJ001
    archived_at = models.DateTimeField(null=True, blank=True)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def lock(self) -> None:
        """Take turns with other changes to the roster or settings, until the transaction ends."""
        # Without the key lock, which would hold up every new row that refers to the course.
        Course.objects.select_for_update(no_key=True).get(pk=self.pk)


class Role(models.TextChoices):
    STUDENT = "student"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"


class MembershipQuerySet(models.QuerySet["Membership"]):
    def students(self) -> "MembershipQuerySet":
        return self.filter(role=Role.STUDENT, dropped=False)


class Membership(models.Model):
    """A person in a course, as its class list names them. All work hangs from this row."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.STUDENT)
    name = models.CharField(max_length=200, blank=True)
    login = models.CharField(max_length=254, blank=True, db_index=True)
    student_id = models.CharField(max_length=64, blank=True)
    section = models.CharField(max_length=100, blank=True)
    dropped = models.BooleanField(default=False)
    self_enrolled = models.BooleanField(default=False)  # came by the code, not by a class list
    extra_days = models.PositiveSmallIntegerField(default=0)  # a standing extension
    # Multiplies every time limit.
    time_factor = models.DecimalField(max_digits=4, decimal_places=2, default=Decimal(1))
    nickname = models.CharField(max_length=40, blank=True)  # set to appear on the board
    secret = models.CharField(max_length=64, default=new_secret)  # draws this person's variants

    objects = MembershipQuerySet.as_manager()
    as_student = False  # set for one request, while staff view the course as a student

    class Meta:
        constraints = (models.UniqueConstraint(fields=["course", "user"], name="one_membership"),)

    @property
    def email(self) -> str:
        return self.user.email or ""

    @property
    def label(self) -> str:
        return self.name or self.email or self.login

    @property
    def unvouched(self) -> bool:
        """Whether nothing but their own word says that this person owns their address."""
        return self.self_enrolled and not self.user.confirmed

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT and not self.as_student

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR and not self.as_student

    def seed(self, subject: str) -> int:
        """A secret number that never changes for this person and subject."""
        return (
            int.from_bytes(hmac.digest(self.secret.encode(), subject.encode(), "sha256")[:8]) // 2
        )
