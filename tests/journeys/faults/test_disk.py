"""A data folder that is full or read-only, and then is not."""

import os
import resource
import subprocess
import time

import pytest

from tests.journeys.service import NETPROOF, Service, environment
from tests.programs import need, wait_for


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    # Root would write to a read-only folder all the same.
    unprivileged = [need("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    data = tmp_path_factory.mktemp("disk") / "data"
    with Service(data, "demo", "--students=2", launcher=[*unprivileged, *NETPROOF]) as service:
        yield service


def assert_named_then_mended(service, cause, mend):
    student, staff = (service.client(service.accounts(r)[0]) for r in ("student", "instructor"))
    course = f"courses/{service.course}/"

    def hand_in():
        text = f"out = x + y >= 1  # {time.time()}"
        return student.post(f"{course}problems/xor/submissions/", json={"text": text})

    try:
        refused = hand_in()
        assert (refused.status_code, cause in refused.json()["detail"]) == (503, True), refused.text
        time.sleep(1.1)  # for which the last answer is kept
        ready = student.get(f"{service.url}/readyz")
        assert (ready.status_code, cause in ready.text) == (503, True)
        for _ in range(12):  # so that every thread has a connection from this time
            staff.get(f"{course}queue/").raise_for_status()
    finally:
        mend()
    taken = hand_in()
    assert taken.is_success, taken.text
    wait_for(lambda: student.get(f"submissions/{taken.json()['id']}/").json()["result"])
    wait_for(lambda: student.get(f"{service.url}/readyz").is_success)
    assert not staff.get(f"{course}queue/").json()["stalled"]


def test_a_full_disk(service):
    def limit_files(size):
        for process in service.processes():
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit_files(0)
    assert_named_then_mended(service, "full", lambda: limit_files(resource.RLIM_INFINITY))


def test_a_read_only_database(service):
    def allow(mode):
        for file in service.data.glob("*.sqlite3*"):
            file.chmod(mode)

    allow(0o400)
    for process in service.processes("web") + service.processes("worker"):
        process.kill()  # their successors open it read-only
    client = service.client(service.accounts()[0])
    wait_for(lambda: client.get("account/"), ignoring=Exception)
    assert_named_then_mended(service, "read-only", lambda: allow(0o600))


def test_a_backup_to_a_full_disk_says_so_and_leaves_nothing(service, tmp_path):
    ended = subprocess.run(
        [*NETPROOF, "backup", tmp_path / "all.gz", f"--data={service.data}"],
        env=environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    [line] = ended.stderr.splitlines()
    assert (ended.returncode, "all.gz cannot be written" in line) == (1, True)
    assert list(tmp_path.iterdir()) == []
