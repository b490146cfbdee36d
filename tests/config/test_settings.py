import re
from urllib.parse import quote

import pytest

from tests.journeys.service import ROOT, netproof


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://netproof:swordfish@database.invalid/netproof"),
        ("DATABASE_URL", "postgres://netproof:swordfish/1@database.invalid/netproof"),
        ("REDIS_URL", "redis://:12#swordfish@redis.invalid/0"),
        ("REDIS_URL", "redis://:12?swordfish@redis.invalid/0"),
        ("EMAIL_URL", "swordfish"),
        ("NETPROOF_URL", "netproof.example.edu"),
        ("NETPROOF_URL", "https://[swordfish"),
        ("NETPROOF_CHECK_SECONDS", "2m"),
        ("NETPROOF_WORKER_PROCESSES", "0"),
    ],
)
def test_a_malformed_variable_is_named_in_one_line_and_not_shown(name, value, tmp_path):
    refused = netproof("check", f"--data={tmp_path}", **{name: value})
    assert refused.returncode == 1
    [line] = refused.stderr.splitlines()
    assert line.startswith(f"{name} must")
    assert "swordfish" not in line


def test_every_variable_is_documented():
    source = (ROOT / "config/settings.py").read_text()
    read = set(re.findall(r'(?:env\.\w+|_address|_amount)\(\s*"(\w+)"', source))
    read |= set(re.findall(r"\$\{(\w+)", (ROOT / "docker-compose.yml").read_text()))
    pages = "".join((ROOT / f"docs/{n}.md").read_text() for n in ("deployment", "campus-sign-in"))
    listed = re.findall(r"^\| `([A-Z_]+)` \|", pages, re.M)
    assert set(listed) == read | {"NETPROOF_DATA"}


def test_a_password_encoded_as_the_docs_say_arrives_whole(tmp_path):
    password = "$a%41/?#@+ [é]"
    login = f"user:{quote(password, safe='')}@127.0.0.1"
    shown = netproof(
        "shell",
        "--no-imports",
        "-c",
        "from django.conf import settings as s; from config.celery import app;"
        "print(s.DATABASES['default']['PASSWORD'], s.EMAIL_HOST_PASSWORD, sep='\\n');"
        "print(app.connection_for_write().password)",
        f"--data={tmp_path}",
        DATABASE_URL=f"postgres://{login}/name",
        REDIS_URL=f"redis://{login}/0",
        EMAIL_URL=f"smtp://{login}",
    )
    assert shown.stdout.splitlines() == [password] * 3
