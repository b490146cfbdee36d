from typing import Any

from django import forms

from courses.errors import Refused
from courses.schedule import decisions, extensions
from courses.schedule.models import Allowance, Scheduled
from courses.wording import points
from grader.grades import states
from grader.grades.marked import MarkGrade
from grader.grades.scoring import ProblemGrade
from grader.review import rulings
from grader.review.requests import MAX_TEXT


def _text(rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=MAX_TEXT, widget=forms.Textarea({"rows": rows}), **options)


class Form(forms.Form):
    def refuse(self, error: Refused) -> None:
        field = self.fields.get(error.field)
        self.add_error(error.field if field and not field.widget.is_hidden else None, error.message)

    def rebase(self, name: str, value: object) -> None:
        """After a conflict, keep what was typed, and let a second Save go through."""
        self.data = {**dict(self.data.items()), self.add_prefix(name): str(value)}


class RulingForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    last = forms.IntegerField(widget=forms.HiddenInput, required=False)  # of the attempts shown
    points = forms.DecimalField(
        label="Override the points",
        max_digits=7,
        decimal_places=2,
        required=False,
    )
    attempt = forms.Field()  # holds the place of a field that depends on the grade
    waived = forms.BooleanField(label="Waive the late penalty", required=False)
    excused = forms.BooleanField(label="Excuse this problem", required=False)
    excuse_all = forms.BooleanField(label="Excuse the whole assignment", required=False)
    reviewed = forms.BooleanField(required=False)
    reason = forms.CharField(
        help_text="Needed to change the grade. The student sees it.",
        max_length=MAX_TEXT,
        required=False,
    )
    comment = _text(3, label="Comment to the student", required=False)
    request = forms.IntegerField(widget=forms.HiddenInput, required=False)  # the one replied to
    reply = _text(2, help_text="Saving sends it, and closes the request.", required=False)

    def __init__(
        self, grade: ProblemGrade, asked: int | None, viewed: int | None, data: Any = None
    ) -> None:
        """`asked` is the student's open request about this grade; `viewed` the attempt on show."""
        ruling = grade.ruling
        initial: dict[str, Any] = {
            "revision": decisions.revision_of(ruling),
            "request": asked,
            "last": rulings.last_attempt(grade),
            "attempt": viewed,
        }
        if ruling:
            initial |= {name: getattr(ruling, name) for name in ("waived", "excused", "comment")}
            initial["points"] = points(ruling.points)
            if ruling.points is not None:
                initial["attempt"] = ruling.attempt_id
        super().__init__(data, initial=initial)
        if not (asked or self.data.get("reply")):
            del self.fields["request"], self.fields["reply"]
        elif "close" in self.data:
            self.fields["reply"].required = True
            self.use_required_attribute = False  # Save still needs no reply
        most = points(grade.possible)
        self.fields["points"].help_text = f"Out of {most}, before any penalty. Empty for none."
        choices = [
            (str(attempt.id), f"{number}: {attempt.outcome}")
            for number, attempt in enumerate(grade.attempts, 1)
        ]
        if initial["attempt"] is None:
            choices.insert(0, ("", "None"))
        self.fields["attempt"] = forms.TypedChoiceField(
            label="For the submission",
            help_text="Its late penalty applies.",
            choices=choices,
            coerce=int,
            empty_value=None,
            required=False,
            widget=forms.Select if len(choices) > 1 else forms.HiddenInput,
        )
        since = (ruling and ruling.reviewed_id) or 0
        unseen = {attempt.outcome for attempt in grade.attempts if attempt.id > since}
        if ruling and ruling.points is not None and unseen:
            self.fields["reviewed"].label = "Keep the override despite the newer work"
        elif unseen & states.NO_VERDICT:
            self.fields["reviewed"].label = "Give nothing for the work that has no verdict"
        else:
            del self.fields["reviewed"]

    def clean_comment(self) -> str:
        return self.cleaned_data["comment"].replace("\r\n", "\n")

    def changes(self, grade: ProblemGrade) -> rulings.Changes:
        given = self.cleaned_data
        changes = rulings.Changes(
            points=given["points"],
            attempt_id=given["attempt"],
            waived=given["waived"],
            excused=given["excused"] or given["excuse_all"],
            comment=given["comment"],
        )
        awarded = given["points"] not in (None, grade.ruling and grade.ruling.points)
        if awarded or given.get("reviewed"):
            changes["reviewed_id"] = given["last"]
        return changes


class MarkForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    points = forms.DecimalField(
        label="Override the points",
        help_text="Empty for none.",
        max_digits=7,
        decimal_places=2,
        required=False,
    )
    waived = forms.BooleanField(label="Waive the late penalty", required=False)
    excused = forms.BooleanField(label="Excuse it", required=False)
    reason = forms.CharField(help_text="The student sees it.", max_length=MAX_TEXT)

    def __init__(self, grade: MarkGrade, data: Any = None) -> None:
        initial: dict[str, Any] = {"revision": decisions.revision_of(ruling := grade.ruling)}
        if ruling:
            initial |= {"points": points(ruling.points), "excused": ruling.excused}
            initial["waived"] = ruling.waived
        super().__init__(data, initial=initial)
        if not grade.days_late:
            self.fields["waived"].widget = forms.HiddenInput()


class ExtensionForm(Form):
    prefix = "extension"
    revision = forms.IntegerField(widget=forms.HiddenInput)
    days = forms.IntegerField(
        label="Extra days", min_value=0, max_value=extensions.MAX_DAYS, required=False
    )
    until = forms.DateTimeField(
        label="Or a new deadline",
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S"),
        required=False,
    )
    extra_attempts = forms.IntegerField(
        min_value=0,
        max_value=extensions.MAX_ATTEMPTS,
        required=False,
    )
    extra_minutes = forms.IntegerField(
        help_text="On the time limit.",
        min_value=0,
        max_value=extensions.MAX_MINUTES,
        required=False,
    )
    reason = forms.CharField(label="Reason for the extension", max_length=MAX_TEXT)

    def __init__(self, work: Scheduled, granted: Allowance | None, data: Any = None) -> None:
        initial: dict[str, Any] = {"revision": decisions.revision_of(granted)}
        for name in ("until", "extra_attempts", "extra_minutes") if granted else ():
            initial[name] = getattr(granted, name) or None
        super().__init__(data, initial=initial)
        self.work = work
        if not work.is_timed:
            del self.fields["extra_minutes"]

    def extension(self) -> dict[str, Any]:
        """The arguments of `extensions.grant`."""
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        # The date on show is that of the extension which the days are to replace.
        if given.get("days") and given.get("until") == self.initial.get("until"):
            given.pop("until", None)
        return given | {"work": self.work}


class TimeFactorForm(Form):
    prefix = "time"
    was = forms.DecimalField(widget=forms.HiddenInput, max_digits=4, decimal_places=2)
    factor = forms.DecimalField(
        label="Multiply every time limit by",
        help_text="1.5 turns 60 minutes into 90.",
        min_value=1,
        max_value=extensions.MAX_FACTOR,
        decimal_places=2,
    )
    reason = forms.CharField(label="Reason for the extra time", max_length=MAX_TEXT)


class StandingExtensionForm(Form):
    was = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**15 - 1)
    days = forms.IntegerField(
        label="Extra days on every deadline", min_value=0, max_value=extensions.MAX_DAYS
    )
    reason = forms.CharField(max_length=MAX_TEXT)


class RequestForm(Form):
    message = _text(3)


class ReplyForm(Form):
    reply = _text(2)
