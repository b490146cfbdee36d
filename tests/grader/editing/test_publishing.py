import io
import shutil
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.changes import previews
from courses.enrolment import Course
from courses.errors import Conflict
from courses.quizzes.models import Item
from courses.users import User
from grader import loading
from grader.assignments.models import ProblemVersion
from grader.editing import pieces, publishing
from grader.grades.standing import standing
from grader.workbench import drafts
from tests.changes import announced, confirm
from tests.people import signed_in, with_token
from tests.work import RIGHT, hand_in

FIRST, POLL = "assignments/first.toml", 'text = "Which?"\nchoices = ["a", "b"]\n'
PNG = b"\x89PNG\r\n\x1a\nsample"


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def upload(editor, data, **given):
    sent = {"file": SimpleUploadedFile("course.zip", data), **given}
    return editor.client.post(f"{editor.course}/content/", sent, format="multipart")


def attach(editor, filename, data, beside="polls/a.toml"):
    sent = {"beside": beside, "file": SimpleUploadedFile(filename, data)}
    return editor.client.post(f"{editor.folder}/", sent, format="multipart")


@pytest.mark.parametrize("key", pieces.examples())
def test_every_example_shows_and_publishes_as_it_is(editor, course, key):
    page = signed_in(editor.member).get(
        "/courses/sample/settings/edit/", {"example": key, "title": 'A "new" one'}, follow=True
    )
    name, text = page.context["name"], page.context["text"]
    seen = editor.look(name, text)
    assert seen["faults"] == []
    assert "A &quot;new&quot; one" in seen["html"]
    assert editor.publish(name, text).status_code == 200


def test_a_new_problem_is_set_in_an_assignment_by_the_same_change(editor, student):
    text = pieces.example("problems/truth-table").text
    assert (
        editor.publish("problems/most.toml", text, assignment="first", points=4).status_code == 200
    )
    assert signed_in(student).get("/courses/sample/problems/most/").status_code == 200
    assert student.course.problems.get(slug="most").points == 4


def test_an_edit_that_moves_a_grade_is_previewed_and_made_as_shown(editor, student):
    problem = student.course.problems.get()
    editor.replace(FIRST, "2026-10-30", "2199-10-30")
    hand_in(student, problem, RIGHT)
    client, opened = signed_in(editor.member), editor.open(FIRST)
    opened["text"] = opened["text"].replace("xor = 10", "xor = 20")
    preview = client.post(f"/courses/sample/settings/edit/{FIRST}", opened)
    assert "problem:xor" in announced(preview)[student.name]
    assert standing(student).problems[problem.pk].points == 10
    assert confirm(client, preview).status_code == 302
    assert standing(student).problems[problem.pk].points == 20


def test_a_faulty_text_publishes_nothing_and_comes_back_with_its_line(editor, course):
    opened = editor.open(FIRST)
    opened["text"] = opened["text"].replace('"homework"', '"housework"')
    page = signed_in(editor.member).post(f"/courses/sample/settings/edit/{FIRST}", opened)
    assert (page.status_code, page.context["text"]) == (400, opened["text"])
    assert "Line 3: category" in page.text
    assert course.editions.count() == 1


def test_two_editors_of_one_file_do_not_overwrite_each_other(editor, colleague):
    opened = editor.open(FIRST)
    colleague.replace(FIRST, "First homework", "Theirs")
    client, address = signed_in(editor.member), f"/courses/sample/settings/edit/{FIRST}"
    opened["text"] = opened["text"].replace("First homework", "Ours")
    page = client.post(address, opened)
    assert page.status_code == 409
    assert "Sample colleague changed this file" in page.text
    assert '-title = "Theirs"' in page.context["clash"]
    assert "Theirs" in editor.open(FIRST)["text"]
    assert client.post(address, opened | {"base": page.context["base"]}).status_code == 302
    assert "Ours" in editor.open(FIRST)["text"]


def test_a_colleagues_other_file_is_not_lost_to_a_change_that_was_made_ready_before(
    editor, colleague
):
    change = publishing.edit(editor.member, "polls/ours.toml", POLL, base="")
    colleague.publish("polls/theirs.toml", POLL.replace("Which", "What"))
    with pytest.raises(Conflict):
        previews.apply(change)
    editor.publish("polls/ours.toml", POLL)
    assert editor.member.course.polls.filter(retired=False).count() == 2


def test_publishing_twice_makes_one_version(editor, course):
    assert [editor.publish("polls/a.toml", POLL, base="").status_code for _ in "12"] == [200, 200]
    assert course.editions.count() == 2


def test_an_earlier_file_or_the_whole_folder_can_be_restored(editor, course):
    first = editor.download()
    editor.replace(FIRST, "First homework", "Second thoughts")
    editor.publish("polls/a.toml", POLL)
    page = signed_in(editor.member).get(f"/courses/sample/settings/edit/{FIRST}?edition=1")
    assert "First homework" in page.context["text"]
    assert page.context["base"] == editor.open(FIRST)["base"]
    assert editor.client.post(f"{editor.folder}/editions/1/restore/").status_code == 200
    assert unzipped(editor.download()) == unzipped(first)
    assert course.assignments.get().title == "First homework"
    assert course.polls.get().retired


def test_a_file_that_another_names_cannot_be_removed(editor):
    base = editor.open("problems/xor.toml")["base"]
    reply = editor.client.delete(f"{editor.folder}/files/problems/xor.toml?base={base}")
    assert "there is no problems/xor.toml" in reply.json()["detail"]


