"""One person as a class list or a form gives them."""

from dataclasses import dataclass, replace

from courses.accounts import identity
from courses.errors import Refused
from courses.roster.headers import FIELDS
from engine.language.text import excerpt

_LENGTHS = {"name": 200, "login": 254, "student_id": 64, "section": 100}


def number(student_id: str) -> str:
    """What is left of an id once a spreadsheet has taken it for a number."""
    return student_id.lstrip("0") if student_id.isdecimal() else student_id.lower()


@dataclass(frozen=True)
class Person:
    """What is not known is empty."""

    email: str = ""
    login: str = ""
    name: str = ""
    student_id: str = ""
    section: str = ""
    role: str = ""

    @property
    def label(self) -> str:
        return self.email or self.login

    def checked(self) -> "Person":
        """The same person as they are stored. Raises Refused, naming the faulty field."""
        tidied = {field: identity.tidy(getattr(self, field)) for field in _LENGTHS}
        tidied["login"] = login = tidied["login"].lower()
        for field, length in _LENGTHS.items():
            if len(tidied[field]) > length:
                raise Refused(f"{FIELDS[field]}: at most {length} characters.", field=field)
        if " " in login:
            raise Refused(f"The login “{excerpt(login)}” holds a space.", field="login")
        if not self.email and not login:
            raise Refused("Give an email address or a login.", field="email")
        return replace(self, email=self.email and identity.address(self.email), **tidied)
