from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from courses.accounts import links
from courses.api import CourseView, is_dry_run, validated
from courses.enrolment import Role
from courses.errors import Conflict
from courses.forms import patched
from courses.roster.serializers import PlanSerializer
from grader.lti import keys, line_items, linking, platforms, progress, registration, roster
from grader.lti import serializers as shapes
from grader.lti.models import Context, Platform


class OperatorView(views.APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        platforms.require_operator(request.user)


class Platforms(OperatorView):
    @extend_schema(operation_id="platforms_list", responses=shapes.PlatformSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(shapes.PlatformSerializer(Platform.objects.order_by("id"), many=True).data)

    @extend_schema(request=shapes.PlatformSerializer, responses={201: shapes.PlatformSerializer})
    def post(self, request: Request) -> Response:
        """Register a platform, or update the one with this issuer and client id."""
        given = validated(shapes.PlatformSerializer, request.data)
        given["deployment_id"] = given.pop("deployments")
        platform, _ = platforms.register(platforms.checked(given))
        return Response(shapes.PlatformSerializer(platform).data, 201)


class OnePlatform(OperatorView):
    @extend_schema(request=shapes.SwitchSerializer, responses=shapes.PlatformSerializer)
    def patch(self, request: Request, id: int) -> Response:
        given = patched(shapes.SwitchSerializer, request.data)
        platform = platforms.edit(get_object_or_404(Platform, pk=id), given)
        return Response(shapes.PlatformSerializer(platform).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        platforms.remove(get_object_or_404(Platform, pk=id))
        return Response(status=204)


class Invitations(OperatorView):
    @extend_schema(request=None, responses={201: shapes.RegistrationAddressSerializer})
    def post(self, request: Request) -> Response:
        """An address at which one platform can register itself."""
        return Response({"url": registration.invite(links.origin(request._request))}, 201)


class Keys(OperatorView):
    @extend_schema(request=shapes.RotationSerializer, responses=shapes.RotationSerializer)
    def post(self, request: Request) -> Response:
        """Rotate the keys that sign for this service."""
        given = validated(shapes.RotationSerializer, request.data)
        return Response({**given, "key_id": keys.key_id(keys.rotate(**given))})


class LinkedView(CourseView):
    role = Role.INSTRUCTOR

    def context(self) -> Context:
        if context := Context.objects.filter(course=self.member.course).first():
            return context
        raise Conflict("This course is linked to no platform.")


class Link(LinkedView):
    @extend_schema(responses=shapes.SendingSerializer)
    def get(self, request: Request, course: str) -> Response:
        """What is waiting to go to the platform, and why."""
        return Response(shapes.SendingSerializer(progress.of(self.context(), self.member)).data)

    @extend_schema(request=shapes.KeptBackSerializer, responses=shapes.SendingSerializer)
    def put(self, request: Request, course: str) -> Response:
        given = validated(shapes.KeptBackSerializer, request.data)
        line_items.keep_back(self.member, self.context(), given["kept_back"])
        return self.get(request, course)

    @extend_schema(request=shapes.SendNowSerializer, responses=shapes.SendingSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Have the sweeper send at once what is waiting, or with `everything` every grade."""
        line_items.retry(self.context(), **validated(shapes.SendNowSerializer, request.data))
        return self.get(request, course)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, course: str) -> Response:
        linking.unlink(self.member)
        return Response(status=204)


class Roster(LinkedView):
    @extend_schema(request=shapes.FollowSerializer, responses=PlanSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Apply the platform's roster whole, or with `dry_run` say what that would do."""
        given, context = validated(shapes.FollowSerializer, request.data), self.context()
        listing = roster.fetch(context)
        if is_dry_run(request, given):
            plan = roster.preview(context, listing)
        else:
            options = {name: given[name] for name in ("drop_absent", "vouch", "version")}
            plan = roster.apply(self.member, context, listing, **options)
        shown: serializers.Serializer[Any] = PlanSerializer(plan)
        return Response({**shown.data, "version": roster.version_of(listing, plan)})
