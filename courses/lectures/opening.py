"""When students may first read a lecture."""

from datetime import datetime

from django import forms
from django.db import transaction

from courses import audit
from courses.enrolment import Membership
from courses.errors import Refused
from courses.lectures.models import Lecture
from courses.wording import when


class OpeningForm(forms.Form):
    opens_at = forms.DateTimeField(
        label="Opens",
        help_text="Leave it empty to open the lecture now.",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )


@transaction.atomic
def schedule(*, actor: Membership, lecture: Lecture, opens_at: datetime | None) -> None:
    if opens_at and not 2000 <= opens_at.year <= 2200:
        raise Refused("The year must lie between 2000 and 2200.", field="opens_at")
    if lecture.edit({"opens_at": opens_at}):
        opens = when(opens_at) if opens_at else "at once"
        audit.record(actor, "lecture changed", f"{lecture.title}: opens {opens}.")
