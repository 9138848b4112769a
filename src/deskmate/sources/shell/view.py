"""What a sandboxed command sees of the file system: a list of mounts that follows from the path policy."""

import os
import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from wcmatch import glob

from deskmate.base.errors import Refused
from deskmate.settings.credentials import references
from deskmate.settings.globs import Globs
from deskmate.settings.model import Settings
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.sources.shell.environment import trusted_program
from deskmate.sources.shell.history import GitLayout, History
from deskmate.sources.shell.survey import FolderSurvey, SurveyResult, is_private
from deskmate.sources.shell.toolchains import SYSTEM, Toolchains
from deskmate.wire import home
from deskmate.wire.roots import within

_GLOB = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE
_TOOLCHAIN_FOLDERS = 40
_CERTIFICATES = re.compile(r"/etc/(ssl/cert|pki/(ca-trust|tls/cert)|ca-certificates)")
_GIT_CREDENTIALS = re.compile(
    rb"(?<=://)[^/@\s]+(?<!://git)@|^[ \t]*(?:extraheader|\w*(?:pass|token)\w*)\s*=.*", re.IGNORECASE | re.MULTILINE
)


class Mode(Enum):
    """How a path appears in the sandbox."""

    READ = auto()
    WRITE = auto()
    HIDDEN = auto()


@dataclass
class View:
    """The mounts of one sandbox."""

    mounts: dict[str, Mode] = field(default_factory=dict)
    replaced: dict[str, bytes] = field(default_factory=dict)  # files that are shown with other content
    links: dict[str, str] = field(default_factory=dict)  # other names of mounts
    notes: list[str] = field(default_factory=list)

    def mode(self, path: str) -> Mode:
        while path not in self.mounts and path != (path := os.path.dirname(path)):
            pass
        return self.mounts.get(path, Mode.HIDDEN)


