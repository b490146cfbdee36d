"""Nothing that one course's staff can do opens an entry of another course."""

import pytest
from django.test import Client
from rest_framework.test import APIClient

from courses.accounts import mail
from courses.users import User
from tests.courses.accounts.steps import (
    add,
    call,
    courses_of,
    enrol,
    link_for,
    new_code,
    sign_in,
    upload,
    use,
)
from tests.people import PASSWORD, make_member, signed_in

OWNER = "owner@example.edu"
STAFFS = "a password that staff chose"


@pytest.mark.parametrize("dropped", [False, True])
def test_no_link_is_made_for_an_account_that_is_in_another_course(student, outsider, dropped):
    student.dropped = dropped
    student.save()
    listed = add(outsider, email=student.email)
    assert "outside this course" in call(outsider, "post", f"people/{listed.pk}/link/").text
    assert call(outsider, "post", "links/").json() == []


def test_no_link_is_made_for_an_operator(instructor, assistant):
    User.objects.filter(pk=assistant.user_id).update(is_operator=True)
    assert call(instructor, "post", f"people/{assistant.pk}/link/").status_code == 400


def test_a_link_dies_when_its_account_joins_another_course(instructor, student, outsider):
    link = link_for(instructor, student)
    add(outsider, email=student.email)
    assert use(link, STAFFS).reply.status_code == 404
    assert courses_of(sign_in(student.email, PASSWORD)) == ["elsewhere", "nn"]


def test_a_link_dies_when_its_maker_stops_being_an_instructor(course, instructor, student):
    colleague = make_member(course, "instructor")
    link = link_for(colleague, student)
    call(instructor, "patch", f"people/{colleague.pk}/", {"role": "assistant"})
    assert use(link, STAFFS).reply.status_code == 404


def test_an_account_that_staff_reset_gains_no_course_that_lists_it_later(
    instructor, student, outsider
):
    staff = use(link_for(instructor, student), STAFFS)
    upload(outsider, f"email\n{student.email}\n")
    assert courses_of(staff) == courses_of(sign_in(student.email, STAFFS)) == ["nn"]


@pytest.mark.parametrize("known_as", [{"email": OWNER}, {"login": "owner"}])
def test_claiming_a_name_first_neither_opens_nor_blocks_its_owners_course(
    instructor, outsider, known_as
):
    [name] = known_as.values()
    staff = use(link_for(outsider, add(outsider, **known_as)), STAFFS)
    assert courses_of(use(link_for(instructor, add(instructor, **known_as)))) == ["nn"]
    assert courses_of(sign_in(name)) == ["nn"]
    assert courses_of(staff) == courses_of(sign_in(name, STAFFS)) == ["elsewhere"]


def test_the_mailbox_takes_an_address_back_from_whoever_claimed_it(instructor, outsider, smtp):
    listed = add(outsider, email=OWNER)
    staff = use(link_for(outsider, listed), STAFFS)
    token = staff.post("/api/v1/account/tokens/", {"label": "kept"}).json()["token"]
    spare = link_for(outsider, listed)
    add(instructor, email=OWNER)
    call(instructor, "post", "invitations/")
    mail.deliver()
    assert courses_of(use(smtp.link_for(OWNER))) == ["elsewhere", "nn"]
    script = APIClient(HTTP_AUTHORIZATION=f"Token {token}")
    attempts = staff, script, sign_in(OWNER, STAFFS), use(spare, STAFFS)
    assert [courses_of(client) for client in attempts] == [None] * 4


def test_editing_an_address_moves_one_entry_and_leaves_the_account_alone(student, outsider, smtp):
    listed = add(outsider, email=student.email)
    call(outsider, "patch", f"people/{listed.pk}/", {"email": "staff@example.edu"})
    Client().post("/forgotten/", {"username": "staff@example.edu"})
    mail.deliver()
    assert courses_of(use(smtp.link_for("staff@example.edu"), STAFFS)) == ["elsewhere"]
    assert courses_of(sign_in(student.email, PASSWORD)) == ["nn"]


