"""The repositories of a workspace: its own, and those nested in it."""

import asyncio
import hashlib
import os
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from deskmate.base.activity import caller_env, waiting
from deskmate.base.errors import BadInput, Denied, NotFound, TimedOut
from deskmate.base.processes import Finished
from deskmate.documents.stamps import Stamp, is_unchanged, stamp_of
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.text.wording import some
from deskmate.vcs.command import PROCESSES, Inherited, failure, inherited, reading_env, run_git
from deskmate.vcs.names import fields, printable, unquoted
from deskmate.vcs.sharing import SharedRuns
from deskmate.wire.roots import repository_of, within

Access = Literal["open", "denied", "outside"]
_CACHE_LIMIT = 4 << 20
_KEPT = 64


class NotARepository(NotFound):
    """The workspace is in no git repository."""


class Processes:
    """Bounds the reading processes of a workspace, and keeps the output that cannot change."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._slots = asyncio.Semaphore(PROCESSES)
        self._shared = SharedRuns()
        self._kept: OrderedDict[object, Finished] = OrderedDict()
        self._kept_bytes = 0

    async def run(self, arguments: Sequence[str], cwd: str, env: dict[str, str], stdin: bytes = b"") -> Finished:
        """With a limit of its own, since `git_write` has no deadline and reads while it holds the gate."""
        limit = self._config.current.mcp.read_timeout
        try:
            async with self._slots, asyncio.timeout(limit / 1000 or None):
                return await run_git(arguments, cwd, env, stdin)
        except TimeoutError:
            raise TimedOut(f"git {arguments[0]} timed out after {limit} ms (mcp.readTimeout)") from None

    async def share(self, where: "Repository", arguments: Sequence[str], stdin: bytes, fixed: bool) -> Finished:
        key = (where.identity, tuple(arguments), stdin)
        if fixed and key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        with waiting(f"git {arguments[0]}"):
            done = await self._shared.run(key, lambda: self.run(arguments, where.top, where.env, stdin))
        if fixed and not done.status and key not in self._kept and _cost(key, done) < _CACHE_LIMIT // 2:
            self._kept[key] = done
            self._kept_bytes += _cost(key, done)
            while self._kept_bytes > _CACHE_LIMIT:
                self._kept_bytes -= _cost(*self._kept.popitem(last=False))
        return done


def _cost(key: object, done: Finished) -> int:
    return len(repr(key)) + len(done.stdout) + 500


class Layout(NamedTuple):
    """Where a repository is, and what its config says that matters to reading."""

    top: str
    git_dir: str
    common_dir: str
    hash_name: str
    drivers: tuple[str, ...]  # the filters that any config defines
    filters: tuple[str, ...]  # those that are turned off, since the repository's own config names their program
    submodules: tuple[str, ...]


class Repository:
    """One working tree, under one state of its config and of our policy. Its paths are git's: from `top`, with `/`."""

    def __init__(self, layout: Layout, given: Inherited, processes: Processes, root: Root, policy: PathPolicy) -> None:
        self.layout, self.top = layout, layout.top
        self.env = reading_env(given, layout.filters, lfs="lfs" in layout.drivers)
        self.identity = object()
        self.nested = self.top != root.path and within(self.top, root.path)
        self.empty_tree = hashlib.new(layout.hash_name, b"tree 0\0").hexdigest()
        self.empty_blob = hashlib.new(layout.hash_name, b"blob 0\0").hexdigest()
        self._processes, self._root, self._policy = processes, root, policy
        self._denied: dict[str, bool] = {}
        self.denied_files: dict[object, list[tuple[str, str]]] = {}  # paths and blobs, by commit or state of the index

    async def read(self, *arguments: str, stdin: bytes = b"", fixed: bool = False) -> bytes:
        """With `fixed`, the arguments name objects by id, so the output may be kept."""
        done = await self._processes.share(self, arguments, stdin, fixed)
        if done.status:
            raise failure(arguments, done)
        return done.stdout

    async def answer(self, *arguments: str) -> str | None:
        """For a command that prints one line, and fails when there is nothing to say."""
        done = await self._processes.share(self, arguments, b"", False)
        return None if done.status else os.fsdecode(done.stdout).removesuffix("\n")

    def absolute(self, path: str) -> str:
        return os.path.join(self.top, path.replace("/", os.sep)).rstrip(os.sep) or os.sep

    def name(self, path: str) -> str:
        """As answers show it."""
        return self._root.relative(self.absolute(path))

    def names(self, paths: Sequence[str]) -> str:
        """The first few, for a message."""
        return some([printable(self.name(path)) for path in paths], 8)

    def path_of(self, absolute: str) -> str:
        return os.path.relpath(absolute, self.top).replace(os.sep, "/")

    @property
    def scope(self) -> str:
        """The part of it that is in the workspace."""
        return "." if within(self.top, self._root.path) else self.path_of(self._root.path)

    @property
    def shallow(self) -> bool:
        return os.path.exists(os.path.join(self.layout.common_dir, "shallow"))

    def denied(self, path: str) -> bool:
        if path not in self._denied:
            self._denied[path] = bool(self._policy.denial(self.absolute(path)))
        return self._denied[path]

    def access(self, path: str) -> Access:
        """By name, since git holds a link's text and never what it leads to."""
        if not within(self.absolute(path), self._root.path):
            return "outside"
        return "denied" if self.denied(path) else "open"


