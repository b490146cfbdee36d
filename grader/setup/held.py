"""Keeping an uploaded folder between its preview and the press of Apply."""

import hashlib
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from courses.enrolment import Course
from courses.errors import Conflict
from grader.setup.models import HeldFolder

KEPT_FOR = timedelta(days=1)
MOST_A_COURSE = 3


@transaction.atomic
def keep(course: Course, archive: bytes) -> str:
    """Returns the name to fetch it by. Older uploads make room."""
    digest = hashlib.sha256(archive).hexdigest()
    course.held_folders.filter(digest=digest).delete()
    course.held_folders.create(digest=digest, archive=archive)
    older = list(course.held_folders.order_by("-pk").values_list("pk", flat=True))[MOST_A_COURSE:]
    HeldFolder.objects.filter(pk__in=older).delete()
    HeldFolder.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    return digest


def fetch(course: Course, digest: str) -> bytes:
    archive = course.held_folders.filter(digest=digest).values_list("archive", flat=True).first()
    if archive is None:
        raise Conflict("That upload is no longer kept. Choose the folder again.", field="file")
    return bytes(archive)
