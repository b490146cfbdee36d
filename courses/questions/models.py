"""What polls and quiz questions store alike, and what their answers do."""

import json
from functools import lru_cache
from typing import Any

from django.db import models
from django.utils import timezone

from courses import arrival
from courses.editable import Editable
from courses.questions import types
from courses.questions.base import UNCHECKED, Judged, Judgement, Question


@lru_cache(maxsize=512)
def _question(stored: str) -> Question:
    definition, correction = json.loads(stored)
    question = types.parse(definition)
    return question.with_key(correction) if correction else question


@lru_cache(maxsize=512)
def _drawn(stored: str, seed: int) -> Question:
    return _question(stored).drawn(seed)


class Asked(Editable):
    slug = models.SlugField(max_length=80)
    position = models.IntegerField(default=0)
    definition = models.JSONField(default=dict)  # the question as its file has it
    correction = models.JSONField(default=dict)  # the key, where an instructor has replaced it
    revision = models.PositiveIntegerField(default=1)  # counts changes to either
    retired = models.BooleanField(default=False)  # gone from the folder; its answers are kept

    class Meta:
        abstract = True

    @property
    def question(self) -> Question:
        return _question(json.dumps([self.definition, self.correction]))

    def drawn(self, seed: int) -> Question:
        return _drawn(json.dumps([self.definition, self.correction]), seed)

    def answers(self) -> list[models.QuerySet[Any]]:
        """Every stored answer to this question."""
        raise NotImplementedError

    def posed_for(self, given: Any) -> Question:
        """The question as it was put to whoever gave this stored answer."""
        raise NotImplementedError

    def written(self, given: Any) -> str:
        return self.posed_for(given).written(given.answer)


class Given(models.Model):
    """An answer with its judgement, which the revision of its question says is current or not."""

    answer = models.JSONField()
    score = models.FloatField(null=True)
    feedback = models.TextField(blank=True)
    tallied_as = models.TextField(blank=True)
    units = models.PositiveIntegerField(null=True)
    revision = models.PositiveIntegerField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def judged(self) -> Judged:
        return Judged(
            self.answer, Judgement(self.score, self.feedback, self.tallied_as, self.units)
        )


UNJUDGED = 0  # the revision of an answer that none has judged yet
JUDGEMENT_FIELDS = ("score", "feedback", "tallied_as", "units")


def columns(given: Judged, revision: int) -> dict[str, Any]:
    """The fields of `Given`."""
    judgement = dict(zip(JUDGEMENT_FIELDS, given.judgement, strict=True))
    if given.judgement is UNCHECKED:
        revision = UNJUDGED
    return {"answer": given.answer, **judgement, "revision": revision, "at": arrival.now()}


def judged(answers: models.QuerySet[Any]) -> list[Judged]:
    rows = answers.order_by("at").values_list("answer", *JUDGEMENT_FIELDS)
    return [Judged(answer, Judgement(*judgement)) for answer, *judgement in rows]
