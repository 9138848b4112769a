"""Which `deskmate mcp` belongs to which agent, so that the agent's hooks can act in its name.

A bridge and a hook are both started by the agent's client. Each bridge records that parent, and a hook takes the
bridge of its nearest ancestor that has one.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from deskmate.system.files import patiently
from deskmate.system.processes import ancestor_pids, is_alive, starter_pid
from deskmate.wire.home import home, private_folder
from deskmate.wire.link import THIS_PROCESS
from deskmate.wire.roots import repository_of

_FOLDER = "bridges"


class BridgeRecord(NamedTuple):
    """A running `deskmate mcp`."""

    pid: int
    parent: int
    caller: str
    allow: list[str]
    folder: str  # where it began
    started: float  # a later process may get a lower id, and on Windows often does

    def report_worktree(self, top: str) -> None:
        """Tell the bridge which checkout its agent works in."""
        if top != reported_worktree(self.pid):
            _write(f"{self.pid}.worktree", top)


@contextlib.contextmanager
def registered(allow: list[str], folder: str) -> Iterator[None]:
    """Meanwhile, hooks can find this process."""
    pid = os.getpid()
    _running()  # for its tidying
    _withdraw(pid)
    with contextlib.suppress(OSError):
        private_folder(_FOLDER)
        record = BridgeRecord(pid, starter_pid(), THIS_PROCESS, allow, os.path.realpath(folder), time.time())
        _write(f"{pid}.json", record)
    try:
        yield
    finally:
        _withdraw(pid)


def reported_worktree(pid: int) -> str | None:
    """The checkout that the agent of this bridge was in at its last hook."""
    top = _read(f"{pid}.worktree")
    return top if isinstance(top, str) else None


def bridge_of_this_hook(folder: str) -> BridgeRecord | None:
    """Of several that one client has started, the latest in the checkout that holds `folder`, or else the latest."""
    bridges = _running()
    for ancestor in ancestor_pids() if bridges else ():
        if own := [bridge for bridge in bridges if bridge.parent == ancestor]:
            top = repository_of(folder)
            return max(own, key=lambda bridge: (repository_of(bridge.folder) == top, bridge.started))
    return None


def _running() -> list[BridgeRecord]:
    """The files of dead ones are removed on the way."""
    try:
        names = os.listdir(_path(""))
    except OSError:
        return []
    bridges = []
    for pid in {int(number) for name in names if (number := name.partition(".")[0]).isdecimal()}:
        if not is_alive(pid):
            _withdraw(pid)
        elif isinstance(fields := _read(f"{pid}.json"), list) and len(fields) == len(BridgeRecord._fields):
            bridges.append(BridgeRecord(*fields))
    return bridges


def _withdraw(pid: int) -> None:
    for name in (f"{pid}.json", f"{pid}.worktree"):
        with contextlib.suppress(OSError):
            os.unlink(_path(name))


def _path(name: str) -> str:
    return os.path.join(home(), _FOLDER, name)


def _read(name: str) -> object:
    try:
        with open(_path(name), "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def _write(name: str, value: object) -> None:
    draft = _path(f"new-{os.getpid()}")
    with open(draft, "w") as file:
        json.dump(value, file)
    patiently(os.replace, draft, _path(name))
