"""The row of outside marks in the table of activities."""

from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Q, QuerySet
from django.urls import reverse

from courses.activity import Activity, Loaded
from courses.enrolment import Course, Membership
from courses.marks import Marks
from courses.personal import Kind
from courses.prepared import prepared
from grader.outside import cells, entering, loading
from grader.outside.models import OutsideColumn, OutsideMark


@prepared
def _columns(course: Course) -> QuerySet[OutsideColumn]:
    return OutsideColumn.objects.filter(course=course)


def _marks(course: Course, member: Membership | None) -> list[Marks]:
    if not (columns := _columns(course)):
        return []
    entries = entering.latest(Q(member=member) if member else Q(column__in=columns))
    everyone = {member.pk} if member else set(course.members.values_list("pk", flat=True))
    page, found = reverse("grades", args=[course.slug]), []
    for column in columns:
        values = {pk: each.value for pk, each in entries[column.pk].items()}
        earned = {pk: value for pk, value in values.items() if isinstance(value, Decimal)}
        excused = {pk for pk, value in values.items() if value == cells.EXCUSED}
        found.append(
            Marks(
                key=column.key,
                title=column.title,
                category=column.category,
                possible=column.points,
                earned=earned,
                released=column.released,
                url=f"{page}#{column.key}",
                excused=excused,
                # Until the release, an empty cell is work that is still to come.
                unmarked=everyone - earned.keys() - excused if column.released else (),
            )
        )
    return found


def _loaded(course: Course) -> Iterator[Loaded]:
    for column in course.outside_columns.filter(in_folder=True):
        yield Loaded(column, f"outside/{column.slug}", column.title)


def _categories(course: Course) -> Iterator[tuple[str, str]]:
    for column in course.outside_columns.all():
        yield f"outside/{column.slug}.toml" if column.in_folder else column.title, column.category


OUTSIDE = Activity(
    "outside",
    marks=_marks,
    read=loading.read,
    store=loading.store,
    copy=loading.copy,
    loaded=_loaded,
    categories=_categories,
    personal={
        "outside_marks": Kind(OutsideMark, "member", held="column__slug created_at points excused")
    },
)
