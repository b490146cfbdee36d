"""`Submission.status` for queries. Only jobs store a status, so it is read from them."""

from django.db.models import Exists, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from grader.ledger import Status
from grader.queue.models import UNFINISHED, Job

_unfinished = Job.objects.filter(submission=OuterRef("pk"), status__in=UNFINISHED)
FAILED = Q(~Exists(_unfinished), result=None)
# The verdict or, without one, the status.
OUTCOME = Coalesce(
    "result__verdict", Subquery(_unfinished.values("status")[:1]), Value(Status.FAILED.value)
)
