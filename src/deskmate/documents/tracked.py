"""What git tracks below a folder, and which further ignore files its configuration names."""

import asyncio
import os
import sys
from pathlib import Path

from deskmate.base.processes import run
from deskmate.base.tasks import gather
from deskmate.documents.disk import small_text
from deskmate.documents.ignores import IGNORE_FILES
from deskmate.documents.stamps import Stamp, is_unchanged, stamp_of
from deskmate.wire.roots import repository_of, within

_GIT = ("git", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")  # it starts no program of the repository
_OFFLINE = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SKIP_WORKTREE = "S"


class TrackedFiles:
    """Git is asked again only when its index or its configuration has changed. Paths are absolute."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.files: set[str] = set()
        self.folders: set[str] = set()  # those that hold one, at any depth
        self.sparse: set[str] = set()  # those that a sparse checkout may leave out
        self.exclude_files: list[str] = []  # a later one wins
        self.ignore_case = False
        self.top = repository_of(folder) or folder
        self.folders_above = [str(outer) for outer in reversed(Path(folder).parents) if within(str(outer), self.top)]
        self._rules: object = None
        self._index, self._listing = "", 0
        self._index_stamp: Stamp | None = None
        self._settings: dict[str, Stamp | None] = {}

    async def refresh_settings(self) -> bool:
        """Whether the ignore rules may be others than before."""
        if self._settings and all(is_unchanged(path, stamp) for path, stamp in self._settings.items()):
            return False
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        user = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")
        self._settings = {path: stamp_of(path) for path in (user, os.path.join(config_home, "git", "config"))}
        places, pairs = await gather(
            [
                self._git("rev-parse", "--git-path", "index", "--git-path", "config", "--git-path", "info/exclude"),
                self._git("config", "-z", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"),
            ]
        )
        names = places.splitlines() or [".git/index", ".git/config", ".git/info/exclude"]
        self._index, config, exclude = (os.path.join(self._folder, name) for name in names[:3])
        values = {key: value for key, _, value in (pair.partition("\n") for pair in pairs.split("\0"))}
        excludes = os.path.expanduser(values.get("core.excludesfile") or os.path.join(config_home, "git", "ignore"))
        self.exclude_files = [os.path.join(self._folder, excludes), exclude]
        self.ignore_case = values.get("core.ignorecase") == "true"
        above = [os.path.join(folder, name) for folder in self.folders_above for name in IGNORE_FILES]
        self._settings |= {path: stamp_of(path) for path in (config, *self.exclude_files, *above)}
        before, self._rules = self._rules, (self.ignore_case, *map(small_text, (*self.exclude_files, *above)))
        return self._rules != before

    async def refresh_files(self) -> set[str]:
        """The paths that were added or removed, or that entered or left the sparse checkout."""
        if is_unchanged(self._index, self._index_stamp):
            return set()
        self._index_stamp = stamp_of(self._index)
        listing = await self._git("ls-files", "-z", "-t")
        if hash(listing) == self._listing:  # as after most of git's commands
            return set()
        self._listing = hash(listing)
        files, folders, sparse = await asyncio.to_thread(self._parse, listing)
        different = (files ^ self.files) | (sparse ^ self.sparse)
        self.files, self.folders, self.sparse = files, folders, sparse
        return different

    def _parse(self, listing: str) -> tuple[set[str], set[str], set[str]]:
        prefix = os.path.join(self._folder, "")
        entries = listing.replace("/", os.sep).split("\0")[:-1]
        files = {sys.intern(prefix + entry[2:]) for entry in entries}
        sparse = {prefix + entry[2:] for entry in entries if entry[0] == _SKIP_WORKTREE}
        folders = {self._folder}
        for folder in {path.rpartition(os.sep)[0] for path in files}:
            while folder not in folders and len(folder) > len(self._folder):
                folders.add(folder)
                folder = os.path.dirname(folder)
        return files, folders, sparse

    async def _git(self, *arguments: str) -> str:
        """Empty if git is missing or refuses the repository."""
        env = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG") or name[:4] != "GIT_"}
        try:
            done = await run([*_GIT, *arguments], cwd=self._folder, env=env | _OFFLINE)
        except OSError:
            return ""
        return "" if done.status else os.fsdecode(done.stdout)
