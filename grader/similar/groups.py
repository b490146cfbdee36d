"""Answers that are too alike to be chance. They are evidence for staff, and change no grade."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from courses.enrolment import Membership
from engine.teaching import near
from grader.assignments.models import Problem, ProblemVersion
from grader.similar import sketches
from grader.similar.sketches import Handed

MANY = 8  # what more students than this have, they may well have reached alone
OWN_UNITS = 4  # a network with fewer units that are neither given nor common says nothing
FOREIGN_UNITS = 3  # and an answer with fewer that its own variant does not call for is a slip
REASONS = {
    "variant": "Wrong for one student, and right for another's variant",
    "same": "The same network, up to the names, order and scaling of units",
    "weights": "Nearly the same trained weights",
    "common": "Shared by many, so perhaps simply the natural answer",
}


@dataclass(frozen=True)
class Entry:
    student: Membership
    answer: Handed


@dataclass(frozen=True)
class Group:
    kind: str
    entries: list[Entry]  # each student's first such answer, earliest first

    @property
    def reason(self) -> str:
        return REASONS[self.kind]


def of(problem: Problem) -> list[Group]:
    answers, version = sketches.of(problem), problem.current_version()
    holders: dict[str, set[int]] = {}
    for each in answers:
        for label in each.sketch.units:
            holders.setdefault(label, set()).add(each.member)
    found = []
    for alike, trained in _alike(answers):
        first = list({each.member: each for each in reversed(alike)}.values())[::-1]
        if len(first) > 1 and (kind := _kind(first, version, holders, trained=trained)):
            found.append((kind, sorted(first, key=lambda each: each.at)))
    students = problem.course.members.select_related("user").in_bulk()
    found.sort(key=lambda each: (list(REASONS).index(each[0]), -len(each[1])))
    return [Group(kind, [Entry(students[a.member], a) for a in group]) for kind, group in found]


def _alike(answers: Sequence[Handed]) -> Iterator[tuple[list[Handed], bool]]:
    """Connected components, by union-find, and whether each is of trained networks."""
    parents = list(range(len(answers)))

    def root(place: int) -> int:
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    seen: dict[object, int] = {}
    for place, each in enumerate(answers):
        if key := each.sketch.digest or tuple(each.sketch.profile):
            parents[place] = seen.setdefault(key, place)
    distinct = list(seen.values())
    for one, other in near([answers[place].sketch for place in distinct]):
        parents[root(distinct[other])] = root(distinct[one])
    components: dict[int, list[Handed]] = {}
    for place, each in enumerate(answers):
        components.setdefault(root(place), []).append(each)
    for group in components.values():
        yield group, all(each.sketch.shape for each in group)


def _kind(
    group: list[Handed], version: ProblemVersion, holders: dict[str, set[int]], trained: bool
) -> str:
    def unasked(answer: Handed) -> set[str]:
        given = sketches.given(version, answer.seed)
        return set(answer.sketch.units).difference(*(each.units for each in given))

    first, digests = group[0], {each.sketch.digest for each in group}
    identical = len(digests) == 1 and "" not in digests
    if version.varied and identical and len(group) <= MANY:
        wrong = [each for each in group if each.verdict == "refuted"]
        if len(wrong) < len(group) and any(len(unasked(a)) >= FOREIGN_UNITS for a in wrong):
            return "variant"
    if trained:
        given = sketches.given(version, first.seed)
        if any(other == len(given) for _, other in near([*given, first.sketch])):
            return ""
    else:
        own = unasked(first)
        common = _common(own, holders) if len(group) <= MANY else 0
        if len(own) - common < OWN_UNITS:
            return ""
    return "common" if len(group) > MANY else "same" if identical else "weights"


def _common(units: set[str], holders: dict[str, set[int]]) -> int:
    """How many of these units the closest classmates have: the least among more than `MANY`.

    In a large class each unit alone is common, and only the combination is someone's own.
    """
    overlaps = Counter(member for label in units for member in holders[label]).most_common(MANY + 1)
    return overlaps[-1][1] if len(overlaps) > MANY else 0
