from typing import Any, cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from courses.accounts import passwords, tokens
from courses.accounts.models import Token
from courses.api import validated
from courses.enrolment import Role
from courses.users import User


class EnrolmentSerializer(serializers.Serializer[Any]):
    course = serializers.CharField(source="course.slug")
    title = serializers.CharField(source="course.title")
    role = serializers.ChoiceField(Role.choices)


class AccountSerializer(serializers.Serializer[Any]):
    email = serializers.CharField(allow_null=True)
    is_operator = serializers.BooleanField()
    courses = EnrolmentSerializer(many=True)


class PasswordSerializer(serializers.Serializer[Any]):
    current = serializers.CharField(max_length=1024, trim_whitespace=False)
    password = serializers.CharField(max_length=1024, trim_whitespace=False)


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields: tuple[str, ...] = ("id", "label", "created_at")
        read_only_fields = ("created_at",)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only in this reply.")

    class Meta(TokenSerializer.Meta):
        fields = (*TokenSerializer.Meta.fields, "token")


class AccountView(APIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)


class Account(AccountView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Who is calling, and their courses."""
        user = self.user
        members = user.memberships.filter(dropped=False).select_related("course").order_by("id")
        account = {"email": user.email, "is_operator": user.is_operator, "courses": members}
        return Response(AccountSerializer(account).data)


class Password(AccountView):
    @extend_schema(request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change the password. This ends every session and revokes every token."""
        passwords.change(self.user, **validated(PasswordSerializer, request.data))
        return Response(status=204)


class Tokens(AccountView):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(TokenSerializer(self.user.tokens.order_by("id"), many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        secret = tokens.create(self.user, **validated(TokenSerializer, request.data))
        token = Token.objects.get(digest=tokens.digest(secret))
        return Response({**TokenSerializer(token).data, "token": secret}, 201)


class OneToken(AccountView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(self.user.tokens, pk=id).delete()
        return Response(status=204)
