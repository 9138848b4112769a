"""The settings in force for one workspace."""

import contextlib
import os
import stat
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from msgspec.structs import replace
from wcmatch import glob

from deskmate.base.errors import SettingsError
from deskmate.base.request_context import caller_root
from deskmate.base.signal import Signal
from deskmate.settings.model import Context, Project, Section, Settings
from deskmate.settings.parse import parse
from deskmate.settings.tokens import Tokens
from deskmate.system.paths import native, slashed
from deskmate.wire.home import settings_file
from deskmate.wire.roots import PROJECT_FILE as PROJECT_FILE

_SIZE_LIMIT = 1 << 20
S = TypeVar("S", bound=Section)


@dataclass(frozen=True)
class Root:
    """The workspace's folder, with links resolved."""

    path: str

    def relative(self, path: str) -> str:
        """A path as answers show it: from the caller's root if it is inside, else whole."""
        outer = caller_root()
        return (Root(outer) if outer else self).inside(path)

    def absolute(self, name: str) -> str:
        """The path that `relative` gave this name."""
        return os.path.join(caller_root() or self.path, native(name))

    def inside(self, path: str) -> str:
        """A path from this root if it is inside, else whole. Unlike `relative`, it is the same for every caller."""
        if path.startswith(self._prefix) and path != self.path:
            return slashed(path[len(self._prefix) :])
        return "." if path == self.path else path

    def whole(self, name: str) -> str:
        """The path that `inside` gave this name."""
        return os.path.join(self.path, native(name))

    @cached_property
    def _prefix(self) -> str:
        return os.path.join(self.path, "")


class SettingsFile(Generic[S]):
    """One settings file, read again when it changes."""

    def __init__(self, path: str, kind: type[S]) -> None:
        self._path, self._kind = path, kind
        self.data = self._read()  # what `value` was made of
        self.value = parse(self.data or b"", kind, path)
        self.problem: str | None = None

    def refresh(self) -> bool:
        try:
            data = self._read()
            if data == self.data and not self.problem:
                return False
            if data == b"" and self.data:  # most likely a save in progress, and the defaults may be wider
                raise SettingsError(f"{self._path} is empty; write {{}} for the defaults")
            self.value = parse(data or b"", self._kind, self._path)
        except SettingsError as error:
            self.problem = f"{error} (the last good settings stay in force)"
            return False
        self.data, self.problem = data, None
        return True

    def _read(self) -> bytes | None:
        try:
            status = os.stat(self._path)
            if stat.S_ISDIR(status.st_mode) and not os.listdir(self._path):  # the sandbox holds the name with one
                return None
            if not stat.S_ISREG(status.st_mode) or status.st_size > _SIZE_LIMIT:
                raise SettingsError(f"{self._path} must be a plain file of at most 1 MiB")
            with open(self._path, "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SettingsError(f"{self._path}: {error.strerror}") from None


class Config:
    """The user's settings, narrowed by the repository's. A broken file stops a start, and later changes nothing."""

    def __init__(self, root: Root) -> None:
        self._user = SettingsFile(settings_file(), Settings)
        self._project = SettingsFile(os.path.join(root.path, PROJECT_FILE), Project)
        self._root, self._tokens = root, Tokens()
        self._inherited: dict[str, tuple[str, ...]] = {}  # denials, by the root around ours that they come from
        self.team_roots: frozenset[str] = frozenset()  # those that have a token
        self._refresh_team_roots()
        self.current = self._combine()
        self.changed: Signal[[]] = Signal()

    def refresh(self) -> Settings:
        if self._user.refresh() | self._project.refresh() | self._refresh_team_roots():
            self.current = self._combine()
            self.changed.emit()
        return self.current

    def denials_for_nested(self, folders: list[str]) -> list[str]:
        """Globs for what is denied here and for these folders, which mean the same from a worktree inside the root."""
        mcp, start = self.current.mcp, glob.escape(self._root.path, unix=True)
        shared = {*self.user.mcp.denied_paths, *self.user.mcp.secret_paths}  # its server has these too
        globs = [glob.escape(folder, unix=True) for folder in folders]
        for pattern in (*mcp.denied_paths, *mcp.secret_paths):
            if not pattern.startswith(("!", "**", "~")) and not os.path.isabs(pattern):
                globs.append(f"{start}/{pattern.removeprefix('./')}")
            elif pattern not in shared:
                globs.append(pattern)
        return globs

    def inherit(self, outer_root: str, denied: tuple[str, ...]) -> None:
        """Deny also what the root around ours denies. It holds for all clients, who share the language servers."""
        if denied != self._inherited.get(outer_root, ()):
            self._inherited[outer_root] = denied
            self.current = self._combine()
            self.changed.emit()

    @property
    def user(self) -> Settings:
        """Before the repository narrows them."""
        return self._user.value

    @property
    def sources(self) -> tuple[bytes | None, bytes | None]:
        """The content of the two files, as it is in force."""
        return self._user.data, self._project.data

    @property
    def problems(self) -> list[str]:
        return [problem for problem in (self._user.problem, self._project.problem) if problem]

    def _refresh_team_roots(self) -> bool:
        before = self.team_roots
        with contextlib.suppress(SettingsError):  # no token is admitted meanwhile
            self.team_roots = frozenset(token.root for token in self._tokens.all())
        return self.team_roots != before

    def _combine(self) -> Settings:
        user, project = self._user.value, self._project.value
        inherited = tuple(pattern for patterns in self._inherited.values() for pattern in patterns)
        return replace(
            user,
            mcp=replace(user.mcp, denied_paths=user.mcp.denied_paths + project.mcp.denied_paths + inherited),
            context=Context(rules=user.context.rules + project.context.rules),
        )
