"""`git diff` and `git show`."""

from collections.abc import Sequence

from deskmate.base.errors import NotFound, NotText
from deskmate.base.tasks import computed
from deskmate.text.wording import clip, count, some
from deskmate.tools.budget import LIST_BUDGET, room_after
from deskmate.tools.git.diff_text import Diffs, DiffSection
from deskmate.tools.git.status import WorkingTree, note_limits
from deskmate.tools.source import numbered
from deskmate.vcs import revisions
from deskmate.vcs.blobs import file_at, folder_at
from deskmate.vcs.changed_files import ChangedFiles
from deskmate.vcs.comparisons import commit_changes, differences
from deskmate.vcs.diffs import Sides
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Pathspec, Repositories

_MESSAGE_LIMIT = 6000


class Comparer:
    """Words diffs, commits and files at a revision."""

    def __init__(self, repositories: Repositories, items: ChangedFiles, tree: WorkingTree) -> None:
        self._repositories, self._items, self._tree = repositories, items, tree

    async def diff(self, selection: Pathspec, revision: str, staged: bool) -> str:
        diffs = await differences(self._repositories, selection, revision, staged)
        title = _title(diffs[0].sides, revision, staged)
        sections = [DiffSection(title, await self._items.of(diffs), LIST_BUDGET)]
        on_disk = not staged and not diffs[0].sides.new
        if on_disk:
            sections.append(
                DiffSection("unsaved in the editor, against the disk", await self._items.unsaved(selection), 2000)
            )
        note_limits([Pathspec(diff.repository) for diff in diffs if diff.records and on_disk], diffs[0].outside)
        if any(section.items for section in sections):
            return await _render([], sections, self._items)
        self._tree.check_known(selection)
        return f"{title}: no differences{await self._elsewhere(selection, staged) if not diffs[0].sides.new else ''}"

    async def show(self, selection: Pathspec, revision: str) -> str:
        commit, diff = await commit_changes(selection, revision)
        head = [f"commit {commit.id}", f"{commit.author}, {commit.time}"]
        if len(commit.parents) > 1:
            head.append(f"merge of {', '.join(p[:9] for p in commit.parents)}; compared with the first")
        head += ["", clip(f"{commit.subject}\n\n{commit.body}".strip(), _MESSAGE_LIMIT), ""]
        note_limits([], diff.outside)
        if len(selection.paths) == 1 and not diff.records:
            text = await self._file(selection, commit.id, revision, None)
            return "\n".join([*head, "This commit does not change it.", text])
        if len(selection.paths) == 1 and [r.path for r in diff.records if r.code != "D"] == [*selection.paths]:
            head.append(f"(for the whole file, revision={commit.short}:{printable(diff.names[0])})")
        return await _render(head, [DiffSection("changed", await self._items.of([diff]), LIST_BUDGET)], self._items)

    async def file(self, revision: str, path: str, lines: range | None = None) -> str:
        """With no revision, from the index."""
        selection = await self._repositories.select([path])
        commit = await revisions.commit_of(selection.repository, revision) if revision else None
        return await self._file(selection, commit, revision, lines)

    async def _file(self, selection: Pathspec, commit: str | None, revision: str, lines: range | None) -> str:
        repository, path = selection.repository, selection.pathspec[0]
        where = f"at {revision}" if commit else "in the index"
        try:
            document = await file_at(repository, commit, path)
        except (NotText, NotFound):
            if not commit or not (names := await folder_at(repository, commit, path)):
                raise
            return "\n".join([f"{repository.name(path)}/ {where} ({count(len(names), 'entry', 'entries')})", *names])
        whole = range(document.line_count)
        if not (shown := whole[lines.start : lines.stop] if lines else whole):
            return f"{document.name} {where} has {count(len(whole), 'line')}"
        head = f"{document.name} {where}, lines {shown.start + 1}-{shown.stop} of {len(whole)}"
        rows = await computed(len(document.text), lambda: numbered(map(document.masked.line, shown), shown.start))
        return "\n".join([head, *rows])

    async def _elsewhere(self, selection: Pathspec, staged: bool) -> str:
        """An empty diff is easily read as a clean tree."""
        states = await self._tree.states(selection)
        found = []
        for title in ("unstaged" if staged else "staged", "untracked"):
            paths = [p.repository.name(e.path) for p, state in states for e in state.sections[title] if p.holds(e.path)]
            found += [f"\n{title}: {some([printable(path) for path in paths], 5)}"] if paths else []
        return "".join(found)


def _title(sides: Sides, revision: str, staged: bool) -> str:
    if not revision:
        return "staged" if staged else "unstaged"
    if sides.new:
        return revision
    return f"{'the index' if staged else 'the working tree'} against {revision}"


async def _render(head: list[str], sections: Sequence[DiffSection], items: ChangedFiles) -> str:
    sections = [section for section in sections if section.items] or sections[:1]
    diffs = Diffs(sections)
    summaries = [row for section in sections for row in section.summary]
    await diffs.fit(room_after(head + summaries), items)
    lines = head + [line for section in sections for line in (*section.summary, *diffs.of(section))]
    return "\n".join([*lines, *diffs.footer(), *(row for section in sections for row in section.overflow)])
