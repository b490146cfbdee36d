import json
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from courses.federation import calls
from grader.lti import keys, vocabulary
from grader.lti.models import Platform
from tests.grader.lti.steps import launch
from tests.people import signed_in, with_token

SETTINGS = {
    "issuer": "https://lms.example",
    "client_id": 10000000000001,
    "deployment_id": "1:abc",
    **{f"{name}_url": f"https://lms.example/{name}" for name in ("auth", "token", "jwks")},
}


@pytest.fixture
def operator(outsider):
    outsider.user.is_operator = True
    outsider.user.save()
    return outsider


@pytest.fixture
def command(db, tmp_path, monkeypatch):
    monkeypatch.setattr("config.management.commands.platform.call_command", lambda *a, **k: None)

    def run(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "platform.json").write_text(text, encoding)
        call_command("platform", tmp_path / "platform.json")

    return run


def test_the_command_registers_a_platform_and_then_adds_deployments(command):
    command(SETTINGS, "utf-8-sig")
    command(SETTINGS | {"deployment_id": 2}, "utf-16")
    platform = Platform.objects.get()
    assert (platform.client_id, platform.deployments) == ("10000000000001", ["1:abc", "2"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "one object"),
        (SETTINGS | {"client_id": ""}, "client_id is missing"),
        (SETTINGS | {"deployment_id": []}, "deployment_id is missing"),
        (SETTINGS | {"client_id": {}}, "one line of text"),
        (SETTINGS | {"jwks": "x"}, "“jwks” is not a setting"),
        (SETTINGS | {"token_url": "http://lms.example/token"}, "loopback only"),
    ],
)
def test_a_faulty_file_registers_nothing(command, content, cause):
    with pytest.raises(CommandError, match=cause):
        command(content)
    assert not Platform.objects.exists()


def test_plain_http_is_for_loopback_only():
    assert all(map(calls.is_sound, ["http://localhost:9/", "http://[::1]/", "https://a.example"]))
    unsound = ["http://localhost.example", "http://127.0.0.1@a.example", "javascript:1", "https://"]
    assert not any(map(calls.is_sound, [*unsound, "https://a.example:x", "https://[", None]))
    assert not calls.is_sound("https://localhost/", beside="https://lms.example")


def test_the_operator_registers_edits_and_removes_a_platform(operator):
    client = signed_in(operator)
    assert client.post("/platforms/", SETTINGS | {"action": "register"}).status_code == 302
    url = f"/platforms/{Platform.objects.get().pk}/"
    edited = SETTINGS | {"action": "save", "deployment_id": "a\r\nb"}
    assert client.post(url, edited | {"auth_url": "ftp://x"}).status_code == 400
    client.post(url, edited)
    client.post(url, {"action": "off"})
    [listed] = with_token(operator).get("/api/v1/platforms/").data
    assert (listed["deployments"], listed["enabled"]) == (["a", "b"], False)
    assert "switched off" in client.get("/platforms/").text
    assert with_token(operator).delete(f"/api/v1{url}").status_code == 204
    assert with_token(operator).post("/api/v1/platforms/", listed).status_code == 201


@pytest.mark.parametrize("own_issuer", [True, False])
def test_a_platform_registers_itself_once_by_the_operators_invitation(lms, operator, own_issuer):
    Platform.objects.all().delete()
    lms.issuer = lms.url if own_issuer else "https://lms.example"
    asked = []

    def registrar(method, path, body):
        if path == "/configuration":
            names = {"authorization": "auth", "token": "token", "registration": "register"}
            urls = {f"{name}_endpoint": f"{lms.url}/{path}" for name, path in names.items()}
            return 200, urls | {"issuer": lms.issuer, "jwks_uri": f"{lms.url}/jwks"}
        if path == "/register":
            asked.append(body)
            deployed = {vocabulary.TOOL_CONFIGURATION: {"deployment_id": lms.deployment}}
            return 200, {"client_id": lms.client_id} | deployed
        return None

    lms.before = registrar
    page = signed_in(operator).post("/platforms/", {"action": "invite"})
    [url] = re.findall(r"/lti/register/[\w-]+/", page.text)
    given = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "t"}
    client = Client(enforce_csrf_checks=True)
    assert client.post("/lti/register/guess/", given).status_code == 404
    assert client.get(url, given).status_code == 200
    assert lms.requests == []
    assert client.post(url, given).status_code == 200
    assert client.post(url, given).status_code == 404
    assert [each["redirect_uris"] for each in asked] == [["http://testserver/lti/launch/"]]
    if not own_issuer:
        assert "switched off" in client.get(lms.login_url("tess")).text
        signed_in(operator).post(f"/platforms/{Platform.objects.get().pk}/", {"action": "on"})
    assert "Create a course" in launch(lms, "tess").text


def test_the_key_set_holds_nothing_private(lms, client):
    published = client.get("/lti/keys/").json()["keys"]
    assert published[0]["kid"] == keys.key_id(keys.signing())
    assert {name for key in published for name in key} == {"kty", "n", "e", "kid", "alg", "use"}
