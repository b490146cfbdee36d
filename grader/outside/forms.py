from typing import Any

from django import forms

from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.wording import points
from grader.outside import cells, columns
from grader.outside.entering import Entry
from grader.outside.models import OutsideColumn


class Settings(forms.Form):
    title = forms.CharField(max_length=200)
    points = forms.DecimalField(label="Out of", max_digits=7, decimal_places=2, initial=100)
    category = forms.ChoiceField(required=False)
    released = forms.BooleanField(
        required=False, help_text="Students see their mark, and their total includes it."
    )
    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, course: Course, column: OutsideColumn | None = None) -> None:
        super().__init__(data)
        categories = list(course.categories.all())
        choices = [
            (each.slug, f"{each.title} (weight {points(each.weight)})") for each in categories
        ]
        none = "None: it adds nothing" if any(each.weight for each in categories) else "None"
        self.fields["category"] = forms.ChoiceField(
            choices=[("", none), *choices],
            required=False,
            help_text="For a weight of its own, give it a category of its own under Settings.",
        )
        if column is None:
            del self.fields["released"]
        else:
            self.initial = {name: getattr(column, name) for name in columns.SETTINGS}
            self.initial |= {"points": points(column.points), "version": columns.version(column)}

    @property
    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in columns.SETTINGS if name in self.fields}


class Upload(forms.Form):
    file = forms.FileField(label="A spreadsheet of marks (CSV or .xlsx)")


class Typed(forms.Form):
    """A box for each student. Only those that were changed are entered, so markers can share."""

    def __init__(
        self, data: Any, column: OutsideColumn, shown: list[Membership], entries: dict[int, Entry]
    ) -> None:
        super().__init__(data)
        self.column, self.shown, self.entries = column, shown, entries
        self.values: dict[int, cells.Value] = {}
        self.seen: dict[int, int] = {}
        for student in shown:
            box = forms.TextInput({"inputmode": "decimal", "autocomplete": "off", "size": 6})
            initial = cells.written(entries.get(student.pk, Entry()).value)
            self.fields[f"mark-{student.pk}"] = forms.CharField(
                required=False, max_length=40, widget=box, initial=initial
            )

    def clean(self) -> None:
        for student in self.shown:
            name, now = f"mark-{student.pk}", self.entries.get(student.pk, Entry())
            revision, _, was = self.data.get(f"was-{student.pk}", "").partition(":")
            typed = self.cleaned_data.get(name)
            if typed is None or typed == was or name not in self.data:
                continue
            try:
                value = cells.read(typed, self.column.points)
            except Refused as fault:
                self.add_error(name, fault.message)
                continue
            if value != now.value and revision not in ("", str(now.revision)):
                message = (
                    f"Someone else has just made this {cells.written(now.value) or 'empty'}. "
                    "Save again to replace that."
                )
                self.add_error(name, forms.ValidationError(message, code="409"))
            self.values[student.pk], self.seen[student.pk] = value, now.revision

    def rows(self) -> list[tuple[Membership, forms.BoundField, str]]:
        """With each box, the revision and the mark that it was filled from."""
        found = []
        for student in self.shown:
            box, now = self[f"mark-{student.pk}"], self.entries.get(student.pk, Entry())
            was = f"{now.revision}:{cells.written(now.value)}"
            if self.is_bound and not self.has_error(box.name, "409"):
                was = self.data.get(f"was-{student.pk}", was)
            found.append((student, box, was))
        return found
