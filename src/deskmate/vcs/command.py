"""Running git to read. It takes no lock, reaches no network, and starts no program that a repository names."""

import asyncio
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence

from deskmate.base.errors import DeskmateError, NotFound, TooLarge
from deskmate.base.processes import Finished, kill_group
from deskmate.text.wording import clip, size

PROCESSES = 4
OUTPUT_LIMIT = 32 << 20
BLOB_LIMIT = 8 << 20
# What finds git and the user's own configuration. The rest could redirect it, and would keep clients from sharing.
_INHERITED = (
    *("PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "SYSTEMROOT", "USERPROFILE"),
    *("SUDO_UID", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
)
_FIXED = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git that does not know the variable above
}
_SETTINGS = (
    ("core.fsmonitor", ""),
    ("core.hooksPath", os.devnull),
    ("core.quotePath", "false"),
    ("core.bigFileThreshold", str(BLOB_LIMIT)),
    ("color.ui", "false"),
    ("diff.suppressBlankEmpty", "false"),
    ("i18n.logOutputEncoding", "UTF-8"),
    ("log.follow", "false"),
    ("log.showSignature", "false"),
    ("log.showRoot", "true"),
)
_LFS_FILTER = shlex.join([sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "lfs_pointer.py")])
_LFS_SETTINGS = (("filter.lfs.process", _LFS_FILTER), ("filter.lfs.required", "false"))

Inherited = tuple[tuple[str, str], ...]


class GitFailed(DeskmateError):
    """Git could not run, or gave an error."""


def inherited(env: Mapping[str, str]) -> Inherited:
    names = list(_INHERITED)
    if "GIT_CONFIG_COUNT" in env:
        names += sorted(
            name for name in env if name.startswith(("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY", "GIT_CONFIG_VAL"))
        )
    return tuple((name, env[name]) for name in names if name in env)


def with_settings(env: Mapping[str, str], settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Through the environment, where a key may hold any character, and which wins over every file."""
    result, given = dict(env), env.get("GIT_CONFIG_COUNT", "")
    number = int(given) if given.isdecimal() else 0
    for key, value in settings:
        result |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        number += 1
    return result | {"GIT_CONFIG_COUNT": str(number)}


def reading_env(given: Inherited, filters: Iterable[str] = (), *, lfs: bool = False) -> dict[str, str]:
    """`filters` are the names of filter drivers to turn off. With `lfs`, ours stands in for that of Git LFS."""
    parts = (("clean", ""), ("smudge", ""), ("process", ""), ("required", "false"))
    off = [(f"filter.{name}.{key}", value) for name in filters for key, value in parts]
    return with_settings(dict(given) | _FIXED, [*_SETTINGS, *(_LFS_SETTINGS if lfs else ()), *off])


def failure(arguments: Sequence[str], done: Finished) -> GitFailed:
    said = done.stderr.decode(errors="replace").strip()
    if "promisor remote" in said or "lazy fetch" in said:
        said = "this partial clone lacks the objects, and deskmate never fetches; run the same git command in a shell"
    return GitFailed(f"git {arguments[0]} failed: {clip(said, 2000) or f'exit status {done.status}'}")


def not_started(error: OSError) -> DeskmateError:
    if isinstance(error, FileNotFoundError) and error.filename == "git":
        return NotFound("git is not installed, or is not on this client's PATH")
    return GitFailed(f"git could not start: {error.strerror}")


async def run_git(arguments: Sequence[str], cwd: str, env: Mapping[str, str], stdin: bytes = b"") -> Finished:
    """To its end, or until it has printed more than we hold. Cancellation kills it."""
    try:
        process = await asyncio.create_subprocess_exec(
            "git",
            *arguments,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise not_started(error) from None
    assert process.stdout and process.stderr
    if process.stdin:
        process.stdin.write(stdin)
        process.stdin.close()
    errors = asyncio.create_task(process.stderr.read())
    try:
        try:
            await process.stdout.readexactly(OUTPUT_LIMIT)
        except asyncio.IncompleteReadError as end:
            return Finished(await process.wait(), end.partial, await errors)
        raise TooLarge(f"git {arguments[0]} printed over {size(OUTPUT_LIMIT)}; ask about fewer paths or commits")
    finally:
        errors.cancel()
        if process.returncode is None:
            kill_group(process)
