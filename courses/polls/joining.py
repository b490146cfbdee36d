"""Getting into a hall by its code or its QR code, as a member or as a guest."""

import re
import secrets

import segno
from django.conf import settings
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from courses import rates
from courses.errors import Refused
from courses.polls.models import Hall, Poll, Vote
from courses.polls.voting import Voter

WINDOW = 600
MISSES_A_BROWSER = 10
MISSES_AN_ADDRESS = 1_000  # more than a hall mistypes, and one code in a million
GUESTS_A_WINDOW = 5_000
COOKIE = "guest"
_SIGNER_SALT = "guest ticket"


def by_code(request: HttpRequest, typed: str) -> Hall:
    """Only wrong codes count against a limit, and no limit stops a member or the QR code."""
    code = re.sub(r"[\s-]", "", typed).upper()[:20]
    halls = Hall.objects.select_related("course")
    hall = halls.filter(code=code).first() if code.isalnum() else None
    if hall and is_member(request, hall):
        return hall
    limits = {f"join:{request.user.pk}": MISSES_A_BROWSER}
    if not request.user.is_authenticated:
        limits = {
            f"join:{request.META.get('CSRF_COOKIE')}": MISSES_A_BROWSER,
            f"join:{rates.network(request)}": MISSES_AN_ADDRESS,
        }
    message = "Too many wrong codes. Scan the QR code, sign in, or wait ten minutes."
    for key, limit in limits.items():
        # Past the limit a right code is refused as well, or the refusal would hinder no guesser.
        rates.spend(key, limit=limit, seconds=WINDOW, message=message, amount=int(hall is None))
    if hall is None:
        raise Refused("No lecture has that code. Check it against the screen.", field="code")
    return hall


def is_member(request: HttpRequest, hall: Hall) -> bool:
    user = request.user
    return user.is_authenticated and hall.course.members.filter(user=user, dropped=False).exists()


def issue_ticket(hall: Hall) -> str:
    if not hall.guests:
        raise PermissionDenied("This lecture is not open to guests. Sign in to take part.")
    message = "Too many guests are joining. Try again in a few minutes."
    rates.spend(f"guests:{hall.pk}", limit=GUESTS_A_WINDOW, seconds=WINDOW, message=message)
    return signing.Signer(salt=_SIGNER_SALT).sign(f"{hall.link}:{secrets.token_hex(12)}")


def guest(ticket: str) -> tuple[Hall, Voter] | None:
    """A ticket is good until the lecture ends, while guests are admitted."""
    seated = _holder(ticket)
    return seated if seated and seated[0].guests else None


def _holder(ticket: str) -> tuple[Hall, Voter] | None:
    try:
        link, name = signing.Signer(salt=_SIGNER_SALT).unsign(ticket).split(":")
    except signing.BadSignature:
        return None
    hall = Hall.objects.filter(link=link).first()
    return (hall, Voter(hall.course_id, guest=name)) if hall else None


def adopt_votes(request: HttpRequest) -> None:
    """What a member voted in this browser as a guest becomes theirs, so that they count once."""
    seated = _holder(request.COOKIES.get(COOKIE, ""))
    if seated is None:
        return
    hall, voter = seated
    with transaction.atomic():
        members = hall.course.members.select_for_update(no_key=True)
        member = members.filter(user=request.user.pk, dropped=False).first()
        if member is None:
            return
        theirs = Vote.objects.filter(round__poll__course=hall.course_id, guest=voter.guest)
        theirs.filter(round__in=member.votes.values("round")).delete()
        # Not once the answer is known: several guests could have tried every choice.
        secret = ~Q(round__poll__in=Poll.objects.filter(rounds__revealed=True))
        running = Q(round__closes_at=None) | Q(round__closes_at__gt=timezone.now())
        theirs.filter(secret | running).update(member=member, guest=None)


def directions(request: HttpRequest, hall: Hall) -> dict[str, str]:
    """What the screen shows so that phones can join."""
    origin = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    url = origin + reverse("poll-link", args=[hall.link])
    return {
        "address": origin.partition("://")[2] + reverse("poll-join").rstrip("/"),
        "code": f"{hall.code[:3]} {hall.code[3:]}",
        "qr": segno.make_qr(url).svg_data_uri(border=3, light="white", omitsize=True),
    }
