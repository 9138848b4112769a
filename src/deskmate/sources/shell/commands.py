"""Running a command to its end, its deadline or its cancellation. Nothing that it started outlives it."""

import asyncio
import contextlib
import os
import subprocess
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil

from deskmate.base.activity import caller_env, waiting
from deskmate.base.errors import BadInput, DeskmateError, Unsupported
from deskmate.base.processes import Child
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import PROJECT_FILE, Config, Root
from deskmate.sources.shell.allowlist import restricted
from deskmate.sources.shell.environment import with_project_programs, without_credentials
from deskmate.sources.shell.output import Output
from deskmate.sources.shell.sandbox import Launch, Sandbox
from deskmate.system.shells import output_pipe, posix_shell
from deskmate.text.wording import size

_COMMAND_LIMIT = 100_000
_DRAIN_SECONDS = 2
_SIGNS = ("Read-only file system", "Network is unreachable", "name resolution", "Could not resolve")
_LIMITS = "the sandbox has no network unless shell.network is set, and writes only in the workspace (not .git) and /tmp"
_PLACEHOLDER = (
    f"{PROJECT_FILE} is not in the project: the sandbox holds that name with an empty folder during a command"
)


class CommandResult(NamedTuple):
    """A command's output, and its status unless it timed out."""

    status: int | None  # None if it was ended at the deadline
    output: str  # stdout and stderr, in the order written
    notes: list[str]


class Commands:
    """Runs commands under the `shell` settings."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy, sandbox: Sandbox) -> None:
        self._root, self._config, self._policy, self._sandbox = root, config, policy, sandbox

    async def run(self, command: str, cwd: str = "", seconds: float = 120) -> CommandResult:
        if "\0" in command or len(command.encode(errors="replace")) > _COMMAND_LIMIT:
            raise BadInput(f"a command has at most {size(_COMMAND_LIMIT)}, and no NUL")
        if seconds <= 0:
            raise BadInput("timeout must be more than 0 seconds")
        folder = self._policy.readable(cwd or ".")
        if not os.path.isdir(folder):
            raise BadInput(f"cwd: {self._root.relative(folder)} is not a folder")
        settings = self._config.current
        shell = posix_shell()
        if settings.shell.allowed_commands is not None:
            if not shell:
                raise Unsupported(
                    "shell.allowedCommands needs bash; the user can install Git for Windows, which has it"
                )
            command = restricted(command, settings.shell.allowed_commands)
        env = without_credentials(caller_env(), settings) | {"PWD": folder}
        # A repository must not be able to put a program of its own in the place of an allowed one.
        env = with_project_programs(env, folder, self._root.path, first=settings.shell.allowed_commands is None)
        argv = [shell, "-c", "--", command] if shell else [command]
        if not settings.shell.sandbox:
            return await _run(Launch(argv, env), folder, seconds, by_system=not shell)
        async with self._sandbox.around(argv, folder, env) as launch:
            outcome = await _run(launch, folder, seconds)
            if PROJECT_FILE in outcome.output and os.path.isdir(os.path.join(self._root.path, PROJECT_FILE)):
                outcome.notes.append(_PLACEHOLDER)
        if outcome.status and any(sign in outcome.output for sign in _SIGNS):
            outcome.notes.append(_LIMITS)
        if outcome.status or "git" in command:
            outcome.notes.extend(launch.notes)
        return outcome


async def _run(launch: Launch, cwd: str, seconds: float, *, by_system: bool = False) -> CommandResult:
    """With `by_system`, the one argument is a command for the system's own shell."""
    start: Any = asyncio.create_subprocess_shell if by_system else asyncio.create_subprocess_exec
    # A pipe of our own, since asyncio would wait for background processes to close one of its pipes.
    with output_pipe() as (source, sink):
        transport, output = await asyncio.get_running_loop().connect_read_pipe(Output, source)
        with contextlib.closing(transport):
            try:
                process = await start(
                    *launch.argv,
                    cwd=cwd,
                    env=launch.env,
                    stdin=subprocess.DEVNULL,
                    stdout=sink,
                    stderr=sink,
                    pass_fds=launch.descriptors,
                    start_new_session=True,
                )
            except OSError as error:
                raise DeskmateError(f"cannot run {launch.argv[0]}: {error.strerror}") from None
            sink.close()
            status = await _wait(Child(process), seconds, lambda: output.total)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(output.closed.wait(), _DRAIN_SECONDS)
    return CommandResult(status, output.text(), [])


async def _wait(child: Child, seconds: float, written: Callable[[], int]) -> int | None:
    try:
        async with asyncio.timeout(seconds):
            while child.process.returncode is None:
                with waiting(f"the command ({size(written())} of output so far)"), contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(child.process.wait(), 1)
    except TimeoutError:
        return None
    finally:
        if child.process.returncode is None:
            _end_descendants(child.process.pid)
        child.close()
    status = child.process.returncode
    return status if status >= 0 else 128 - status


def _end_descendants(pid: int) -> None:
    """Also those that left the process group. In the sandbox, the end of its first process does the same."""
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()
