"""A client on the server's own socket, and keys for it. Neither uses deskmate's code, so they check the wire."""

import base64
import json
import socket
from itertools import count

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.agent import PATIENCE


class Key:
    def __init__(self, desk, name="key"):
        printed = desk.run("mcp", "--generate-key").stdout
        private, marker, public = printed.partition("-----BEGIN PUBLIC KEY-----")
        self.public, self.file = marker + public, desk.base / f"{name}.pem"
        self.file.write_text(private)
        self.env = {"COC_MCP_AUTH_KEY_FILE": str(self.file)}

    def proof(self, nonce):
        key = serialization.load_pem_private_key(self.file.read_bytes(), None)
        assert isinstance(key.curve, ec.SECP256R1)
        signature = key.sign(nonce.encode(), ec.ECDSA(hashes.SHA256()))
        return {"nonce": nonce, "signature": base64.b64encode(signature).decode()}


class Socket:
    def __init__(self, desk):
        (self.record,) = desk.records()
        if self.record["transport"] == "tcp":
            self.socket = socket.create_connection((self.record["host"], self.record["port"]))
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(self.record["socketPath"])
        self.socket.settimeout(PATIENCE)
        self.lines, self._ids = self.socket.makefile("rb"), count()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def send(self, **message):
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def receive(self):
        return json.loads(self.lines.readline())

    def ask(self, method, /, **params):
        """The whole response."""
        ident = next(self._ids)
        self.send(id=ident, method=method, params=params)
        while (message := self.receive()).get("id") != ident:
            assert "method" in message, message
        return message

    def nonce(self):
        return self.ask("coc/challenge")["result"]["nonce"]

    def enter(self, **hello):
        assert self.ask("coc/auth", **(hello or {"token": self.record["token"]}))["result"]["ok"]
        return self.initialize()

    def initialize(self):
        client = {"name": "raw", "version": "1"}
        assert "result" in self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        return self

    def tools(self):
        return [tool["name"] for tool in self.ask("tools/list")["result"]["tools"]]

    def closed(self):
        try:
            return self.lines.readline() == b""
        except ConnectionResetError:
            return True

    def turned_away(self, method, /, **params):
        """The reason given for a request that must fail authentication."""
        error = self.ask(method, **params)["error"]
        assert error["code"] == -32001
        assert self.closed()
        return error["message"]
