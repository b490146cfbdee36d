from django.db import models

from courses.editable import Editable
from courses.enrolment import Course
from courses.writing.models import Task
from grader.assignments.models import Assignment, Problem


class Part(Editable):
    """A written question in an assignment, whose dates, late policy and release it shares."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="written_parts")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="written_parts")
    task = models.OneToOneField(Task, models.CASCADE, related_name="part")
    slug = models.SlugField(max_length=80)
    title = models.CharField(max_length=200)
    points = models.DecimalField(max_digits=7, decimal_places=2)
    # The problem whose network it explains.
    beside = models.ForeignKey(Problem, models.SET_NULL, null=True, related_name="explanations")
    retired = models.BooleanField(default=False)  # gone from the folder; its work is kept

    class Meta:
        ordering = ("slug",)
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_part"),)

    @property
    def key(self) -> str:
        return f"written:{self.slug}"
