"""Signing in, one-time links, the list of one's courses and the account page."""

from typing import cast

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from courses.accounts import first_run, forms, links, mail, passwords, tokens
from courses.enrolment import Course
from courses.errors import Refused
from courses.forms import refusals, show
from courses.users import User

form_page = require_http_methods(["GET", "HEAD", "POST"])


def enter(request: HttpRequest, user: User, to: str = "home") -> HttpResponse:
    """Sign `user` in, and go on to where they were heading."""
    auth.login(request, user)
    wanted = request.POST.get("next") or request.GET.get("next", "")
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    response = redirect(wanted if safe and wanted.isprintable() else to)
    passwords.remember_browser(request, response, user)
    return response


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        if first_run.setup_path():
            return render(request, "accounts/not_set_up.html")
        return redirect("sign-in")
    members = list(user.memberships.filter(dropped=False).select_related("course").order_by("-id"))
    if len(members) == 1 and not user.is_operator:
        return redirect("course", members[0].course.slug)
    unled = first_run.unled() if user.is_operator else []
    return render(request, "accounts/home.html", {"members": members, "unled": unled})


@form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    form = forms.SignIn(request.POST or None)
    if form.is_valid():
        with refusals(form):
            user = auth.authenticate(request, **form.cleaned_data)
            if user is None:
                raise Refused("That address or login and that password do not match.")
            return enter(request, user)
    return show(request, "accounts/sign_in.html", form)


@form_page
def forgotten(request: HttpRequest) -> HttpResponse:
    form = forms.Forgotten(request.POST or None)
    if form.is_valid():
        with refusals(form):
            mail.ask_for_password(form.cleaned_data["username"], origin=links.origin(request))
            messages.success(request, "If that account has an address, a link is on its way there.")
            return redirect("account" if request.user.is_authenticated else "sign-in")
    return show(request, "accounts/forgotten.html", form, by_mail=settings.MAIL_ENABLED)


@form_page
def link(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        found = links.find(secret)
    except links.Spent as spent:
        return render(request, "accounts/spent.html", {"message": spent.message}, status=404)
    user = request.user
    if "add" in request.POST:
        if not isinstance(user, User):
            return redirect_to_login(request.path)
        links.add_to_account(secret, user)
        return redirect("home")
    form = forms.NewPassword(request.POST or None)
    if form.is_valid():
        with refusals(form):
            return enter(request, links.set_password(secret, form.cleaned_data["password"]))
    return show(
        request,
        "accounts/link.html",
        form,
        link=found,
        entry=found.user.memberships.first(),
        invited=found.issuer and not found.user.signs_in,
        obstacle=links.obstacle(found, user) if isinstance(user, User) else "",
    )


@form_page
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    first_run.check(request.path)
    form = forms.FirstAccount(request.POST or None)
    if form.is_valid():
        with refusals(form):
            given = form.cleaned_data
            user = first_run.create_operator(email=given["email"], password=given["password"])
            return enter(request, user, "home" if user.memberships.exists() else "new-course")
    return show(request, "accounts/first_account.html", form)


@login_required
@require_POST
def adopt(request: HttpRequest, course: str) -> HttpResponse:
    user = cast(User, request.user)
    if not user.is_operator:
        raise PermissionDenied("Only the operator of this service can do that.")
    first_run.adopt(user, get_object_or_404(Course, slug=course))
    return redirect("course", course)


@login_required
@form_page
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    password = forms.ChangePassword(request.POST if "password" in request.POST else None)
    token = forms.NewToken(request.POST if "label" in request.POST else None)
    secret = ""
    if password.is_valid():
        with refusals(password):
            given = password.cleaned_data
            passwords.change(user, current=given["current"], password=given["password"])
            auth.update_session_auth_hash(request, user)
            messages.success(request, "Your password is changed.")
            return enter(request, user, "account")
    elif token.is_valid():
        with refusals(token):
            secret = tokens.create(user, label=token.cleaned_data["label"])
            token = forms.NewToken()
    return show(
        request,
        "accounts/account.html",
        token if token.is_bound else password,
        password_form=password,
        token_form=token,
        secret=secret,
        tokens=user.tokens.order_by("-id"),
        members=user.memberships.filter(dropped=False).select_related("course"),
        can_confirm=settings.MAIL_ENABLED and user.email and not user.confirmed,
    )


@login_required
@require_POST
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    get_object_or_404(cast(User, request.user).tokens, pk=id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
