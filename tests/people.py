"""Sample courses and people, and clients signed in as them."""

from itertools import count

from django.test import Client
from rest_framework.test import APIClient

from courses.accounts import tokens
from courses.enrolment import Course, Membership
from courses.users import User

PASSWORD = "a sample password"
_numbers = count(1)


def make_course(slug="nn", **fields):
    return Course.objects.create(
        slug=slug, **{"title": "Sample course", "time_zone": "America/New_York", **fields}
    )


def make_member(course, role="student", *, email=None, **fields):
    number = next(_numbers)
    user = User(email=email or f"{role}{number}@example.edu")
    user.set_password(PASSWORD)
    user.save()
    fields.setdefault("name", f"Sample {role} {number}")
    return Membership.objects.create(course=course, user=user, role=role, **fields)


def signed_in(member):
    client = Client()
    client.force_login(member.user)
    return client


def with_token(member):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {tokens.create(member.user, label='test')}")
    return client
