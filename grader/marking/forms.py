from decimal import Decimal
from typing import Any

from django import forms

from courses.questions.written import LONGEST_RUBRIC_ITEM
from courses.wording import points
from courses.writing.models import Writing
from grader.marking.pile import MAX_COMMENT


class Numbers(forms.Field):
    """The ids of ticked boxes. The rule that takes them says which exist."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [
            forms.IntegerField(min_value=0, max_value=2**62).clean(each) for each in value or ()
        ]


def _points(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(min_value=-10_000, max_value=10_000, decimal_places=2, **options)


class HandInForm(forms.Form):
    text = forms.CharField(required=False, strip=False)
    keep = Numbers(required=False)


class MarkingForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**30)
    items = Numbers(required=False)
    adjustment = _points(label="Adjust the points by", required=False)
    comment = forms.CharField(
        label="Comment to the student",
        max_length=MAX_COMMENT,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, writing: Writing, data: Any = None) -> None:
        initial = {name: getattr(writing, name) for name in self.base_fields}
        super().__init__(data, initial=initial | {"adjustment": points(writing.adjustment or None)})

    @property
    def ticked(self) -> list[int]:
        return self.cleaned_data.get("items", []) if self.is_bound else self.initial["items"]

    def clean_adjustment(self) -> Decimal:
        return self.cleaned_data["adjustment"] or Decimal(0)


class RubricItemForm(forms.Form):
    text = forms.CharField(label="What it says", max_length=LONGEST_RUBRIC_ITEM)
    points = _points(help_text="A negative number takes points away.")
    seen = forms.CharField(widget=forms.HiddenInput, required=False)
