"""The path policy: what may be read, and what may be written."""

import os
import sys
from collections import Counter
from collections.abc import Iterable

from deskmate.base.errors import BadInput, Denied
from deskmate.base.request_context import caller_root, current_request, sees_editor
from deskmate.base.signal import Signal
from deskmate.settings.backups import originals
from deskmate.settings.credentials import references
from deskmate.settings.globs import Globs
from deskmate.settings.source import PROJECT_FILE, Config, Root
from deskmate.system.paths import is_miscased, joined, misspelling, resolved, share_of, slashed
from deskmate.text.uris import path_of
from deskmate.wire import home
from deskmate.wire.roots import within

_REMEMBERED = 1 << 17  # more than most projects have files, or a pass over them all would find none
_PATH_LIMIT, _DEPTH_LIMIT = 4096, 200


class PathPolicy:
    """A denial always wins, and applies to a path both as given and with its links resolved."""

    def __init__(self, root: Root, config: Config) -> None:
        self._root = root
        self._config = config
        self._own = (os.path.join(home.home(), ""), os.path.join(resolved(home.run_folder()), ""))
        self._settings_file = home.settings_file()
        self._dependencies: set[str] = set()
        self.open_in_editors: Counter[str] = Counter()
        self.changed: Signal[[]] = Signal()  # other paths may be denied now
        self._rules: object = None
        self._compile()
        config.changed.connect(self._compile)

    def _compile(self) -> None:
        mcp = self._config.current.mcp
        self._allowed = Globs(mcp.allowed_paths, self._root)
        self._denied = Globs(mcp.denied_paths, self._root, wide=True)
        self._secret = Globs(mcp.secret_paths, self._root, wide=True)
        self._credential_files = references(self._config.current).files
        team = self._config.team_roots
        shared = self._root.path in team and len(team) > 1
        self._team_roots = sorted(team, key=len, reverse=True) if shared else []  # the innermost first
        self._denials: dict[str, str | None] = {}
        before, self._rules = (
            self._rules,
            (mcp.denied_paths, mcp.secret_paths, self._credential_files, self._team_roots),
        )
        if self._rules != before:
            self.changed.emit()

    def absolute(self, given: str) -> str:
        """A path or file URI as an absolute path. Links are not resolved, except those that lead to the root."""
        if len(given) > _PATH_LIMIT:
            raise BadInput(f"a path has at most {_PATH_LIMIT} characters")
        path = path_of(given) or (os.path.expanduser(given) if slashed(given).startswith("~/") else given)
        if "\0" in path:
            raise BadInput("a path cannot hold a NUL")
        path = joined(caller_root() or self._root.path, path)
        if (share := share_of(path)) and share != share_of(self._root.path) and not self._allowed.match(path):
            raise Denied(f"{path} is a device or on another machine; the user can add a share to mcp.allowedPaths")
        folder = path
        while not within(path, self._root.path) and folder != os.path.dirname(folder):
            if resolved(folder) == self._root.path:
                return self._root.path + path[len(folder) :]
            folder = os.path.dirname(folder)
        return path

    def is_only_a_name(self, target: str) -> bool:
        """`Till` means a symbol on every system, though a disk that ignores letter case takes it for `till/`."""
        return target.isidentifier() and is_miscased(self.absolute(target))

    def denial(self, path: str) -> str | None:
        """The rule that hides this absolute path, going by its name alone."""
        denials = self._denials
        try:
            return denials[path]
        except KeyError:
            if len(denials) >= _REMEMBERED:
                denials.clear()
            return denials.setdefault(sys.intern(path), self._denial(path))

    def not_denied(self, paths: Iterable[str]) -> list[str]:
        """As `denial`, with no call for a path that is known to be allowed."""
        known = self._denials.get
        return [path for path in paths if known(path, "") is None or not self.denial(path)]

    def _denial(self, path: str) -> str | None:
        if (path + os.sep).startswith(self._own):
            return "it is deskmate's own data"
        if reason := misspelling(path):
            return reason
        if next((root for root in self._team_roots if within(path, root)), self._root.path) != self._root.path:
            return "it is in the root of another team token"
        if path.count(os.sep) > _DEPTH_LIMIT:
            return f"it is more than {_DEPTH_LIMIT} folders deep"
        if path in self._credential_files:
            return "the settings take a credential from it"
        if self._secret.match(path):
            return "it may hold secrets (mcp.secretPaths)"
        if any(map(self._secret.match, originals(path))):
            return "it is a backup of a file that may hold secrets (mcp.secretPaths)"
        return "it matches mcp.deniedPaths" if self._denied.match(path) else None

    def readable(self, given: str) -> str:
        """The resolved path, if it may be read."""
        return self._record(given, writing=False)

    def writable(self, given: str) -> str:
        """The resolved path, if it may be written."""
        real = self._record(given, writing=True)
        names = {os.path.basename(real).lower(), os.path.basename(self.absolute(given)).lower()}
        if PROJECT_FILE in names or _leads_to(os.path.join(self._root.path, PROJECT_FILE), real):
            raise Denied(f"{PROJECT_FILE} sets the limits for tools, so no tool may change it; ask the user")
        if _leads_to(self._settings_file, real):
            raise Denied("that is deskmate's settings file, which no tool may change; ask the user")
        return real

    def can_read(self, given: str) -> bool:
        try:
            self._check(given, self._dependencies)
        except (Denied, BadInput):
            return False
        return True

    def admit_dependency(self, path: str) -> None:
        """Let a file that a language server named as a definition be read, though it is outside the workspace."""
        self._dependencies.add(resolved(path))

    def _record(self, given: str, *, writing: bool) -> str:
        """Check a path, and note it for the audit log."""
        request = current_request()
        try:
            real = self._check(given, set() if writing else self._dependencies)
        except Denied:
            if request:
                request.denied[self.absolute(given)] = None
            raise
        if request:
            (request.written if writing else request.read)[real] = None
        return real

    def _check(self, given: str, also: set[str]) -> str:
        path = self.absolute(given)
        reason = self.denial(path)
        real = path if reason else resolved(path)
        if reason := reason or (self.denial(real) if real != path else None):
            raise Denied(f"{self._root.relative(path)} is denied: {reason}")
        if within(real, self._root.path) or real in also or self._allowed.match(real):
            return real
        if self.open_in_editors[real] and sees_editor():
            return real
        shown = self._root.relative(path)
        how = "is a link that leads" if within(path, self._root.path) else "is"
        raise Denied(f"{shown} {how} outside the workspace {self._root.path}; the user can add it to mcp.allowedPaths")


def _leads_to(path: str, real: str) -> bool:
    """Unless it is itself a link, a path leads to a file of its own name."""
    if os.path.basename(path).lower() != os.path.basename(real).lower() and not os.path.islink(path):
        return False
    return resolved(path) == real
