"""The pages on which a quiz is taken."""

from datetime import timedelta

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from courses import access
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.quizzes import attempts, listing, marks, papers, pools
from courses.quizzes.forms import StartForm
from courses.quizzes.models import Quiz


def find(member: Membership, slug: str) -> Quiz:
    return listing.find(member, slug)


@access.page()
def quizzes(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "quizzes/list.html", {"entries": listing.entries(member)})


@access.page(Role.STUDENT, "GET", "HEAD", "POST")
def quiz(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    found = find(member, quiz)
    form = StartForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            started = attempts.start(member=member, quiz=found, **form.cleaned_data)
            return redirect("quiz-attempt", member.course.slug, quiz, started.pk)
    items, terms = pools.current(found), found.terms(member)
    own = attempts.own(member, found, terms)
    totals = {}
    shown = found.shows_key if any(item.task_id for item in items) else found.shows_scores
    if member.is_staff or shown(terms):
        finished = marks.finished([found], Q(member=member))[found.pk][member.pk]
        totals = {each.id: each.total(items) for each in finished if not each.is_unmarked(items)}
    context = {
        "quiz": found,
        "items": len(pools.typical(found, items)),
        "possible": pools.possible(found, items),
        "terms": terms,
        "has_opened": terms.has_opened(timezone.now()),
        "minutes": terms.time_limit and terms.time_limit // timedelta(minutes=1),
        "shows_key": found.shows_key(terms),
        "attempts": [(each, totals.get(each.pk), listing.counts(each)) for each in own],
        "counted": marks.counted(found, list(totals.values())) if totals else None,
        "under_way": any(not each.is_over for each in own),
        "obstacle": attempts.obstacle(member, found, terms, len(own)),
    }
    return show(request, "quizzes/quiz.html", form, **context)


@access.page(Role.STUDENT, "GET", "HEAD", "POST")
def attempt(request: HttpRequest, member: Membership, quiz: str, attempt: int) -> HttpResponse:
    found = attempts.find(member, find(member, quiz), attempt)
    if request.method == "POST":
        attempts.hand_in(member=member, attempt=found)
        return redirect(request.path)
    context = {
        "quiz": found.quiz,
        "paper": papers.paper(member, found),
        "own": found.member_id == member.pk,
        "ends_at": found.ends_at,
    }
    return render(request, "quizzes/attempt.html", context)
