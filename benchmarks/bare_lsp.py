"""A language server with nothing in front of it: the baseline."""

import json
import os
import subprocess

from deskmate.lsp import handshake
from deskmate.lsp.servers import ty


class BareServer:
    """Started and configured from the same spec as in deskmate."""

    def __init__(self, desk, spec=None):
        self.root, self.spec, self._count = desk.root, spec or ty.spec(), 0
        self.process = subprocess.Popen(
            [self.spec.command, *self.spec.args],
            cwd=self.root,
            env=desk.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.request("initialize", handshake.initialize_params(self.spec, os.fspath(self.root)))
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def document(self, name):
        return {"textDocument": {"uri": (self.root / name).as_uri()}}

    def position(self, name, start, word):
        """The position of `word` on the first line that has `start`."""
        lines = (self.root / name).read_text().split("\n")
        number = next(number for number, line in enumerate(lines) if start in line)
        return self.document(name) | {"position": {"line": number, "character": lines[number].index(word)}}

    def changed(self, path):
        self.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": 2}]})

    def references(self, position):
        return self.request("textDocument/references", position | {"context": {"includeDeclaration": True}})

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def request(self, method, params):
        self._count += 1
        self._send({"id": self._count, "method": method, "params": params})
        while True:
            message = self._receive()
            if "method" not in message:
                return message["result"]
            if message["method"] == "workspace/configuration":
                sections = [item.get("section") for item in message["params"]["items"]]
                self._send(
                    {"id": message["id"], "result": [handshake.section_of(self.spec.settings, s) for s in sections]}
                )
            elif "id" in message:
                self._send({"id": message["id"], "result": None})

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        headers = dict(line.lower().split(b":") for line in iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(headers[b"content-length"])))
