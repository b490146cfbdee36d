import re
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses import letters
from courses.changes import previews
from courses.errors import Refused
from grader import loading
from grader.grades import notices
from grader.grades.standing import standing
from grader.outside import entering
from grader.review import marks
from grader.setup import reloading, starting
from tests.changes import announced, confirm
from tests.grader.grading.term import exported, scored, url
from tests.people import signed_in, with_token
from tests.work import make_assignment, make_problem


def enter(actor, column, student, mark):
    previews.apply(entering.change(actor, column, {student.pk: Decimal(mark)}))


def boxes(client, address):
    """The form's fields, as a browser would send them untouched."""
    inputs = re.findall(r'name="((?:mark|was)-\d+)"(?: value="([^"]*)")?', client.get(address).text)
    return dict(inputs)


def test_a_midterm_is_weighted_and_stays_secret_until_its_release(course, instructor, ada, zoe):
    homework = course.categories.create(slug="homework", title="Homework", weight=60)
    course.categories.create(slug="exams", title="Exams", weight=40)
    scored(ada, make_problem(make_assignment(course, category=homework)), 0.5)
    api = with_token(instructor)
    made = api.post(
        url("api:outside", ada), {"title": "Midterm", "points": 40, "category": "exams"}
    )
    assert made.status_code == 201
    sent = {"marks": [{"student": ada.pk, "mark": 30}]}
    entered = api.post(url("api:outside-marks", ada, "midterm"), sent)
    assert announced(entered)["Ada Sample"]["total"] == ("50", "60")  # 0.6 × 50 + 0.4 × 75
    assert (standing(ada).total, standing(ada).marks["outside:midterm"].points) == (50, None)

    api.patch(url("api:outside-settings", ada, "midterm"), {"released": True})
    assert standing(ada).total == 60
    news = {entry.title: said for entry, said in notices.news(ada, standing(ada)).changes}
    assert news["Midterm"] == "now 30 of 40."
    rows = exported(instructor)
    assert (rows[ada.email]["outside:midterm"], rows[ada.email]["total"]) == ("30.00", "60.00")
    assert (rows[zoe.email]["outside:midterm"], rows[zoe.email]["total"]) == ("needs review", "")


def test_two_markers_share_a_page_and_neither_overwrites_the_other(
    instructor, assistant, midterm, ada, zoe
):
    address, client = url("outside-marks", ada, "midterm"), signed_in(assistant)
    drawn = boxes(client, address)
    enter(instructor, midterm, ada, 30)
    confirm(client, client.post(address, drawn | {f"mark-{zoe.pk}": "12,5"}))
    assert {pk: e.value for pk, e in entering.entries(midterm).items()} == {
        ada.pk: 30,
        zoe.pk: 12.5,
    }

    refused = client.post(address, drawn | {f"mark-{ada.pk}": "20"})
    assert refused.status_code == 409
    assert "Someone else has just made this 30" in refused.text
    again = dict(re.findall(r'name="((?:mark|was)-\d+)"(?: value="([^"]*)")?', refused.text))
    preview = client.post(address, again)
    assert announced(preview).keys() == {"Ada Sample"}
    assert announced(preview)["Ada Sample"]["outside:midterm"] == ("30", "20")


def test_a_faulty_box_saves_nothing_and_keeps_what_was_typed(assistant, midterm, ada, zoe):
    typed = {f"mark-{ada.pk}": "33", f"mark-{zoe.pk}": "3o"}
    page = signed_in(assistant).post(url("outside-marks", ada, "midterm"), typed)
    assert (page.status_code, midterm.marks.count()) == (400, 0)
    assert 'value="33"' in page.text
    assert "“3o” is not a mark" in page.text


def test_an_upload_asks_for_the_column_and_is_previewed(assistant, midterm, ada, zoe):
    address, client = url("outside-upload", ada, "midterm"), signed_in(assistant)
    asked = client.post(address, {"file": SimpleUploadedFile("m.csv", b"login,Q1,Q2\nzm,1,22")})
    assert asked.context["choices"] == {2: "2: Q1", 3: "3: Q2"}
    preview = client.post(address, {"carried": asked.context["carried"], "marks_column": 3})
    assert "Still without a mark: Ada Sample" in preview.text
    assert confirm(client, preview, go_back="").context["choices"] == asked.context["choices"]
    assert not midterm.marks.exists()
    confirm(client, preview)
    assert standing(zoe, unreleased=True).total == 55


def test_a_downloaded_column_goes_back_in_unchanged(assistant, midterm, ada, zoe):
    enter(assistant, midterm, ada, "31.5")
    data = signed_in(assistant).get(url("outside-csv", ada, "midterm")).content
    file = {"file": SimpleUploadedFile("m.csv", data)}
    reply = with_token(assistant).post(url("api:outside-upload", ada, "midterm"), file, "multipart")
    assert reply.json()["entered"] == 0


def test_the_api_refuses_a_stale_revision_and_a_stranger(instructor, midterm, ada):
    enter(instructor, midterm, ada, 30)
    api, address = with_token(instructor), url("api:outside-marks", ada, "midterm")
    [row] = api.get(address).json()["marks"]
    assert api.post(address, {"marks": [row | {"mark": 2, "revision": 0}]}).status_code == 409
    assert api.post(address, {"marks": [row | {"student": instructor.pk}]}).status_code == 400
    assert api.post(address, {"marks": [row | {"mark": None}]}).json()["entered"] == 1
    assert standing(ada, unreleased=True).total is None


def test_deleting_marks_needs_a_preview_and_leaves_no_override_behind(instructor, midterm, ada):
    enter(instructor, midterm, ada, 30)
    decision = {"revision": 0, "reason": "Re-read.", "points": Decimal(35), "excused": False}
    marks.rule(actor=instructor, student=ada, key=midterm.key, **decision)
    with pytest.raises(previews.Outdated, match="Ada Sample has an override"):
        enter(instructor, midterm, ada, 31)
    api, address = with_token(instructor), url("api:outside-settings", ada, "midterm")
    assert "a student has 30" in api.patch(address, {"points": 20}).json()["detail"]
    token = api.delete(address).json()["effect"]["token"]
    assert api.delete(f"{address}?shown={token}").status_code == 204
    assert not ada.mark_rulings.exists()


def test_a_folder_declares_a_column_which_keeps_its_marks(tmp_path, course, instructor, ada):
    def load(name):
        for old in tmp_path.glob("outside/*"):
            old.unlink()
        if name:
            (tmp_path / f"outside/{name}.toml").write_text('title = "Midterm"\npoints = 40')
        change = reloading.change(course, loading.read(tmp_path), instructor)
        return previews.apply(change)[1]

    (tmp_path / "outside").mkdir()
    head = 'slug = "nn"\ntitle = "Sample course"\n[letters]\nF = 0\n"B+" = 74.5'
    (tmp_path / "course.toml").write_text(head)
    load("midterm")
    enter(instructor, course.outside_columns.get(), ada, 30)
    assert not load("1-exam").affected
    assert not load("").affected
    course.refresh_from_db()
    own = standing(ada, unreleased=True)
    assert (list(own.marks), own.total, own.letter) == (["outside:1-exam"], 75, "B+")
    copy = starting.copy(instructor, slug="next", title="Next", days=100)
    assert (copy.letters, copy.outside_columns.get().marks.count()) == ("B+ 74.5, F 0", 0)


def test_new_cut_offs_are_previewed_and_students_see_letters_when_told(instructor, midterm, ada):
    midterm.edit({"released": True})
    enter(instructor, midterm, ada, 36)
    api, address = with_token(instructor), url("api:settings", ada)
    assert (
        api.patch(address, {"letters": "f: 0; A = 90%\nB 80"}).json()["letters"]
        == "A 90, B 80, f 0"
    )
    assert exported(instructor)[ada.email]["letter"] == "A"
    assert with_token(ada).get(url("api:grades", ada)).json()["letter"] is None
    assert 'id="letter"' not in signed_in(ada).get(url("grades", ada)).text

    reply = api.patch(address, {"letters": "A 90.01, B 80, F 0", "letters_shown": True})
    [change] = reply.json()["effect"]["students"][0]["changes"]
    assert (change["before"], change["after"], change["lower"]) == ("A (not released)", "B", True)
    assert "Your letter grade</a>: now B." in signed_in(ada).get(url("grades", ada)).text


@pytest.mark.parametrize(
    "text", ["A 90", "A 89,5, F 0", "A 90, A 80, F 0", "A 900, F 0", "90 A, 0 F"]
)
def test_faulty_cut_offs_are_refused(text):
    with pytest.raises(Refused):
        letters.checked(text)