@pytest.mark.parametrize(
    "name",
    [
        "notes.txt",
        "polls/a b.toml",
        "polls/../../x.toml",
        "/polls/a.toml",
        "polls//a.toml",
        "polls/./a.toml",
        "polls/a.toml/",
    ],
)
def test_only_the_folders_own_kinds_of_file_can_be_written(editor, name):
    assert "well-named file" in editor.look(name, POLL)["detail"]


def test_an_image_never_replaces_another_and_shows_once_it_is_named(editor, student):
    paths = [attach(editor, "My Plot.PNG", data).json()["path"] for data in (PNG, PNG, PNG + b"2")]
    assert paths == ["figures/my-plot.png", "figures/my-plot.png", "figures/my-plot-2.png"]
    text = POLL.replace("Which?", f"![A plot]({paths[0]})")
    assert "data:image/png" in editor.look("polls/a.toml", text)["html"]
    editor.publish("polls/a.toml", text)
    assert "data:image/png" in signed_in(student).get("/courses/sample/polls/a/").text
    assert unzipped(editor.download())["polls/figures/my-plot.png"] == PNG
    assert attach(editor, "page.html", b"<p>").status_code == 400
    assert attach(editor, "huge.png", PNG * 2**17).status_code == 400


def test_an_upload_warns_before_it_undoes_an_edit_made_here(editor, course):
    before = editor.download()
    editor.replace(FIRST, "First homework", "Edited")
    refused = upload(editor, before)
    assert (refused.status_code, course.assignments.get().title) == (409, "Edited")
    assert f"edited in the browser: {FIRST}" in refused.json()["detail"]
    assert upload(editor, before, shown=refused.json()["effect"]["token"]).status_code == 200
    assert course.assignments.get().title == "First homework"
    editor.replace(FIRST, "First homework", "Edited again")
    assert upload(editor, editor.download()).status_code == 200


def test_the_bundled_course_downloads_as_it_was_loaded_and_loads_again_unchanged(editor_of):
    editor = editor_of(loading.store(loading.read(loading.BUNDLED))[0])
    on_disk = {
        path.relative_to(loading.BUNDLED).as_posix(): path.read_bytes()
        for path in loading.BUNDLED.rglob("*")
        if path.is_file()
    }
    assert unzipped(editor.download()) == on_disk
    assert upload(editor, editor.download()).json()["notes"] == []
    assert editor.member.course.editions.count() == 1


def test_a_copy_for_next_term_has_the_folder(editor):
    editor.client.post(f"{editor.course}/copy/", {"slug": "next", "title": "Next", "days": 7})
    copied = editor.client.get("/api/v1/courses/next/folder/zip/").getvalue()
    assert unzipped(copied) == unzipped(editor.download())


def test_an_archived_course_can_be_read_but_takes_no_work(editor, student, assistant):
    def hand_in_status():
        sent = with_token(student).post(
            f"{editor.course}/problems/xor/submissions/", {"text": RIGHT}
        )
        return sent.status_code

    editor.client.put(f"{editor.course}/archived/", {"archived": True})
    assert hand_in_status() == 403
    assert "This course is archived" in signed_in(student).get("/courses/sample/grades/").text
    editor.client.put(f"{editor.course}/archived/", {"archived": False})
    assert hand_in_status() < 300


def test_only_an_unused_course_is_deleted_and_only_by_its_name(editor, student, course):
    def delete(name):
        return editor.client.post(f"{editor.course}/deletion/", {"confirm": name}).status_code

    drafts.save(student, course.problems.get(), "out = x")
    assert delete("sample") == 409
    student.drafts.all().delete()
    assert (delete("simple"), delete("sample")) == (400, 204)
    assert not Course.objects.exists()
    assert list(User.objects.all()) == [editor.member.user]


def test_an_imported_bank_is_reported_and_stays_closed(editor, student):
    def send():
        bank = SimpleUploadedFile("Week 1.gift", b"Which? {=a ~b}\n\nHalf? {=a ~%50%b}")
        return signed_in(editor.member).post("/courses/sample/settings/import/", {"file": bank})

    assert all("1 question was imported, and 1 was not" in send().text for _ in range(2))
    assert "Which?" in editor.open("quizzes/week-1.toml")["text"]
    assert editor.member.course.quizzes.count() == 1
    started = with_token(student).post(f"{editor.course}/quizzes/week-1/attempts/")
    assert "not opened" in started.json()["detail"]


def test_a_course_from_before_the_editor_gets_a_folder_that_changes_nothing(
    db, editor_of, tmp_path
):
    later = shutil.ignore_patterns("written", "outside", "*-exam.toml")
    course, _ = loading.store(
        loading.read(shutil.copytree(loading.BUNDLED, tmp_path / "c", ignore=later))
    )
    course.editions.all().delete()
    editor = editor_of(course)

    def stored():
        rows = (course.assignments, course.problems, course.polls, course.quizzes)
        return (
            [list(each.values()) for each in rows],
            [(each.title, each.text.strip(), each.images) for each in course.lectures.all()],
            list(Item.objects.values("slug", "points", "revision")),
            ProblemVersion.objects.count(),
        )

    before, folder = stored(), SimpleUploadedFile("course.zip", editor.download())
    loaded = editor.client.post(f"{editor.course}/content/", {"file": folder}, format="multipart")
    assert loaded.status_code == 200, loaded.text
    assert stored() == before
