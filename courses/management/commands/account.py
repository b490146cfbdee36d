from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Q

from courses.accounts import identity, links
from courses.enrolment import Course
from courses.errors import Refused
from courses.users import User


class Command(BaseCommand):
    help = "Print a one-time link that sets an account's password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the account's email address or login")
        parser.add_argument("--course", help="the course, where several list the same login")
        parser.add_argument(
            "--operator",
            action="store_true",
            help="let this address create courses, and make its account if there is none",
        )

    def handle(self, *args: Any, name: str, course: str | None, operator: bool, **_: Any) -> None:
        user = self.appoint(name) if operator else self.find(name, course)
        [path] = links.issue([user])
        held = Q(members__user__email=user.email) if user.email else Q(members__user=user)
        slugs = Course.objects.filter(held).values_list("slug", flat=True)
        self.stdout.write(f"Courses of this account: {', '.join(slugs) or 'none'}.")
        self.stdout.write(f"To set the password of {user.email or name}, open this link once:")
        self.stdout.write(settings.PUBLIC_URL + path)
        if not settings.PUBLIC_URL:
            self.stdout.write("Put the address that `netproof serve` printed in front of it.")

    def appoint(self, name: str) -> User:
        try:
            email = identity.address(name)
        except Refused as refusal:
            raise CommandError(refusal.message) from None
        # Never an unconfirmed account: a course's staff may know its password.
        user, _ = User.objects.update_or_create(
            email=email, confirmed=True, defaults={"is_operator": True}
        )
        return user

    def find(self, name: str, course: str | None) -> User:
        users = identity.named(name)
        if course:
            users = users.filter(memberships__course__slug=course)
        # An address comes first: any course's staff can list a login that looks like one.
        if owner := users.filter(email=identity.normal(name)).first():
            return owner
        if not users:
            raise CommandError(f"No account is called {name}. Add --operator to make one.")
        if len({user.email or user.pk for user in users}) > 1:
            raise CommandError(f"Several courses list the login {name}. Name one with --course.")
        return users[0]