def test_merging_gives_the_login_entrys_password_no_hold_on_the_email_account(student, outsider):
    by_login, by_email = add(outsider, login="decoy"), add(outsider, email=student.email)
    staff = use(link_for(outsider, by_login), STAFFS)
    spare = link_for(outsider, by_login)
    reply = call(outsider, "post", f"people/{by_login.pk}/merge/", {"into": by_email.pk})
    assert reply.status_code == 200
    attempts = staff, sign_in("decoy", STAFFS), use(spare, STAFFS)
    assert [courses_of(client) for client in attempts] == [None] * 3


def test_a_mailbox_that_staff_gave_a_student_opens_no_other_course(instructor, outsider, smtp):
    listed = add(outsider, login="owner", email="staff@example.edu")
    owner = use(link_for(outsider, listed))
    assert "confirm your address" in enrol(new_code(instructor), client=owner).reply.text
    assert (
        owner.post(link_for(instructor, add(instructor, login="owner")), {"add": "yes"}).status_code
        == 400
    )
    assert courses_of(owner) == ["elsewhere"]


def test_the_holder_of_two_links_can_keep_both_courses_in_one_account(instructor, outsider):
    owner = use(link_for(instructor, add(instructor, email=OWNER)))
    second = link_for(outsider, add(outsider, email=OWNER))
    assert "Add the course to this account" in owner.get(second).text
    owner.post(second, {"add": "yes"})
    assert courses_of(owner) == ["elsewhere", "nn"]
    assert use(second, STAFFS).reply.status_code == 404


def test_choosing_the_same_password_twice_makes_one_account(instructor, outsider):
    use(link_for(instructor, add(instructor, email=OWNER, login="owner")))
    use(link_for(outsider, add(outsider, login="owner")))
    assert courses_of(sign_in("owner")) == courses_of(sign_in(OWNER)) == ["elsewhere", "nn"]


def test_a_link_for_another_address_is_not_added_to_an_account(student, outsider):
    client = signed_in(student)
    assert (
        client.post(link_for(outsider, add(outsider, email=OWNER)), {"add": "yes"}).status_code
        == 400
    )
    assert courses_of(client) == ["nn"]


@pytest.mark.parametrize("known_as", [{"email": OWNER}, {"login": OWNER}])
def test_a_code_does_not_claim_a_listed_entry(instructor, known_as):
    add(instructor, role="assistant", **known_as)
    client = enrol(new_code(instructor), OWNER.upper())
    assert "already on the class list" in client.reply.text
    assert courses_of(client) is None
    assert User.objects.count() == 2


def test_joining_ahead_of_the_class_list_wins_nothing_unless_vouched_for(instructor):
    enrol(new_code(instructor), OWNER)
    listed = f"email,role,sid\n{OWNER},TA,007\n"
    assert "vouch" in upload(instructor, listed).json()["warnings"][0]["message"]
    entry = instructor.course.members.filter(user__email=OWNER).values_list("role", "student_id")
    assert entry.get() == ("student", "")
    by_login = add(instructor, login="owner")
    merge = {"into": entry.values_list("id", flat=True).get()}
    assert (
        "vouch" in call(instructor, "post", f"people/{by_login.pk}/merge/", merge).json()["fields"]
    )
    upload(instructor, listed, vouch=True)
    assert entry.get() == ("assistant", "007")


@pytest.mark.parametrize("role", ["student", "assistant"])
def test_only_an_instructor_changes_the_roster_or_makes_a_link(course, instructor, role):
    actor = make_member(course, role)
    replies = [
        upload(actor, f"email,role\n{actor.email},instructor\n"),
        call(actor, "patch", f"people/{actor.pk}/", {"role": "instructor"}),
        call(actor, "get", "code/"),
        signed_in(actor).post(f"/courses/nn/roster/people/{instructor.pk}/", {"action": "link"}),
        signed_in(actor).post("/courses/nn/roster/invite/", {"action": "links"}),
        *(
            call(actor, "post", route)
            for route in ("people/", "links/", "invitations/", f"people/{instructor.pk}/link/")
        ),
    ]
    assert {reply.status_code for reply in replies} == {403}


def test_another_courses_entry_is_not_there(student, outsider):
    own = add(outsider, login="own")
    replies = [
        call(outsider, "patch", f"people/{student.pk}/", {"name": "x"}),
        call(outsider, "post", f"people/{student.pk}/link/"),
        call(outsider, "post", f"people/{own.pk}/merge/", {"into": student.pk}),
    ]
    assert {reply.status_code for reply in replies} == {404}
