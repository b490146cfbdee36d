from typing import Any

from django import forms

from courses.accounts.forms import NewPassword
from courses.enrolment import Role
from courses.roster import headers
from courses.roster.columns import Layout


class Upload(forms.Form):
    file = forms.FileField(label="Class list", help_text="CSV, tab-separated text or .xlsx.")


class Columns(forms.Form):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        choices = list(enumerate(["None", *layout.labels]))
        for name, label in headers.FIELDS.items():
            chosen = layout.columns.get(name, -1) + 1
            self.fields[f"{name}_column"] = forms.ChoiceField(
                label=label, choices=choices, initial=chosen
            )


class NewPerson(forms.Form):
    name = forms.CharField(max_length=200, required=False)
    email = forms.EmailField(label="Email address", max_length=254, required=False)
    login = forms.CharField(
        max_length=254, required=False, help_text="Needed only where there is no address."
    )
    student_id = forms.CharField(label="Student ID", max_length=64, required=False)
    section = forms.CharField(max_length=100, required=False)
    role = forms.ChoiceField(
        choices=Role.choices,
        help_text="Assistants review work and run polls. Instructors can change everything.",
    )


class Person(NewPerson):
    dropped = forms.BooleanField(
        required=False, help_text="A dropped person cannot enter the course. Their work is kept."
    )
    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].help_text = (
            "Another address moves this entry and its work to that address's account. "
            "They may then need a new invitation."
        )


class Merge(forms.Form):
    into = forms.CharField(max_length=254, widget=forms.HiddenInput)
    vouch = forms.BooleanField(
        label="If that entry came by the enrolment code, I know that it is theirs", required=False
    )


class Code(forms.Form):
    code = forms.CharField(
        label="Enrolment code",
        max_length=40,
        widget=forms.TextInput({"autocapitalize": "characters", "autocomplete": "off"}),
    )


class Named(forms.Form):
    name = forms.CharField(label="Your full name", max_length=200)


class Addressed(forms.Form):
    email = forms.EmailField(label="Your email address", max_length=254)


class Newcomer(Named, Addressed, NewPassword):
    field_order = ["name", "email"]
