"""What one language server checks for an edit: which files, and how it is asked."""

import asyncio
import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from deskmate.analysis.problems import Checkup, Problems
from deskmate.documents.changes import Changes
from deskmate.documents.plan import FileChange
from deskmate.documents.tree import Tree
from deskmate.edits.reach import ReachedFiles, ReachFinder
from deskmate.edits.rehearsal import Rehearsal
from deskmate.lsp.diagnostics import checks_whole_project
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.sync.barrier import Barrier

_FEW_FILES = 40  # a project of no more is checked whole
_REACH_LIMIT = 600  # files that are read to find an edit's reach
_WHOLE_IS_QUICKER = 1 / 15  # past this share of its files, for a server that can check a project in one go
_NO_TIME = "there was no time for it; call `diagnostics`"


@dataclass
class Share:
    """One server's share of a check."""

    server: LanguageServer
    changes: list[FileChange]
    is_whole: bool = False  # the project is checked in one go
    # Otherwise these are: files of the edit, and others as changes that change nothing.
    covered: list[FileChange] = field(default_factory=list)
    is_nearby: bool = False  # files that the edit cannot reach are passed over
    left_out: int = 0  # other files that it may reach, and for which there was no time
    ends_at: float = math.inf  # when the check in progress is cut off
    is_slow: bool = False  # the server was at work, and not stuck, when its time ran out
    before: Checkup | None = None
    after: Checkup | None = None
    failure: str = ""

    @property
    def pending(self) -> bool:
        return not self.after and not self.failure


class ShareChecker:
    """Runs one server's share, before an edit and after it."""

    def __init__(
        self,
        policy: PathPolicy,
        tree: Tree,
        problems: Problems,
        barrier: Barrier,
        reach: ReachFinder,
        rehearsal: Rehearsal,
    ) -> None:
        self._policy, self._tree, self._problems = policy, tree, problems
        self._barrier, self._reach, self._rehearsal = barrier, reach, rehearsal
        self._known: dict[str, tuple[object, Checkup]] = {}  # each server's last whole check, and of what state

    async def before(self, share: Share, files: Sequence[FileChange], *, dry_run: bool) -> None:
        """`files` are all of the edit's. A rehearsal gives what comes after too."""
        spec = share.server.spec
        finding = asyncio.ensure_future(self._find_reach(share, files))  # while the server starts
        try:
            in_one_go, reach = await checks_whole_project(share.server), await finding
        finally:
            finding.cancel()
        share.is_whole, share.is_nearby = in_one_go and not reach.is_complete, reach.is_complete
        others = [] if share.is_whole else await self._others(share, reach)
        if dry_run and in_one_go and any(change.old_path != change.new_path for change in share.changes):
            only = None if share.is_whole else [*others, *_paths(share.changes)]
            share.before, share.after = await self._rehearsal.run(spec, files, only)
        elif share.is_whole:
            share.before = await self._check_whole(share, after=False, real=True)
        else:
            share.before = await self._check_nearest(share, others)

    async def after(self, share: Share, *, dry_run: bool) -> None:
        touched = {change.path for change in share.changes if not change.unsaved}
        if not dry_run and (unwatched := touched - self._tree.files_in(share.server.spec.languages)):
            await share.server.sync(Changes(changed=set(filter(os.path.exists, unwatched))))  # no event tells it
        if share.is_whole:
            share.after = await self._check_whole(share, after=True, real=not dry_run)
        else:
            share.after = await self._check_files(share.server, self._served(share, share.covered, after=True))

    async def _find_reach(self, share: Share, files: Sequence[FileChange]) -> ReachedFiles:
        spec = share.server.spec
        total = self._tree.count_in(spec.languages)
        if total <= _FEW_FILES:
            return ReachedFiles(is_complete=False)
        limit = max(_FEW_FILES, int(total * _WHOLE_IS_QUICKER)) if spec.checking.pulls_project else total
        return await self._reach.find(spec, files, min(limit, _REACH_LIMIT))

    async def _others(self, share: Share, reach: ReachedFiles) -> list[str]:
        """The unchanged files to check, the nearest first."""
        session, edited = await share.server.ready(), _paths(share.changes)
        paths = reach.paths
        if not reach.is_complete:
            folder = os.path.dirname(share.changes[0].path)
            rest = self._tree.files_in(session.spec.languages).difference(paths)
            paths = paths + sorted(rest, key=lambda path: (-len(os.path.commonpath([folder, path])), path))
        paths = [path for path in paths if path not in edited and path not in self._tree.links]
        is_excluded = session.spec.checking.exclusions(session.root)
        return [path for path in paths if not self._policy.denial(path) and not is_excluded(path)]

    async def _check_nearest(self, share: Share, others: list[str]) -> Checkup:
        """In batches that double, for as long as the same files can be checked again after the edit."""
        queue = [*share.changes, *(FileChange(path, path) for path in others)]
        checkup, size = Checkup(), _FEW_FILES + min(len(share.changes), _FEW_FILES)
        began = time.monotonic()
        while queue:
            batch, queue, batch_began = queue[:size], queue[size:], time.monotonic()
            checkup.add(await self._check_files(share.server, self._served(share, batch, after=False)))
            share.covered += batch
            now = time.monotonic()
            spare = began + (share.ends_at - began) * 2 / 3 - now
            size = int(min(2.0, spare / max(now - batch_began, 0.001)) * size)
            if size < 1:
                break
        edited = share.changes[len(share.covered) :]
        checkup.unchecked |= dict.fromkeys((change.path for change in edited), _NO_TIME)
        share.left_out = len(queue) - len(edited)
        return checkup

    async def _check_files(self, server: LanguageServer, paths: set[str]) -> Checkup:
        return await self._problems.by_server({server: paths} if paths else {})

    async def _check_whole(self, share: Share, *, after: bool, real: bool) -> Checkup:
        server = share.server
        state = (self._barrier.generation, await server.ready())
        known = self._known.get(server.spec.id)
        whole = known[1] if real and known and known[0] == state else await self._problems.by_server({server: None})
        if real and not whole.unchecked:
            self._known[server.spec.id] = (state, whole)
        # A project-wide check is silent about a file that the server leaves out, such as one that git ignores.
        unseen = self._served(share, share.changes, after=after) - {problem.path for problem in whole.problems}
        if not unseen or len(unseen) > _FEW_FILES:
            return whole
        extra = await self._check_files(server, unseen)
        return Checkup(whole.problems + extra.problems, whole.checked, whole.unchecked | extra.unchecked)

    def _served(self, share: Share, changes: Sequence[FileChange], *, after: bool) -> set[str]:
        paths = {path for change in changes if (path := change.new_path if after else change.old_path)}
        return {path for path in paths if self._tree.language_of(path) in (*share.server.spec.languages, "")}


def _paths(changes: Sequence[FileChange]) -> set[str]:
    return {path for change in changes for path in (change.old_path, change.new_path) if path}
