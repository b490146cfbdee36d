"""An instructor's pages about the platform that their course is linked to."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Conflict, Refused
from courses.roster import upload_page
from grader.lti import line_items, linking, progress, roster
from grader.lti.models import Context, Platform


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def platform(request: HttpRequest, member: Membership) -> HttpResponse:
    context = Context.objects.filter(course=member.course).first()
    if request.method == "POST":
        if context and (done := _act(request, member, context)):
            messages.success(request, done)
        return redirect("platform", member.course.slug)
    if context is None:
        page = {"code": linking.code(member), "any": Platform.objects.exists()}
        return render(request, "lti/unlinked.html", page)
    return render(request, "lti/course.html", {"progress": progress.of(context, member)})


def _act(request: HttpRequest, member: Membership, context: Context) -> str:
    match request.POST.get("action"):
        case "retry" | "resend" as action:
            line_items.retry(context, everything=action == "resend")
            return "Grades are being sent. Reload this page to see how far they are."
        case "choose":
            kept_back = {*request.POST.getlist("shown")} - {*request.POST.getlist("send")}
            line_items.keep_back(member, context, list(kept_back))
            return "Saved."
        case "unlink":
            linking.unlink(member)
            return "The course is unlinked."
    return ""


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def class_list(request: HttpRequest, member: Membership) -> HttpResponse:
    context = Context.objects.filter(course=member.course).first()
    if context is None or request.method != "POST":
        return redirect("platform", member.course.slug)
    try:
        listing = roster.fetch(context)
    except Refused as refusal:
        messages.error(request, f"The roster is as it was. {refusal.message}")
        return redirect("platform", member.course.slug)
    conflict = ""
    if "apply" in request.POST:
        drop, vouch = "drop_absent" in request.POST, "vouch" in request.POST
        version = request.POST.get("version", "")
        try:
            plan = roster.apply(
                member, context, listing, drop_absent=drop, vouch=vouch, version=version
            )
            return upload_page.applied(request, member, plan, dropped=drop)
        except Conflict as refusal:
            conflict = refusal.message
    plan = roster.preview(context, listing)
    page = upload_page.shown(plan) | {
        "platform": context.platform.name,
        "version": roster.version_of(listing, plan),
        "conflict": conflict,
    }
    return render(request, "roster/preview.html", page, status=409 if conflict else 200)
