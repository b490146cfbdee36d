"""The outbox. A request only adds letters; `deliver` sends them, and records each failure."""

import logging
import smtplib
import time
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.core import mail
from django.db.models import F, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from courses import rates
from courses.accounts import identity, links
from courses.accounts.models import Letter
from courses.errors import Refused
from courses.users import User

log = logging.getLogger(__name__)

MAX_TRIES = 12
RETRY_AFTER = timedelta(minutes=5)
SECONDS_PER_CALL = 20


def require() -> None:
    if not settings.MAIL_ENABLED:
        raise Refused("This service cannot send mail. An instructor can make one-time links.")


def spare(name: str) -> None:
    """Keep a stranger from flooding someone's mailbox."""
    message = "Several mails have been asked for already. Look in your spam folder, or try later."
    rates.spend(f"mail:{identity.normal(name)}", limit=4, seconds=3600, message=message)


def ask_for_password(typed: str, *, origin: str) -> None:
    """Answers alike whether or not the account exists."""
    require()
    spare(typed)
    owners = {user.email: user for user in identity.named(typed).exclude(email=None).reverse()}
    Letter.objects.bulk_create(
        Letter(user=user, kind=Letter.Kind.PASSWORD, origin=origin) for user in owners.values()
    )


def deliver() -> int:
    """Send the letters that are due, for a short while, and return how many went."""
    if not _due().exists():
        return 0
    connection = mail.get_connection()
    sent = 0
    try:
        connection.open()
    except OSError as error:  # every SMTP error is one
        _postpone(_due(), error)
        return 0
    try:
        until = time.monotonic() + SECONDS_PER_CALL
        while time.monotonic() < until and (letter := _claim()):
            row = Letter.objects.filter(pk=letter.pk)
            try:
                connection.send_messages([_compose(letter)])
            except (OSError, ValueError) as error:
                _postpone(row, error)
                break  # the next call starts with a fresh connection
            sent += row.update(sent_at=timezone.now(), due_at=None, error="")
    finally:
        with suppress(OSError):
            connection.close()
    return sent


def _due() -> QuerySet[Letter]:
    return Letter.objects.filter(due_at__lte=timezone.now())


def _claim() -> Letter | None:
    """Take the next letter. Should this process die, it falls due again."""
    # Someone who is waiting for a link goes ahead of a whole class's invitations.
    while letter := _due().select_related("user", "course").order_by("-kind", "id").first():
        if _due().filter(pk=letter.pk).update(due_at=timezone.now() + RETRY_AFTER):
            return letter
    return None


def _postpone(letters: QuerySet[Letter], error: Exception) -> None:
    reason = str(error) or type(error).__name__
    lasting = isinstance(error, ValueError)
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, reply = next(iter(error.recipients.values()))
        reason, lasting = f"{code} {reply.decode(errors='replace')}", code >= 500
    log.warning("Mail was not sent: %s", type(error).__name__)
    reason = identity.tidy(reason)[:200]
    rows = Letter.objects.filter(pk__in=list(letters.values_list("pk", flat=True)))
    rows.update(error=reason, tries=F("tries") + 1, due_at=timezone.now() + RETRY_AFTER)
    (rows if lasting else rows.filter(tries__gte=MAX_TRIES)).update(due_at=None)


def _compose(letter: Letter) -> mail.EmailMessage:
    user: User = letter.user
    title = identity.tidy(letter.course.title) if letter.course else ""
    can_sign_in = letter.kind == Letter.Kind.INVITATION and user.confirmed and user.has_password
    path = reverse("sign-in") if can_sign_in else links.issue([user])[0]
    if letter.kind == Letter.Kind.JOINING and letter.course:
        joining = f"{reverse('enrol')}?code={letter.course.enrolment_code or ''}"
        path += "?" + urlencode({"next": joining})
    context = {"letter": letter, "title": title, "can_sign_in": can_sign_in}
    body = render_to_string("accounts/letter.txt", {**context, "url": letter.origin + path})
    subject = f"Join {title} on netproof" if title else "Choose a new netproof password"
    return mail.EmailMessage(subject, body.strip() + "\n", to=[user.email or ""])
