"""Written answers and their marks, whether the question is in a quiz or an assignment."""

from decimal import Decimal

from django.db import models
from django.utils import timezone

from courses.editable import Editable
from courses.enrolment import Course, Membership


class Task(models.Model):
    """A written question, as staff mark it across the class."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="tasks")
    title = models.CharField(max_length=400)
    text = models.TextField()
    explanation = models.TextField(blank=True)  # for markers, and for students on release
    out_of = models.DecimalField(max_digits=7, decimal_places=2)
    starts_full = models.BooleanField(default=False)
    takes_files = models.BooleanField(default=True)
    anonymous = models.BooleanField(default=False)  # markers do not see names

    class Meta:
        ordering = ("id",)


class RubricItem(Editable):
    task = models.ForeignKey(Task, models.CASCADE, related_name="rubric")
    source = models.TextField(blank=True)  # its text in the course folder, if it came from there
    text = models.TextField()
    points = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(0))
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ("id",)  # so that an item keeps its key while a class is marked


class Scan(models.Model):
    """A photograph or a PDF. Its name is not kept, since that may name its author."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="scans")
    media_type = models.CharField(max_length=40)
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        ordering = ("id",)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def filename(self) -> str:
        return f"page-{self.pk}.{self.media_type.partition('/')[2]}"


class Writing(models.Model):
    """One answer. A quiz's changes until its attempt is over; an assignment's never does."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="writings")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="writings")
    response = models.OneToOneField("courses.Response", models.CASCADE, null=True)
    text = models.TextField(blank=True)
    scans = models.ManyToManyField(Scan, related_name="writings")
    at = models.DateTimeField(default=timezone.now)

    # Its mark. The points are derived from the rubric, so a changed item re-scores it.
    items = models.JSONField(default=list)  # the ids of rubric items
    adjustment = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(0))
    comment = models.TextField(blank=True)
    marked_at = models.DateTimeField(null=True)
    marked_by = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveIntegerField(default=0)  # counts changes to the answer and its mark
    held_by = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ("id",)

    @property
    def pages(self) -> list[Scan]:
        return list(self.scans.defer("data"))
