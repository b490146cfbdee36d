import errno
import gzip
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from courses.enrolment import Course
from grader.backups import files, schema
from grader.ledger import Submission
from tests import work
from tests.grader.grading.term import exported

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    models = [model for app in schema.APPS for model in apps.get_app_config(app).get_models()]
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}


def empty():
    call_command("flush", interactive=False)


@pytest.fixture
def backup(term, tmp_path):
    call_command("backup", tmp_path / "backup.gz")
    return tmp_path / "backup.gz"


def test_a_round_trip_keeps_every_value_and_the_gradebook(term, tmp_path):
    gradebook, before = exported(term.instructor), everything()
    call_command("backup", tmp_path / "backup.gz")
    empty()
    call_command("restore", tmp_path / "backup.gz")
    assert everything() == before
    assert exported(term.instructor) == gradebook
    added = work.hand_in(term.ben, term.problem, work.RIGHT)
    assert added.pk > max(row["id"] for row in before["Submission"])


def test_no_other_app_holds_data_that_a_backup_would_miss():
    with_models = {app.label for app in apps.get_app_configs() if any(app.get_models())}
    assert with_models == {*schema.APPS, "auth", "contenttypes", "sessions"}


def test_work_handed_in_during_a_backup_neither_waits_nor_tears_it(term, tmp_path, monkeypatch):
    before, write = everything(), files.write

    def hand_in():
        work.hand_in(term.ben, term.problem, work.RIGHT)
        connection.close()

    def interrupted(rows):
        yield next(rows)
        with ThreadPoolExecutor() as pool:
            pool.submit(hand_in).result()
        yield from rows

    monkeypatch.setattr(files, "write", lambda to, head, rows: write(to, head, interrupted(rows)))
    call_command("backup", tmp_path / "backup.gz")
    assert Submission.objects.count() == len(before["Submission"]) + 1
    empty()
    call_command("restore", tmp_path / "backup.gz")
    assert everything() == before


def test_a_backup_is_private_and_a_failed_one_leaves_the_last_as_it_was(backup, monkeypatch):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    last = backup.read_bytes()

    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files.os, "fsync", full)
    with pytest.raises(CommandError, match="cannot be written: No space left"):
        call_command("backup", backup)
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == last


def test_a_backup_replaces_a_backup_but_no_other_file(backup):
    call_command("backup", backup)
    backup.write_text("")  # as mktemp leaves it
    call_command("backup", backup)
    backup.write_text("My thesis")
    with pytest.raises(CommandError, match="exists and is not a backup"):
        call_command("backup", backup)
    assert backup.read_text() == "My thesis"


def test_a_database_in_use_is_not_restored_over(backup):
    Course.objects.update(title="Changed since")
    before = everything()
    with pytest.raises(CommandError, match="not empty"):
        call_command("restore", backup)
    assert everything() == before


def repacked(change):
    return lambda data: gzip.compress(change(gzip.decompress(data)))


DAMAGE = {
    "empty": (lambda data: b"", "not a netproof backup"),
    "another file": (lambda data: b"name,email\n", "not a netproof backup"),
    "cut short": (lambda data: data[:-20], "damaged"),
    "one bit": (lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:], "damaged"),
    "a row missing": (repacked(lambda text: text[: text.rindex(b"\n", 0, -1) + 1]), "damaged"),
    "a loose end": (
        repacked(lambda text: text.replace(b'"problem": ', b'"problem": 99')),
        "cannot be restored",
    ),
    "no such field": (
        repacked(lambda text: text.replace(b'"waived"', b'"waved"')),
        "cannot be restored",
    ),
}


def test_a_damaged_file_restores_nothing(backup):
    whole, before = backup.read_bytes(), everything()
    empty()
    for name, (damage, message) in DAMAGE.items():
        backup.write_bytes(damage(whole))
        with pytest.raises(CommandError, match=f"Nothing was restored.*{message}"):
            call_command("restore", backup)
        assert not any(everything().values()), name
    backup.write_bytes(whole)
    call_command("restore", backup)
    assert everything() == before


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_missing_folder_is_named(command, tmp_path):
    with pytest.raises(CommandError, match=r"nowhere.*No such file"):
        call_command(command, tmp_path / "nowhere" / "backup.gz")
