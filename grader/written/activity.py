"""The row of assignments' written parts in the table of activities."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from courses.activity import Activity, Listed, Loaded
from courses.enrolment import Course, Membership
from courses.marks import Marks, Try
from courses.personal import Kind
from courses.prepared import prepared
from courses.writing import scores
from courses.writing.models import Scan, Writing
from grader.assignments.models import Extension
from grader.written import loading
from grader.written.models import Part


def _url(course: Course, part: Part) -> str:
    return reverse("written", args=[course.slug, part.slug])


@prepared
def _current(course: Course) -> QuerySet[Part]:
    return Part.objects.filter(course=course, retired=False).select_related("assignment__category")


def _opened(course: Course) -> list[Part]:
    now = timezone.now()
    return [part for part in _current(course) if part.assignment.class_terms.has_opened(now)]


@prepared
def _extensions(whose: Q) -> QuerySet[Extension]:
    return Extension.objects.filter(whose).order_by("id")


@prepared
def _answered(member: Membership) -> Iterable[int]:
    return Writing.objects.filter(member=member, response=None).values_list("task", flat=True)


def _writings(whose: Q) -> QuerySet[Writing]:
    return Writing.objects.filter(whose, response=None).order_by("at", "id")


def _marks(course: Course, member: Membership | None) -> list[Marks]:
    if not (parts := _opened(course)):
        return []
    whose = Q(member=member) if member else Q(member__course=course)
    granted: dict[int, dict[int, Extension]] = defaultdict(dict)
    for each in _extensions(whose):
        granted[each.assignment_id][each.member_id] = each
    latest: dict[int, dict[int, tuple[datetime, Decimal | None]]] = defaultdict(dict)
    begun = member is None or _answered(member)
    shares = scores.shares(_writings(whose), "task", "member", "at") if begun else ()
    for task, author, at, share in shares:
        latest[task][author] = at, share
    columns = []
    for part in parts:
        assignment, answers = part.assignment, latest[part.task_id]
        tries = {
            author: [Try(share * part.points, at)]
            for author, (at, share) in answers.items()
            if share is not None
        }
        columns.append(
            Marks(
                key=part.key,
                title=part.title,
                category=assignment.category.slug if assignment.category else "",
                possible=part.points,
                earned={author: own[0].points for author, own in tries.items()},
                released=assignment.released,
                url=_url(course, part),
                due_at=assignment.due_at,
                work=assignment,
                extensions=granted[assignment.pk],
                tries=tries,
                unmarked=answers.keys() - tries.keys(),
                within=assignment.pk,
            )
        )
    return columns


def _listed(member: Membership) -> list[Listed]:
    parts = _current(member.course) if member.is_staff else _opened(member.course)
    done = set(_answered(member)) if parts else set()
    return [
        Listed(
            f"{part.assignment.title}: {part.title}",
            _url(member.course, part),
            part.assignment.terms(member).deadline,
            part.task_id in done,
            ("good", "Handed in") if part.task_id in done else None,
        )
        for part in parts
    ]


def _loaded(course: Course) -> Iterator[Loaded]:
    for part in course.written_parts.filter(retired=False):
        yield Loaded(part, f"written/{part.slug}", part.title)


WRITTEN = Activity(
    "written",
    heading="Written work",
    marks=_marks,
    read=loading.read,
    store=loading.store,
    copy=loading.copy,
    loaded=_loaded,
    listed=_listed,
    personal={  # a quiz's written answers too
        "written_answers": Kind(
            Writing, "member", "id task__title at text", "marked_at items adjustment comment"
        ),
        "written_files": Kind(Scan, "member", "id task__title media_type size"),
    },
)
