from collections.abc import Mapping
from typing import Any

from django import forms

from courses.quizzes import sections
from courses.quizzes.models import Quiz
from courses.schedule.extensions import MAX_MINUTES
from courses.schedule.models import Counts
from courses.schedule.terms import DATES


def _moment(label: str, help_text: str = "") -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget)


def _percent(label: str) -> forms.DecimalField:
    return forms.DecimalField(
        label=label, min_value=0, max_value=100, decimal_places=2, required=False
    )


class PolicyForm(forms.Form):
    opens_at = _moment("Opens", "Leave it empty to open the quiz now.")
    due_at = _moment("Due", "Answers saved by then count. An extension moves it for one student.")
    closes_at = _moment("Takes late answers until", "Leave it empty to close when it is due.")
    late_percent_per_day = _percent("Late penalty, in percent a day")
    late_percent_cap = _percent("Largest penalty, in percent")
    time_limit = forms.IntegerField(
        label="Time limit, in minutes",
        help_text="From the start of each attempt. Leave it empty for none.",
        required=False,
        min_value=1,
        max_value=MAX_MINUTES,
    )
    access_code = forms.CharField(
        help_text="Asked for on starting, in any letter case.", required=False, max_length=40
    )
    max_attempts = forms.IntegerField(
        label="Attempts",
        help_text="Leave it empty for no limit.",
        required=False,
        min_value=1,
        max_value=10_000,
    )
    counts = forms.ChoiceField(label="What counts", choices=Counts.choices)
    scores = forms.ChoiceField(
        label="Students see their scores",
        help_text="With the scores they see which answers were wrong. Keys wait for the release.",
        choices=Quiz.Scores.choices,
    )
    shuffle = forms.BooleanField(label="Shuffle the choices for each student", required=False)
    shuffle_questions = forms.BooleanField(label="Shuffle the questions too", required=False)

    def __init__(self, quiz: Quiz, data: Mapping[str, Any] | None) -> None:
        super().__init__(data, initial={name: getattr(quiz, name) for name in self.base_fields})

    def clean(self) -> dict[str, Any]:
        """An empty percentage stays as it is."""
        given = self.cleaned_data
        return {k: v for k, v in given.items() if v is not None or "percent" not in k}


class SectionsForm(forms.Form):
    """Three dates for each section on the roster or in the quiz. Empty ones are the class's."""

    def __init__(self, quiz: Quiz, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        enrolled = quiz.course.members.students().values_list("section", flat=True).distinct()
        names = {sections.key(name): name for name in [*enrolled, *quiz.sections] if name}
        self.names = sorted(names.values())
        for section in self.names:
            own = sections.dates(quiz.sections, section)
            for name, label in zip(DATES, ("Opens", "Due", "Late until"), strict=True):
                self.fields[f"{name}:{section}"] = _moment(label)
                self.initial[f"{name}:{section}"] = own.get(name)

    @property
    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(each, [self[f"{name}:{each}"] for name in DATES]) for each in self.names]

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {"sections": {s: {n: given[f"{n}:{s}"] for n in DATES} for s in self.names}}


class AddTimeForm(forms.Form):
    was = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=MAX_MINUTES)
    minutes = forms.IntegerField(label="Minutes to add for all", min_value=1, max_value=MAX_MINUTES)


class StartForm(forms.Form):
    code = forms.CharField(
        label="Access code",
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )


class WeightForm(forms.Form):
    points = forms.DecimalField(min_value=0, max_value=10_000, decimal_places=2)
    full_marks = forms.BooleanField(
        label="Give full marks for it to everyone who takes the quiz", required=False
    )
