import io
import zipfile
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses import archives
from courses.enrolment import Course
from courses.users import User
from grader.setup import uploads
from tests.grader.setup.folders import FOLDER
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, hand_in

HOMEWORK = "/api/v1/courses/nn/settings/assignments/first/"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return SimpleUploadedFile("course.zip", file.getvalue())


def send(actor, files, route="nn/content/", **options):
    data = {"file": zipped(files) if isinstance(files, dict) else files, **options}
    return with_token(actor).post(f"/api/v1/courses/{route}", data, format="multipart")


@pytest.fixture
def operator(instructor):
    User.objects.filter(pk=instructor.user_id).update(is_operator=True)
    return instructor


@pytest.mark.parametrize("top", ["", "my course/", "a\\b\\"])
def test_a_course_is_made_from_a_zip_however_it_was_packed(operator, top):
    files = {top + name: text for name, text in FOLDER.items()}
    files |= {f"__MACOSX/{top}course.toml": "\0", f"{top}.git/HEAD": ""}
    reply = send(operator, files, "", time_zone="Europe/Paris", title="Mine")
    assert (reply.status_code, reply.json()["course"]) == (201, "sample")
    course = Course.objects.get(slug="sample", title="Mine", time_zone="Europe/Paris")
    assert course.assignments.get().due_at == datetime(2026, 10, 30, 19, tzinfo=UTC)
    assert course.members.get(role="instructor").user == operator.user


def test_only_an_operator_creates_a_course(instructor):
    assert send(instructor, FOLDER, "").status_code == 403
    assert signed_in(instructor).get("/new-course/").status_code == 403


def test_an_upload_never_touches_another_course(operator, outsider):
    files = FOLDER | {"course.toml": FOLDER["course.toml"].replace("sample", "elsewhere")}
    assert send(operator, files, "").status_code == 409
    assert send(operator, files).json()["course"] == "nn"
    copy = {"slug": "Elsewhere", "title": "Copy", "days": 0}
    assert with_token(operator).post("/api/v1/courses/nn/copy/", copy).status_code == 409
    assert (outsider.course.assignments.count(), outsider.course.members.count()) == (0, 1)


def test_every_fault_is_listed_and_nothing_is_loaded(course, instructor):
    files = FOLDER | {"course.toml": "slug = 1", "assignments/second.toml": "title = "}
    page = signed_in(instructor).post(
        "/courses/nn/settings/content/", {"source": "upload", "file": zipped(files)}
    )
    assert page.status_code == 400
    assert {fault.split(":")[0] for fault in page.context["faults"]} == {
        "course.toml",
        "assignments/second.toml",
    }
    assert not course.assignments.exists()


def test_a_dry_run_loads_nothing(course, instructor):
    assert send(instructor, FOLDER, dry_run=True).status_code == 200
    assert (course.assignments.count(), course.log.count()) == (0, 0)


def test_loading_again_keeps_what_was_set_in_the_browser_and_says_so(instructor):
    send(instructor, FOLDER)
    script = with_token(instructor)
    script.patch(HOMEWORK, {"due_at": "2026-12-01 20:00", "points": {"xor": 7}})
    notes = " ".join(send(instructor, FOLDER).json()["notes"])
    assert "due_at was set in the browser" in notes
    found = script.get(HOMEWORK).json()
    assert (found["due_at"], found["points"]) == ("2026-12-01T20:00:00-05:00", {"xor": 7})


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"../outside.txt": "x"}, "outside the course folder"),
        ({"problems\\..\\..\\outside.txt": "x"}, "outside the course folder"),
        ({"/outside.txt": "x"}, "outside the course folder"),
        ({"course.toml/inner": "x"}, "course.toml/inner"),
        ({"x" * 300: "x"}, "too long"),
        ({"a/" * 20 + "b": "x"}, "nested too deeply"),
        ({f"f{n}": "" for n in range(archives.MAX_FILES)}, "too large once unpacked"),
    ],
)
def test_a_zip_stays_in_its_folder_and_within_bounds(
    instructor, extra, cause, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cause in send(instructor, FOLDER | extra).json()["fields"]["file"]
    assert list(tmp_path.iterdir()) == []


def test_a_zip_is_not_unpacked_past_the_limit_whatever_size_it_claims(instructor, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UNPACKED_BYTES", 2**20)
    data = zipped({"course.toml": " " * 2**21}).read()
    assert "too large" in send(instructor, SimpleUploadedFile("a.zip", data)).text
    lying = data.replace((2**21).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    assert "damaged" in send(instructor, SimpleUploadedFile("a.zip", lying)).text
    assert "compressed" in send(instructor, zipped(FOLDER, zipfile.ZIP_BZIP2)).text


def test_a_zip_of_countless_unwanted_files_is_refused(instructor, monkeypatch):
    monkeypatch.setattr(archives, "MAX_LISTED", 50)
    assert "lists more than" in send(instructor, FOLDER | {f".git/{n}": "" for n in range(50)}).text


def test_a_link_in_a_zip_is_only_a_file_that_holds_its_targets_name(instructor, tmp_path):
    (tmp_path / "course.toml").write_text(FOLDER["course.toml"])
    link = zipfile.ZipInfo("course.toml")
    link.external_attr = 0o120777 << 16
    assert "not valid TOML" in send(instructor, {link: str(tmp_path / "course.toml")}).text


def test_a_copy_keeps_the_wall_clock_and_takes_no_people_or_work(course, instructor):
    send(instructor, FOLDER)
    script = with_token(instructor)
    script.patch(HOMEWORK, {"released": True})
    hand_in(make_member(course), course.problems.get(), RIGHT)
    script.post("/api/v1/courses/nn/roster/code/")
    reply = script.post("/api/v1/courses/nn/copy/", {"slug": "next", "title": "Next", "days": 91})
    assert reply.status_code == 201
    send(instructor, FOLDER, "next/content/")
    found = script.get(HOMEWORK.replace("nn", "next")).json()
    assert (found["due_at"], found["released"]) == ("2027-01-29T20:00:00-05:00", False)
    assert script.get(HOMEWORK).json()["due_at"] == "2026-10-30T20:00:00-04:00"
    copy = Course.objects.get(slug="next", title="Next", enrolment_code=None)
    assert copy.assignments.get().category.course == copy
    assert copy.members.get().user == instructor.user
    assert not copy.problems.get().submissions.exists()
    assert hand_in(make_member(copy), copy.problems.get(), RIGHT).result.verdict == "proved"
