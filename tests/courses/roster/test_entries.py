from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test import Client
from django.utils import timezone

from courses import spreadsheets
from courses.accounts import links
from courses.roster import entries
from grader.assignments.models import Extension
from grader.ledger import Submission
from tests.courses.accounts.steps import add, call, courses_of, enrol, new_code, sign_in, use
from tests.people import PASSWORD, make_member, signed_in, with_token
from tests.work import RIGHT, WRONG, hand_in, make_assignment, make_problem


def test_one_person_is_added_once(instructor):
    added = add(instructor, email="TA@Example.edu", role="assistant", section="B")
    assert (added.email, added.role, added.section) == ("ta@example.edu", "assistant", "B")
    assert "already" in call(instructor, "post", "people/", {"login": "ta@example.edu"}).text
    assert "email" in call(instructor, "post", "people/", {"name": "Nobody"}).json()["fields"]


def test_an_edit_from_a_stale_page_is_refused(course, instructor, student):
    route = f"people/{student.pk}/"
    version = call(instructor, "get", route).json()["version"]
    assert call(instructor, "patch", route, {"section": "A", "version": version}).status_code == 200
    assert call(instructor, "patch", route, {"section": "B", "version": version}).status_code == 409
    assert course.members.get(section="A") == student
    assert course.log.get().summary == "The section is now A."


@pytest.mark.parametrize(
    "change", [{"role": "student"}, {"dropped": True}, {"email": "n@example.edu"}]
)
def test_a_course_keeps_an_instructor_who_can_sign_in(course, instructor, change):
    add(instructor, email="invited@example.edu", role="instructor")
    assert "must keep" in call(instructor, "patch", f"people/{instructor.pk}/", change).text
    client = signed_in(instructor)
    assert client.get("/courses/nn/roster/invite/").status_code == 200
    make_member(course, "instructor")
    form = {"action": "save", "email": instructor.email, "role": "instructor"} | change
    assert client.post(f"/courses/nn/roster/people/{instructor.pk}/", form).url == "/"


@pytest.mark.django_db(transaction=True)
def test_two_instructors_cannot_drop_each_other_at_once(course, instructor):
    pair = [instructor, make_member(course, "instructor")]

    def drop(actor, other):
        try:
            return entries.edit(actor, other, dropped=True)
        except PermissionDenied:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(drop, pair, pair[::-1])).count(None) == 1
    assert course.members.filter(dropped=False).count() == 1


def test_merging_keeps_the_work_of_both_and_the_variants_of_the_busier(course, instructor, student):
    problem = make_problem(assignment := make_assignment(course))
    by_login = add(instructor, login="zexample", student_id="007", name=student.name)
    assert "merge zexample with" in signed_in(instructor).get("/courses/nn/roster/").text
    work = [hand_in(by_login, problem, WRONG), hand_in(by_login, problem, RIGHT)]
    work.append(hand_in(student, problem, WRONG))
    Extension.objects.create(member=by_login, assignment=assignment, extra_attempts=1)
    form = {"action": "merge", "into": student.email.upper()}
    signed_in(instructor).post(f"/courses/nn/roster/people/{by_login.pk}/", form)
    merged = course.members.get(role="student")
    assert (merged.email, merged.student_id, merged.secret) == (
        student.email,
        "007",
        by_login.secret,
    )
    assert list(merged.submissions.order_by("id")) == work
    assert merged.extensions.count() == 1
    assert courses_of(sign_in("zexample", PASSWORD)) == ["nn"]


def test_records_that_clash_in_a_merge_stay_on_a_dropped_entry(course, instructor, student):
    problem = make_problem(make_assignment(course))
    by_login = add(instructor, login="zexample")
    for member in (by_login, student):
        Submission.objects.create(member=member, problem=problem, content=b"", idempotency_key="k")
    reply = call(instructor, "post", f"people/{by_login.pk}/merge/", {"into": student.pk})
    assert reply.json() == {"id": student.pk, "clashes": 1}
    assert sorted(Submission.objects.values_list("member__dropped", flat=True)) == [False, True]


