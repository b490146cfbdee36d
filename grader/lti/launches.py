"""From a platform's request to log someone in, to a launch that can be trusted.

Asking for a launch stores nothing: the state is signed, and names the platform and the nonce. The
nonce is used up when a valid launch arrives, and a cookie ties it to the browser that asked.
"""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.core import signing
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from courses.accounts import identity
from courses.errors import Refused
from courses.federation import calls, id_tokens
from courses.federation.id_tokens import Claims, Invalid, part, text
from courses.federation.identities import NotAdmitted
from engine.language.text import excerpt
from grader.lti import vocabulary
from grader.lti.models import Arrival, Platform
from grader.lti.vocabulary import CLAIM

LOGIN_LIFE = timedelta(minutes=10)
ARRIVAL_LIFE = timedelta(hours=1)


@dataclass(frozen=True)
class Person:
    """As a platform describes someone. Only the subject says who they are."""

    subject: str
    role: str
    name: str = ""
    email: str = ""
    student_id: str = ""

    @classmethod
    def of(cls, claims: Claims, *, subject: str, roles: object, student_id: str) -> "Person":
        parts = f"{text(claims, 'given_name', 99)} {text(claims, 'family_name', 99)}".strip()
        try:
            email = identity.address(text(claims, "email", 300))
        except Refused:
            email = ""
        name = text(claims, "name") or parts
        return cls(subject, vocabulary.role(roles), name, email, student_id)


@dataclass(frozen=True)
class Launch:
    nonce: str
    platform: Platform
    person: Person
    deployment: str
    context: str
    title: str
    label: str
    work: str  # the key of what to open
    members_url: str
    line_items_url: str
    line_item_url: str
    scopes: list[str]
    choice: dict[str, Any] = field(default_factory=dict)  # the settings of deep linking


def ticket(nonce: str) -> str:
    """What only the browser that began a launch knows."""
    return salted_hmac("lti ticket", nonce, algorithm="sha256").hexdigest()


def cookie_name(nonce: str) -> str:
    return f"lti_{nonce[:12]}"  # one for each launch, since several tabs may launch at once


def platform_of(asked: Mapping[str, Any]) -> Platform:
    for name in ("iss", "login_hint"):
        if not asked.get(name):
            raise Invalid(f"It lacks “{name}”. Open netproof from a link in your course.")
    issuer, client = identity.tidy(asked["iss"]), identity.tidy(asked.get("client_id", ""))
    found = [p for p in Platform.objects.filter(issuer=issuer) if client in ("", p.client_id)]
    if not found:
        named = f"“{excerpt(issuer, 100)}”" + f" with client id “{excerpt(client)}”" * bool(client)
        raise Invalid(f"The platform {named} is not registered here. The operator can add it.")
    if len(found) > 1:
        found = [each for each in found if asked.get("lti_deployment_id") in each.deployments]
    if len(found) != 1:
        raise Invalid("Several platforms share this issuer, and the request names no client id.")
    return _enabled(found[0])


def begin(asked: Mapping[str, Any], *, launch_url: str, framed: bool) -> tuple[str, str]:
    """Where the platform vouches for its user, and the nonce that it is to sign."""
    platform, nonce = platform_of(asked), secrets.token_hex(16)
    hints = {name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked}
    url = calls.with_query(
        platform.auth_url,
        scope="openid",
        response_type="id_token",
        response_mode="form_post",
        prompt="none",
        client_id=platform.client_id,
        redirect_uri=launch_url,
        state=signing.dumps([platform.pk, nonce, framed], salt="lti state"),
        nonce=nonce,
        **hints,
    )
    return url, nonce


def accept(posted: Mapping[str, Any], cookies: Mapping[str, str]) -> Launch:
    if error := text(dict(posted.items()), "error"):
        why = text(dict(posted.items()), "error_description")
        raise Invalid(f"The platform did not sign you in: {why or error}")
    if not posted.get("id_token") or not posted.get("state"):
        raise Invalid("It lacks its id_token or its state.")
    try:
        pk, nonce, framed = signing.loads(posted["state"], salt="lti state", max_age=LOGIN_LIFE)
    except signing.SignatureExpired:
        raise Invalid("It has expired.") from None
    except signing.BadSignature:
        raise Invalid("Its state was altered, or was not issued by this service.") from None
    platform = _enabled(Platform.objects.filter(pk=pk).first())
    claims = id_tokens.verified(
        posted["id_token"],
        issuer=platform.issuer,
        client_id=platform.client_id,
        keys_url=platform.jwks_url,
        nonce=nonce,
    )
    launch = _read(claims, platform)
    replayed = Invalid("It has been used already, and a replayed launch is not accepted.")
    if Arrival.objects.filter(nonce=nonce).exists():
        raise replayed
    # Work is chosen in the platform's frame, where cookies may be blocked. That signs nobody in.
    if not (framed and launch.choice) and not holds(nonce, cookies.get(cookie_name(nonce), "")):
        raise Invalid("It was begun in another browser, or this one blocks the state's cookie.")
    try:
        with transaction.atomic():
            Arrival.objects.create(nonce=nonce, platform=platform)
    except IntegrityError:
        raise replayed from None
    return launch


