from dataclasses import asdict
from typing import cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.enrolment import Role
from courses.schedule import decisions, extensions
from courses.schedule.models import Scheduled
from grader import students
from grader.assignments import visibility
from grader.grades import states
from grader.grades.standing import standing
from grader.review import inbox, log, marks, requests, rulings
from grader.review import serializers as shapes
from grader.review.models import RegradeRequest
from grader.submissions import submissions

LOG_PAGE = 200


class Cell(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=shapes.CellSerializer)
    def get(self, request: Request, course: str, student: int, problem: str) -> Response:
        """One student's grade for one problem, with every attempt."""
        found = students.get(self.member.course, student)
        grade = rulings.grade_of(found, visibility.problem(self.member, problem))
        return Response(shapes.CellSerializer(grade).data)

    @extend_schema(request=shapes.RulingSerializer, responses=shapes.CellSerializer)
    def patch(self, request: Request, course: str, student: int, problem: str) -> Response:
        """Override, waive, excuse or comment. What you leave out stays as it is."""
        found = students.get(self.member.course, student)
        posed = visibility.problem(self.member, problem)
        # As a plain dictionary, or a form that leaves out a checkbox would clear it.
        given = request.data.dict() if hasattr(request.data, "dict") else request.data
        changes = validated(shapes.RulingSerializer, given)
        rulings.rule(
            actor=self.member,
            student=found,
            problem=posed,
            revision=changes.pop("revision"),
            reason=changes.pop("reason"),
            changes=cast(rulings.Changes, changes),
        )
        return self.get(request, course, student, problem)


class MarkCell(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=shapes.MarkCellSerializer)
    def get(self, request: Request, course: str, student: int, key: str) -> Response:
        """One student's grade in a quiz or in a lecture's polls, by the column's key."""
        grade = marks.grade_of(students.get(self.member.course, student), key)
        return Response(shapes.MarkCellSerializer(grade).data)

    @extend_schema(request=shapes.MarkRulingSerializer, responses=shapes.MarkCellSerializer)
    def put(self, request: Request, course: str, student: int, key: str) -> Response:
        """Override or excuse it. With neither, the student's own score counts again."""
        found = students.get(self.member.course, student)
        given = validated(shapes.MarkRulingSerializer, request.data)
        marks.rule(actor=self.member, student=found, key=key, **given)
        return self.get(request, course, student, key)


class Extension(CourseView):
    role, write_role = Role.ASSISTANT, Role.INSTRUCTOR

    @extend_schema(responses=shapes.ExtendedTermsSerializer)
    def get(self, request: Request, course: str, student: int, **route: str) -> Response:
        """The dates and limits that apply to this student."""
        found = students.get(self.member.course, student)
        work = self.work()
        own = asdict(work.terms(found)) | {"revision": decisions.revision_of(work.extension(found))}
        return Response(shapes.ExtendedTermsSerializer(own).data)

    @extend_schema(request=shapes.ExtensionSerializer, responses=shapes.ExtendedTermsSerializer)
    def put(self, request: Request, course: str, student: int, **route: str) -> Response:
        """Replace the extension. With no days, date, attempts or minutes, this removes it."""
        found = students.get(self.member.course, student)
        work, given = self.work(), validated(shapes.ExtensionSerializer, request.data)
        extensions.grant(actor=self.member, student=found, work=work, **given)
        return self.get(request, course, student)

    def work(self) -> Scheduled:
        return get_object_or_404(self.member.course.assignments, slug=self.kwargs["assignment"])


class QuizExtension(Extension):
    def work(self) -> Scheduled:
        return get_object_or_404(self.member.course.quizzes, slug=self.kwargs["quiz"])


class TimeFactor(CourseView):
    role, write_role = Role.ASSISTANT, Role.INSTRUCTOR

    @extend_schema(responses=shapes.TimeFactorSerializer)
    def get(self, request: Request, course: str, student: int) -> Response:
        """By how much every time limit of this student is multiplied."""
        factor = students.get(self.member.course, student).time_factor
        return Response(shapes.TimeFactorSerializer({"factor": factor}).data)

    @extend_schema(request=shapes.TimeFactorSerializer, responses=shapes.TimeFactorSerializer)
    def put(self, request: Request, course: str, student: int) -> Response:
        found = students.get(self.member.course, student)
        given = validated(shapes.TimeFactorSerializer, request.data)
        extensions.grant_time(actor=self.member, student=found, **given)
        return self.get(request, course, student)


