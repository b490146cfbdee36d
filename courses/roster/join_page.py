"""Joining a course by its enrolment code: first the code, then who is joining."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses import rates
from courses.accounts import links
from courses.accounts.views import enter, form_page
from courses.enrolment import Course
from courses.forms import refusals, show
from courses.roster import codes, forms
from courses.users import User


@form_page
def join(request: HttpRequest) -> HttpResponse:
    form = forms.Code(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        with refusals(form):
            network = rates.network(request)
            person = str(request.user.pk or request.COOKIES.get(settings.CSRF_COOKIE_NAME, network))
            course = codes.find(form.cleaned_data["code"], person=person, network=network)
            return _introduce(request, course)
    return show(request, "roster/join.html", form)


def _introduce(request: HttpRequest, course: Course) -> HttpResponse:
    user, data = request.user, request.POST if "introduced" in request.POST else None
    kind = forms.Addressed if settings.MAIL_ENABLED else forms.Newcomer
    form = forms.Named(data) if user.is_authenticated else kind(data)
    if form.is_valid():
        given = form.cleaned_data
        with refusals(form):
            if isinstance(user, User):
                codes.join(user, course, name=given["name"])
                return redirect("course", course.slug)
            if settings.MAIL_ENABLED:
                codes.ask_by_mail(course, email=given["email"], origin=links.origin(request))
                messages.success(request, f"To finish joining, open our mail to {given['email']}.")
                return redirect("sign-in")
            given.pop("again")
            return enter(request, codes.register(course, **given))
    return show(request, "roster/join.html", form, joining=course, by_mail=settings.MAIL_ENABLED)
