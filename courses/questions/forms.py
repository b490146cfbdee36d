"""The form on which an instructor corrects a key."""

from typing import Any

from django import forms
from django.utils.html import format_html

from courses.authoring import prose
from courses.questions.choices import Choices
from courses.questions.corrections import is_explained, key_of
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
        initial = {"revision": asked.revision, "explanation": question.explanation}
        super().__init__(data, initial=key_of(question) | initial)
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
        if names := ", ".join(getattr(question, "variant", ())):
            fields["answer"].help_text += f" Students' numbers differ: write it in {names}."
        self.asked, self.key_fields = asked, question.key_fields
        self.fields.update({name: fields[name] for name in self.key_fields})
        self.fields["explanation"] = forms.CharField(
            widget=forms.Textarea({"rows": 4}),
            required=False,
            help_text="Shown with the key. If you change the answer and not this, it is withdrawn.",
        )
        if is_explained(question):
            self.fields["still_true"] = forms.BooleanField(
                label="Keep the explanation as it is: it fits the new answer", required=False
            )

    def correction(self) -> dict[str, Any]:
        """The arguments of `keys.change`."""
        given = self.cleaned_data
        key = {name: given[name] for name in self.key_fields}
        typed = given["explanation"].replace("\r\n", "\n")
        rewritten = "explanation" in self.data and typed != self.initial["explanation"]
        explanation = typed if rewritten or given.get("still_true") else None
        return {"key": key, "revision": given["revision"], "explanation": explanation}
