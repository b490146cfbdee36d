"""What is set: categories, assignments, problems and each version of a problem."""

from decimal import Decimal

from django.db import models
from django.utils import timezone

from courses.editable import Editable
from courses.enrolment import Course, Membership
from courses.prepared import prepared
from courses.schedule.models import Allowance, Scheduled


class Category(Editable):
    course = models.ForeignKey(Course, models.CASCADE, related_name="categories")
    slug = models.SlugField(max_length=80)
    title = models.CharField(max_length=200)
    weight = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(0))
    drop_lowest = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_category"),)


class Verdicts(models.TextChoices):
    AT_ONCE = "at-once", "At once"
    ON_RELEASE = "on-release", "On release"


class Assignment(Scheduled):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    slug = models.SlugField(max_length=80)
    description = models.TextField(blank=True)
    position = models.PositiveIntegerField(default=0)
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True)
    retired = models.BooleanField(default=False)  # gone from the folder; its work is kept

    verdicts = models.CharField(max_length=16, choices=Verdicts, default=Verdicts.AT_ONCE)
    released = models.BooleanField(default=False)
    compare_in_preview = models.BooleanField(null=True, blank=True)  # None: see `compares`
    board = models.BooleanField(default=False)

    class Meta:
        ordering = ("position", "id")
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_assignment"),)

    @property
    def shows_verdicts(self) -> bool:
        """Whether students see verdicts and scores. Figures on held-out points need `released`."""
        return self.released or self.verdicts == Verdicts.AT_ONCE

    @property
    def compares(self) -> bool:
        """Whether a student's preview marks where a network is wrong."""
        return self.shows_verdicts if self.compare_in_preview is None else self.compare_in_preview


class Problem(Editable):
    course = models.ForeignKey(Course, models.CASCADE, related_name="problems")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="problems")
    slug = models.SlugField(max_length=80)
    title = models.CharField(max_length=200)
    position = models.PositiveIntegerField(default=0)
    points = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(10))
    first_slug = models.SlugField(max_length=80, blank=True, db_index=False)  # if it was renamed
    retired = models.BooleanField(default=False)  # gone from the folder; its work is kept

    class Meta:
        ordering = ("position", "id")
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_problem"),)

    def current_version(self) -> "ProblemVersion":
        return _latest_version(self.pk)[0]


class ProblemVersion(models.Model):
    """A problem file as it was loaded, reference solution and all. It never changes."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.TextField()
    # For each file that the source names, its text or else {"sha256": the digest of its blocks}.
    files = models.JSONField(default=dict)
    digest = models.CharField(max_length=64)
    varied = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["problem", "number"], name="one_version"),)


@prepared
def _latest_version(problem: int) -> models.QuerySet[ProblemVersion]:
    versions = ProblemVersion.objects.filter(problem=problem).defer("source", "files")
    return versions.order_by("-number")[:1]


class FileBlock(models.Model):
    """Part of a data set or a saved network, which versions and copied courses share by digest."""

    digest = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    deflated = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["digest", "number"], name="one_block"),)


class Extension(Allowance):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="extensions")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
