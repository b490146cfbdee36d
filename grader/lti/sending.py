"""The sweeper's rounds: lease a linked course, compare its grades, deliver a batch, record it.

A score is written down as waiting before it leaves, and stays so until the platform has taken it.
A crash at any point therefore repeats a score, and loses none.
"""

import logging
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from courses.federation import calls
from grader.lti import delivery, launches, line_items, outbox, vocabulary
from grader.lti.models import Context, Score
from grader.lti.services import Service

BATCH = 10_000
AT_ONCE = 8  # courses
LEASE = timedelta(seconds=20)  # renewed while a batch is under way
SECOND = timedelta(seconds=1)
# An unchanged course rests for this many times what its comparison cost, within these seconds.
REST, SHORTEST_REST, LONGEST_REST = 40, 3, 60
LONGEST_BACKOFF, LONGEST_RETRY_AFTER = 120, 3600
logger = logging.getLogger(__name__)


@dataclass
class Round:
    context: Context
    batch: delivery.Batch
    renewed_at: datetime
    thread: threading.Thread = field(init=False)

    def __post_init__(self) -> None:
        self.thread = threading.Thread(target=self._deliver, daemon=True)
        self.thread.start()

    def _deliver(self) -> None:
        try:
            self.batch.deliver()
        except Exception:
            logger.exception("Grades could not be delivered")
            self.batch.fault = calls.Fault("Sending failed on our side. The log has the cause.")


class Sender:
    """`step` never waits for a platform, so a slow one holds up no other, nor the sweeper."""

    def __init__(self) -> None:
        self.rounds: list[Round] = []
        self.tidied_at = 0.0

    def step(self) -> float:
        """Returns the seconds until it should be called again."""
        for each in list(self.rounds):
            if not each.thread.is_alive():
                self.rounds.remove(each)
                _record(each.context, each.batch)
            elif (now := timezone.now()) - each.renewed_at > LEASE / 4:
                each.renewed_at = now
                _row(each.context).update(leased_until=now + LEASE)
        if time.monotonic() - self.tidied_at > 60:
            self.tidied_at = time.monotonic()
            launches.forget_old()
        if len(self.rounds) < AT_ONCE and (context := self._lease()):
            try:
                if batch := _begin(context):
                    self.rounds.append(Round(context, batch, timezone.now()))
            except Exception:
                _back_off(context, calls.Fault("Grades could not be read. The log has the cause."))
                raise
            return 0.01
        return 0.1 if self.rounds else 1.0

    def _lease(self) -> Context | None:
        now = timezone.now()
        free = Context.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now))
        due = free.filter(due_at__lte=now).exclude(pk__in=[r.context.pk for r in self.rounds])
        enabled = due.filter(platform__enabled=True).select_related("course", "platform")
        context = enabled.order_by("due_at").first()
        if context and due.filter(pk=context.pk).update(leased_until=now + LEASE):
            return context
        return None


def waiting(context: Context) -> QuerySet[Score]:
    """Nothing is sent for someone who is no longer a student here."""
    scores = Score.objects.filter(line_item__context=context, waiting=True)
    current = scores.filter(seat__member__in=context.course.members.students())
    return current.exclude(line_item__key__in=context.kept_back)


