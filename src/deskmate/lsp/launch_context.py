"""Where a language server is about to start: the programs that may be run there, and the projects that it holds."""

import asyncio
import fnmatch
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from deskmate.base.errors import Unsupported
from deskmate.base.processes import run, shipped_program
from deskmate.lsp.files import WorkspaceFiles
from deskmate.wire.roots import within

TRUST = "the user can allow that by running `deskmate trust` here"
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_PROBE_SECONDS = 30


def marked_folders(paths: Iterable[str], patterns: Iterable[str]) -> list[str]:
    """The folders that hold a file with one of these names, outer ones first."""
    names = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
    found = {folder for folder, _, name in (path.rpartition(os.sep) for path in paths) if names.match(name)}
    return sorted(found, key=lambda folder: (folder.count(os.sep), folder))


def outermost(folders: list[str]) -> list[str]:
    """Of folders that come outer ones first."""
    kept: list[str] = []
    for folder in folders:
        if not any(within(folder, outer) for outer in kept):
            kept.append(folder)
    return kept


class LaunchContext:
    """In a root that is not trusted, nothing inside it is found, by us or through a child's search paths."""

    def __init__(self, root: str, trusted: bool, env: Mapping[str, str], folder: str, files: WorkspaceFiles) -> None:
        self.root, self.trusted, self.files = root, trusted, files
        self.folder = folder  # this server's own, outside the workspace
        self._given = env
        self.env = {"PATH": os.defpath, **env}
        for name in self.env.keys() & _SEARCH_PATHS:
            self.env[name] = os.pathsep.join(filter(self.may_run, self.env[name].split(os.pathsep)))
        self.env["PATH"] = self.env["PATH"] or os.defpath  # an empty one means the working directory

    def may_run(self, path: str) -> bool:
        return os.path.isabs(path) and (self.trusted or not self._from_repository(path))

    def marked(self, *patterns: str) -> list[str]:
        return marked_folders(self.files.tree.files(), patterns)

    def programs(self, command: str) -> list[str]:
        """Every program of this name that may be run, in order of preference."""
        return list(dict.fromkeys(path for path in self._candidates(command) if self.may_run(path)))

    def path_with(self, command: str) -> dict[str, str]:
        """A PATH on which a child finds this program too."""
        folders = [self.env["PATH"], *map(os.path.dirname, self.programs(command)[:1])]
        return {"PATH": os.pathsep.join(filter(None, folders))}

    def require(self, command: str, install: str = "") -> str:
        if command == shipped_program(os.path.basename(command)) and os.path.isabs(command):
            return command  # installed with us, and so already running code of the same origin
        if found := self.programs(command):
            return found[0]
        raise self.missing([command], install)

    def missing(self, commands: list[str], install: str) -> Unsupported:
        barred = (path for command in commands for path in self._candidates(command) if not self.may_run(path))
        how = f"from `{install}`" if install.startswith("https://") else f"with `{install}`"
        if path := next(barred, None):
            other = f", or install another {how}" if install else ""
            shown = path.removeprefix(self.root + os.sep)
            return Unsupported(f"{shown} comes from this repository, so it was not run; {TRUST}{other}")
        remedy = f"install it {how}" if install else "check its command in the settings"
        return Unsupported(f"the language server {commands[0]} was not found on PATH; {remedy}")

    async def output(self, *argv: str, cwd: str = "", env: Mapping[str, str] | None = None) -> str:
        """What a short command prints. Empty if it fails."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                done = await run(argv, cwd=cwd or self.folder, env={**self.env, **(env or {})})
        except OSError:  # a timeout is one
            return ""
        return "" if done.status else os.fsdecode(done.stdout).strip()

    @cached_property
    def _packages(self) -> list[str]:
        return list(dict.fromkeys([self.root, *self.marked("package.json")]))

    def _from_repository(self, path: str) -> bool:
        places = (path, os.path.realpath(os.path.dirname(path)), os.path.realpath(path))
        return any(within(place, self.root) for place in places)

    def _candidates(self, command: str) -> Iterator[str]:
        home = self._given.get("HOME") or os.path.expanduser("~")
        command = re.sub(r"\$\{(?:workspaceFolder|workspaceRoot|cwd)\}", lambda _: self.root, command)
        command = re.sub(r"^~(?=/)|\$\{userHome\}", lambda _: home, command)
        if os.path.dirname(command):
            folders, command = [os.path.join(self.root, os.path.dirname(command))], os.path.basename(command)
        else:
            data = self._given.get("XDG_DATA_HOME") or os.path.join(home, ".local", "share")
            folders = [
                *(os.path.join(package, "node_modules", ".bin") for package in self._packages),
                os.path.join(self.root, ".venv", "bin"),
                *filter(os.path.isabs, self._given.get("PATH", os.defpath).split(os.pathsep)),
                os.path.join(data, "nvim", "mason", "bin"),
                *(os.path.join(home, name, "bin") for name in ("go", ".cargo", ".local")),
            ]
        return (path for folder in folders if (path := shutil.which(command, path=os.path.normpath(folder))))
