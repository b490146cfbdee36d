"""Settings that come from the course folder, and that staff may then change in the browser."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import models

from courses import wording

# A load that changes one of these says so, since grades or deadlines follow.
POLICY = {
    *("opens_at", "due_at", "closes_at", "late_percent_per_day", "late_percent_cap", "grace_days"),
    *("max_attempts", "counts", "verdicts", "scores", "points", "correct_points"),
    *("category", "weight", "drop_lowest", "time_zone", "time_limit", "sections", "letters"),
}


class Editable(models.Model):
    edited = models.JSONField(default=list)  # the fields that a reload must leave alone

    class Meta:
        abstract = True

    def edit(self, values: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
        """Save what staff set, and return each field that changed with its old and new value."""
        changes = {
            name: (getattr(self, name), value)
            for name, value in values.items()
            if getattr(self, name) != value
        }
        for name in changes:
            setattr(self, name, values[name])
        self.edited = sorted({*self.edited, *changes})
        self.save(update_fields=[*changes, "edited"])
        return changes

    def reload(self, label: str, values: Mapping[str, Any]) -> list[str]:
        """Save what the folder says. Return notes on what it changed, and on what staff keep."""
        notes = []
        for name, value in values.items():
            if self.pk and (name in POLICY or name in self.edited) and getattr(self, name) != value:
                old, new = told(getattr(self, name)), told(value)
                if name in self.edited:
                    kept = f"was set in the browser, and stays {old}. The folder says {new}."
                    notes.append(f"{label}: {name} {kept}")
                else:
                    notes.append(f"{label}: {name} changes from {old} to {new}.")
            if name not in self.edited:
                setattr(self, name, value)
        self.save()
        return notes


def told(value: Any) -> str:
    """A setting in words. A time is given in the current time zone."""
    match value:
        case None | "":
            return "none"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return wording.when(value)
        case Decimal():
            return wording.points(value)
        case dict():
            return ", ".join(value) or "none"
        case Editable():
            return str(getattr(value, "title", value))
    return str(value)
