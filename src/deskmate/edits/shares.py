"""What one language server checks for an edit: which files, and how it is asked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from deskmate.analysis.problems import Checkup, Problems
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.documents.plan import FileChange
from deskmate.documents.tree import Tree
from deskmate.edits.rehearsal import Rehearsal
from deskmate.index.finder import Finder
from deskmate.lsp.diagnostics import checks_whole_project
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.sync.barrier import Barrier
from deskmate.text.diffs import whole_lines
from deskmate.text.words import WORD

_FEW_FILES = 40  # for a server that has to be asked file by file
_NAMES = 12


@dataclass
class Share:
    """One server's share of a check."""

    server: LanguageServer
    changes: list[FileChange]
    others: set[str] | None = None  # the unchanged files to check. None for all.
    left_out: int = 0
    before: Checkup | None = None
    after: Checkup | None = None
    failure: str = ""

    @property
    def pending(self) -> bool:
        return not self.after and not self.failure


class ShareChecker:
    """Runs one server's share, before an edit and after it."""

    def __init__(
        self, policy: PathPolicy, tree: Tree, problems: Problems, barrier: Barrier, finder: Finder, rehearsal: Rehearsal
    ) -> None:
        self._policy, self._tree, self._problems = policy, tree, problems
        self._barrier, self._finder, self._rehearsal = barrier, finder, rehearsal
        self._known: dict[str, tuple[object, Checkup]] = {}  # each server's last whole check, and of what state

    async def before(self, share: Share, files: Sequence[FileChange], *, dry_run: bool) -> None:
        """`files` are all of the edit's. A rehearsal gives what comes after too."""
        files_come_or_go = any(change.old_path != change.new_path for change in share.changes)
        if dry_run and files_come_or_go and share.server.spec.checking.pulls_project:
            share.before, share.after = await self._rehearsal.run(share.server.spec, files)
        else:
            await self._choose_files(share)
            share.before = await self._check(share, after=False, real=True)

    async def after(self, share: Share, *, dry_run: bool) -> None:
        touched = {change.path for change in share.changes if not change.unsaved}
        if not dry_run and (unwatched := touched - self._tree.files_in(share.server.spec.languages)):
            await share.server.sync(Changes(changed=set(filter(os.path.exists, unwatched))))  # no event tells it
        share.after = await self._check(share, after=True, real=not dry_run)

    async def _check(self, share: Share, *, after: bool, real: bool) -> Checkup:
        server = share.server
        paths = {path for change in share.changes if (path := change.new_path if after else change.old_path)}
        paths = {path for path in paths if self._tree.language_of(path) in (*server.spec.languages, "")}
        if share.others is not None:
            return await self._problems.by_server({server: files} if (files := paths | share.others) else {})
        state = (self._barrier.generation, await server.ready())
        known = self._known.get(server.spec.id)
        whole = known[1] if real and known and known[0] == state else await self._problems.by_server({server: None})
        if real and not whole.unchecked:
            self._known[server.spec.id] = (state, whole)
        # A project-wide check is silent about a file that the server leaves out, such as one that git ignores.
        unseen = paths - {problem.path for problem in whole.problems}
        if not unseen or len(unseen) > _FEW_FILES:
            return whole
        extra = await self._problems.by_server({server: unseen})
        return Checkup(whole.problems + extra.problems, whole.checked, whole.unchecked | extra.unchecked)

    async def _choose_files(self, share: Share) -> None:
        """Where the project cannot be checked in one go: all its files if they are few, else the likeliest."""
        if await checks_whole_project(share.server):
            return
        languages = share.server.spec.languages
        touched = {path for change in share.changes for path in (change.old_path, change.new_path)}
        others = self._tree.files_in(languages) - self._tree.links.keys() - touched
        others = {path for path in others if not self._policy.denial(path)}
        share.others = others
        if len(others) > _FEW_FILES:
            scores: dict[str, float] = {}
            for documents, _ in await gather(self._finder.mentioning(n, languages) for n in _names(share.changes)):
                for path in others.intersection(document.path for document in documents):
                    scores[path] = scores.get(path, 0) + 1 / len(documents)
            share.others = set(sorted(scores, key=lambda path: (-scores[path], path))[:_FEW_FILES])
            share.left_out = len(others) - len(share.others)


def _names(changes: list[FileChange]) -> list[str]:
    """Words that a file would hold if the edit could break it: the names of the files, and those on changed lines."""
    names = [os.path.splitext(os.path.basename(change.old_path or change.path))[0] for change in changes[:4]]
    for change in changes:
        lines = whole_lines(change.before or "")
        names += (word for hunk in change.hunks[:_NAMES] for n in hunk.old[:3] for word in WORD.findall(lines[n]))
    return [name for name in dict.fromkeys(names) if len(name) > 2][:_NAMES]
