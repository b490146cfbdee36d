from datetime import timedelta

from django.test import Client
from django.utils import timezone

from courses.accounts import mail
from courses.accounts.models import Letter
from tests.courses.accounts.steps import add, call, courses_of, enrol, new_code, upload, use
from tests.people import signed_in
from tests.programs import free_port


def states(instructor):
    people = call(instructor, "get", "").json()["people"]
    return {p["email"] or p["login"]: p["state"] for p in people if p["id"] != instructor.pk}


def test_invitations_are_queued_by_the_request_and_sent_once_afterwards(instructor, smtp, settings):
    settings.PUBLIC_URL = "https://netproof.example.edu"
    upload(instructor, "email,login\na@example.edu,\nb@example.edu,\n,conly\n")
    assert call(instructor, "post", "invitations/").json() == {"queued": 2}
    assert call(instructor, "post", "invitations/").json() == {"queued": 0}
    assert smtp.inbox == []
    assert [mail.deliver(), mail.deliver()] == [2, 0]
    assert call(instructor, "post", "invitations/").json() == {"queued": 0}
    link = smtp.link_for("a@example.edu")
    assert link.startswith("https://netproof.example.edu/link/")
    assert courses_of(use(link)) == ["nn"]
    assert states(instructor) == {
        "a@example.edu": "active",
        "b@example.edu": "mailed",
        "conly": "new",
    }


def test_someone_who_has_an_account_is_told_to_sign_in_and_gets_no_link(student, outsider, smtp):
    outsider.course.edit({"title": "Nets & <more>\nBcc: x@example.edu"})
    add(outsider, email=student.email)
    call(outsider, "post", "invitations/")
    mail.deliver()
    assert smtp.link_for(student.email) == "http://testserver/sign-in/"
    assert smtp.inbox[0]["Subject"] == "Join Nets & <more> Bcc: x@example.edu on netproof"


def test_an_invitation_that_has_expired_is_shown_and_sent_again(instructor, smtp, time_machine):
    add(instructor, email="a@example.edu")
    call(instructor, "post", "invitations/")
    mail.deliver()
    time_machine.move_to(timezone.now() + timedelta(days=22))
    assert states(instructor) == {"a@example.edu": "lapsed"}
    assert call(instructor, "post", "invitations/").json() == {"queued": 1}
    mail.deliver()
    assert states(instructor) == {"a@example.edu": "mailed"}


def test_a_refused_address_is_shown_and_holds_nobody_else_up(instructor, smtp):
    smtp.refusals = {"a@example.edu": "550 no such user", "b@example.edu": "451 try later"}
    upload(instructor, "email\na@example.edu\nb@example.edu\nc@example.edu\n")
    call(instructor, "post", "invitations/")
    assert sum(mail.deliver() for _ in range(3)) == 1
    assert list(states(instructor).values()) == ["failed", "retrying", "mailed"]
    client, failed = (
        signed_in(instructor),
        instructor.course.members.get(user__email="a@example.edu"),
    )
    assert "2 invitations could not be sent" in client.get("/courses/nn/roster/").text
    assert "550 no such user" in client.get(f"/courses/nn/roster/people/{failed.pk}/").text


def test_mail_waits_for_a_server_that_is_down(instructor, smtp, settings, time_machine):
    add(instructor, email="a@example.edu")
    call(instructor, "post", "invitations/")
    settings.EMAIL_PORT = free_port()
    assert mail.deliver() == 0
    assert states(instructor) == {"a@example.edu": "retrying"}
    settings.EMAIL_PORT = smtp.port
    time_machine.move_to(timezone.now() + timedelta(minutes=6))
    assert mail.deliver() == 1


def test_mail_that_never_goes_ends_as_failed_and_can_be_sent_again(instructor, smtp, settings):
    add(instructor, email="a@example.edu")
    call(instructor, "post", "invitations/")
    settings.EMAIL_PORT = free_port()
    Letter.objects.update(tries=mail.MAX_TRIES - 1)
    mail.deliver()
    assert states(instructor) == {"a@example.edu": "failed"}
    assert call(instructor, "post", "invitations/").json() == {"queued": 1}


def test_a_forgotten_password_goes_ahead_of_invitations_and_betrays_no_account(
    instructor, student, smtp
):
    call(instructor, "post", "invitations/")
    known = Client().post("/forgotten/", {"username": instructor.email.upper()}, follow=True)
    unknown = Client().post("/forgotten/", {"username": "nobody@example.edu"}, follow=True)
    assert "on its way" in known.text
    assert "on its way" in unknown.text
    mail.deliver()
    assert [letter["To"] for letter in smtp.inbox] == [instructor.email, student.email]
    assert courses_of(use(smtp.link_for(instructor.email))) == ["nn"]


def test_a_stranger_cannot_flood_a_mailbox(student, smtp):
    replies = [Client().post("/forgotten/", {"username": student.email}) for _ in range(6)]
    assert replies[-1].status_code == 429
    assert mail.deliver() == 4


def test_without_mail_the_pages_say_whom_to_ask(instructor):
    assert "Ask your instructor" in Client().get("/forgotten/").text
    assert call(instructor, "post", "invitations/").status_code == 400


def test_with_mail_a_code_enrols_only_the_reader_of_the_mailbox(instructor, smtp):
    code = new_code(instructor)
    assert courses_of(enrol(code, "new@example.edu")) is None
    assert not instructor.course.members.students()
    mail.deliver()
    client = use(smtp.link_for("new@example.edu"))
    assert client.reply.url == f"/enrol/?code={code}"
    assert courses_of(enrol(code, client=client)) == ["nn"]
    assert not instructor.course.members.students().get().unvouched
