"""The workspace server, and what only it can tell. One is started for the check if none runs, and stopped after it."""

import contextlib
import os
import shlex
import sys
from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import Any

from deskmate import __version__
from deskmate.base.errors import DeskmateError
from deskmate.bridge.attach import Selector, attach, find
from deskmate.doctor.findings import Finding
from deskmate.doctor.settings import edit
from deskmate.setup.files import shown
from deskmate.wire import discovery
from deskmate.wire.home import run_folder
from deskmate.wire.link import Link, listens

_PATIENCE_SECONDS = 60


class ServerCheck(contextlib.ExitStack):
    """Joins or starts the root's server, and asks it about itself."""

    def __init__(self, selector: Selector, flags: str) -> None:
        """`flags` name the root in the commands that we suggest."""
        super().__init__()
        self._selector, self._flags = selector, flags
        self._link: Link | None = None
        self.status: dict[str, Any] = {}

    def check(self, *, can_start: bool) -> Iterator[Finding]:
        try:
            yield from self._examine(can_start)
        except (DeskmateError, OSError) as error:
            self._link = None
            if records := list(filter(listens, self._selector.candidates())):
                yield Finding("fail", f"the server (pid {records[0]['pid']}) does not answer: {error}", self._restart)
            else:
                yield Finding("fail", f"a server cannot start: {error}", f"deskmate start{self._flags}")
        for name in ("DESKMATE_HOME", "COC_MCP_DIR"):
            if os.environ.get(name):
                yield Finding("note", f"{name} is set; an editor or agent that lacks it uses another server")
        here = [record["pid"] for record in self._selector.candidates()]
        for record in discovery.running():
            if record["pid"] not in here and listens(record):
                yield Finding("note", f"another (pid {record['pid']}) serves {shown(discovery.root_of(record))}")

    def try_languages(self) -> dict[str, Any] | None:
        """None if there is no server to ask."""
        return self._link.request("deskmate/check") if self._link else None

    @property
    def _restart(self) -> str:
        return f"deskmate restart{self._flags}"

    def _examine(self, can_start: bool) -> Iterator[Finding]:
        hello = {"role": "control", "env": dict(os.environ)}
        running = find(self._selector, hello, any_version=True)
        if not running and (stuck := list(filter(listens, self._selector.candidates()))):
            yield Finding("fail", f"the server (pid {stuck[0]['pid']}) does not answer", self._restart)
            return
        if not running and not can_start:
            yield Finding("fail", "none is running, and none can start until the settings are mended")
            return
        link = self.enter_context(contextlib.closing(running or attach(self._selector, hello)))
        link.socket.settimeout(_PATIENCE_SECONDS)
        if not running:
            self.callback(_dismiss, link)
        pid, info = link.record["pid"], link.record["serverInfo"]
        if not link.ours:
            yield Finding("note", f"{info['name']} (pid {pid}) serves this folder, found in {shown(run_folder())}")
        elif info["version"] != __version__:
            yield Finding("fail", f"it runs version {info['version']}, and this is {__version__}", self._restart)
        else:
            self._link, self.status = link, link.request("coc/status")
            state = f"running as pid {pid}" if running else "starts when it is needed"
            yield Finding("ok", f"{state}, and is found through {shown(run_folder())}")
            yield from self._health()

    def _health(self) -> Iterator[Finding]:
        for problem in self.status["problems"]:
            if problem.startswith("the extension "):
                yield Finding("fail", problem, _uninstall(problem.split()[2]))
            elif "last good settings" in problem:
                yield Finding("note", "it keeps the last good settings until the file is mended")
            else:
                yield Finding("fail", problem, edit())

    def watching(self) -> Iterator[Finding]:
        """Known once the tree has been read."""
        how = self._link.request("coc/status")["watching"] if self._link else ""
        if "scanned" in how:
            fix = "sudo sysctl fs.inotify.max_user_watches=524288" if how.startswith("inotify") else ""
            yield Finding("warn", f"not every folder can be watched, which slows calls: {how}", fix)
        elif how:
            yield Finding("ok", "found by a scan at each call" if how == "scan" else f"watched with {how}")


def _dismiss(link: Link) -> None:
    """Unless an agent or an editor has joined it meanwhile."""
    with contextlib.suppress(OSError, DeskmateError):
        if link.request("deskmate/stop", {"ifIdle": True})["stopping"]:
            link.lines.read()


def _uninstall(extension: str) -> str:
    packages = [point.dist.name for point in entry_points(group="deskmate.tools", name=extension) if point.dist]
    return f"upgrade it, or run {shlex.join([sys.executable, '-m', 'pip', 'uninstall', *packages])}" if packages else ""
