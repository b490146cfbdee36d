"""The hall's pages: the presenter's screen, a phone, and the way in."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.polls import feed, joining, screening, voting
from courses.polls.models import Hall

TICKET_SECONDS = 12 * 3600


@access.page(Role.ASSISTANT)
def present(request: HttpRequest, member: Membership) -> HttpResponse:
    hall = Hall.objects.filter(course=member.course).first()
    polls = member.course.polls.filter(retired=False)
    lecture = request.GET.get("lecture", "")
    context = {
        "polls": polls.filter(lecture=lecture) if "lecture" in request.GET else polls,
        "lecture": member.course.lectures.filter(slug=lecture).only("title", "slug").first(),
        "hall": hall,
        "join": joining.directions(request, hall) if hall else None,
    }
    return render(request, "polls/present.html", context)


@access.page(Role.ASSISTANT)
def stage(request: HttpRequest, member: Membership, poll: str) -> HttpResponse:
    """What the presenter's screen shows of one poll. While voting is open, that is a count."""
    found = get_object_or_404(member.course.polls, slug=poll)
    latest = found.latest_round()
    on_phones = Hall.objects.filter(poll=found).exists()
    if latest and not on_phones and not voting.is_recent(latest):
        latest = None  # an earlier lecture's reveal must not greet the next class
    voted = latest.votes.count() if latest else 0
    shown = feed.view(found, latest, "polls/_stage.html", locked=True)
    return JsonResponse(
        shown | {"voted": voted, "ad_hoc": found.ad_hoc, "typed": screening.applies(found)}
    )


@access.page()
def phone(request: HttpRequest, member: Membership) -> HttpResponse:
    joining.adopt_votes(request)
    course = member.course.slug
    context = {
        "seat": reverse("api:seat", args=[course]),
        "answers": reverse("api:poll-answers", args=[course, "POLL"]),
    }
    return render(request, "polls/phone.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "polls/join.html")
    typed = request.POST.get("code", "")
    try:
        return redirect("poll-link", joining.by_code(request, typed).link)
    except Refused as error:
        context = {"typed": typed, "error": error.message}
        return render(request, "polls/join.html", context, status=error.status)


@require_http_methods(["GET", "HEAD", "POST"])
def join_link(request: HttpRequest, link: str) -> HttpResponse:
    hall = Hall.objects.select_related("course").filter(link=link).first()
    if hall is None:
        context = {"error": "That lecture has ended. Type the code that is on the screen now."}
        return render(request, "polls/join.html", context, status=404)
    if joining.is_member(request, hall):
        return redirect("hall", hall.course.slug)
    # With the cookie, scanning the code again gives the same seat.
    ticket = request.COOKIES.get(joining.COOKIE, "")
    seated = joining.guest(ticket) if ticket.startswith(f"{link}:") else None
    if request.method == "POST":
        response = redirect("poll-link", link)
        response.set_cookie(
            joining.COOKIE,
            ticket if seated else joining.issue_ticket(hall),
            max_age=TICKET_SECONDS,
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
        return response
    if seated is None:
        return render(request, "polls/door.html", {"hall": hall})
    addresses = {
        "seat": reverse("api:guest-seat", args=[ticket]),
        "answers": reverse("api:guest-answers", args=[ticket, "POLL"]),
    }
    return render(request, "polls/phone.html", {**addresses, "guest_of": hall.course})
