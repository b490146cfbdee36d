from typing import Any

from django import forms

from grader.setup.forms import zone_field


class NewCourse(forms.Form):
    title = forms.CharField(max_length=200)
    time_zone = zone_field()
    file = forms.FileField(
        label="Course folder, as a zip",
        required=False,
        help_text="Without one, you start from the bundled course on neural networks.",
    )


class Code(forms.Form):
    code = forms.CharField(
        label="Linking code",
        max_length=300,
        help_text="Its instructor finds it in netproof, under Settings, Platform.",
    )


class Platform(forms.Form):
    name = forms.CharField(required=False, help_text="As instructors will see it.")
    issuer = forms.CharField(help_text="Moodle calls it the platform ID.")
    client_id = forms.CharField(label="Client ID")
    deployment_id = forms.CharField(
        label="Deployment IDs", widget=forms.Textarea({"rows": 2}), help_text="One on each line."
    )
    auth_url = forms.CharField(label="Authentication URL")
    token_url = forms.CharField(label="Access token URL")
    jwks_url = forms.CharField(label="Key set URL")
    audience = forms.CharField(required=False, help_text="Brightspace gives one. Others do not.")

    def __init__(self, data: Any = None, *, stored: dict[str, Any] | None = None) -> None:
        initial = stored and stored | {"deployment_id": "\n".join(stored["deployment_id"])}
        super().__init__(data, initial=initial)
        self.fields["issuer"].disabled = self.fields["client_id"].disabled = bool(stored)

    def clean_deployment_id(self) -> list[str]:
        return self.cleaned_data["deployment_id"].splitlines()
