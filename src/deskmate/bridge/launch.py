"""Starting and stopping a workspace server."""

import contextlib
import itertools
import os
import sys

from deskmate.base.errors import Unreachable
from deskmate.system.processes import start_detached
from deskmate.wire import home
from deskmate.wire.discovery import Record
from deskmate.wire.link import Link


def launch(root: str, timeout: float, *options: str) -> None:
    """Start a detached server. Returns when it listens, or has found that another one holds the root's lock."""
    import subprocess  # not needed when a server is running
    import threading

    with open(os.path.join(home.state_folder(root), "server.log"), "ab") as log:
        # -P and the working directory keep the repository's files off the server's import path.
        process = start_detached(
            [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-m", "deskmate.server", root, *options],
            cwd=home.home(),
            env={**os.environ, "DESKMATE_HOME": home.home(), "COC_MCP_DIR": home.run_folder()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        )
    said: list[bytes] = []
    heard = threading.Event()

    def listen() -> None:
        """Up to a form feed. On Windows the process is the server itself, or a launcher that keeps the pipe open."""
        assert process.stdout
        with process.stdout as pipe:
            said.append(b"".join(itertools.takewhile(b"\f".__ne__, iter(lambda: pipe.read(1), b""))))
        heard.set()
        process.wait()

    threading.Thread(target=listen, daemon=True).start()
    if not heard.wait(timeout):
        raise Unreachable(f"the workspace server did not start in time; see {log.name}")
    verdict = said[0].decode(errors="replace").strip()
    if verdict not in ("listening", "locked"):
        raise Unreachable(verdict or f"the workspace server failed to start; see {log.name}")


def stop(record: Record, *, only_if_idle: bool = False) -> bool:
    """Ask a server to exit, and wait until it has. False if it stays because it is in use."""
    with contextlib.closing(Link(record, 30)) as link:
        link.authenticate({"role": "control"})
        if not link.request("deskmate/stop", {"ifIdle": only_if_idle})["stopping"]:
            return False
        with contextlib.suppress(ConnectionError):
            link.lines.read()
    return True
