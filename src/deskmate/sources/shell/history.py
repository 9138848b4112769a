"""Whether a repository's own data would give away a denied file."""

import hashlib
import os
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

_SECONDS = 120
_HARMLESS = ("-c", "core.fsmonitor=false", "-c", "safe.directory=*")


class GitLayout(NamedTuple):
    """Where a repository keeps its files and its data."""

    tree: str
    folder: str  # where `.git` leads
    common: str  # where its objects are; another folder for a linked worktree

    @classmethod
    def at(cls, dot_git: str) -> "GitLayout | None":
        """None if it leads to a folder that does not name it in return, as a `.git` that a command wrote would."""
        tree = os.path.dirname(dot_git)
        if os.path.isdir(dot_git):
            return cls(tree, dot_git, dot_git)
        folder = _pointer(dot_git, tree, "gitdir:")
        if not folder:
            return None
        if _pointer(os.path.join(folder, "gitdir"), folder) == dot_git:
            common, name = os.path.split(os.path.dirname(folder))
            return cls(tree, folder, common) if name == "worktrees" else None
        if _pointer(os.path.join(folder, "config"), folder, "worktree =") == tree:
            return cls(tree, folder, folder)
        return None


class History:
    """For one state of the policy. Commits that were found clean are not looked at again."""

    def __init__(self, is_denied: Callable[[str], object]) -> None:
        self._is_denied = is_denied
        self._clean: dict[GitLayout, frozenset[bytes]] = {}
        self._unclean: dict[GitLayout, frozenset[bytes]] = {}
        self._clean_index: dict[GitLayout, bytes] = {}  # a digest of its names

    def objection(self, repository: GitLayout, hidden: Collection[str], git: str | None, env: Mapping[str, str]) -> str:
        """Why it must be hidden, if it must. `hidden` are the denied files that are in its tree now."""
        if not git:
            return "git was not found, so its history could not be checked"

        def ask(*arguments: str, lines: Sequence[bytes] = ()) -> bytes:
            return subprocess.run(
                [git, *_HARMLESS, f"--git-dir={repository.folder}", f"--work-tree={repository.tree}", *arguments],
                input=b"".join(line + b"\n" for line in lines),
                cwd=repository.tree,
                env={"HOME": env.get("HOME", "/"), "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_REPLACE_OBJECTS": "1"},
                capture_output=True,
                check=True,
                timeout=_SECONDS,
            ).stdout

        try:
            holds = self._in_commits(repository, ask) or self._in_index(repository, ask)
            return "its history holds a denied file" if holds or _once_staged(hidden, ask) else ""
        except (OSError, subprocess.SubprocessError):
            return "git could not check its history"

    def _in_commits(self, repository: GitLayout, ask: Callable[..., bytes]) -> bool:
        tips = frozenset(ask("rev-list", "--all", "--reflog", "--no-walk").split())
        clean = self._clean.get(repository, frozenset())
        if tips <= clean:
            return False
        if repository in self._unclean and self._unclean[repository] <= tips:
            return True
        commits = ask("rev-list", "--ignore-missing", "--stdin", lines=[*tips - clean, *(b"^" + tip for tip in clean)])
        options = ("--stdin", "-r", "-c", "--root", "--no-commit-id", "--no-renames", "--name-only", "-z")
        if self._any_denied(repository, ask("diff-tree", *options, lines=commits.split())):
            self._unclean[repository] = tips
            return True
        self._clean[repository] = tips
        return False

    def _in_index(self, repository: GitLayout, ask: Callable[..., bytes]) -> bool:
        names = ask("ls-files", "-z")
        digest = hashlib.sha256(names).digest()
        if self._clean_index.get(repository) != digest and self._any_denied(repository, names):
            return True
        self._clean_index[repository] = digest
        return False

    def _any_denied(self, repository: GitLayout, names: bytes) -> bool:
        return any(
            self._is_denied(os.path.join(repository.tree, os.fsdecode(name)))
            for name in set(names.split(b"\0"))
            if name
        )


def _once_staged(hidden: Collection[str], ask: Callable[..., bytes]) -> bool:
    """`git add .env` leaves its content behind when it is undone. A copy of a tracked template does not count."""
    files = [path for path in hidden if os.path.isfile(path) and 0 < os.path.getsize(path) < 1 << 20]
    files = [path for path in files if os.access(path, os.R_OK)]
    if not files:
        return False
    names = ask("hash-object", "--no-filters", "--", *files).split()
    stored = {
        line.split()[0] for line in ask("cat-file", "--batch-check", lines=names).splitlines() if b" blob" in line
    }
    return bool(stored) and not stored <= set(ask("rev-list", "--objects", "--no-object-names", "--all").split())


def _pointer(file: str, base: str, key: str = "") -> str | None:
    """The path that one of git's small files names."""
    if not os.path.isfile(file):
        return None
    try:
        with open(file, errors="surrogateescape") as opened:
            lines = [line.strip() for line in opened.read(100_000).split("\n")]
    except OSError:
        return None
    path = next((line.removeprefix(key).strip() for line in lines if line and line.startswith(key)), "")
    return os.path.realpath(os.path.join(base, path)) if path and "\0" not in path else None
