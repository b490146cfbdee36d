"""The operator's pages for platforms and keys, and the page at which a platform registers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from courses.accounts import links
from courses.forms import refusals, show
from grader.lti import forms, framing, keys, platforms, registration
from grader.lti.models import Platform

form_page = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@form_page
def listing(request: HttpRequest) -> HttpResponse:
    platforms.require_operator(request.user)
    action, origin = request.POST.get("action"), links.origin(request)
    form = forms.Platform(request.POST if action == "register" else None)
    if form.is_valid():
        with refusals(form):
            platform, _ = platforms.register(platforms.checked(form.cleaned_data))
            messages.success(request, f"{platform.name} is registered.")
            return redirect("platforms")
    if action == "rotate":
        keys.rotate(withdraw="withdraw" in request.POST)
        messages.success(request, "A new key signs from now on.")
        return redirect("platforms")
    return show(
        request,
        "lti/platforms.html",
        form,
        platforms=Platform.objects.annotate(courses=Count("contexts")).order_by("name", "id"),
        addresses=platforms.addresses(origin),
        invitation=registration.invite(origin) if action == "invite" else "",
        key_id=keys.key_id(keys.signing()),
    )


@login_required
@form_page
def one(request: HttpRequest, id: int) -> HttpResponse:
    platforms.require_operator(request.user)
    platform, action = get_object_or_404(Platform, pk=id), request.POST.get("action")
    stored = platforms.settings_of(platform)
    form = forms.Platform(request.POST if action == "save" else None, stored=stored)
    if form.is_valid():
        with refusals(form):
            platforms.edit(platform, platforms.checked(form.cleaned_data))
            messages.success(request, "Saved.")
            return redirect("platforms")
    if action == "remove":
        platforms.remove(platform)
        messages.success(request, f"{platform.name} is removed.")
        return redirect("platforms")
    if action in ("on", "off"):
        platforms.edit(platform, {"enabled": action == "on"})
        messages.success(request, f"{platform.name} is switched {action}.")
        return redirect("platforms")
    linked = platform.contexts.select_related("course").order_by("-id")
    return show(request, "lti/platform.html", form, platform=platform, linked=linked)


@framing.for_platforms("GET", "POST")
def register(request: HttpRequest, secret: str) -> HttpResponse:
    """It asks before it acts, so that a link's preview in a mail does not use it up."""
    registration.invitation(secret)
    given = request.POST or request.GET
    asked = {name: given.get(name, "") for name in ("openid_configuration", "registration_token")}
    if request.method != "POST":
        return render(request, "lti/register.html", asked)
    platform = registration.register(
        secret,
        configuration_url=asked["openid_configuration"],
        token=asked["registration_token"],
        origin=links.origin(request),
    )
    return render(request, "lti/registered.html", {"platform": platform})
