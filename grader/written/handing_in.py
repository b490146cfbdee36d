"""Handing in an assignment's written part. Each hand-in is kept, and the latest is marked."""

from collections.abc import Collection, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from courses import arrival
from courses.enrolment import Membership
from courses.errors import Refused
from courses.questions.written import LONGEST
from courses.wording import when
from courses.writing import scans
from courses.writing.models import Writing
from grader.written.models import Part

MOST_HAND_INS = 50


def visible(member: Membership) -> QuerySet[Part]:
    """Before its assignment opens, a part is there for staff alone."""
    parts = member.course.written_parts.select_related("assignment", "task")
    opened = Q(assignment__opens_at=None) | Q(assignment__opens_at__lte=arrival.now())
    return parts if member.is_staff else parts.filter(opened)


def find(member: Membership, slug: str) -> Part:
    return get_object_or_404(visible(member), slug=slug)


def latest(member: Membership, part: Part) -> Writing | None:
    return part.task.writings.filter(member=member).order_by("at", "id").last()


def obstacle(member: Membership, part: Part, last: Writing | None) -> str:
    if member.is_staff:
        return ""
    if part.retired:
        return "This question is no longer set."
    if (terms := part.assignment.terms(member)).has_closed(arrival.now()):
        return f"This assignment closed on {when(terms.closes_at)}."
    if last and last.marked_at and part.assignment.released:
        return "This answer has been marked and returned, so it is final."
    return ""


def hand_in(
    *,
    member: Membership,
    part: Part,
    text: str,
    files: Sequence["UploadedFile[Any]"] = (),
    keep: Collection[int] = (),
) -> Writing:
    """`keep` names files sent before. The same answer again changes nothing, not even its time."""
    text = text.replace("\r\n", "\n").rstrip()
    if len(text) > LONGEST:
        raise Refused(f"This answer may have at most {LONGEST:,} characters.", field="text")
    new = scans.read(part.task, member, files)
    with transaction.atomic():
        Membership.objects.select_for_update(no_key=True).get(pk=member.pk)
        kept = list(member.scans.filter(task=part.task, pk__in=keep).defer("data"))
        if len(kept) < len(set(keep)):
            raise Refused("That is not a file that you have sent for this question.", field="keep")
        pages, last = scans.store(new, kept), latest(member, part)
        if last and last.text == text and set(last.pages) == set(pages):
            return last
        if reason := obstacle(member, part, last):
            raise Refused(reason)
        if not (text or pages):
            raise Refused("Type an answer or choose a file first.", field="text")
        if part.task.writings.filter(member=member).count() >= MOST_HAND_INS:
            raise Refused(f"An answer can be handed in at most {MOST_HAND_INS} times.")
        writing = part.task.writings.create(member=member, text=text, at=arrival.now())
        writing.scans.set(pages)
    return writing
