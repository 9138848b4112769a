"""`git_write` switch, stash and unstash: the ops where git rewrites files, so each file is checked first."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Denied, NotFound, Refused
from deskmate.base.request_context import current_request
from deskmate.base.tasks import gather
from deskmate.documents.overlays import Overlays
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import PROJECT_FILE
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate
from deskmate.text.wording import count, some
from deskmate.tools.git.staging import check_branch_name, named, paths_in
from deskmate.vcs import history
from deskmate.vcs.command import GitFailed
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.revisions import find_commit
from deskmate.vcs.status import Statuses
from deskmate.vcs.writing import GitWriter, pathspecs
from deskmate.wire.home import settings_file

_HOLD_SECONDS = 2  # how long other calls wait for git; a slow hook goes on beside them
_NAMES = ("-r", "--name-only", "-z")


class _Step(NamedTuple):
    paths: list[str]  # those that git may write or delete
    run: Callable[[], Awaitable[str]]
    done: str


class Checkout:
    def __init__(
        self,
        statuses: Statuses,
        writer: GitWriter,
        policy: PathPolicy,
        overlays: Overlays,
        gate: Gate,
        barrier: Barrier,
    ) -> None:
        self._statuses, self._writer, self._policy, self._overlays = statuses, writer, policy, overlays
        self._gate, self._barrier = gate, barrier

    async def switch(self, repository: Repository, name: str) -> str:
        await check_branch_name(repository, name)

        async def plan() -> _Step:
            found = await history.branches(repository)
            refs = [f"refs/heads/{name}" for branch in found if not branch.remote and branch.name == name]
            refs = refs or [f"refs/remotes/{b.name}" for b in found if b.remote and b.name.partition("/")[2] == name]
            if len(refs) != 1:
                local = some([branch.name for branch in found if not branch.remote], 10) or "none yet"
                raise NotFound(f"no one branch is named {name}; `branch` creates it. The local branches: {local}")
            head = await find_commit(repository, "HEAD") or repository.empty_tree
            paths = fields(await repository.read("diff-tree", *_NAMES, head, refs[0], "--"))
            options = ("-q", "--guess", "--no-overwrite-ignore", "--no-recurse-submodules")
            return _Step(paths, lambda: self._writer.run(repository, "switch", *options, name), f"switched to {name}")

        return await self._carry_out(repository, plan)

    async def stash(self, selection: Pathspec, message: str, *, untracked: bool) -> str:
        repository = selection.repository
        if "\0" in message:
            raise BadInput("a message cannot hold a NUL")

        async def plan() -> _Step:
            status = await self._statuses.of(repository)
            if status.conflicts:
                conflicts = named(repository, [entry.path for entry in status.conflicts])
                raise Refused(f"git cannot stash during a conflict; resolve and `add` these first: {conflicts}")
            tracked = paths_in(selection, status.staged + status.unstaged)
            new = paths_in(selection, status.untracked) if untracked else []
            kept = [path for path in tracked + new if not self._may_write(repository, path)]
            if not (paths := sorted({*tracked, *new} - {*kept})):
                raise Refused("there is nothing to stash; untracked files are stashed only when `paths` names them")
            if kept:
                remark(f"denied, and so left as they are: {named(repository, kept)}")
            options = ["-q", *(["--include-untracked"] if new else []), *([f"--message={message}"] if message else [])]
            if kept or selection.pathspec != (".",):
                options += ["--", *pathspecs(selection.pathspec), *pathspecs(kept, exclude=True)]
            before = len(await history.stashes(repository))

            async def push() -> str:
                said = await self._writer.run(repository, "stash", "push", *options)
                if len(await history.stashes(repository)) == before:
                    raise Refused("git found nothing to stash")
                return said

            return _Step(paths, push, f"stashed {count(len(paths), 'file')} as stash@{{0}}")

        return await self._carry_out(repository, plan)

    async def unstash(self, repository: Repository, name: str) -> str:
        async def plan() -> _Step:
            entry = _stash_named(name, await history.stashes(repository))
            changed = {
                path
                for side in (entry, f"{entry}^2")
                for path in fields(await repository.read("diff-tree", *_NAMES, f"{entry}^1", side, "--"))
            }
            # A stash of some paths records all of the index, and what is still staged that way is not written.
            paths = changed & {
                path
                for side in (entry, f"{entry}^2")
                for path in fields(await repository.read("diff-index", "--cached", *_NAMES, side, "--"))
            }
            if new := await find_commit(repository, f"{entry}^3"):
                paths.update(fields(await repository.read("ls-tree", *_NAMES, new)))
            # Git cannot restore what was staged on top of other staged changes.
            index = [] if (await self._statuses.of(repository)).staged else ["--index"]
            return _Step(sorted(paths), lambda: self._pop(repository, entry, index), f"restored and dropped {entry}")

        return await self._carry_out(repository, plan)

    async def _pop(self, repository: Repository, entry: str, options: list[str]) -> str:
        try:
            return await self._writer.run(repository, "stash", "pop", "-q", *options, entry)
        except GitFailed as error:
            if options and "without --index" in str(error):
                return await self._pop(repository, entry, [])
            conflicts = [conflict.path for conflict in (await self._statuses.of(repository)).conflicts]
            raise GitFailed(f"{error}\nconflicts to resolve: {named(repository, conflicts) or 'none'}") from None

    async def _carry_out(self, repository: Repository, plan: Callable[[], Awaitable[_Step]]) -> str:
        async with self._gate.enter(alone=True):
            step = await plan()
            await self._barrier.cross()
            paths = self._check(repository, step.paths)
            running = asyncio.ensure_future(step.run())
            await asyncio.wait([running], timeout=_HOLD_SECONDS)
        try:
            return "\n".join(filter(None, (step.done, await running)))
        finally:
            await gather(editor.reload(paths) for editor in self._overlays.editors)

    def _check(self, repository: Repository, paths: list[str]) -> set[str]:
        if forbidden := [path for path in paths if not self._may_write(repository, path)]:
            inside = [path for path in forbidden if repository.access(path) != "outside"]
            which = named(repository, inside) or f"{count(len(forbidden), 'file')} outside the workspace"
            raise Denied(f"this would rewrite {which}, which no tool may write; the user can run it in a shell")
        absolute = set(map(repository.absolute, paths))
        for path in sorted({*self._overlays.unsaved_paths(), *self._overlays.open_paths()}):
            if not absolute.isdisjoint(_ancestry(path)):
                name = repository.name(repository.path_of(path))
                for buffer in self._overlays.open(path):
                    if buffer.modified:
                        raise Refused(
                            f"{name} has unsaved changes in {buffer.editor.name}, and this would change the file "
                            "under them; the user has to save or discard them first"
                        )
                    if not buffer.editor.responsive:
                        raise Refused(f"{name} is open in {buffer.editor.name}, which is not answering; ask again")
        if request := current_request():
            request.written |= dict.fromkeys(sorted(absolute))
        return absolute

    def _may_write(self, repository: Repository, path: str) -> bool:
        """By name: git replaces a link, and never writes through one."""
        settings = (os.path.realpath(file) for file in (self._policy.absolute(PROJECT_FILE), settings_file()))
        protected = os.path.basename(path).lower() == PROJECT_FILE or repository.absolute(path) in settings
        return repository.access(path) == "open" and not protected


def _ancestry(path: str) -> list[str]:
    """The path and its folders, any of which git may replace with a file."""
    parts = path.split(os.sep)
    return [os.sep.join(parts[:end]) for end in range(2, len(parts) + 1)]


def _stash_named(name: str, messages: list[str]) -> str:
    if found := re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", name or "0"):
        numbers = [number for number in (int(found[1]),) if number < len(messages)]
    else:
        numbers = [number for number, message in enumerate(messages) if message.partition(": ")[2] == name]
    if not numbers:
        listing = some([f"stash@{{{number}}}: {message}" for number, message in enumerate(messages)], 10, "\n")
        raise NotFound(f"there is no such stash; choose from\n{listing}" if messages else "there is no stash")
    return f"stash@{{{numbers[0]}}}"
