"""Child processes. None inherits our standard streams, and none outlives us."""

import asyncio
import contextlib
import os
import shutil
import signal
import site
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Blocks until our end of the pipe closes, which the kernel does even if we are killed, then ends the group.
_GUARD = 'read _; kill -s KILL -- "-$0"'


class Finished(NamedTuple):
    """What a process that has ended left behind."""

    status: int
    stdout: bytes
    stderr: bytes


def shipped_program(name: str) -> str:
    """The path of a program that one of our dependencies installs. It need not be on PATH."""
    folders = [sysconfig.get_path("scripts"), os.path.join(site.getuserbase(), "bin")]
    return shutil.which(name, path=os.pathsep.join(folders)) or name


def kill_group(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


async def run(argv: Sequence[str], *, cwd: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Finished:
    """Run a short command to its end. Cancellation kills it."""
    process = await asyncio.create_subprocess_exec(
        *argv,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        stdout, stderr = await process.communicate(stdin or None)
    except BaseException:
        kill_group(process)
        raise
    return Finished(await process.wait(), stdout, stderr)


class Child:
    """A long-running process, whose whole group ends when it is closed or when we die."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self._guard: subprocess.Popen[bytes] | None = None
        if sys.platform != "win32":
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, str(process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    @classmethod
    async def start(
        cls,
        argv: Sequence[str],
        *,
        cwd: str,
        env: Mapping[str, str],
        stdin: int = subprocess.PIPE,
        stderr: int = subprocess.PIPE,
    ) -> "Child":
        process = await asyncio.create_subprocess_exec(
            *argv, cwd=cwd, env=env, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, start_new_session=True
        )
        return cls(process)

    def close(self) -> None:
        guard, self._guard = self._guard, None
        if guard or self.process.returncode is None:
            kill_group(self.process)
        if guard:
            guard.kill()
            guard.communicate()
