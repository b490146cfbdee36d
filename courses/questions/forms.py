"""The form on which an instructor corrects a key."""

from typing import Any

from django import forms
from django.utils.html import format_html

from courses.authoring import prose
from courses.questions.choices import Choices
from courses.questions.models import Asked
from courses.questions.numeric import Table


class Lines(forms.CharField):
    """A list, typed one entry a line."""

    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Rows(Lines):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map("; ".join, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return [[cell.strip() for cell in line.split(";")] for line in super().clean(value)]


class KeyForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**30)

    def __init__(self, asked: Asked, data: Any = None) -> None:
        question = asked.question
        super().__init__(data, initial={**question.key(), "revision": asked.revision})
        fields: dict[str, forms.Field] = {
            "answer": forms.CharField(label="Right answer", required=False, empty_value=None),
            "tolerance": forms.CharField(help_text="How far off may be right: 0.01, or 2%."),
            "answers": Lines(label="Accepted answers", help_text="One a line.", required=False),
            "matches": Lines(label="Right matches", help_text="One a line, in the rows' order."),
            "accepted": Rows(
                label="Accepted answers",
                help_text="One blank a line, with semicolons between the answers that it accepts.",
            ),
            "problem": forms.CharField(widget=forms.Textarea({"rows": 16})),
        }
        if isinstance(question, Table):
            hint = "One row a line, with semicolons between its entries."
            fields["answer"] = Rows(label="Right answer", help_text=hint)
        if isinstance(question, Choices):
            fields["correct"] = forms.MultipleChoiceField(
                label="Right choices",
                choices=[
                    (each.id, format_html("<span>{}</span>", prose.inline(each.text)))
                    for each in question.offered
                ],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )
        self.key_fields = question.key_fields
        self.fields.update({name: fields[name] for name in self.key_fields})

    def correction(self) -> dict[str, Any]:
        """The arguments of `keys.correct`."""
        key = {name: self.cleaned_data[name] for name in self.key_fields}
        return {"key": key, "revision": self.cleaned_data["revision"]}
