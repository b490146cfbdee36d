from datetime import datetime
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.forms.models import fields_for_model
from django.forms.utils import ErrorList

from courses import times
from courses.enrolment import Course
from grader.assignments.models import Assignment, Category
from grader.setup import policy

_WORDS = {
    "grace_days": (
        "Grace days",
        "Days late that each student may spend in the term without penalty.",
    ),
    "letters": (
        "Letter grades",
        "Each letter with the least total for it, as in: A 90, B+ 86.5, B 80, F 0. Empty: none.",
    ),
    "letters_shown": ("Students see their letter", ""),
    "weight": ("Weight", "Its share of the total, relative to the other categories."),
    "drop_lowest": ("Lowest scores dropped", ""),
    "category": ("Category", ""),
    "opens_at": ("Opens", "Empty: open now."),
    "due_at": ("Due", "Empty: never late."),
    "closes_at": ("Closes", "Empty: late work is always taken."),
    "late_percent_per_day": ("Late penalty, % per day", ""),
    "late_percent_cap": ("Greatest penalty, %", ""),
    "max_attempts": ("Attempts per problem", "Empty: no limit."),
    "counts": ("What counts", "Where there are several."),
    "verdicts": ("Students see verdicts", ""),
    "released": ("Released", "Shows verdicts, scores and figures on held-out points."),
    "compare_in_preview": (
        "Compare with the target in the preview",
        "Lets students see where a network is wrong before they spend an attempt.",
    ),
    "board": ("Show a board of the smallest proved networks", ""),
}


class LocalTime(forms.Field):
    widget = forms.TextInput({"type": "datetime-local"})

    def __init__(self, zone: ZoneInfo, stored: datetime | None) -> None:
        shown = f"{stored.astimezone(zone):%Y-%m-%dT%H:%M}" if stored else ""
        super().__init__(required=False, initial=shown)
        self.zone, self.stored = zone, stored

    def to_python(self, value: Any) -> datetime | None:
        # Left alone, a time keeps what the input cannot show: its seconds, or which 01:30 it is.
        if value == self.initial:
            return self.stored
        try:
            return times.parse(value, self.zone) if value else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


def zone_field(*extra: tuple[str, str]) -> forms.ChoiceField:
    choices = [*extra, *((name, name.replace("_", " ")) for name in times.zones())]
    return forms.ChoiceField(label="Time zone", choices=choices)


class Settings(forms.Form):
    """Some fields of a row, which the form leaves untouched: `policy` saves them."""

    def __init__(
        self, data: Any, row: Course | Category | Assignment, names: tuple[str, ...]
    ) -> None:
        super().__init__(data)
        self.names = names
        self.fields = fields_for_model(type(row), names)
        for name, field in self.fields.items():
            field.initial = getattr(row, name)
        self.adapt(row)
        for field in self.fields.values():
            if isinstance(field.initial, Decimal):
                field.initial = f"{field.initial.normalize():f}"  # 10, not 10.00
        for name in self.fields.keys() & _WORDS.keys():
            self.fields[name].label, self.fields[name].help_text = _WORDS[name]
        self.fields["version"] = forms.CharField(
            widget=forms.HiddenInput, required=False, initial=policy.version(row)
        )

    def adapt(self, row: Any) -> None:
        """Replace or add fields."""

    @property
    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.names}


class CourseSettings(Settings):
    def adapt(self, row: Course) -> None:
        self.fields["time_zone"] = field = zone_field()
        field.initial = row.time_zone
        field.help_text = "Times are shown and typed in it. Changing it moves no deadline."


class AssignmentSettings(Settings):
    def adapt(self, row: Assignment) -> None:
        for name in policy.DATES:
            self.fields[name] = LocalTime(row.course.zone, getattr(row, name))
        self.fields["compare_in_preview"].widget.choices = [
            ("unknown", "While students see verdicts"),
            ("true", "Always"),
            ("false", "Never"),
        ]
        categories = {category.slug: category for category in row.course.categories.all()}
        self.fields["category"] = forms.TypedChoiceField(
            choices=[("", "None"), *((slug, each.title) for slug, each in categories.items())],
            coerce=categories.get,
            empty_value=None,
            required=False,
            initial=row.category and row.category.slug,
        )
        for problem in row.problems.filter(retired=False):
            self.fields[f"points.{problem.slug}"] = forms.DecimalField(
                label=problem.title, initial=problem.points, max_digits=7, decimal_places=2
            )

    @property
    def points(self) -> dict[str, Any]:
        given = self.cleaned_data.items()
        return {name.removeprefix("points."): worth for name, worth in given if "." in name}

    def groups(self) -> dict[str, list[tuple[forms.BoundField, ErrorList]]]:
        """The fields under each heading, in the shape that form.html takes."""
        names = {
            "": ("title", "category"),
            "Dates": policy.DATES,
            "Late work": ("late_percent_per_day", "late_percent_cap"),
            "Attempts": ("max_attempts", "counts"),
            "Feedback": ("verdicts", "released", "compare_in_preview", "board"),
            "Points": tuple(name for name in self.fields if "." in name),
        }
        return {
            title: [(self[name], self[name].errors) for name in group]
            for title, group in names.items()
        }


class Content(forms.Form):
    source = forms.ChoiceField(
        label="Content",
        choices=[("bundled", "The bundled neural-networks course"), ("upload", "My own course")],
        widget=forms.RadioSelect,
        initial="bundled",
    )
    file = forms.FileField(
        label="Its folder, as a zip", required=False, widget=forms.FileInput({"accept": ".zip"})
    )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("source") == "upload" and not (
            self.files.get("file") or self.cleaned_data.get("held")
        ):
            self.add_error("file", "Choose a zip file or a folder.")
        return self.cleaned_data

    def archive(self) -> bytes | None:
        """A chosen file wins, so that it is never ignored for a forgotten radio button."""
        return self.cleaned_data["file"].read() if self.cleaned_data["file"] else None


class Reload(Content):
    """`held` names the zip that a preview was made from. Only the preview's form sends it."""

    held = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)


class NewCourse(Content):
    title = forms.CharField(
        max_length=200, required=False, help_text="Optional: the content has one."
    )
    slug = forms.CharField(
        label="Short name",
        max_length=80,
        required=False,
        help_text="Optional. It is part of the course's address, such as nn-2027.",
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["time_zone"] = zone_field(("", "The one that the content names"))
        self.fields["time_zone"].required = False


class Copy(forms.Form):
    title = forms.CharField(max_length=200)
    slug = forms.CharField(
        label="Short name", max_length=80, help_text="Part of the new course's address."
    )
    days = forms.IntegerField(
        label="Move every date by this many days",
        initial=364,
        help_text="A multiple of 7 keeps the weekdays: 182 is half a year, and 364 a whole one.",
    )
