from decimal import Decimal
from typing import Any

from django import forms

from grader.editing import pieces


class StartForm(forms.Form):
    example = forms.ChoiceField(label="Start from")
    title = forms.CharField(max_length=200)

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        found = pieces.examples().values()
        groups = [
            (heading, [(each.key, each.label) for each in found if each.key.startswith(f"{part}/")])
            for part, heading in pieces.HEADINGS.items()
        ]
        self.fields["example"] = forms.ChoiceField(label="Start from", choices=groups)


class FileForm(forms.Form):
    text = forms.CharField(required=False, strip=False)
    base = forms.CharField(required=False)
    assignment = forms.CharField(required=False)
    points = forms.DecimalField(required=False, min_value=0, max_value=10_000, decimal_places=2)

    def clean_points(self) -> Decimal:
        given = self.cleaned_data["points"]
        return Decimal(10) if given is None else given


class DeletionForm(forms.Form):
    confirm = forms.CharField(label="To confirm, type the course's short name")


class BankForm(forms.Form):
    file = forms.FileField(
        label="The bank", help_text="GIFT, Aiken, Moodle XML, or the zip of a Canvas quiz export."
    )
