"""Finding the server for a workspace, and starting one if there is none."""

import contextlib
import os
import time

from deskmate import __version__
from deskmate.base.errors import BadInput, Unreachable
from deskmate.bridge.launch import launch, stop
from deskmate.wire import discovery, rpc
from deskmate.wire.discovery import Record
from deskmate.wire.link import Link
from deskmate.wire.roots import implied_root, named_root, require_root

_POLL_SECONDS = 0.02


class Selector:
    """Which server is meant: the one for `root`, else the first running, else the closest to `folder`."""

    def __init__(self, root: str | None = None, *, first: bool = False, folder: str | None = None) -> None:
        self._root = named_root(root) if root else None
        self.folder = self._root or folder or os.getcwd()
        self.first = first
        self._served: str | None = None

    def move(self, folder: str) -> None:
        self.folder, self._served = folder, None

    def joined(self, record: Record) -> None:
        """Remember the root. Should it go, the workspace around it is not the one that was meant."""
        self._served = None if self.first else discovery.root_of(record)

    def require_root(self) -> None:
        if self._served:
            require_root(self._served)

    def candidates(self) -> list[Record]:
        if self.first:
            return discovery.running()
        if self._root:
            return [record for record in discovery.running() if discovery.root_of(record) == self._root]
        return discovery.covering(self.folder)

    def root(self) -> str:
        """The root for a new server."""
        return self._root or implied_root(self.folder)


def startup_timeout() -> float:
    given = os.environ.get("COC_MCP_STARTUP_TIMEOUT_MS") or "5000"
    if not given.isdecimal():
        raise BadInput(f"COC_MCP_STARTUP_TIMEOUT_MS must be a number of milliseconds, not {given!r}")
    return int(given) / 1000


def find(selector: Selector, hello: rpc.Message, timeout: float = 5, *, any_version: bool = False) -> Link | None:
    """An authenticated link to a running server, if there is one."""
    selector.require_root()
    for record in selector.candidates():
        with contextlib.suppress(OSError):
            link = Link(record, timeout)
            if not link.ours or any_version or record["serverInfo"]["version"] == __version__:
                link.opened(hello)
                selector.joined(record)
                return link
            link.close()
            _retire(record)
    return None


def attach(selector: Selector, hello: rpc.Message, *options: str) -> Link:
    """An authenticated link, to a server started with `options` if none runs."""
    timeout = startup_timeout()
    deadline = time.monotonic() + timeout
    next_launch = 0.0
    while not (link := find(selector, hello, max(deadline - time.monotonic(), 1))):
        if time.monotonic() >= deadline:
            raise Unreachable(f"no workspace server answered within {timeout:g} s; run `deskmate start` in the project")
        if selector.first or time.monotonic() < next_launch:
            time.sleep(_POLL_SECONDS)
        else:
            launch(selector.root(), deadline - time.monotonic(), *options)
            next_launch = time.monotonic() + 0.5  # the holder of the lock may be on its way out
    return link


def _retire(record: Record) -> None:
    if not stop(record, only_if_idle=True):
        raise Unreachable(
            f"deskmate {record['serverInfo']['version']} is serving {record['workspaceRoot']} to other clients, "
            f"and this is {__version__}; run `deskmate restart` there"
        )
