"""Marks that were earned elsewhere, such as on a paper midterm or a project."""

from django.db import models

from courses.editable import Editable
from courses.enrolment import Course, Membership
from courses.schedule.models import Decision


class OutsideColumn(Editable):
    course = models.ForeignKey(Course, models.CASCADE, related_name="outside_columns")
    slug = models.SlugField(max_length=80)
    title = models.CharField(max_length=200)
    points = models.DecimalField(max_digits=7, decimal_places=2)
    category = models.SlugField(max_length=80, blank=True, db_index=False)
    released = models.BooleanField(default=False)
    in_folder = models.BooleanField(default=False)  # or else it is kept in the browser alone

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_column"),)

    @property
    def key(self) -> str:
        return f"outside:{self.slug}"


class OutsideMark(Decision):
    """With no points and no excuse, it takes an earlier mark away."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="outside_marks")
    column = models.ForeignKey(OutsideColumn, models.CASCADE, related_name="marks")
    points = models.DecimalField(max_digits=7, decimal_places=2, null=True)
    excused = models.BooleanField(default=False)
