"""`git status`, as answers word it."""

import os
from collections.abc import Iterable

from deskmate.base.activity import remark
from deskmate.base.errors import NotFound
from deskmate.documents.overlays import Overlays
from deskmate.settings.source import Root
from deskmate.text.wording import count
from deskmate.tools.git.diff_text import file_row
from deskmate.vcs.changed_files import ChangedFiles
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Pathspec, Repositories, Repository
from deskmate.vcs.status import Status, Statuses


def branch_lines(status: Status) -> list[str]:
    if not status.commit:
        line = f"branch {status.branch}, no commits yet"
    elif not status.branch:
        line = f"detached HEAD at {status.commit[:9]}"
    else:
        line = f"branch {status.branch} at {status.commit[:9]}"
        if not status.upstream:
            line += ", no upstream"
        elif status.divergence:
            line += f", upstream {status.upstream}: ahead {status.divergence[0]}, behind {status.divergence[1]}"
        else:
            line += f", upstream {status.upstream} is gone"
    return [line, *([f"{status.operation} in progress"] if status.operation else [])]


def note_limits(selections: Iterable[Pathspec], outside: int = 0) -> None:
    """For an answer that found changes in a working tree."""
    if filters := sorted({name for selection in selections for name in selection.repository.layout.filters}):
        remark(
            f"filters that the repository's config names ({', '.join(filters)}) were not run, "
            "so a file that uses one may show as modified when it is not"
        )
    if outside:
        remark(f"{count(outside, 'more changed file')} outside the workspace, not shown")


def note_history(repository: Repository) -> None:
    """For an answer that was drawn from commits."""
    if repository.nested:
        remark(f"{repository.name('')} is a repository of its own, so revisions and branches here are its own")
    if repository.shallow:
        remark("this is a shallow clone, so older commits are missing and the oldest seems to have added everything")


class WorkingTree:
    """Words the status of a repository and its submodules."""

    def __init__(
        self, root: Root, repositories: Repositories, statuses: Statuses, items: ChangedFiles, overlays: Overlays
    ) -> None:
        self._root, self._repositories, self._statuses, self._items = root, repositories, statuses, items
        self._overlays = overlays

    async def states(self, selection: Pathspec) -> list[tuple[Pathspec, Status]]:
        """The selection's own first, then those of the submodules in it."""
        parts = await self._repositories.with_submodules(selection)
        return [(part, await self._statuses.of(part.repository)) for part in parts]

    async def describe(self, selection: Pathspec) -> tuple[str, list[str]]:
        """The head of the answer, and its list."""
        states = await self.states(selection)
        status, lines = states[0][1], []
        for title in status.sections:
            rows = [row for part, state in states for row in _rows(part, state, title)]
            lines += [f"{title} ({len(rows)}):", *rows] if rows else []
        if unsaved := [printable(self._root.relative(path)) for path in self._items.unsaved_paths(selection)]:
            lines += [f"unsaved in the editor ({len(unsaved)}):", *(f"  {name}" for name in unsaved)]
        changed = [part for part, state in states if state.unstaged]
        note_limits(changed, 0 if selection.paths else status.outside)
        head = branch_lines(status)
        if status.stashes:
            head.append(count(status.stashes, "stash", "stashes"))
        if selection.repository.nested:
            head[0] = f"in {selection.repository.name('')}: {head[0]}"
        if not lines:
            self.check_known(selection)
            head.append("no changes in these paths" if selection.paths else "clean: no changes")
        return "\n".join(head), lines

    def check_known(self, selection: Pathspec) -> None:
        """Before saying that nothing changed, which would also be true of a misspelt name."""
        for path in map(selection.repository.absolute, selection.paths):
            if path != self._root.path and not self._overlays.exists(path):
                magic = "; paths are literal, not globs" if "*" in os.path.basename(path) else ""
                raise NotFound(f"{self._root.relative(path)}: no such file, and no change to one of that name{magic}")


def _rows(selection: Pathspec, status: Status, title: str) -> Iterable[str]:
    repository = selection.repository
    place = f"[in submodule {repository.name('')}]" if repository.nested else ""
    for path, code, origin in status.sections[title]:
        if selection.holds(path) or (origin and selection.holds(origin)):
            denied = "[denied]" if repository.denied(path) else ""
            yield file_row(code, repository.name(path), origin and repository.name(origin), denied, place)
