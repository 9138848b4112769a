"""The link's connections: one to each workspace server that the editor has to do with."""

import contextlib
import json
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Protocol

from deskmate.base.errors import DeskmateError
from deskmate.bridge.attach import Selector, attach, find
from deskmate.bridge.lsp.streams import Outbox, serialise
from deskmate.wire import discovery, rpc
from deskmate.wire.home import run_folder
from deskmate.wire.link import Link

_POLL_SECONDS = 0.2  # less than a new server takes to load, so the editor is there before the first question
_BACKLOG_LIMIT = 64 << 20


class ServerConnection:
    """The connection to one workspace server."""

    def __init__(self, link: Link) -> None:
        self.root, self.pid = discovery.root_of(link.record), link.record["pid"]
        self.documents: set[str] = set()  # the URIs that it is being told about
        self.asked: set[rpc.Id] = set()  # the editor's requests that it has yet to answer
        self._link = link
        self._outbox = Outbox(link.socket.sendall)

    def send(self, message: rpc.Message) -> bool:
        """False if the message is too long. A server that has stopped reading is left, to be joined afresh."""
        line = serialise(message) + b"\n"
        if len(line) > self._link.welcome.get("frameMaxBytes", rpc.DEFAULT_FRAME_LIMIT):
            return False
        if self._outbox.backlog > _BACKLOG_LIMIT:
            self.leave()
        else:
            self._outbox.put(line)
        return True

    def listen(self, handle: Callable[["ServerConnection", rpc.Message], None]) -> None:
        """Until the connection ends."""
        with contextlib.closing(self._link), contextlib.closing(self._outbox), contextlib.suppress(OSError):
            while (line := self._link.lines.readline()).endswith(b"\n"):
                handle(self, json.loads(line))

    def leave(self) -> None:
        with contextlib.suppress(OSError):
            self._link.socket.shutdown(socket.SHUT_RDWR)


class Host(Protocol):
    """What the connections need from the link that holds them."""

    def wants(self, root: str) -> bool: ...
    def joined(self, server: ServerConnection) -> None: ...
    def from_server(self, server: ServerConnection, message: rpc.Message) -> None: ...
    def left(self, server: ServerConnection) -> None: ...
    def failed(self, root: str, problem: str) -> None: ...


class ServerFinder:
    """Joins the wanted servers as they appear. It starts one only when told to, so `deskmate stop` stays in force."""

    def __init__(self, host: Host, hello: rpc.Message) -> None:
        self._host, self._hello = host, hello
        self._taken: set[str] = set()  # roots that have a thread
        self._taking = threading.Lock()
        self._stirred = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self, root: str) -> None:
        self._take(root, lambda: attach(Selector(root), self._hello))

    def look(self) -> None:
        """What is wanted has changed."""
        self._stirred.set()

    def _watch(self) -> None:
        seen = 0.0
        while True:
            stirred = self._stirred.wait(_POLL_SECONDS)
            self._stirred.clear()
            with contextlib.suppress(OSError):
                changed = os.stat(run_folder()).st_mtime
                if stirred or changed != seen or abs(time.time() - changed) < 2:
                    seen = changed
                    self._join_running()

    def _join_running(self) -> None:
        for record in discovery.running():
            root = discovery.root_of(record)
            if record.get("serverInfo", {}).get("name") == "deskmate" and self._host.wants(root):
                self._take(root, lambda root=root: find(Selector(root), self._hello))  # type: ignore[misc]

    def _take(self, root: str, connect: Callable[[], Link | None]) -> None:
        with self._taking:
            if root not in self._taken:
                self._taken.add(root)
                threading.Thread(target=self._attend, args=(root, connect), daemon=True).start()

    def _attend(self, root: str, connect: Callable[[], Link | None]) -> None:
        try:
            if link := connect():
                server = ServerConnection(link)
                self._host.joined(server)
                server.listen(self._host.from_server)
                self._host.left(server)
                time.sleep(_POLL_SECONDS / 4)
            else:
                time.sleep(_POLL_SECONDS)
        except (DeskmateError, OSError) as error:
            self._host.failed(root, str(error))
            time.sleep(2)
        finally:
            self._taken.discard(root)
            self.look()
