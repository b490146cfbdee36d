"""What a person sees between a link on the platform and their work."""

from contextlib import suppress
from urllib.parse import urlencode

from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from courses.accounts import links
from courses.enrolment import Membership, Role
from courses.errors import Conflict, Refused
from courses.forms import refusals, show
from courses.users import User
from grader.lti import (
    admission,
    forms,
    framing,
    keys,
    launches,
    line_items,
    linking,
    placing,
    platforms,
    work,
)
from grader.lti.launches import Launch
from grader.lti.models import Context


@require_safe
def key_set(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"keys": keys.published()})


@framing.for_platforms("GET", "POST")
def login(request: HttpRequest) -> HttpResponse:
    asked = (request.POST or request.GET).dict()
    ours = platforms.addresses(links.origin(request))
    framed, target = framing.in_frame(request), asked.get("target_link_uri", "")
    url, nonce = launches.begin(asked, launch_url=ours["launch"], framed=framed)
    if framed and not target.partition("?")[0].endswith(reverse("lti-choose")):
        return render(request, "lti/new_tab.html", {"url": f"{request.path}?{urlencode(asked)}"})
    response = redirect(url)
    # The launch is another site's POST. Browsers take SameSite=None only over https.
    response.set_cookie(
        launches.cookie_name(nonce),
        launches.ticket(nonce),
        max_age=launches.ARRIVAL_LIFE,
        path="/lti/",
        httponly=True,
        secure=request.is_secure(),
        samesite="None" if request.is_secure() else None,
    )
    return response


@framing.for_platforms("POST")
def launch(request: HttpRequest) -> HttpResponse:
    launch = launches.accept(request.POST, request.COOKIES)
    admission.require_role(launch)
    context = linking.context_of(launch)
    if context is None:
        linking.require_instructor(launch)
    if launch.choice:
        if launch.person.role != Role.INSTRUCTOR:
            raise admission.NotAdmitted("Only an instructor of this course can place work in it.")
        launches.keep(launch)
        return _settle(request, launch, None)
    if context:
        with suppress(admission.Taken):
            return _enter(request, launch, context, admission.admit(context, launch))
    launches.keep(launch)
    # By a GET, which unlike another site's POST brings the cookie of whoever is signed in.
    return redirect("lti-start", launch.nonce)


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest, secret: str) -> HttpResponse:
    launch = launches.kept(secret, request.COOKIES.get(launches.cookie_name(secret), ""))
    if launch.choice:
        raise Refused("This launch is for choosing work, and signs nobody in.")
    return _settle(request, launch, request.user if isinstance(request.user, User) else None)


@framing.for_platforms("POST")
def choose(request: HttpRequest) -> HttpResponse:
    launch = launches.kept(request.POST.get("nonce", "")[:64], request.POST.get("ticket", ""))
    if not launch.choice:
        raise Refused("This launch is not for choosing work.")
    return _settle(request, launch, None)


def _settle(request: HttpRequest, launch: Launch, signed_in: User | None) -> HttpResponse:
    """Ask what is still open: which course this is, and then who this is."""
    page: dict[str, object] = {
        "launch": launch,
        "base": "lti/frame.html" if launch.choice else "base.html",
    }
    if launch.choice:
        page["ticket"] = launches.ticket(launch.nonce)
    action = request.POST.get("action", "") if request.path != reverse("lti-launch") else ""
    context = linking.context_of(launch)
    if context is None:
        own = linking.linkable(admission.account_of(launch), signed_in)
        new = forms.NewCourse(initial={"title": launch.title, "time_zone": "America/New_York"})
        code = forms.Code(request.POST if action == "code" else None)
        if action == "create" and (new := forms.NewCourse(request.POST, request.FILES)).is_valid():
            with refusals(new):
                upload = new.cleaned_data.pop("file")
                archive = upload.read() if upload else None
                context = linking.create(launch, archive=archive, **new.cleaned_data)
        elif code.is_valid():
            with refusals(code):
                context = linking.link_by_code(launch, code.cleaned_data["code"])
        elif action == "own":
            chosen = [each for each in own if each.course.slug == request.POST.get("course")]
            if not chosen:
                raise Conflict("That course is no longer yours to link.")
            context = linking.link_own(launch, chosen[0])
        if context is None:
            form = code if code.is_bound else new
            return show(request, "lti/link.html", form, new=new, code=code, own=own, **page)
    try:
        proven = signed_in if action == "join" else None
        member = admission.admit(context, launch, proven=proven, apart=action == "apart")
    except admission.Taken as taken:
        page |= {"seated": taken.seated, "holds_it": taken.member.user == signed_in}
        return render(request, "lti/taken.html", page)
    if launch.choice:
        return _place(request, launch, context, member, page, chosen=action == "place")
    launches.close(launch)
    return _enter(request, launch, context, member)


def _enter(
    request: HttpRequest, launch: Launch, context: Context, member: Membership
) -> HttpResponse:
    auth.login(request, member.user)
    listed = work.listed(member) if launch.work else {}
    wanted = {context.name_of(key): each for key, each in listed.items()}.get(launch.work)
    if wanted and wanted.possible and launch.line_item_url:
        line_items.adopt(context, wanted.key, launch.line_item_url)
    url = wanted.url if wanted else ""
    if launch.work and (notice := work.notice(member, wanted)):
        messages.info(request, notice)
    if not launch.work and member.is_instructor and context.seats.count() == 1:
        url = reverse("platform", args=[member.course.slug])  # it says what to do next
    response = redirect(url or reverse("course", args=[member.course.slug]))
    response.delete_cookie(launches.cookie_name(launch.nonce), path="/lti/")
    return response


def _place(
    request: HttpRequest,
    launch: Launch,
    context: Context,
    member: Membership,
    page: dict[str, object],
    *,
    chosen: bool,
) -> HttpResponse:
    if not member.is_instructor:
        raise admission.NotAdmitted("Only an instructor of this course can place work in it.")
    offered = work.listed(member)
    picked = [each for key, each in offered.items() if key in request.POST.getlist("work")]
    if not chosen or not (picked or "cancel" in request.POST):
        page |= {"work": offered.values(), "title": member.course.title, "none_chosen": chosen}
        return render(request, "lti/choose.html", page, status=400 if chosen else 200)
    launch_url = platforms.addresses(links.origin(request))["launch"]
    picked = [] if "cancel" in request.POST else picked
    token = placing.response(context, launch, picked, launch_url=launch_url)
    url = launch.choice["deep_link_return_url"]
    return framing.posting_to(url, render(request, "lti/return.html", {"url": url, "jwt": token}))
