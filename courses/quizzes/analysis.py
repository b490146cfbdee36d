"""How each question of a quiz did, on students' first attempts."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from courses.questions import spread
from courses.questions.base import Judged, Question
from courses.questions.display import Sheet
from courses.quizzes import marks, pools
from courses.quizzes.models import Item, Quiz, Response

FEWEST = 5  # students, below which a correlation is noise


@dataclass(frozen=True)
class ItemStatistics:
    item: Item
    example: Question
    answers: list[Judged]
    students: int
    share_right: float | None
    discrimination: float | None

    @property
    def chart(self) -> spread.Chart:
        return spread.chart(self.example, {"": self.answers}, key=True)

    @property
    def sheet(self) -> Sheet:
        return Sheet(self.example, key=True, locked=True)

    @property
    def reading(self) -> str:
        if self.discrimination is None:
            return "too few to tell" if self.students < FEWEST else "no difference to go by"
        if self.discrimination <= -0.1:
            return "negative: check the key"
        return "separates well" if self.discrimination >= 0.3 else "separates little"

    @property
    def tone(self) -> str:
        return {"negative: check the key": "bad", "separates well": "good"}.get(
            self.reading, "quiet"
        )


def analyse(quiz: Quiz) -> list[ItemStatistics]:
    """First attempts only, since later ones may follow feedback."""
    items = list(quiz.items.filter(retired=False))
    by_member = marks.finished([quiz], Q(member__in=quiz.course.members.students()))[quiz.pk]
    firsts = {first.id: first for each in by_member.values() for first in each[:1]}
    answers: dict[int, list[Judged]] = defaultdict(list)
    for response in Response.objects.filter(item__quiz=quiz).iterator():
        if response.attempt_id in firsts:
            answers[response.item_id].append(response.judged)

    totals = {pk: first.total(items) for pk, first in firsts.items()}
    found = []
    for item in items:
        asked = [f for f in firsts.values() if pools.asked([item], f.drawn)]
        asked = [first for first in asked if not first.is_unmarked([item])]
        own = [float(first.scores.get(item.pk) or 0) for first in asked]
        # Against the rest of the quiz: an item always correlates with a total that includes it.
        rest = [float(totals[f.id] - item.earned(f.scores.get(item.pk))) for f in asked]
        varies = len(own) >= FEWEST and len(set(own)) > 1 and len(set(rest)) > 1
        found.append(
            ItemStatistics(
                item,
                item.posed(0),
                answers[item.pk],
                len(own),
                own.count(1) / len(own) if own else None,
                statistics.correlation(own, rest) if varies else None,
            )
        )
    return found
