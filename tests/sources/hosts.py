"""Loopback web servers for tests, each of which records what it was sent."""

import contextlib
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.programs import need


class Received(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Reply(NamedTuple):
    """`body` is text, bytes, or an iterator of bytes that is sent as it comes."""

    body: object = b""
    type: str = "text/plain"
    status: int = 200
    headers: dict = {}  # noqa: RUF012


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def localhost_tls(folder):
    """A server's context, and the path of its certificate, which is for the name localhost alone."""
    key, certificate = folder / "key", folder / "certificate"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -addext"
    argv = [need("openssl"), *options.split(), "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(argv, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls, str(certificate)


class Host:
    """`routes` maps a path to a reply, or to a function from the request to one."""

    def __init__(self, tls=None):
        self.routes, self.received = {}, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.name = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.name}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, reply, path="/page"):
        self.routes[path] = reply
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.host.received.append(request)
        reply = self.server.host.routes.get(self.path.partition("?")[0], Reply("no such page", status=404))
        reply = reply(request) if callable(reply) else reply
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        for name, value in ({"Content-Type": reply.type} | length | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(OSError):
            for chunk in () if self.command == "HEAD" else [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass
