"""An HTTP server on a free loopback port, for the tests' platform and campus."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from jwcrypto.jwk import JWK


@cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


class Peer:
    """Its `answer` gives a status, a body and perhaps headers. A body that is a str is a page.

    To a browser, the host "localhost" is another site than the service's 127.0.0.1.
    """

    def __init__(self, *, host="127.0.0.1"):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.peer = self
        self.url = f"http://{host}:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, body, *more = self.server.peer.answer(
            self.command, url.path, dict(parse_qsl(url.query)), sent, self.headers
        )
        is_page = isinstance(body, str)
        content = (body if is_page else json.dumps(body)).encode()
        self.send_response(status)
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(content),
            **dict(*more),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = respond

    def log_message(self, *_):
        pass
