"""Setting passwords, and checking them at a pace that makes guessing useless."""

from django.contrib.auth import password_validation
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from courses import rates
from courses.accounts import identity
from courses.errors import Refused
from courses.users import User

KNOWN_BROWSER = "known_browser"
TOO_MANY = "Too many wrong passwords. Wait a few minutes, or use “Forgot your password?”."


def hashed(password: str) -> str:
    try:
        password_validation.validate_password(password)
    except ValidationError as error:
        raise Refused(" ".join(error.messages), field="password") from None
    return make_password(password)


@transaction.atomic
def replace(user: User, hashed_password: str) -> None:
    """Whoever knew the old password keeps nothing: no session, token or link."""
    user.password = hashed_password
    user.save(update_fields=["password", "confirmed"])
    user.tokens.all().delete()
    user.links.all().delete()


def change(user: User, *, current: str, password: str) -> None:
    rates.spend(f"password:{user.pk}", limit=8, seconds=300, message=TOO_MANY)
    if not user.check_password(current):
        raise Refused("That is not your current password.", field="current")
    rates.reset(f"password:{user.pk}")
    new = hashed(password)
    with transaction.atomic():
        identity.hold(user)
        replace(user, new)


def check(request: HttpRequest, *, typed: str, password: str) -> User | None:
    """The account that this password opens.

    Guesses are counted for each name from each network address, and for each account from
    anywhere, at a limit that one address cannot reach. So are the failures of each password, over
    all names. A browser that has signed in before has counts of its own, so a stranger cannot lock
    its owner out.
    """
    users = list(identity.named(typed).exclude(password=""))
    known = {user.pk for user in users if _knows(request, user)}
    name = identity.normal(typed)
    near = f"sign-in:{sorted(known) or rates.network(request)}:{name}"
    rates.spend(near, limit=8, seconds=300, message=TOO_MANY)
    far = {user: f"account:{user.pk in known}:{user.pk}" for user in users}
    for key in far.values() or [f"account:nobody:{name}"]:
        rates.spend(key, limit=120, seconds=3600, message=TOO_MANY)
    if not known:
        _count_failures(request, password, 0)
    if not users:
        make_password(password)  # takes as long as a wrong password does
    opened = [user for user in users if user.check_password(password)]
    if not opened:
        _count_failures(request, password, 1)
        return None
    rates.reset(near)
    user, *others = sorted(opened, key=lambda user: user.email is None)
    rates.reset(far[user])
    # The same password was chosen through the links of several courses.
    for other in others:
        if identity.may_absorb(user, other):
            with transaction.atomic():
                identity.absorb(user, other)
    return user


def _count_failures(request: HttpRequest, password: str, amount: int) -> None:
    """Refuse a password that has failed under many names. The rest of a hall types other ones."""
    tried = salted_hmac("tried", password.encode(errors="replace"), algorithm="sha256").hexdigest()
    for where, limit, seconds in ((rates.network(request), 15, 300), ("anywhere", 120, 3600)):
        key = f"tried:{where}:{tried}"
        rates.spend(key, limit=limit - 1 + amount, seconds=seconds, message=TOO_MANY, amount=amount)


def remember_browser(request: HttpRequest, response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        KNOWN_BROWSER,
        "yes",
        salt=user.get_session_auth_hash(),
        max_age=365 * 24 * 3600,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )


def _knows(request: HttpRequest, user: User) -> bool:
    return bool(request.get_signed_cookie(KNOWN_BROWSER, "", salt=user.get_session_auth_hash()))
