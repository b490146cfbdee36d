"""The inbox and the log, and the small actions that lead into and out of the inbox."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Refused
from grader.assignments import visibility
from grader.review import inbox, log, requests
from grader.review.forms import ReplyForm, RequestForm
from grader.review.models import RegradeRequest
from grader.submissions import submissions

PAGE_SIZE = 50


@access.page(Role.ASSISTANT)
def inbox_page(request: HttpRequest, member: Membership) -> HttpResponse:
    items = inbox.items(member.course)
    context = {
        "page": Paginator(items, PAGE_SIZE).get_page(request.GET.get("page")),
        "failures": sum(item.kind == "failed" for item in items),
    }
    return render(request, "review/inbox.html", context)


@access.page(Role.ASSISTANT, "POST")
def retry(request: HttpRequest, member: Membership, pk: int | None = None) -> HttpResponse:
    if pk is None:
        count = inbox.retry_all(actor=member)
        messages.success(request, f"Submissions sent to be checked again: {count}.")
    else:
        inbox.retry(actor=member, submission=submissions.find(member, pk))
        messages.success(request, "It is being checked again, and keeps its time of arrival.")
    return redirect("inbox", member.course.slug)


@access.page(Role.STUDENT, "POST")
def ask(request: HttpRequest, member: Membership, problem: str = "", key: str = "") -> HttpResponse:
    posed = visibility.problem(member, problem) if problem else None
    if not (form := RequestForm(request.POST)).is_valid():
        raise Refused(f"Say what staff should look at, in at most {requests.MAX_TEXT} characters.")
    if posed:
        requests.ask(member=member, problem=posed, **form.cleaned_data)
    else:
        requests.ask_about_mark(member=member, key=key, **form.cleaned_data)
    messages.success(request, "Your request has been sent. The reply will appear here.")
    return redirect("grades", member.course.slug)


@access.page(Role.ASSISTANT, "POST")
def reply(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    asked = get_object_or_404(RegradeRequest, pk=pk, member__course=member.course)
    form = ReplyForm(request.POST)
    if not form.is_valid():
        raise Refused(f"Write a reply of at most {requests.MAX_TEXT} characters.")
    requests.answer(actor=member, request=asked, reply=form.cleaned_data["reply"])
    messages.success(request, f"Your reply to {asked.member.label} is saved.")
    return redirect("inbox", member.course.slug)


@access.page(Role.ASSISTANT)
def log_page(request: HttpRequest, member: Membership) -> HttpResponse:
    entries = log.entries(member.course, request.GET.get("search", ""))
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "review/log.html", {"page": page})
