"""Results that come from an older version of their problem, and so want a regrade."""

from django.db.models import Count, Exists, F, OuterRef, Q

from courses.enrolment import Course
from grader.assignments.models import ProblemVersion
from grader.ledger import Result, Status
from grader.queue.models import Job

SUPERSEDED = ProblemVersion.objects.filter(
    Exists(
        ProblemVersion.objects.filter(problem=OuterRef("problem"), number__gt=OuterRef("number"))
    )
)


def stale(course: Course) -> dict[int, int]:
    """By problem: how many of the students' results come from an older version of it."""
    older = list(SUPERSEDED.filter(problem__course=course).values_list("pk", flat=True))
    results = Result.objects.filter(
        version__in=older,
        submission__result=F("pk"),
        submission__member__in=course.members.students(),
    )
    # A regrade may rightly leave a rejected answer as it was.
    regraded = Job.objects.filter(
        submission=OuterRef("submission"), status=Status.DONE, regrade__applied_at__isnull=False
    ).exclude(version__in=older)
    counted = results.filter(~Q(verdict="rejected") | ~Exists(regraded))
    return dict(counted.values_list("submission__problem").annotate(Count("id")))
