"""Git and the sandbox."""

import asyncio
import os
import re
import shlex
import sys
from collections.abc import Iterator

from deskmate.base.errors import DeskmateError
from deskmate.base.install_hints import common_package_hint
from deskmate.base.processes import Finished
from deskmate.doctor.findings import Finding
from deskmate.doctor.settings import edit
from deskmate.settings.model import Settings
from deskmate.setup.files import shown
from deskmate.sources.shell.sandbox import bubblewrap
from deskmate.vcs.command import inherited, reading_env, run_git
from deskmate.wire.roots import repository_of

_OLDEST_GIT = (2, 31)


def git(root: str | None, groups: set[str]) -> Iterator[Finding]:
    def ask(*arguments: str) -> Finished:
        return asyncio.run(run_git(arguments, root or os.sep, reading_env(inherited(os.environ))))

    try:
        version = re.search(r"(\d+)\.(\d+)\S*", ask("--version").stdout.decode(errors="replace"))
    except DeskmateError as error:
        yield Finding("fail", str(error), common_package_hint("git"))
        return
    if not version or (int(version[1]), int(version[2])) < _OLDEST_GIT:
        yield Finding(
            "fail",
            f"the git on PATH is not version {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later",
            common_package_hint("git"),
        )
        return
    yield Finding("ok", f"version {version[0]}")
    if not root:
        return
    if not (top := repository_of(root)):
        yield Finding("warn", "this is not a repository, so `git` and `changes` have nothing to show", "git init")
    elif (done := ask("rev-parse", "--git-dir")).status:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        owned = f"git config --global --add safe.directory {shlex.quote(top)}"
        yield Finding("fail", said, owned if "dubious ownership" in said else f"git -C {shlex.quote(top)} status")
    elif "commit" in groups and not os.environ.get("GIT_COMMITTER_EMAIL") and ask("var", "GIT_COMMITTER_IDENT").status:
        fix = "git config --global user.name NAME; git config --global user.email ADDRESS"
        yield Finding("warn", "git does not know who you are, so an agent cannot commit", fix)


def sandbox(root: str | None, settings: Settings | None, groups: set[str]) -> Iterator[Finding]:
    if settings and not settings.shell.sandbox:
        yield Finding("warn", "shell.sandbox is false, so `shell` runs commands with all of your rights", edit())
        return
    named = settings.mcp.allowed_tools if settings else None
    in_use = "shell" in (groups if named is None else named)
    try:
        program = asyncio.run(bubblewrap({"PATH": os.defpath, **os.environ}, root or os.devnull, set()))
    except (DeskmateError, OSError) as error:
        cause = str(error).removeprefix("no sandbox: ").partition(". The user")[0]
        fix = common_package_hint("bubblewrap") if sys.platform == "linux" else f'{edit()}  # "shell.sandbox": false'
        if "does not work" in cause:
            fix = 'allow unprivileged user namespaces for bwrap, or set "shell.sandbox": false'
        yield Finding("fail" if in_use else "warn", f"{cause}, so `shell` refuses every command", fix)
    else:
        yield Finding("ok", f"bubblewrap works ({shown(program)})")