class Pathspec(NamedTuple):
    """Files and folders of one repository. None stands for all of it."""

    repository: Repository
    paths: tuple[str, ...] = ()

    def holds(self, path: str) -> bool:
        return not self.paths or f"{path}/".startswith(tuple(f"{chosen}/" for chosen in self.paths))

    @property
    def pathspec(self) -> tuple[str, ...]:
        return self.paths or (self.repository.scope,)


class _Known(NamedTuple):
    repository: Repository
    sources: dict[str, Stamp | None]  # the files that it was worked out from


class Repositories:
    """Finds the repository that holds a path, and keeps it until its config changes."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy, processes: Processes) -> None:
        self._root, self._policy, self._processes = root, policy, processes
        self._known: dict[tuple[str, Inherited], _Known] = {}
        self._shared = SharedRuns()
        config.changed.connect(self._known.clear)

    async def main(self) -> Repository:
        return await self._holding(self._root.path)

    async def select(self, given: Iterable[str] = ()) -> Pathspec:
        """From paths as a client gives them. Those inside a submodule select that repository."""
        paths = [self._locate(text) for text in given]
        folders = {path if path == self._root.path else os.path.dirname(path) for path in paths}
        if len({repository_of(folder) for folder in folders}) > 1:
            raise BadInput("these paths are in different repositories, such as a submodule; ask about each apart")
        repository = await self._holding(folders.pop() if folders else self._root.path)
        if repository.nested and repository.layout.git_dir != repository.layout.common_dir:
            raise Denied(f"{repository.name('')} is another worktree, and so a workspace of its own")
        inside = tuple(dict.fromkeys(map(repository.path_of, paths)))
        return Pathspec(repository, () if "." in inside else inside)

    async def with_submodules(self, selection: Pathspec) -> list[Pathspec]:
        """Each is opened apart, since git would run the programs that a submodule's config names."""
        found, parent = [selection], selection.repository
        for path in parent.layout.submodules:
            folder = parent.absolute(path)
            checked_out = os.path.exists(os.path.join(folder, ".git")) and os.path.realpath(folder) == folder
            if checked_out and folder != parent.top and selection.holds(path) and parent.access(path) == "open":
                inner = await self._holding(folder)
                found += await self.with_submodules(Pathspec(inner)) if inner.top == folder else []
        return found

    def _locate(self, text: str) -> str:
        """A link is itself here, and not what it leads to. The file need not exist any more."""
        if not text:
            raise BadInput("a path cannot be empty; `.` is the whole workspace")
        path = self._policy.absolute(text)
        if not os.path.lexists(path):
            path = self._policy.absolute(unquoted(text))
        if path == self._root.path:
            return path
        folder, name = os.path.split(path)
        if within(path, self._root.path) and not self._policy.denial(path):
            path = os.path.join(os.path.realpath(folder), name)
        if self._policy.denial(path) or not os.path.islink(path):
            self._policy.readable(path)
        if not within(path, self._root.path):
            raise Denied(f"{path} is outside the workspace {self._root.path}, which is all that the git tools cover")
        return path

    async def _holding(self, folder: str) -> Repository:
        if not (top := repository_of(folder)):
            raise NotARepository(f"{self._root.path} is not a git repository; `git init` would make it one")
        key = (top, inherited(caller_env()))
        known = self._known.get(key)
        if known and all(is_unchanged(path, stamp) for path, stamp in known.sources.items()):
            return known.repository
        with waiting("git config"):
            return await self._shared.run(key, lambda: self._open(*key))

    async def _open(self, top: str, given: Inherited) -> Repository:
        env = reading_env(given)
        places = ("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format")
        done = await self._processes.run((*places, "--show-toplevel"), top, env)
        if b"not a git repository" in done.stderr:
            raise NotARepository(f"{top} is not a git repository, although it has a .git")
        if done.status:
            raise failure(places, done)
        git_dir, common_dir, hash_name, tree = os.fsdecode(done.stdout).removesuffix("\n").split("\n", 3)
        if os.path.realpath(tree) != top:
            raise Denied(f"core.worktree moves this repository's files to {tree}; open that folder as the workspace")
        watched = [os.path.join(top, name) for name in (".gitmodules", ".gitattributes")]
        watched += [os.path.join(common_dir, name) for name in ("config", "shallow", "info/attributes")]
        watched += [os.path.join(git_dir, name) for name in ("config.worktree", "commondir")]
        if git_dir != os.path.join(top, ".git"):
            watched.append(os.path.join(top, ".git"))
        watched += _user_configs(dict(given))
        sources = {path: stamp_of(path) for path in watched}
        listing = ("config", "--list", "--show-scope", "--name-only", "-z")
        if (done := await self._processes.run(listing, top, env)).status:
            raise failure(listing, done)
        records = fields(done.stdout)
        own = {key for scope, key in zip(records[::2], records[1::2], strict=True) if scope in ("local", "worktree")}
        drivers, submodules = _drivers(records[1::2]), await self._submodules(top, env)
        layout = Layout(top, git_dir, common_dir, hash_name, drivers, _untrusted_drivers(own), submodules)
        repository = Repository(layout, given, self._processes, self._root, self._policy)
        if len(self._known) >= _KEPT:
            self._known.clear()
        if not any(key.startswith("include") for key in own):  # an included file can change unseen
            self._known[top, given] = _Known(repository, sources)
        return repository

    async def _submodules(self, top: str, env: dict[str, str]) -> tuple[str, ...]:
        if not os.path.isfile(os.path.join(top, ".gitmodules")):
            return ()
        listing = ("config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
        paths = {record.partition("\n")[2] for record in fields((await self._processes.run(listing, top, env)).stdout)}
        return tuple(sorted(path for path in paths if not os.path.isabs(path)))


def _user_configs(env: dict[str, str]) -> list[str]:
    home = env.get("HOME", "")
    folder = env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    return [env.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"), os.path.join(folder, "git", "config")]


def _drivers(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({key.removeprefix("filter.").rpartition(".")[0] for key in keys if key.startswith("filter.")}))


def _untrusted_drivers(own_keys: set[str]) -> tuple[str, ...]:
    """Our own filter stands in for Git LFS, unless extensions of that would change its pointers."""
    names = set(_drivers(own_keys)) - {"lfs"}
    if any(key.startswith("lfs.extension.") for key in own_keys):
        names.add("lfs")
    return tuple(sorted(names))
