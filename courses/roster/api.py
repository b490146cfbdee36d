from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from courses import rates
from courses.accounts import links
from courses.accounts.api import AccountView, EnrolmentSerializer
from courses.api import CourseView, is_dry_run, validated
from courses.enrolment import Membership, Role
from courses.forms import patched
from courses.roster import codes, entries, headers, imports, invitations, merging, reading
from courses.roster import serializers as shapes
from courses.roster.people import Person


class RosterView(CourseView):
    role = Role.ASSISTANT
    write_role = Role.INSTRUCTOR

    def entry(self, id: int) -> Membership:
        return get_object_or_404(invitations.with_state(self.member.course), pk=id)


class Roster(RosterView):
    @extend_schema(responses=shapes.RosterSerializer)
    def get(self, request: Request, course: str) -> Response:
        people = invitations.with_state(self.member.course).order_by("id")
        return Response(shapes.RosterSerializer({"people": people}).data)

    @extend_schema(
        request={MultiPartParser.media_type: shapes.UploadSerializer},
        responses=shapes.PlanSerializer,
    )
    def post(self, request: Request, course: str) -> Response:
        """Apply a class list whole, or with `dry_run` say what that would do."""
        given = validated(shapes.UploadSerializer, request.data)
        chosen = {n: given[f"{n}_column"] for n in headers.FIELDS if f"{n}_column" in given}
        source = reading.read(given["file"].read(reading.MAX_BYTES + 1), chosen)
        if is_dry_run(request, given):
            plan = imports.preview(self.member.course, source, vouch=given["vouch"])
        else:
            options = {name: given[name] for name in ("drop_absent", "vouch", "version")}
            plan = imports.apply(self.member, source, **options)
        return Response(shapes.PlanSerializer(plan).data)


class People(RosterView):
    @extend_schema(request=shapes.PersonSerializer, responses={201: shapes.EntrySerializer})
    def post(self, request: Request, course: str) -> Response:
        added = entries.add(self.member, Person(**validated(shapes.PersonSerializer, request.data)))
        return Response(shapes.EntrySerializer(self.entry(added.pk)).data, 201)


class OnePerson(RosterView):
    @extend_schema(responses=shapes.EntrySerializer)
    def get(self, request: Request, course: str, id: int) -> Response:
        return Response(shapes.EntrySerializer(self.entry(id)).data)

    @extend_schema(request=shapes.EditSerializer, responses=shapes.EntrySerializer)
    def patch(self, request: Request, course: str, id: int) -> Response:
        entries.edit(self.member, self.entry(id), **patched(shapes.EditSerializer, request.data))
        return self.get(request, course, id)


class Merge(RosterView):
    @extend_schema(request=shapes.MergeSerializer, responses=shapes.MergedSerializer)
    def post(self, request: Request, course: str, id: int) -> Response:
        """Merge this entry into another entry of the same person."""
        entry, given = self.entry(id), validated(shapes.MergeSerializer, request.data)
        into = self.entry(given["into"])
        merged, clashes = merging.merge(self.member, entry, into, vouch=given["vouch"])
        return Response({"id": merged.pk, "clashes": clashes})


class OneLink(RosterView):
    @extend_schema(request=None, responses={201: shapes.OneTimeLinkSerializer})
    def post(self, request: Request, course: str, id: int) -> Response:
        """Make a link that sets this person's password."""
        entry = self.entry(id)
        link = invitations.make_link(self.member, entry, origin=links.origin(request))
        return Response(shapes.OneTimeLinkSerializer({"person": entry, "link": link}).data, 201)


class Links(RosterView):
    @extend_schema(request=None, responses={201: shapes.OneTimeLinkSerializer(many=True)})
    def post(self, request: Request, course: str) -> Response:
        """Make a link for everyone who has no password. Their earlier links stop working."""
        made = invitations.make_links(self.member, origin=links.origin(request))
        rows = [{"person": person, "link": link} for person, link in made]
        return Response(shapes.OneTimeLinkSerializer(rows, many=True).data, 201)


class Invitations(RosterView):
    @extend_schema(request=shapes.InviteSerializer, responses={202: shapes.QueuedSerializer})
    def post(self, request: Request, course: str) -> Response:
        given = validated(shapes.InviteSerializer, request.data)
        queued = invitations.invite(self.member, origin=links.origin(request), **given)
        return Response({"queued": queued}, 202)


class EnrolmentCode(CourseView):
    role = Role.INSTRUCTOR

    @extend_schema(responses=shapes.EnrolmentCodeSerializer)
    def get(self, request: Request, course: str) -> Response:
        return Response(shapes.EnrolmentCodeSerializer(self.member.course).data)

    @extend_schema(request=None, responses=shapes.EnrolmentCodeSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Draw a new code. The old one stops working."""
        codes.renew(self.member, enabled=True)
        return self.get(request, course)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, course: str) -> Response:
        codes.renew(self.member, enabled=False)
        return Response(status=204)


class Join(AccountView):
    @extend_schema(request=shapes.JoinSerializer, responses=EnrolmentSerializer)
    def post(self, request: Request) -> Response:
        """Join a course as a student, by its enrolment code."""
        given = validated(shapes.JoinSerializer, request.data)
        network = rates.network(request._request)
        course = codes.find(given["code"], person=str(self.user.pk), network=network)
        return Response(EnrolmentSerializer(codes.join(self.user, course, name=given["name"])).data)
