import secrets
from contextlib import suppress
from typing import Any, get_args

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from rest_framework.exceptions import ValidationError

import engine
from courses import access
from courses.api import validated
from courses.enrolment import Membership, Role
from courses.errors import Refused
from engine import catalogue
from engine.answers import describe_limits, read
from engine.model import Activation, Rejected, limits
from grader.assignments import variants, visibility
from grader.assignments.models import Problem
from grader.assignments.terms import days_late, terms
from grader.grades import notices
from grader.grades.standing import standing
from grader.ledger import Submission
from grader.submissions import answers, display, submissions
from grader.workbench import board, drafts, previews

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
    handed_in = _editable(posed, latest) if latest else None
    text = draft.text if draft else handed_in or posed.starter
    status = 200
    if request.method == "POST":  # the page's own script uses the API; this is for those without
        text = request.POST.get("text", "")
        try:
            return _hand_in(request, member, found, variant)
        except Refused as refusal:
            messages.error(request, refusal.message)
            status = refusal.status
    reopened = _number(request, "attempt")
    if reopened is not None:
        text = _editable(posed, submissions.find(member, reopened)) or text
    by_file = len(posed.inputs) > MOST_FORM_INPUTS
    context = {
        "problem": found,
        "posed": posed,
        "variant": variant,
        "limits": describe_limits(posed),
        "target": catalogue.target(posed),
        "text": text,
        "key": secrets.token_hex(16),
        "compares": display.compares(member, found),
        "by_file": by_file,
        "has_form": not (by_file or posed.architecture.frozen),
        "is_earlier": handed_in is not None and handed_in.split() != text.split(),
        "setup": _setup(member, found, posed)
        | {"variant": variant, "savedAt": draft and draft.saved_at, "reopened": bool(reopened)},
    }
    return render(request, "workbench/problem.html", context | state, status=status)


@access.page()
def progress(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    """The parts of the workbench that change when an answer is handed in."""
    context = _progress(member, visibility.problem(member, problem))
    if context["grade"] and context["attempts"]:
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
    sent = {"file": request.FILES["file"]} if "file" in request.FILES else request.POST
    try:
        content, filename = answers.content(validated(answers.AnswerSerializer, sent))
    except ValidationError:
        raise Refused("The answer holds characters that are not text.") from None
    if not filename:
        drafts.save(member, problem, content.decode())
    submission = submissions.submit(
        member=member,
        problem=problem,
        content=content,
        filename=filename,
        key=request.POST.get("key", ""),
        variant=variant,
    )
    return redirect("submission", member.course.slug, submission.pk)


def _editable(posed: engine.Problem, submission: Submission) -> str | None:
    content = bytes(submission.content)
    network = None
    if display.as_text(content) is None:
        with suppress(Rejected):
            network = read(posed, content).network
    return previews.editable(content, network)


def _progress(member: Membership, problem: Problem) -> dict[str, Any]:
    own = submissions.visible(member).filter(member=member, problem=problem)
    attempts = list(own.defer("result__report").order_by("-created_at", "-pk")[:MOST_LISTED])
    is_graded = member.role == Role.STUDENT
    numbers = range(own.count(), 0, -1)
    dates, now = terms(member, problem.assignment), timezone.now()
    later = problem.assignment.problems.filter(retired=False, position__gt=problem.position)
    return {
        "problem": problem,
        "following": later.first(),
        "terms": dates,
        "has_closed": dates.has_closed(now),
        "is_late": days_late(now, dates.due_at, member.course.zone) > 0,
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


def _setup(member: Membership, problem: Problem, posed: engine.Problem) -> dict[str, Any]:
    """What the page's script needs to know."""
    where = [member.course.slug, problem.slug]
    allowed = posed.architecture
    output_default = "linear" if posed.kind == "tolerance" else "step"
    return {
        "urls": {
            "preview": reverse("api:preview", args=where),
            "draft": reverse("api:draft", args=where),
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
