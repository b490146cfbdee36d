import math
import secrets
from datetime import datetime
from typing import Any, get_args

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from rest_framework.exceptions import ValidationError

import engine
from courses import access
from courses.accounts import links
from courses.api import validated
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.prepared import prepared
from courses.schedule.terms import days_late
from engine import catalogue
from engine.answers import describe_limits
from engine.model import Activation, limits
from grader.assignments import points, variants, visibility
from grader.assignments.models import Problem
from grader.grades import notices
from grader.grades.standing import standing
from grader.ledger import Submission
from grader.submissions import answers, display, submissions
from grader.workbench import board, drafts, opening
from grader.written.models import Part

MOST_LISTED = 50
MOST_FORM_INPUTS = 24


@access.page(Role.STUDENT, "GET", "HEAD", "POST")
def workbench(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    found = visibility.problem(member, problem)
    variant = _number(request, "variant")
    posed = variants.draw(found.current_version(), variants.seed(member, found, variant))
    draft = drafts.find(member, found)
    state = _progress(member, found)
    latest = state.get("submission")
    status, reopened = 200, _number(request, "attempt")
    if request.method == "POST":  # the page's own script uses the API; this is for those without
        try:
            return _hand_in(request, member, found, variant)
        except Refused as refusal:
            messages.error(request, refusal.message)
            status, draft = refusal.status, drafts.find(member, found)
        typed, stated = (request.POST.get(name, "") for name in ("text", "activations"))
        opened = opening.Opening(typed, is_draft=True, activations=stated)
    elif reopened is not None:
        own = submissions.visible(member).filter(problem=found)
        opened = opening.attempt(get_object_or_404(own, pk=reopened))
    else:
        opened = opening.newest(member, found, draft, latest, posed.starter)
    by_file = len(posed.inputs) > MOST_FORM_INPUTS
    setup = _setup(member, found, posed) | {
        "variant": variant,
        "draft": {"text": draft and opening.short(draft.text), "saved_at": drafts.revision(draft)},
        "opened": None if opened.is_draft else {"name": opened.name, "digest": opened.digest},
        "activations": opened.activations,
    }
    context = {
        "problem": found,
        "posed": posed,
        "variant": variant,
        "explanations": _explanations(found),
        "limits": describe_limits(posed),
        "target": catalogue.target(posed),
        "text": opened.text or "",
        "is_loading": opened.is_draft and opened.text is None,
        "has_earlier": getattr(draft, "has_earlier", False),
        "key": secrets.token_hex(16),
        "compares": display.compares(member, found),
        "origin": links.origin(request),
        "has_csv": points.fit_csv(posed),
        "by_file": by_file,
        "has_form": not (by_file or posed.architecture.frozen),
        "is_earlier": latest is not None and opening.differs(opened, latest),
        "setup": setup,
    }
    return render(request, "workbench/problem.html", context | state, status=status)


@prepared
def _explanations(problem: Problem) -> QuerySet[Part]:
    return Part.objects.filter(beside=problem, retired=False)


@access.page()
def progress(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    """The parts of the workbench that change when an answer is handed in."""
    context = _progress(member, visibility.problem(member, problem))
    if context["grade"]:
        notices.note_own_work(member, context["grade"])
    return render(request, "workbench/progress.html", context)


@access.page(Role.STUDENT, "POST")
def nickname(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    found = visibility.problem(member, problem)
    board.set_nickname(member, "" if "leave" in request.POST else request.POST.get("nickname", ""))
    return redirect(reverse("problem", args=[member.course.slug, found.slug]) + "#board")


def _number(request: HttpRequest, name: str) -> int | None:
    value = request.GET.get(name, "").strip()
    if value and not (value.isdecimal() and len(value) < 19):
        raise Refused(f"The {name} must be a whole number of at most 18 digits.")
    return int(value) if value else None


def _hand_in(
    request: HttpRequest, member: Membership, problem: Problem, variant: int | None
) -> HttpResponse:
    given: dict[str, Any] = {"activations": request.POST.get("activations", "")}
    given |= {"file": request.FILES["file"]} if "file" in request.FILES else request.POST.dict()
    try:
        sent = validated(answers.AnswerSerializer, given)
    except ValidationError:
        raise Refused("The answer holds characters that are not text.") from None
    if "text" in sent:
        drafts.save(member, problem, sent["text"])
    sent |= {"variant": variant, "unless_repeated": True, "must_state": "file" in sent}
    submission = answers.hand_in(member, problem, sent, key=request.POST.get("key", ""))
    return redirect("submission", member.course.slug, submission.pk)


@prepared
def _attempts(member: Membership, problem: Problem) -> QuerySet[Submission]:
    own = submissions.attempts(member, problem).select_related("result")
    own = own.defer("content", "samples", "result__report")
    return own.order_by("-created_at", "-pk")[:MOST_LISTED]


@prepared
def _following(assignment: int, position: int) -> QuerySet[Problem]:
    return Problem.objects.filter(assignment=assignment, retired=False, position__gt=position)[:1]


def _progress(member: Membership, problem: Problem) -> dict[str, Any]:
    attempts = _attempts(member, problem)
    for each in attempts:
        each.problem = problem
    is_graded = bool(attempts) and member.role == Role.STUDENT
    is_all = len(attempts) < MOST_LISTED
    numbers = range(
        len(attempts) if is_all else submissions.attempts(member, problem).count(), 0, -1
    )
    dates, now = problem.assignment.terms(member), timezone.now()
    return {
        "problem": problem,
        "following": _following.first(problem.assignment_id, problem.position),
        "terms": dates,
        "has_closed": dates.has_closed(now),
        "is_late": days_late(now, dates.due_at, member.course.zone) > 0,
        "late_in": _seconds_until(dates.due_at, now),
        "closes_in": _seconds_until(dates.closes_at, now),
        "allowance": submissions.allowance(member, problem, now),
        "attempts": [
            (number, each, display.outcome(member, each))
            for number, each in zip(numbers, attempts, strict=False)
        ],
        "grade": standing(member, marks=False).problems.get(problem.pk) if is_graded else None,
        "has_board": board.is_shown(problem),
        "places": board.places(problem),
        **(display.context(member, attempts[0]) if attempts else {}),
    }


def _seconds_until(moment: datetime | None, now: datetime) -> int | None:
    return math.ceil((moment - now).total_seconds()) if moment and moment > now else None


def _setup(member: Membership, problem: Problem, posed: engine.Problem) -> dict[str, Any]:
    """What the page's script needs to know."""
    where = [member.course.slug, problem.slug]
    allowed = posed.architecture
    output_default = "linear" if posed.kind == "tolerance" else "step"
    return {
        "urls": {
            "preview": reverse("api:preview", args=where),
            "draft": reverse("api:draft", args=where),
            "earlier": reverse("api:earlier-drafts", args=where),
            "upload": reverse("api:upload", args=where),
            "submit": reverse("api:submissions", args=where),
            "progress": reverse("progress", args=where),
        },
        "draftKey": f"netproof:{member.seed(f'draft:{problem.slug}')}",
        "kind": posed.kind,
        "inputs": posed.inputs,
        "outputs": posed.outputs,
        "values": [str(value) for value in posed.values],
        "hidden": allowed.hidden or get_args(Activation),
        "output": allowed.output or [*dict.fromkeys([output_default, *get_args(Activation)])],
        "delayedOnly": allowed.mcculloch_pitts,
        "hasBlanks": allowed.frozen is not None,
        "starter": posed.starter,
        "maxBytes": limits.ANSWER_BYTES,
    }
