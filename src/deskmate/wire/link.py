"""A blocking connection to a workspace server."""

import contextlib
import json
import os
import socket
from collections.abc import Callable
from typing import Any, BinaryIO, cast

from deskmate import __version__
from deskmate.base.errors import Unreachable
from deskmate.wire import rpc
from deskmate.wire.discovery import Record

KEY_FILE_VARIABLE = "COC_MCP_AUTH_KEY_FILE"
THIS_PROCESS = os.urandom(8).hex()  # unlike a pid, it is never used again
Overhear = Callable[[rpc.Message], None]


class RemoteError(Unreachable):
    """The server answered a request with an error."""

    def __init__(self, error: rpc.Message) -> None:
        super().__init__(error.get("message", "the server refused"))
        self.code: int = error.get("code", 0)


class Link:
    """Raises `OSError` when the connection breaks."""

    def __init__(self, record: Record, timeout: float | None) -> None:
        self.record = record
        self.welcome: rpc.Message = {}
        self._requests = 0
        if record["transport"] == "tcp":
            self.socket = socket.create_connection((record["host"], record["port"]), timeout)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(timeout)
            try:
                self.socket.connect(record["socketPath"])
            except OSError:
                self.socket.close()
                raise
        self.lines = cast(BinaryIO, self.socket.makefile("rb", 1 << 16))

    @property
    def ours(self) -> bool:
        """Whether the other end is deskmate, and not coc.nvim."""
        return self.record.get("serverInfo", {}).get("name") == "deskmate"

    def authenticate(self, hello: rpc.Message) -> None:
        """`hello` holds deskmate's own fields: `role`, `allow`, `env`. An MCP client offers its key, if it has one.

        All the links of a process are one caller, whose edits `undo` takes back, unless `hello` names a `caller`.
        """
        caller = hello.get("caller", THIS_PROCESS)
        client = {"name": hello.get("name", "deskmate"), "version": __version__, "pid": os.getpid(), "caller": caller}
        params = {"token": self.record.get("token"), "clientInfo": client, **(hello if self.ours else {})}
        if (key_file := os.environ.get(KEY_FILE_VARIABLE)) and hello.get("role", "mcp") in ("mcp", "hook"):
            from deskmate.wire.keys import Signer

            signer = Signer(key_file)
            nonce = self.request("coc/challenge")["nonce"]
            params |= {"nonce": nonce, "signature": signer.sign(nonce)}
        self.welcome = self.request("coc/auth", params)

    def opened(self, hello: rpc.Message) -> "Link":
        """Authenticated and with no timeout, or else closed."""
        try:
            self.authenticate(hello)
        except BaseException:
            self.close()
            raise
        self.socket.settimeout(None)
        return self

    def send(self, message: rpc.Message) -> None:
        self.socket.sendall(rpc.encode(message))

    def receive(self) -> rpc.Message:
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise ConnectionResetError("the workspace server closed the connection")
        message: rpc.Message = json.loads(line)
        return message

    def request(self, method: str, params: rpc.Message | None = None, overhear: Overhear | None = None) -> Any:
        """Ask and wait. A notification that comes first goes to `overhear`."""
        self._requests += 1
        ident = f"link-{self._requests}"
        self.send(rpc.request(ident, method, params))
        while True:
            message = self.receive()
            if "method" in message and overhear:
                overhear(message)
            elif "method" not in message and message.get("id") in (ident, None):
                if "error" in message:
                    raise RemoteError(message["error"])
                return message["result"]

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.lines.close()
        self.socket.close()


def listens(record: Record) -> bool:
    """True also for a server that hangs. False for one that was killed, whose pid may seem to live on."""
    try:
        Link(record, 1).close()
    except OSError as error:
        return isinstance(error, TimeoutError | BlockingIOError)
    return True
