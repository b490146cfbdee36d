"""Polls inside the lecture notes."""

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from courses.enrolment import Membership
from courses.polls import models, voting
from courses.polls.models import Poll
from courses.polls.voting import Voter
from courses.questions.display import Sheet


def render(request: HttpRequest, member: Membership, slug: str) -> SafeString:
    poll = voting.visible(member).filter(slug=slug).first()
    return SafeString("") if poll is None else card(request, member, poll)


def card(request: HttpRequest, member: Membership, poll: Poll) -> SafeString:
    latest = poll.latest_round()
    alone = poll.self_paced_answers.filter(member=member).first()
    state = models.state(latest)
    vote = Voter.of(member).last_vote(poll) if latest else None
    answerable = poll.self_paced and not poll.retired
    # A self-paced poll stays to be tried, even by those who missed its reveal in the hall.
    given = alone if answerable else vote
    key = voting.shows_key(latest, alone) and (alone is not None or not answerable)
    context = {
        "poll": poll,
        "course": member.course,
        "member": member,
        "state": state,
        "answerable": answerable and state != models.State.OPEN,
        "withheld": alone is not None and not key,
        "sheet": Sheet.of(poll.posed, given, scored=key, key=key, locked=not answerable),
    }
    return render_to_string("polls/_card.html", context)


def is_revealed(member: Membership, slug: str) -> bool:
    """Whether this person may be told the answer."""
    poll = member.course.polls.filter(slug=slug).defer("definition").first()
    if poll is None or member.is_staff:
        return member.is_staff
    alone = poll.self_paced_answers.filter(member=member).first()
    return voting.shows_key(poll.latest_round(), alone)