class Viewer:
    """For one state of the settings. It walks folders and runs git, so call it on a thread."""

    def __init__(self, root: Root, policy: PathPolicy, settings: Settings) -> None:
        self._root, self._policy, self._settings = root, policy, settings
        allowed = Globs(settings.mcp.allowed_paths, root)
        self._denied = FolderSurvey(policy.denial)
        self._not_allowed = FolderSurvey(lambda path: policy.denial(path) or not allowed.match(path))
        self._system = FolderSurvey(
            lambda path: is_private(path) or (not _CERTIFICATES.match(path) and policy.denial(path))
        )
        self._history = History(policy.denial)
        self._lock = threading.Lock()

    def view(self, env: Mapping[str, str]) -> View:
        with self._lock:
            root, view, found = self._root.path, View(), SurveyResult()
            view.mounts = {folder: Mode.READ for folder in SYSTEM if os.path.exists(folder)} | {root: Mode.WRITE}
            self._system.look("/etc", found)
            self._denied.look(root, found)
            for path in self._allowed_paths():
                view.mounts[path] = Mode.READ
                self._not_allowed.look(path, found)
            self._show_toolchains(view, found, env)
            for start in self._named_denials():
                if view.mode(start) == Mode.READ or any(within(path, start) for path in view.mounts):
                    self._deny_under(start, view, found)
            self._hide(view, found)
            self._guard(view, found, env)
            return view

    def _allowed_paths(self) -> Iterator[str]:
        for pattern in self._settings.mcp.allowed_paths:
            if not pattern.startswith("!"):
                pattern = os.path.join(glob.escape(self._root.path), os.path.expanduser(pattern).removesuffix("/**"))
                for path in map(os.path.realpath, glob.iglob(os.path.normpath(pattern), flags=_GLOB)):
                    if not within(path, self._root.path) and self._policy.can_read(path):
                        yield path

    def _show_toolchains(self, view: View, found: SurveyResult, env: Mapping[str, str]) -> None:
        toolchains, git_settings = Toolchains(self._root.path, env), os.path.join(env.get("HOME", "/"), ".gitconfig")
        files = [git_settings]
        if self._settings.shell.network:
            files.append(os.path.realpath("/etc/resolv.conf"))
        links: dict[str, str] = {}
        for path in sorted([*toolchains.paths(), *filter(os.path.isfile, files)]):
            real = os.path.realpath(path)
            if self._policy.denial(path) or self._policy.denial(real) or within(real, self._root.path):
                continue
            if real != path and not any(within(path, link) for link in links):
                links[path] = real
            if view.mode(real) == Mode.HIDDEN:
                view.mounts[real] = Mode.READ
            self._denied.look(real, found, None if path in toolchains.of_programs else _TOOLCHAIN_FOLDERS)
            if path == git_settings:
                _without_credentials(real, view)
        view.links = {path: real for path, real in links.items() if view.mode(path) == Mode.HIDDEN}

    def _named_denials(self) -> set[str]:
        """Where the rules that name a place begin. System folders and toolchains are too large to walk in full."""
        starts = {home.home(), home.run_folder(), *references(self._settings).files}
        for pattern in map(os.path.expanduser, self._settings.mcp.denied_paths + self._settings.mcp.secret_paths):
            if os.path.isabs(pattern):
                starts.add(re.sub(r"/[^/]*[*?[{].*", "", pattern) or "/")
        return set(map(os.path.realpath, starts))

    def _deny_under(self, start: str, view: View, found: SurveyResult) -> None:
        for top in [start] if view.mode(start) == Mode.READ else [p for p in view.mounts if within(p, start)]:
            if self._policy.denial(top):
                found.denied.add(top)
            else:
                self._denied.look(top, found)

    def _hide(self, view: View, found: SurveyResult) -> None:
        for path in sorted(found.denied):
            real = os.path.realpath(path)
            # A link with a denied name hides what it leads to, unless that would take a toolchain or the root away.
            too_much = real != path and (within(self._root.path, real) or (os.path.isdir(real) and real in view.mounts))
            if os.path.exists(real) and view.mode(real) != Mode.HIDDEN and not too_much:
                view.mounts[real] = Mode.HIDDEN
                self._pin(real, view)

    def _guard(self, view: View, found: SurveyResult, env: Mapping[str, str]) -> None:
        """Make each `.git` and `.deskmate.json` read-only, and hide the repositories that hold denied files."""
        root, git = self._root.path, trusted_program("git", env, self._root.path)
        settings_file = os.path.realpath(home.settings_file())
        stores = [root]  # only the root's own `.git` may lead out of the workspace
        for path in sorted(found.guarded | set(filter(os.path.exists, [settings_file])), key=len):
            mode = view.mode(path)
            if mode == Mode.WRITE and os.path.islink(path):
                raise Refused(f"{self._root.relative(path)} is a link, which the sandbox cannot keep read-only")
            if mode == Mode.HIDDEN or os.path.islink(path):
                continue
            is_git = os.path.basename(path) == ".git"
            view.mounts[path] = Mode.HIDDEN if (is_git and mode == Mode.READ) or path == settings_file else Mode.READ
            self._pin(path, view)
            repository = GitLayout.at(path) if is_git and mode == Mode.WRITE else None
            if not repository or not (repository.tree == root or any(within(repository.common, p) for p in stores)):
                continue
            stores.append(repository.common)
            hidden = [file for file in found.denied if within(file, repository.tree)]
            if objection := self._history.objection(repository, hidden, git, env):
                view.mounts |= {p: Mode.HIDDEN for p in (path, repository.common) if view.mode(p) != Mode.HIDDEN}
                view.notes.append(f"{self._root.relative(path)} is hidden from commands, since {objection}")
            elif view.mounts.get(repository.common) != Mode.HIDDEN:
                view.mounts[repository.common] = Mode.READ
                self._pin(repository.common, view)
                _without_credentials(os.path.join(repository.common, "config"), view)
                # Each submodule is shown again once its own history has been checked.
                for folder in (repository.common, repository.folder):
                    if os.path.isdir(modules := os.path.join(folder, "modules")):
                        view.mounts[modules] = Mode.HIDDEN

    def _pin(self, path: str, view: View) -> None:
        """A mount point cannot be renamed. Else a command could move a parent, and the file out of its rule."""
        while within(path := os.path.dirname(path), self._root.path) and path != self._root.path:
            if view.mode(path) == Mode.WRITE:
                view.mounts[path] = Mode.WRITE


def _without_credentials(config: str, view: View) -> None:
    if os.path.isfile(config) and not os.path.islink(config) and os.access(config, os.R_OK):
        with open(config, "rb") as file:
            data, found = _GIT_CREDENTIALS.subn(b"", file.read(1 << 20))
        if found:
            view.replaced[config] = data
