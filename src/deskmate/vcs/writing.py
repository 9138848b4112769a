"""Running git to change a repository: with the user's hooks, signing and identity, and with nobody to prompt."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping

from deskmate.base.activity import caller_env, waiting
from deskmate.base.processes import Child
from deskmate.settings.source import Config
from deskmate.text.encoding import decode
from deskmate.vcs.command import GitFailed, not_started, with_settings
from deskmate.vcs.repository import Repository

_OUTPUT_KEPT = 3000  # bytes, from each end
# What would send git to another repository, change how it reads paths, or lead a program to the user's terminal.
_DROPPED = frozenset(
    (
        *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"),
        *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
        *("GPG_TTY", "GIT_ASKPASS", "SSH_ASKPASS"),
    )
)
_FIXED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_EDITOR": "false",
    "GIT_PAGER": "cat",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LANGUAGE": "en",
}


def pathspecs(paths: Iterable[str], *, exclude: bool = False) -> list[str]:
    """Literal, one by one. The variable that does this for all would reach the hooks."""
    magic = "exclude,literal" if exclude else "literal"
    return [f":({magic}){path}" for path in paths]


class GitWriter:
    """Runs one writing command, within `git.hookTimeout`."""

    def __init__(self, config: Config) -> None:
        self._config = config

    async def run(self, repository: Repository, *arguments: str, stdin: bytes = b"", index: str = "") -> str:
        """What git and the hooks printed. It goes to a file, since a hook's daemon would hold a pipe open.

        With `index`, git uses that file in place of the repository's index.
        """
        env = _writing_env(caller_env()) | ({"GIT_INDEX_FILE": index} if index else {})
        limit = self._config.current.git.hook_timeout
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(stdin)
            given.seek(0)
            try:
                process = await asyncio.create_subprocess_exec(
                    "git",
                    *arguments,
                    cwd=repository.top,
                    env=env,
                    stdin=given,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
            except OSError as error:
                raise not_started(error) from None
            child, verdict = Child(process), ""
            try:
                with waiting(f"git {arguments[0]} and its hooks"):
                    verdict = "failed" if await asyncio.wait_for(process.wait(), limit / 1000 or None) else ""
            except TimeoutError:
                verdict = f"was stopped after {limit} ms (git.hookTimeout)"
            finally:
                await _end(child)
            said = _ends_of(output.fileno())
        if verdict:
            raise GitFailed(f"git {arguments[0]} {verdict}" + (f":\n{said}" if said else ""))
        return said


def _writing_env(given: Mapping[str, str]) -> dict[str, str]:
    env = {name: value for name, value in given.items() if name not in _DROPPED} | _FIXED
    # Git would otherwise make up an address from the host's name.
    return env if env.get("EMAIL") else with_settings(env, [("user.useConfigOnly", "true")])


async def _end(child: Child) -> None:
    """However often the call is cancelled meanwhile, so that no other write begins before the hooks have cleaned up."""
    from deskmate.vcs.stopping import interrupt

    try:
        if child.process.returncode is None:
            stopping = asyncio.create_task(interrupt(child.process.pid))
            while not stopping.done():
                with contextlib.suppress(asyncio.CancelledError):
                    await asyncio.shield(stopping)
    finally:
        child.close()


def _ends_of(descriptor: int) -> str:
    with open(descriptor, "rb", closefd=False) as file:
        left_out = file.seek(0, os.SEEK_END) - 2 * _OUTPUT_KEPT
        file.seek(0)
        if left_out <= 0:
            return decode(file.read()).text.strip()
        start = file.read(_OUTPUT_KEPT).rpartition(b"\n")[0]
        file.seek(-_OUTPUT_KEPT, os.SEEK_END)
        return decode(b"%b\n(about %d bytes left out)\n%b" % (start, left_out, file.read().split(b"\n", 1)[-1])).text
