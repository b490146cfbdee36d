"""Scoring stored answers again, after their question has changed."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from django.db import transaction

from courses.errors import Conflict, Refused
from courses.questions.base import Judgement
from courses.questions.models import JUDGEMENT_FIELDS, Asked, Given
from courses.questions.prover import ProverError

BATCH = 50
logger = logging.getLogger(__name__)
Judged = list[tuple[Given, Judgement]]


@dataclass(frozen=True)
class Rescoring:
    """Judgements made ahead of a change, so that storing them with it is quick."""

    asked: Asked  # as it will be
    judged: Judged

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def store(self) -> int:
        """Call it once the question is changed. Returns how many scores changed."""
        ahead = self.asked
        now = type(ahead)._default_manager.get(pk=ahead.pk)
        if (now.revision, now.question) != (ahead.revision, ahead.question):
            raise Conflict(f"Someone else has just changed the question {now.slug}. Try again.")
        return _store(ahead, self.judged)


def ahead(asked: Asked) -> Rescoring:
    """Judge by a question that is not saved yet. It may be slow, so hold no transaction."""
    return Rescoring(asked, [pair for stale in _stale(asked) for pair in _judged(asked, stale)])


def rescore(asked: Asked) -> int:
    """Judge, outside any transaction, each answer that this revision has not judged."""
    changed = 0
    for stale in _stale(asked):
        for start in range(0, len(stale), BATCH):
            batch = list(_judged(asked, stale[start : start + BATCH]))
            with transaction.atomic():
                changed += _store(asked, batch)
    return changed


def _stale(asked: Asked) -> Iterator[list[Given]]:
    for answers in asked.answers():
        yield list(answers.filter(revision__lt=asked.revision).order_by("pk"))


def _judged(asked: Asked, answers: Iterable[Given]) -> Iterator[tuple[Given, Judgement]]:
    for given in answers:
        try:
            yield given, asked.posed_for(given).judge(given.answer)
        except Refused as error:  # a network too large to check, or that a mended problem forbids
            yield given, Judgement(0.0, error.message, "Could not be checked")
        except ProverError:  # it stays as it is, for the next pass
            logger.exception("An answer to %s could not be judged", asked.slug)


def _store(asked: Asked, judged: Judged) -> int:
    # The question's row makes two passes take turns, so that they cannot deadlock.
    type(asked)._default_manager.select_for_update(no_key=True).only("pk").get(pk=asked.pk)
    alike: dict[tuple[type[Given], Judgement, bool], list[Given]] = defaultdict(list)
    for given, judgement in judged:
        alike[type(given), judgement, judgement.score != given.score].append(given)
    changed = 0
    for (model, judgement, differs), answers in alike.items():
        fields = dict(zip(JUDGEMENT_FIELDS, judgement, strict=True))
        for start in range(0, len(answers), 400):
            some = answers[start : start + 400]
            # An answer that was replaced meanwhile has a new time, and is left alone. Only if
            # there is no join does PostgreSQL test this again after waiting for the row.
            same = model._default_manager.filter(
                pk__in=[given.pk for given in some],
                at__in=[given.at for given in some],
                revision__lt=asked.revision,
            )
            changed += differs * same.update(**fields, revision=asked.revision)
    return changed