def holds(nonce: str, shown: str) -> bool:
    return constant_time_compare(ticket(nonce), shown)


def keep(launch: Launch) -> None:
    """Until its person has chosen what to do."""
    stored = {name: value for name, value in asdict(launch).items() if name != "platform"}
    Arrival.objects.filter(nonce=launch.nonce).update(launch=stored)


def kept(nonce: str, shown: str) -> Launch:
    live = Arrival.objects.filter(at__gt=timezone.now() - ARRIVAL_LIFE)
    arrival = live.filter(nonce=nonce).first() if holds(nonce, shown) else None
    if arrival is None or not arrival.launch:
        raise NotAdmitted("This launch is over, or was begun in another browser.")
    stored = arrival.launch | {"person": Person(**arrival.launch["person"])}
    return Launch(platform=_enabled(arrival.platform), **stored)


def close(launch: Launch) -> None:
    Arrival.objects.filter(nonce=launch.nonce).update(launch=None)


def forget_old() -> None:
    """Their states have expired by now, so they still cannot be replayed."""
    if (old := Arrival.objects.filter(at__lt=timezone.now() - ARRIVAL_LIFE)).exists():
        old.delete()


def _enabled(platform: Platform | None) -> Platform:
    if platform is None or not platform.enabled:
        raise Invalid("This platform is switched off here. The operator can switch it on.")
    return platform


def _read(claims: Claims, platform: Platform) -> Launch:
    if claims.get(f"{CLAIM}version") != "1.3.0":
        raise Invalid("Its LTI version is not 1.3.0.")
    if (deployment := text(claims, f"{CLAIM}deployment_id", 256)) not in platform.deployments:
        named = f"“{excerpt(deployment, 100)}”"
        raise Invalid(f"Its deployment {named} is not registered here. The operator can add it.")
    kind = claims.get(f"{CLAIM}message_type")
    if kind not in (vocabulary.RESOURCE_LINK, vocabulary.CHOICE):
        raise Invalid(f"Its message type “{excerpt(str(kind))}” is not one that netproof takes.")
    if kind == vocabulary.RESOURCE_LINK and not text(part(claims, f"{CLAIM}resource_link"), "id"):
        raise Invalid("It names no resource link.")
    context = part(claims, f"{CLAIM}context")
    if not 0 < len(text(context, "id", 256)) < 256:
        raise Invalid("It names no course. Open netproof from inside a course.")

    def service(source: Claims, name: str) -> str:
        return source[name] if calls.is_sound(source.get(name), beside=platform.token_url) else ""

    grades = part(claims, vocabulary.GRADE_SERVICE)
    scopes = grades["scope"] if isinstance(grades.get("scope"), list) else []
    target = text(claims, f"{CLAIM}target_link_uri", calls.MAX_URL)
    in_address = parse_qs(urlsplit(target).query).get("work", []) if calls.is_sound(target) else []
    return Launch(
        nonce=claims["nonce"],
        platform=platform,
        person=Person.of(
            claims,
            subject=claims["sub"],
            roles=claims.get(f"{CLAIM}roles"),
            student_id=text(part(claims, f"{CLAIM}lis"), "person_sourcedid", 64),
        ),
        deployment=deployment,
        context=text(context, "id", 255),
        title=text(context, "title") or text(context, "label") or "Untitled course",
        label=text(context, "label"),
        work=text(part(claims, f"{CLAIM}custom"), "work") or identity.tidy("".join(in_address)),
        members_url=service(part(claims, vocabulary.ROSTER_SERVICE), "context_memberships_url"),
        line_items_url=service(grades, "lineitems"),
        line_item_url=service(grades, "lineitem"),
        scopes=[s for s in (*vocabulary.SCOPES, vocabulary.READ_LINE_ITEMS) if s in scopes],
        choice=_choice(claims) if kind == vocabulary.CHOICE else {},
    )


def _choice(claims: Claims) -> dict[str, Any]:
    given = part(claims, f"{vocabulary.DEEP_LINKING}deep_linking_settings")
    if not calls.is_sound(given.get("deep_link_return_url")):
        raise Invalid("Its deep_link_return_url is not an https address.")
    if not isinstance(types := given.get("accept_types"), list) or "ltiResourceLink" not in types:
        raise Invalid(
            "This part of the platform takes no links to a tool. Add an activity instead."
        )
    return {
        "deep_link_return_url": given["deep_link_return_url"],
        "multiple": given.get("accept_multiple") in (True, "true"),
        "graded": given.get("accept_lineitem") not in (False, "false"),
    } | ({"data": given["data"]} if given.get("data") is not None else {})
