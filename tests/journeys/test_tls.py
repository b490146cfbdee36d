"""The nginx example of the docs, and Redis over TLS, on loopback with a certificate of our own."""

import os
import re
import ssl
import subprocess
import sys

import httpx
import pytest

from tests.journeys.service import ROOT, Service, environment
from tests.programs import Server, free_port, need, wait_for

SEND = "from config.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A certificate for 127.0.0.1 alone, and its key."""
    folder = tmp_path_factory.mktemp("keys")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [need("openssl"), *options.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class Nginx(Server):
    stop_signal = 15

    def configure(self, upstream, certificate, key):
        self.plain, self.log = free_port(), self.folder / "error.log"
        text = re.search("```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        for documented, here in {
            "user www-data;": "pid nginx.pid; daemon off;" + "user root;" * (os.geteuid() == 0),
            "http {": "http {" + "".join(f"{kind}_temp_path {kind};" for kind in kinds),
            "listen 80;": f"listen 127.0.0.1:{self.plain};",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/netproof.pem": certificate,
            "/etc/ssl/private/netproof.key": key,
            ":8000": f":{upstream}",
        }.items():
            assert documented in text
            text = text.replace(documented, str(here))
        (self.folder / "nginx.conf").write_text(f"error_log {self.log} info;\n{text}")

    def start(self):
        program = need("nginx", also=["/usr/sbin"])
        self.process = self.spawn(program, "-p", self.folder, "-c", "nginx.conf", "-e", self.log)


def test_the_nginx_example_serves_redirects_and_logs_no_link(keys, tmp_path):
    nginx = Nginx()
    public = f"https://127.0.0.1:{nginx.port}"
    service = Service(tmp_path / "data", "serve", NETPROOF_URL=public)
    nginx.configure(service.port, *keys)
    client = httpx.Client(verify=ssl.create_default_context(cafile=keys[0]), trust_env=False)
    with nginx:
        with service:
            link = service.setup_url
            page = wait_for(lambda: client.get(link), ignoring=httpx.ConnectError)
            token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', page.text)[1]
            assert "Secure" in page.headers["Set-Cookie"]
            form = {"csrfmiddlewaretoken": token, "filler": "x" * 2**21}
            assert client.post(link, data=form, headers={"Origin": public}).status_code == 400
        path = link.removeprefix(public)
        moved = client.get(f"http://127.0.0.1:{nginx.plain}{path}")
        assert (moved.status_code, moved.headers["Location"]) == (308, f"https://127.0.0.1{path}")
        assert client.get(link).status_code == 502
        logged = nginx.log.read_text()
        assert "start worker process" in logged
        assert path not in logged
        assert "exceed open file resource limit" not in logged


def test_redis_over_tls_needs_a_trusted_certificate_for_its_own_name(keys, tmp_path):
    class Redis(Server):
        def start(self):
            options = ["--bind", "127.0.0.1", "--port", 0, "--tls-port", self.port, "--save", ""]
            options += ["--tls-cert-file", keys[0], "--tls-key-file", keys[1]]
            self.process = self.spawn(need("redis-server"), *options, "--tls-auth-clients", "no")

    def complaint(host, query="", **variables):
        url = f"rediss://{host}:{redis.port}/0{query}"
        variables = environment(REDIS_URL=url, NETPROOF_DATA=str(tmp_path), **variables)
        command = [sys.executable, "-c", SEND]
        return subprocess.run(command, env=variables, capture_output=True, text=True).stderr

    with Redis() as redis:
        wait_for(lambda: not complaint("127.0.0.1", f"?ssl_ca_certs={keys[0]}"), 20)
        assert "certificate verify failed" in complaint("127.0.0.1")
        assert "mismatch" in complaint("localhost", f"?ssl_ca_certs={keys[0]}")
        assert "mismatch" in complaint("localhost", SSL_CERT_FILE=str(keys[0]))
