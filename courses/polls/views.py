"""A course's polls, and the results of each."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.polls import embedding, live, models, results, screening, voting
from courses.polls.models import Round, State
from courses.questions import keys
from courses.questions.display import Sheet
from courses.questions.forms import KeyForm
from engine.language.text import counted


class PollForm(forms.Form):
    self_paced = forms.BooleanField(
        required=False, label="Students may answer it alone, and then see the answer"
    )
    points = forms.DecimalField(
        label="Points for taking part", min_value=0, max_value=10_000, decimal_places=2
    )
    correct_points = forms.DecimalField(
        label="Points for a right vote in the hall",
        help_text="They count once you have revealed the answer.",
        min_value=0,
        max_value=10_000,
        decimal_places=2,
    )


@access.page()
def polls(request: HttpRequest, member: Membership) -> HttpResponse:
    rounds = Prefetch("rounds", Round.objects.annotate(voted=Count("votes")))
    lectures = {each.slug: each for each in member.course.lectures.only("slug", "title", "course")}
    voted_in = dict(member.votes.order_by("round__number").values_list("round__poll", "round"))
    answered = set(member.self_paced_answers.values_list("poll", flat=True))
    groups: dict[str, dict[str, Any]] = {}
    for poll in voting.visible(member).defer("definition").prefetch_related(rounds):
        latest = poll.latest_round()
        if latest or poll.self_paced or member.is_staff:
            lecture = lectures.get(poll.lecture)
            group = groups.setdefault(poll.lecture, {"slug": poll.lecture, "lecture": lecture})
            row = {
                "poll": poll,
                "latest": latest,
                "state": models.state(latest),
                "to_vote": latest and latest.is_open and voted_in.get(poll.pk) != latest.pk,
                "voted": poll.pk in voted_in,
                "answered": poll.pk in answered,
            }
            group.setdefault("polls", []).append(row)
    ordered = sorted(groups.values(), key=lambda group: group["lecture"] is None)
    context = {"groups": ordered, "open_polls": live.open_polls(member.course)}
    return render(request, "polls/list.html", context)


@access.page()
def poll(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    found = get_object_or_404(voting.visible(member), slug=poll)
    latest = found.latest_round()
    if not member.is_staff:
        revealed = latest and models.state(latest) == State.REVEALED
        context = {
            "poll": found,
            "card": embedding.card(request, member, found),
            "chart": results.on_screen(found, latest) if latest and revealed else None,
        }
        return render(request, "polls/poll.html", context)
    context = {
        "poll": found,
        "state": models.state(latest),
        "sheet": Sheet(found.posed, key=True, locked=True),
        "sittings": [
            (rounds[0].opened_at, results.chart(found, rounds, key=True))
            for rounds in results.sittings(found)
        ],
        "alone": results.self_paced(found),
        "typed": screening.applies(found),
    }
    return render(request, "polls/results.html", context)


@access.page()
def card(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    """An embedded poll by itself, which its page fetches again after an answer."""
    found = get_object_or_404(voting.visible(member), slug=poll)
    return HttpResponse(embedding.card(request, member, found))


@access.page(Role.ASSISTANT, "GET", "HEAD", "POST")
def typed(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    """The hall's answers in words, to be read on another screen before the spread is shown."""
    found = get_object_or_404(member.course.polls, slug=poll)
    if request.method == "POST":
        text, hidden = request.POST.get("answer", ""), "hide" in request.POST
        screening.hide(actor=member, poll=found, text=text, hidden=hidden)
        return redirect(request.path)
    context = {
        "poll": found,
        "answers": screening.answers(found),
        "state": models.state(found.latest_round()),
    }
    return render(request, "polls/typed.html", context)


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def settings(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    found = get_object_or_404(member.course.polls, slug=poll)
    initial = {name: getattr(found, name) for name in PollForm.base_fields}
    form = PollForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        live.configure(actor=member, poll=found, values=form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("poll", member.course.slug, poll)
    return show(request, "polls/edit.html", form, poll=found, heading="Settings", action="Save")


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def key(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    found = get_object_or_404(member.course.polls, slug=poll)
    form = KeyForm(found, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            changed = keys.correct(
                actor=member, asked=found, label=found.title, **form.correction()
            )
            messages.success(request, f"The key is saved. {counted(changed, 'score')} changed.")
            return redirect("poll", member.course.slug, poll)
    words = {"heading": "Correct the key", "action": "Save and re-score"}
    return show(request, "polls/edit.html", form, poll=found, **words)
