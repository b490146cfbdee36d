"""A quiz's dates by section, stored as `{section: {"opens_at": ISO 8601, ...}}`."""

from collections.abc import Mapping
from datetime import UTC, datetime

from courses.errors import Refused
from courses.schedule.models import Shift
from courses.schedule.terms import check_order

Stored = dict[str, dict[str, str]]
Dates = Mapping[str, datetime | None]


def key(section: str) -> str:
    return " ".join(section.casefold().split())


def dates(stored: Stored, section: str) -> dict[str, datetime | None]:
    """Those that this section has of its own."""
    own = next((each for name, each in stored.items() if key(name) == key(section)), {})
    return {name: datetime.fromisoformat(at) for name, at in own.items()}


def to_store(given: Mapping[str, Dates]) -> Stored:
    written = {
        section: {name: at.astimezone(UTC).isoformat() for name, at in own.items() if at}
        for section, own in given.items()
    }
    return {section: own for section, own in written.items() if own}


def shifted(stored: Stored, shift: Shift) -> Stored:
    return to_store({s: {k: shift(at) for k, at in dates(stored, s).items()} for s in stored})


def check(stored: Stored, of_class: Dates) -> None:
    """A section keeps the class's dates where it has none, so together they must be in order."""
    if len(set(map(key, stored))) < len(stored):
        raise Refused("Two sections have the same name.", field="sections")
    for section in stored:
        try:
            check_order({**of_class, **dates(stored, section)})
        except Refused as error:
            raise Refused(f"Section {section}: {error.message}", field="sections") from None
