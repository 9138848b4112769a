"""Child processes. None inherits our standard streams, and none outlives us."""

import asyncio
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from deskmate.system.processes import end_group, guard_group


class Finished(NamedTuple):
    """What a process that has ended left behind."""

    status: int
    stdout: bytes
    stderr: bytes


def shipped_program(name: str) -> str:
    """The path of a program that one of our dependencies installs. It need not be on PATH."""
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or name


def kill_group(process: asyncio.subprocess.Process) -> None:
    end_group(process.pid)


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
        self._end: Callable[[], None] | None = guard_group(process.pid)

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
        end, self._end = self._end, None
        if end:
            end()
