"""What all API views share: admission to a course, and one error shape."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Refused

Input = TypeVar("Input", bound=serializers.Serializer[Any])


class CourseView(views.APIView):
    """A view under `courses/<course>/`, for members with at least `role`."""

    role = Role.STUDENT
    write_role: Role | None = None  # for methods that change something, where it is higher
    member: Membership

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        reads = request.method in access.READS
        role = self.role if reads else self.write_role or self.role
        self.member = access.admit(request._request, kwargs["course"], role)


def validated(serializer: type[Input], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


def is_dry_run(request: Request, given: dict[str, Any]) -> bool:
    """In the body or in the address: a trial must never be taken for the real thing."""
    return bool(given["dry_run"] or validated(_Trial, request.query_params)["dry_run"])


class _Trial(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False)


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": a sentence, "fields": {name: a sentence}}`."""
    if isinstance(error, RequestDataTooBig):
        error = Refused("The request is too large.")
    if isinstance(error, Refused):
        fields = {error.field: error.message} if error.field else {}
        return Response({"detail": error.message, "fields": fields, **error.more}, error.status)
    if isinstance(error, Http404):
        error = exceptions.NotFound("There is nothing at this address, or it is not open to you.")
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(str(error) or None)
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        found = error.detail if isinstance(error.detail, dict) else {}
        fields = {str(k): _sentence(v) for k, v in found.items() if k != "non_field_errors"}
        detail = " ".join(f"{name}: {fault}" for name, fault in fields.items())
        response.data = {"detail": detail or _sentence(error.detail), "fields": fields}
    else:
        response.data = {"detail": _sentence(response.data), "fields": {}}
    return response


def _sentence(detail: Any) -> str:
    if isinstance(detail, dict):
        detail = list(detail.values())
    return " ".join(map(_sentence, detail)) if isinstance(detail, list) else str(detail)
