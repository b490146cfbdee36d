"""The roster, one person's page, and the ways to let people in."""

from collections import Counter

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access, spreadsheets
from courses.accounts import identity, links, showing
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.forms import refusals, show
from courses.roster import codes, entries, forms, headers, invitations, merging
from courses.roster.people import Person
from engine.language.text import counted

PAGE_SIZE = 100


@access.page(Role.ASSISTANT)
def roster(request: HttpRequest, member: Membership) -> HttpResponse:
    everyone = list(invitations.with_state(member.course))
    query, section, state = (request.GET.get(name, "") for name in ("q", "section", "state"))
    words = [headers.key(word) for word in query.split()]
    found = [
        person
        for person in everyone
        if section in ("", person.section) and state in ("", invitations.state(person))
        if not words or _matches(person, words)
    ]
    found.sort(key=lambda p: (p.dropped, p.role == Role.STUDENT, p.label.casefold(), p.pk))
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    tally = Counter(map(invitations.state, everyone))
    context = {
        "page": page,
        "rows": [(person, invitations.STATES[invitations.state(person)]) for person in page],
        "students": sum(p.role == Role.STUDENT and not p.dropped for p in everyone),
        "staff": sum(p.role != Role.STUDENT and not p.dropped for p in everyone),
        "sections": sorted({person.section for person in everyone} - {""}),
        "states": invitations.STATES,
        "failed": tally["failed"] + tally["retrying"],
        "uninvited": tally["new"] + tally["lapsed"],
        "pairs": merging.suggestions(everyone) if member.is_instructor else [],
    }
    return render(request, "roster/people.html", context)


def _matches(person: Membership, words: list[str]) -> bool:
    known = headers.key(f"{person.name} {person.email} {person.login} {person.student_id}")
    return all(word in known for word in words)


@access.page(Role.INSTRUCTOR, "GET", "POST")
def add(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.NewPerson(request.POST or None)
    if form.is_valid():
        with refusals(form):
            added = entries.add(member, Person(**form.cleaned_data))
            messages.success(request, f"{added.label} is added.")
            return redirect("person", member.course.slug, added.pk)
    return show(request, "roster/add.html", form)


@access.page(Role.INSTRUCTOR, "GET", "POST")
def person(request: HttpRequest, member: Membership, id: int) -> HttpResponse:
    course = member.course
    shown = get_object_or_404(invitations.with_state(course), pk=id)
    action = request.POST.get("action")
    initial = {name: getattr(shown, name) for name in entries.EDITABLE}
    initial["version"] = entries.version_of(shown)
    form = forms.Person(request.POST if action == "save" else None, initial=initial)
    into = request.POST.get("into") or request.GET.get("into", "")
    merge = forms.Merge(request.POST if action == "merge" else None, initial={"into": into})
    if form.is_valid():
        with refusals(form):
            saved = entries.edit(member, shown, **form.cleaned_data)
            messages.success(request, f"{saved.label} is saved.")
            left = saved == member and (
                saved.dropped or not saved.is_staff or saved.user_id != member.user_id
            )
            return redirect("home") if left else redirect("roster", course.slug)
    elif merge.is_valid():
        with refusals(merge):
            return _merge(request, member, shown, **merge.cleaned_data)
    elif action == "link":
        link = invitations.make_link(member, shown, origin=links.origin(request))
        return showing.once(request, link)
    elif action == "mail":
        invitations.invite(member, origin=links.origin(request), only=[shown.pk])
        return redirect("person", course.slug, id)
    page = show(
        request,
        "roster/person.html",
        merge if merge.is_bound else form,
        person=shown,
        details=form,
        merge=merge,
        into=into,
        pair=_pair(shown, into),
        link=showing.fresh(request),
        state=invitations.STATES[invitations.state(shown)],
        obstacle=invitations.obstacle(member, shown),
        by_mail=settings.MAIL_ENABLED and shown.email and not shown.dropped,
    )
    return showing.forget(request, page)


def _pair(shown: Membership, into: str) -> list[tuple[Membership, int]]:
    """The two entries to merge with their amounts of work, the one whose account stays last."""
    other = entries.holder(shown.course, identity.normal(into))
    if other is None or other == shown:
        return []
    return [(each, merging.weight(each)) for each in merging.directed(shown, other)]


def _merge(
    request: HttpRequest, member: Membership, shown: Membership, *, into: str, vouch: bool
) -> HttpResponse:
    other = entries.holder(member.course, identity.normal(into))
    if other is None:
        raise Refused("Nobody in this course has that address or login.", field="into")
    merged, clashes = merging.merge(member, shown, other, vouch=vouch)
    messages.success(request, f"Merged. {merged.label} signs in as {merged.email or merged.login}.")
    if not merged.user.signs_in:
        messages.warning(request, "That account has no password yet, so they need an invitation.")
    if clashes:
        messages.warning(
            request,
            f"Both entries had {counted(clashes, 'record')} of which only one can count, such as "
            "a vote in the same poll. The spare copies are kept on a dropped entry.",
        )
    return redirect("roster", member.course.slug)


@access.page(Role.INSTRUCTOR, "GET", "POST")
def invite(request: HttpRequest, member: Membership) -> HttpResponse:
    course, origin = member.course, links.origin(request)
    match request.POST.get("action"):
        case "links":
            made = invitations.make_links(member, origin=origin)
            rows = [(person.name, person.email, person.login, url) for person, url in made]
            header = ("name", "email", "login", "link")
            return spreadsheets.download([header, *rows], f"{course.slug}-links")
        case "mail":
            queued = invitations.invite(member, origin=origin)
            messages.success(request, f"{counted(queued, 'invitation')} queued.")
            return redirect("invite", course.slug)
        case "new-code" | "no-code" as action:
            codes.renew(member, enabled=action == "new-code")
            return redirect("invite", course.slug)
    everyone = list(invitations.with_state(course))
    tally = Counter(map(invitations.state, everyone))
    context = {
        "tally": [
            (key, label, tally[key]) for key, label in invitations.STATES.items() if tally[key]
        ],
        "waiting": sum(not p.dropped and not p.user.signs_in for p in everyone),
        "unaddressed": sum(not p.dropped and not p.email for p in everyone),
        "by_mail": settings.MAIL_ENABLED,
        "origin": origin,
    }
    return render(request, "roster/invite.html", context)