def test_two_entries_with_addresses_are_suggested_compared_and_merged(course, instructor):
    problem = make_problem(make_assignment(course))
    old = make_member(course, email="old@example.edu", student_id="00124")
    new = make_member(course, email="new@example.edu", student_id="124")
    work = [hand_in(old, problem, WRONG), hand_in(old, problem, RIGHT)]
    work.append(hand_in(new, problem, WRONG))
    client, page = signed_in(instructor), f"/courses/nn/roster/people/{old.pk}/"
    assert "merge old@example.edu with new@example.edu" in client.get("/courses/nn/roster/").text
    assert "No other entry" in client.get(page, {"into": "typo@example.edu"}).text
    assert "2 records of work" in client.get(page, {"into": new.email}).text
    client.post(page, {"action": "merge", "into": new.email})
    merged = course.members.get(role="student")
    assert (merged.email, merged.student_id) == ("new@example.edu", "00124")
    assert list(merged.submissions.order_by("id")) == work
    assert courses_of(sign_in("new@example.edu", PASSWORD)) == ["nn"]
    assert courses_of(sign_in("old@example.edu", PASSWORD)) is None


def test_a_merge_never_gives_up_the_only_address(course, instructor, student):
    by_login = add(instructor, login="zexample")
    call(instructor, "post", f"people/{student.pk}/merge/", {"into": by_login.pk})
    merged = course.members.get(role="student")
    assert (merged.user, merged.login) == (student.user, "zexample")


def test_an_entry_merges_only_with_another_of_its_role(instructor, assistant):
    by_login = add(instructor, login="zexample")
    for first, second in [(by_login, assistant), (by_login, by_login)]:
        reply = call(instructor, "post", f"people/{first.pk}/merge/", {"into": second.pk})
        assert reply.status_code == 400


def test_downloaded_links_work_once_replace_earlier_ones_and_keep_names_text(instructor, student):
    add(instructor, login="zexample", name="=1+1")
    client = signed_in(instructor)
    old, new = (
        spreadsheets.read(
            client.post("/courses/nn/roster/invite/", {"action": "links"}).content
        ).rows
        for _ in range(2)
    )
    assert [row[:3] for row in new] == [["name", "email", "login"], ["'=1+1", "", "zexample"]]
    assert [courses_of(use(rows[1][3])) for rows in (old, new, new)] == [None, ["nn"], None]


def test_the_roster_tells_a_link_that_works_from_one_that_has_ended(instructor, time_machine):
    added, colleague = (
        add(instructor, login="zexample"),
        make_member(instructor.course, "instructor"),
    )

    def state():
        return call(instructor, "get", f"people/{added.pk}/").json()["state"]

    call(instructor, "post", f"people/{added.pk}/link/")
    assert state() == "linked"
    time_machine.move_to(timezone.now() + links.INVITATION_LIFE)
    assert state() == "lapsed"
    assert (
        "1 person has no password or invitation"
        in signed_in(instructor).get("/courses/nn/roster/").text
    )
    call(colleague, "post", f"people/{added.pk}/link/")
    assert state() == "linked"
    colleague.role = "assistant"
    colleague.save()
    assert state() == "lapsed"


def test_reloading_a_links_page_leaves_the_link_working(instructor, student):
    client = signed_in(instructor)
    page = client.post(f"/courses/nn/roster/people/{student.pk}/", {"action": "link"}, follow=True)
    assert page.request["REQUEST_METHOD"] == "GET"
    link = page.context["link"]
    assert link in page.text
    assert link not in client.get(page.request["PATH_INFO"]).text
    assert courses_of(use(link)) == ["nn"]


def test_the_roster_is_searched_without_regard_to_accents(course, assistant):
    make_member(course, name="Zoë Exämple", section="A")
    make_member(course, name="Zoe Other", section="B")
    page = signed_in(assistant).get("/courses/nn/roster/", {"q": "ZOE", "section": "A"})
    assert [person.name for person in page.context["page"]] == ["Zoë Exämple"]


def test_a_code_in_any_spelling_enrols_a_student_until_it_is_turned_off(
    course, instructor, outsider
):
    code = new_code(instructor)
    assert courses_of(enrol(code.lower().replace("-", " "), "new@example.edu")) == ["nn"]
    joined = with_token(outsider).post("/api/v1/account/courses/", {"code": code, "name": "Guest"})
    assert joined.json()["role"] == "student"
    call(instructor, "delete", "code/")
    assert "No course has this code" in enrol(code, "late@example.edu").reply.text


def test_a_dropped_student_does_not_return_by_the_code(course, instructor):
    client = signed_in(make_member(course, dropped=True))
    assert "dropped" in enrol(new_code(instructor), client=client).reply.text


def test_guessing_codes_is_throttled_for_the_guesser_and_not_for_the_hall(instructor, outsider):
    code, guesser = new_code(instructor), signed_in(outsider)
    statuses = [guesser.post("/enrol/", {"code": c}).status_code for c in ["wrong"] * 10 + [code]]
    assert statuses == [400] * 10 + [429]
    hall = [Client().post("/enrol/", {"code": code}).status_code for _ in range(12)]
    assert hall == [200] * 12
