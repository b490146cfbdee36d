from typing import Any

from rest_framework import serializers

from courses.enrolment import Membership, Role
from courses.roster import entries, headers, imports, invitations


class PersonSerializer(serializers.Serializer[Any]):
    login = serializers.CharField(max_length=254, required=False, allow_blank=True)
    email = serializers.CharField(max_length=254, required=False, allow_blank=True)
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    student_id = serializers.CharField(max_length=64, required=False, allow_blank=True)
    section = serializers.CharField(max_length=100, required=False, allow_blank=True)
    role = serializers.ChoiceField(Role.choices, required=False)


class EditSerializer(PersonSerializer):
    dropped = serializers.BooleanField(required=False)
    version = serializers.CharField(required=False, help_text="409 if the entry has changed since.")


class EntrySerializer(PersonSerializer):
    id = serializers.IntegerField()
    dropped = serializers.BooleanField()
    unvouched = serializers.BooleanField(help_text="Joined by code with an unconfirmed address.")
    state = serializers.SerializerMethodField(help_text=", ".join(invitations.STATES))
    mail_error = serializers.CharField(allow_null=True)
    version = serializers.SerializerMethodField()

    def get_state(self, member: Membership) -> str:
        return invitations.state(member)

    def get_version(self, member: Membership) -> str:
        return entries.version_of(member)


class RosterSerializer(serializers.Serializer[Any]):
    people = EntrySerializer(many=True)


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    dry_run = serializers.BooleanField(default=False)
    drop_absent = serializers.BooleanField(default=False)
    vouch = serializers.BooleanField(
        default=False, help_text="Trust the addresses of those who joined by the enrolment code."
    )
    version = serializers.CharField(
        default="", help_text="A dry run's version: 409 if the outcome would now differ."
    )

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        described = "The column's number, from 1, or 0 for none."
        return super().get_fields() | {
            f"{name}_column": serializers.IntegerField(
                min_value=0, required=False, help_text=described
            )
            for name in headers.FIELDS
        }


class RowSerializer(serializers.Serializer[Any]):
    login = serializers.CharField(source="person.login")
    email = serializers.CharField(source="person.email")
    name = serializers.CharField(source="person.name")
    student_id = serializers.CharField(source="person.student_id")
    section = serializers.CharField(source="person.section")
    role = serializers.CharField(source="person.role", help_text="Empty if the file gives none.")
    row = serializers.IntegerField()
    action = serializers.ChoiceField(imports.ACTIONS)


class RowNoteSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField()
    message = serializers.CharField()


class ListedSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    login = serializers.CharField()
    email = serializers.CharField()
    name = serializers.CharField()


class PlanSerializer(serializers.Serializer[Any]):
    people = RowSerializer(many=True, source="steps")
    repeats = RowNoteSerializer(many=True, source="source.repeats")
    skipped = RowNoteSerializer(many=True, source="source.skipped")
    warnings = RowNoteSerializer(many=True)
    absent = ListedSerializer(many=True)
    version = serializers.CharField()


class MergeSerializer(serializers.Serializer[Any]):
    into = serializers.IntegerField(help_text="The id of the entry whose account stays.")
    vouch = serializers.BooleanField(default=False)


class MergedSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    clashes = serializers.IntegerField(help_text="Spare records, kept on a dropped entry.")


class InviteSerializer(serializers.Serializer[Any]):
    only = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        max_length=20_000,
        required=False,
        help_text="Entry ids. By default, all who have not been mailed.",
    )


class QueuedSerializer(serializers.Serializer[Any]):
    queued = serializers.IntegerField()


class OneTimeLinkSerializer(serializers.Serializer[Any]):
    person = ListedSerializer()
    link = serializers.CharField()


class EnrolmentCodeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(source="enrolment_code", allow_null=True)


class JoinSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=40)
    name = serializers.CharField(max_length=200)
