"""Which of a quiz's questions one attempt is asked, and in what order."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from random import Random

from courses.prepared import prepared
from courses.quizzes.models import Attempt, Item, Quiz


@prepared
def current(quiz: Quiz) -> Iterable[Item]:
    return Item.objects.filter(quiz=quiz, retired=False)


def draw(quiz: Quiz, items: Sequence[Item], seed: int) -> list[int]:
    drawn = []
    for pool, count in quiz.pools.items():
        ids = [item.pk for item in items if item.pool == pool]
        drawn += Random(f"{seed}:pool:{pool}").sample(ids, count)
    return drawn


def asked(items: Iterable[Item], drawn: Collection[int]) -> list[Item]:
    return [item for item in items if not item.pool or item.pk in drawn]


def in_order(attempt: Attempt) -> list[Item]:
    items = asked(current(attempt.quiz), attempt.drawn)
    if attempt.quiz.shuffle_questions:
        # By a key for each, so that a question added meanwhile reorders no other.
        items.sort(key=lambda item: Random(f"{attempt.seed}:place:{item.slug}").random())
    return items


def typical(quiz: Quiz, items: Sequence[Item]) -> list[Item]:
    """A pool's questions are all worth the same, so any draw has every attempt's size and worth."""
    return asked(items, draw(quiz, items, 0))


def possible(quiz: Quiz, items: Sequence[Item]) -> Decimal:
    return sum((item.points for item in typical(quiz, items)), Decimal(0))
