"""What every release stored must open, whole, in every later one."""

import csv
import io
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.data import sample
from tests.journeys.service import ROOT, Service, environment, netproof
from tests.people import PASSWORD
from tests.programs import Postgres, wait_for
from tests.work import PHOTO, RIGHT, WRONG

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def assert_what_came_with_0_2(api):
    [row] = [r for r in api.get("courses/nn/gradebook/").json()["rows"] if "Zoë" in str(r)]
    grades = [row["grades"][key]["points"] for key in ("written:collapse", "outside:midterm")]
    assert grades == [2, 31.5]
    assert api.get("courses/nn/files/1/").content == PHOTO
    assert api.get("courses/nn/platform/").json()["platform"] == "Sample platform"


def assert_whole(service, release):
    """The sample term, as a running service gives it."""
    with service.client({"token": sample.TOKEN}) as api:
        address = "courses/nn/problems/xor/submissions/"
        wait_for(lambda: all(each["result"] for each in api.get(address).json()))
        rows = list(csv.DictReader(io.StringIO(api.get("courses/nn/gradebook.csv").text)))
        [xor] = [column for column in rows[0] if "xor" in column]
        points = {row["name"]: float(row[xor]) for row in rows}
        assert points == {"Ada Sample": 10, "Ben Sample": 9, "Zoë Sample": 7.5}

        poll = api.get("courses/nn/polls/hexagon/").json()
        tally = {each["text"]: poll["tally"].get(each["id"], 0) for each in poll["choices"]}
        assert tally == {"six": 1, "seven": 1, "twelve": 0}

        if release != RELEASES[0]:
            assert_what_came_with_0_2(api)

        verdicts = {each["id"]: each["result"]["verdict"] for each in api.get(address).json()}
        assert list(verdicts.values()) == ["proved", "proved", "refuted", "proved", "refuted"]
        archive = zipfile.ZipFile(io.BytesIO(api.get("courses/nn/submissions.zip").content))
        answers = [archive.read(name) for name in archive.namelist() if name.startswith("xor/")]
        right, wrong = RIGHT.encode(), WRONG.encode()
        assert answers == [right, right, wrong, sample.UPLOAD, wrong]
        assert api.post(address, json={"text": RIGHT}).json()["id"] > max(verdicts)

    with httpx.Client(base_url=service.url, timeout=60, trust_env=False) as browser:
        guard = browser.get("/sign-in/").cookies["csrftoken"]
        form = {"username": "zoe", "password": PASSWORD, "csrfmiddlewaretoken": guard}
        assert browser.post("/sign-in/", data=form).status_code == 302
        assert "7.5" in browser.get("/courses/nn/grades/").text


@each_release
def test_a_releases_database_is_migrated_and_served_whole(release, tmp_path):
    service = Service(tmp_path / "data", "serve")
    with closing(sqlite3.connect(service.data / "netproof.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text("utf-8"))
    with service:
        assert_whole(service, release)


@each_release
def test_a_releases_sqlite_backup_is_restored_whole_into_postgresql(release, tmp_path):
    with Postgres() as postgres:
        service = Service(tmp_path / "data", "serve", DATABASE_URL=postgres.url)
        restored = service.netproof("restore", release / "backup.jsonl.gz")
        assert "1 course, 4 accounts and 5 submissions" in restored.stdout, restored.stderr
        with service:
            assert_whole(service, release)


LATER = """
from django.db import migrations

def shout(apps, editor):
    for course in apps.get_model("courses", "Course").objects.all():
        course.heading = course.heading.upper()
        course.save()

class Migration(migrations.Migration):
    dependencies = [("courses", "{last}")]
    operations = [migrations.RenameField("course", "title", "heading"), migrations.RunPython(shout)]
"""


def test_a_later_release_restores_through_its_migrations_and_an_earlier_one_refuses(tmp_path):
    migrations = shutil.copytree(ROOT / "courses" / "migrations", tmp_path / "later")
    last = max(migrations.glob("0*.py")).stem
    (migrations / "9999_later.py").write_text(LATER.format(last=last))
    (tmp_path / "later_settings.py").write_text(
        "from config.settings import *\nMIGRATION_MODULES = {'courses': 'later'}"
    )

    def later(*arguments):
        variables = environment(
            PYTHONPATH=str(tmp_path), NETPROOF_DATA=str(tmp_path), SECRET_KEY="only-for-tests"
        )
        command = [sys.executable, "-m", "django", *arguments, "--settings=later_settings"]
        subprocess.run(command, env=variables, cwd=ROOT, check=True)

    later("migrate", "-v0")  # as starting the service once would, and it cannot be undone
    later("restore", RELEASES[0] / "backup.jsonl.gz")
    with closing(sqlite3.connect(tmp_path / "netproof.sqlite3")) as database:
        headings = database.execute("SELECT heading FROM courses_course").fetchall()
    assert headings == [("SAMPLE COURSE",)]

    later("backup", tmp_path / "later.gz")
    refused = netproof("restore", tmp_path / "later.gz", f"--data={tmp_path / 'earlier'}")
    assert refused.returncode == 1
    assert "from a later release, with courses.9999_later" in refused.stderr