class StandingExtension(CourseView):
    role, write_role = Role.ASSISTANT, Role.INSTRUCTOR

    @extend_schema(responses=shapes.StandingExtensionSerializer)
    def get(self, request: Request, course: str, student: int) -> Response:
        """The days that are added to every deadline of this student."""
        return Response({"days": students.get(self.member.course, student).extra_days})

    @extend_schema(
        request=shapes.StandingExtensionSerializer, responses=shapes.StandingExtensionSerializer
    )
    def put(self, request: Request, course: str, student: int) -> Response:
        """Add days to every deadline of this student."""
        found = students.get(self.member.course, student)
        given = validated(shapes.StandingExtensionSerializer, request.data)
        extensions.grant_standing(actor=self.member, student=found, **given)
        return self.get(request, course, student)


class RegradeRequests(CourseView):
    @extend_schema(responses=shapes.RegradeRequestSerializer(many=True))
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Your own requests about this problem, with their replies."""
        posed = visibility.problem(self.member, problem)
        own = self.member.regrade_requests.filter(problem=posed)
        shown = own if posed.assignment.shows_verdicts else own.none()
        return Response(shapes.RegradeRequestSerializer(shown, many=True).data)

    @extend_schema(
        request=shapes.RegradeRequestSerializer, responses={201: shapes.RegradeRequestSerializer}
    )
    def post(self, request: Request, course: str, problem: str) -> Response:
        """Ask staff to look at your grade again."""
        posed = visibility.problem(self.member, problem)
        given = validated(shapes.RegradeRequestSerializer, request.data)
        asked = requests.ask(member=self.member, problem=posed, **given)
        return Response(shapes.RegradeRequestSerializer(asked).data, 201)


class MarkRequests(CourseView):
    @extend_schema(responses=shapes.RegradeRequestSerializer(many=True))
    def get(self, request: Request, course: str, key: str) -> Response:
        """Your own requests about a quiz or other column, with their replies."""
        grade = standing(self.member).marks.get(key)
        own = self.member.regrade_requests.filter(key=key)
        shown = own if grade and grade.state != states.HIDDEN else own.none()
        return Response(shapes.RegradeRequestSerializer(shown, many=True).data)

    @extend_schema(
        request=shapes.RegradeRequestSerializer, responses={201: shapes.RegradeRequestSerializer}
    )
    def post(self, request: Request, course: str, key: str) -> Response:
        given = validated(shapes.RegradeRequestSerializer, request.data)
        asked = requests.ask_about_mark(member=self.member, key=key, **given)
        return Response(shapes.RegradeRequestSerializer(asked).data, 201)


class Inbox(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=shapes.InboxItemSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """Everything that needs a person, oldest first."""
        return Response(shapes.InboxItemSerializer(inbox.items(self.member.course), many=True).data)


class Reply(CourseView):
    role = Role.ASSISTANT

    @extend_schema(request=shapes.ReplySerializer, responses=shapes.RegradeRequestSerializer)
    def post(self, request: Request, course: str, pk: int) -> Response:
        """Answer a regrade request, which closes it."""
        asked = get_object_or_404(RegradeRequest, pk=pk, member__course=self.member.course)
        given = validated(shapes.ReplySerializer, request.data)
        answered = requests.answer(actor=self.member, request=asked, **given)
        return Response(shapes.RegradeRequestSerializer(answered).data)


class Retry(CourseView):
    role = Role.ASSISTANT

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, course: str, pk: int) -> Response:
        """Check again a submission that we failed to check."""
        inbox.retry(actor=self.member, submission=submissions.find(self.member, pk))
        return Response(status=202)


class Log(CourseView):
    role = Role.ASSISTANT

    @extend_schema(
        parameters=[shapes.LogFilterSerializer], responses=shapes.LogEntrySerializer(many=True)
    )
    def get(self, request: Request, course: str) -> Response:
        """Who changed what, when and why: newest first, 200 at a time."""
        wanted = validated(shapes.LogFilterSerializer, request.query_params)
        entries = log.entries(self.member.course, wanted["search"])
        if "before" in wanted:
            entries = entries.filter(id__lt=wanted["before"])
        return Response(shapes.LogEntrySerializer(entries[:LOG_PAGE], many=True).data)