def _begin(context: Context) -> delivery.Batch | None:
    now, started = timezone.now(), time.thread_time()
    graded = outbox.compare(context, now) if vocabulary.SCORES in context.scopes else {}
    rest = min(max((time.thread_time() - started) * REST, SHORTEST_REST), LONGEST_REST)
    ready = Q(retry_at=None) | Q(retry_at__lte=now)
    columns = {
        item.pk: delivery.Column(
            item.pk, context.name_of(item.key), work.title, work.possible, item.url, item.maximum
        )
        for item in context.line_items.filter(ready).order_by("id")
        if (work := graded.get(item.key))
    }
    # Those that the platform has refused go last, so that they cannot hold up the others.
    scores = waiting(context).filter(ready, line_item__in=columns).order_by("error", "id")
    rows = list(
        scores.values_list("line_item", "id", "seat__subject", "points", "possible")[:BATCH]
    )
    for row in rows:
        columns[row[0]].cells.append(delivery.Cell(*row[1:]))
    busy = [c for c in columns.values() if c.cells or c.maximum not in (None, c.possible)]
    if not busy:
        due_at = now + timedelta(seconds=rest)
        _row(context).filter(due_at=context.due_at).update(due_at=due_at)  # unless asked meanwhile
        _row(context).update(leased_until=None, compared_at=now, failures=0, error="")
        return None
    # Moodle compares whole seconds, and refuses a score that is no newer than the last.
    stamp = max(timezone.now(), (context.stamped_at or now - SECOND) + SECOND)
    batch = delivery.Batch(
        Service(context.platform, _scopes(context)), context.line_items_url, busy, stamp
    )
    with transaction.atomic():
        Score.objects.filter(pk__in=[row[1] for row in rows], tried=False).update(tried=True)
        _row(context).update(stamped_at=stamp, compared_at=now, leased_until=stamp + LEASE)
    context.stamped_at = stamp
    return batch


def _scopes(context: Context) -> list[str]:
    editing = vocabulary.LINE_ITEMS in context.scopes
    return [s for s in context.scopes if not (editing and s == vocabulary.READ_LINE_ITEMS)]


@transaction.atomic
def _record(context: Context, batch: delivery.Batch) -> None:
    now = timezone.now()
    if not _row(context).select_for_update().filter(stamped_at=batch.stamp):
        # Our lease ran out, and these scores may have landed after another sender's.
        posted = [cell.id for column in batch.columns for cell in column.cells if cell.sent]
        Score.objects.filter(pk__in=posted).update(waiting=True)
        return
    for column in batch.columns:
        _record_column(context, column, now)
    if batch.fault:
        progress = any(cell.sent for column in batch.columns for cell in column.cells)
        context.failures = 0 if progress else context.failures
        _back_off(context, batch.fault)
    else:
        _row(context).update(leased_until=None, due_at=now + SECOND, failures=0, error="")


def _record_column(context: Context, column: delivery.Column, now: datetime) -> None:
    item = context.line_items.filter(pk=column.id).first()
    if item is None:
        return
    if column.gone and context.line_items.filter(key=item.key).count() > 1:
        item.delete()
        return
    if column.gone:  # it is made again, and gets every grade
        item.scores.all().delete()
        column.url, column.maximum = "", None
        column.error = "Its column was deleted on the platform. It will be made again."
    elif item.url and not line_items.same(item.url, column.url):
        return  # a launch brought another column meanwhile, and the scores are still owed to that
    item.url, item.maximum, item.error = column.url, column.maximum, column.error
    item.retry_at = now + timedelta(seconds=30) if column.error else None
    item.save()
    outcomes: dict[str, list[int]] = defaultdict(list)
    for cell in column.cells:
        if cell.sent or cell.error:
            outcomes[cell.error].append(cell.id)
    for error, ids in outcomes.items():
        scores = item.scores.filter(pk__in=ids)
        if not error:
            scores.update(waiting=False, error="", retry_at=None)
            continue
        # The longer a score has been refused, the less often it is offered.
        for age, seconds in ((0, 5), (60, 60), (3600, 1800)):
            older = scores.filter(changed_at__lte=now - timedelta(seconds=age))
            older.update(error=error, retry_at=now + timedelta(seconds=seconds))


def _back_off(context: Context, fault: calls.Fault) -> None:
    failures = context.failures + 1
    doubled = min(2 ** min(failures, 10), LONGEST_BACKOFF)
    seconds = max(doubled, min(fault.retry_after, LONGEST_RETRY_AFTER))
    due_at = timezone.now() + timedelta(seconds=seconds)
    _row(context).update(leased_until=None, due_at=due_at, failures=failures, error=fault.message)


def _row(context: Context) -> QuerySet[Context]:
    return Context.objects.filter(pk=context.pk)
