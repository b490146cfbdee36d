from typing import Any

from django.urls import reverse
from rest_framework import serializers

from courses.writing.models import Scan


class ScanSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    media_type = serializers.CharField()
    size = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, scan: Scan) -> str:
        return reverse("api:scan", args=[self.context["course"], scan.pk])


class GivenItemSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    points = serializers.DecimalField(7, 2)


class WrittenMarkSerializer(serializers.Serializer[Any]):
    points = serializers.DecimalField(7, 2)
    out_of = serializers.DecimalField(7, 2)
    items = GivenItemSerializer(many=True)
    adjustment = serializers.DecimalField(7, 2)
    comment = serializers.CharField()
