from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET

from courses import access
from courses.accounts.forms import TYPED_AS_IS
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.users import User
from grader.privacy import erasure, export


class Confirm(forms.Form):
    confirm = forms.CharField(
        max_length=254, widget=forms.TextInput({"autocomplete": "off", **TYPED_AS_IS})
    )


@login_required
@require_GET
def own_data(request: HttpRequest) -> FileResponse:
    return export.of_account(cast(User, request.user))


@access.page(Role.INSTRUCTOR, "GET")
def person_data(request: HttpRequest, member: Membership, id: int) -> FileResponse:
    return export.of_member(actor=member, member=get_object_or_404(member.course.members, pk=id))


@access.page(Role.INSTRUCTOR, "GET", "POST")
def erase(request: HttpRequest, member: Membership, id: int) -> HttpResponse:
    person = get_object_or_404(member.course.members, pk=id)
    form = Confirm(request.POST or None)
    form.fields["confirm"].label = f"To confirm, type {erasure.confirmation(person)}"
    if form.is_valid():
        with refusals(form):
            erasure.erase(actor=member, member=person, **form.cleaned_data)
            messages.success(request, "The student and all their work are erased.")
            return redirect("roster", member.course.slug)
    obstacle = erasure.obstacle(person)
    return show(request, "privacy/erase.html", form, person=person, obstacle=obstacle)
