from typing import Any

from rest_framework import serializers

Shape = serializers.Serializer[Any]


class PlatformSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(required=False, allow_blank=True)
    issuer = serializers.CharField()
    client_id = serializers.CharField()
    deployments = serializers.ListField(child=serializers.CharField(), max_length=1000)
    auth_url = serializers.CharField()
    token_url = serializers.CharField()
    jwks_url = serializers.CharField()
    audience = serializers.CharField(required=False, allow_blank=True)
    enabled = serializers.BooleanField(read_only=True)


class SwitchSerializer(Shape):
    enabled = serializers.BooleanField()


class RegistrationAddressSerializer(Shape):
    url = serializers.CharField()


class RotationSerializer(Shape):
    withdraw = serializers.BooleanField(default=False, help_text="Publish none of today's keys.")
    key_id = serializers.CharField(read_only=True)


class SentWorkSerializer(Shape):
    key = serializers.CharField()
    title = serializers.CharField()
    sent = serializers.IntegerField()
    waiting = serializers.IntegerField()
    reason = serializers.CharField(allow_blank=True)


class RefusedScoreSerializer(Shape):
    student = serializers.CharField()
    work = serializers.CharField()
    reason = serializers.CharField()
    retry_at = serializers.DateTimeField(allow_null=True)


class KeptBackSerializer(Shape):
    kept_back = serializers.ListField(
        child=serializers.CharField(), max_length=1000, help_text="Keys of work not to send."
    )


class SendingSerializer(KeptBackSerializer):
    platform = serializers.CharField()
    title = serializers.CharField()
    waiting = serializers.IntegerField()
    reason = serializers.CharField(allow_blank=True, help_text="What holds up every grade.")
    compared_at = serializers.DateTimeField(allow_null=True)
    next_at = serializers.DateTimeField()
    unmatched = serializers.IntegerField(help_text="Students whom the platform has not named.")
    work = SentWorkSerializer(many=True)
    refused = RefusedScoreSerializer(many=True)


class SendNowSerializer(Shape):
    everything = serializers.BooleanField(default=False)


class FollowSerializer(Shape):
    dry_run = serializers.BooleanField(default=False)
    drop_absent = serializers.BooleanField(default=False)
    vouch = serializers.BooleanField(default=False)
    version = serializers.CharField(default="", allow_blank=True, help_text="Of the dry run.")
