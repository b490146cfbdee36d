"""The engine's problem for one version and one seed."""

from functools import lru_cache

import engine
from courses.enrolment import Membership
from courses.errors import Refused
from grader.assignments import attachments
from grader.assignments.models import Problem, ProblemVersion


def seed(member: Membership, problem: Problem, chosen: int | None = None) -> int:
    """The member's own secret seed, or for staff any that they have chosen to try."""
    if chosen is None:
        return member.seed(f"problem:{problem.first_slug or problem.slug}")
    if not member.is_staff:
        raise Refused("Only staff can choose a variant.", field="variant")
    return chosen


def draw(version: ProblemVersion, seed: int) -> engine.Problem:
    return _draw(version.pk, version.digest, seed if version.varied else 0)


@lru_cache(maxsize=256)
def _draw(version_id: int, digest: str, seed: int) -> engine.Problem:
    # The digest is in the key because a restored database may give an id to another version.
    version = ProblemVersion.objects.get(pk=version_id, digest=digest)
    return engine.parse_problem(version.source, attachments.fetch(version.files), seed)
