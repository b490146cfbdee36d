"""What a lab is: settings that a serializer bounds, and a function from them to frames.

The page builds its controls from the serializer's fields. A field's `style` may hold `when`, a
setting's name with the values for which the control shows, and `control`, which names its template.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from rest_framework import serializers

from engine.pictures import Picture

Settings = Mapping[str, Any]
T = TypeVar("T")


class Frame(NamedTuple):
    says: str
    pictures: Sequence[Picture]


class Scene(NamedTuple):
    """A thing to try: Markdown that asks a question, and the settings that set it up."""

    title: str
    text: str
    settings: Settings


@dataclass(frozen=True)
class Lab:
    slug: str
    title: str
    summary: str
    guide: str
    settings: type[serializers.Serializer[Any]]
    run: Callable[[Settings], list[Frame]]
    scenes: dict[str, Scene]
    starts_at_end: bool = True


class ShortList(serializers.ListField):
    """Refuses a long list at once, where ListField would first read every item."""

    def run_child_validation(self, data: Any) -> Any:
        if self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().run_child_validation(data)


def slider(
    label: str, low: int, high: int, default: int, *, when: str = "", per: int = 1
) -> serializers.IntegerField:
    """With `per=100` the setting counts hundredths."""
    return serializers.IntegerField(
        label=label,
        help_text=f"In units of 1/{per}." if per > 1 else None,
        min_value=low,
        max_value=high,
        default=default,
        style={"control": "slider", "when": when, "per": per},
    )


def switches(
    label: str, default: Sequence[int], *, when: str, names: Sequence[str] = ()
) -> serializers.ListField:
    """A row of settings that are on or off, numbered from 1 unless they have names."""
    return ShortList(
        child=serializers.BooleanField(),
        label=label,
        min_length=len(default),
        max_length=len(default),
        default=list(map(bool, default)),
        style={"control": "switches", "when": when, "names": names or range(1, len(default) + 1)},
    )


def menu(label: str, choices: Mapping[str, str]) -> serializers.ChoiceField:
    return serializers.ChoiceField(
        list(choices.items()), label=label, default=next(iter(choices)), style={"control": "menu"}
    )


def thinned(items: Sequence[T], most: int) -> list[T]:
    """At most `most` items, first and last included. The early ones, where most happens, stay."""
    if len(items) <= most:
        return list(items)
    spare = len(items) - most
    return [items[n + round(spare * (n / (most - 1)) ** 3)] for n in range(most)]
