"""`git diff` and `git show`."""

from collections.abc import Sequence

from deskmate.base.errors import BadInput, NotFound, NotText
from deskmate.base.tasks import gather
from deskmate.settings.source import Root
from deskmate.text.wording import clip, count, some
from deskmate.tools.budget import LIST_BUDGET, TEXT_BUDGET
from deskmate.tools.git.diff_text import Diffs, DiffSection
from deskmate.tools.git.items import Items
from deskmate.tools.git.status import WorkingTree, note_limits
from deskmate.tools.source import numbered
from deskmate.vcs import history, revisions
from deskmate.vcs.blobs import file_at, folder_at
from deskmate.vcs.diffs import Diff, Sides, compare
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Pathspec, Repositories

_MESSAGE_LIMIT = 6000


async def staged_changes(selection: Pathspec) -> Diff:
    repository = selection.repository
    return await compare(
        selection, Sides.staged(await revisions.find_commit(repository, "HEAD") or repository.empty_tree)
    )


class Comparer:
    def __init__(self, root: Root, repositories: Repositories, items: Items, tree: WorkingTree) -> None:
        self._root, self._repositories, self._items, self._tree = root, repositories, items, tree

    async def diffs(self, selection: Pathspec, revision: str, staged: bool) -> tuple[str, list[Diff]]:
        """What is compared, in words, and how it differs: in the repository, then in any submodules."""
        repository = selection.repository
        if revision and (span := await revisions.range_of(repository, revision)):
            if staged:
                raise BadInput("`staged` compares the index with one commit, so it takes no range")
            old = await revisions.fork_point(repository, span.old, span.new) if span.symmetric else span.old
            return revision, [await compare(selection, Sides.commits(old, span.new))]
        inner = (await self._repositories.with_submodules(selection))[1:]
        if revision:
            old = await revisions.commit_of(repository, revision)
            own = await compare(selection, Sides.staged(old) if staged else Sides.working(old))
            title = f"{'the index' if staged else 'the working tree'} against {revision}"
            if not staged:
                heads = [await revisions.find_commit(part.repository, "HEAD") for part in inner]
                return title, [own, *await gather(map(compare, inner, map(Sides.working, heads)))]
            return title, [own, *await gather(map(staged_changes, inner))]
        if staged:
            return "staged", await gather(map(staged_changes, [selection, *inner]))
        return "unstaged", await gather(compare(part, Sides.working()) for part in [selection, *inner])

    async def diff(self, selection: Pathspec, revision: str, staged: bool) -> str:
        title, diffs = await self.diffs(selection, revision, staged)
        sections = [DiffSection(title, await self._items.of(diffs), LIST_BUDGET)]
        on_disk = not staged and not diffs[0].sides.new
        if on_disk:
            sections.append(
                DiffSection("unsaved in the editor, against the disk", self._items.unsaved(selection), 2000)
            )
        note_limits([Pathspec(diff.repository) for diff in diffs if diff.records and on_disk], diffs[0].outside)
        if any(section.items for section in sections):
            return await _render([], sections, self._items)
        self._tree.check_known(selection)
        return f"{title}: no differences{await self._elsewhere(selection, staged) if not diffs[0].sides.new else ''}"

    async def show(self, selection: Pathspec, revision: str) -> str:
        repository = selection.repository
        if await revisions.range_of(repository, revision):
            raise BadInput("`show` takes one commit; `diff` and `log` take a range")
        commit = await history.describe(repository, await revisions.commit_of(repository, revision))
        head = [f"commit {commit.id}", f"{commit.author}, {commit.time}"]
        if len(commit.parents) > 1:
            head.append(f"merge of {', '.join(p[:9] for p in commit.parents)}; compared with the first")
        head += ["", clip(f"{commit.subject}\n\n{commit.body}".strip(), _MESSAGE_LIMIT), ""]
        parent = commit.parents[0] if commit.parents else repository.empty_tree
        diff = await compare(selection, Sides.commits(parent, commit.id))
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
        return "\n".join([head, *numbered(map(document.line, shown), shown.start)])

    async def _elsewhere(self, selection: Pathspec, staged: bool) -> str:
        """An empty diff is easily read as a clean tree."""
        states = await self._tree.states(selection)
        found = []
        for title in ("unstaged" if staged else "staged", "untracked"):
            paths = [p.repository.name(e.path) for p, state in states for e in state.sections[title] if p.holds(e.path)]
            found += [f"\n{title}: {some([printable(path) for path in paths], 5)}"] if paths else []
        return "".join(found)


async def _render(head: list[str], sections: Sequence[DiffSection], items: Items) -> str:
    sections = [section for section in sections if section.items] or sections[:1]
    diffs = Diffs(sections)
    summaries = [row for section in sections for row in section.summary]
    await diffs.fit(TEXT_BUDGET - sum(len(line) + 1 for line in head + summaries), items)
    lines = head + [line for section in sections for line in (*section.summary, *diffs.of(section))]
    return "\n".join([*lines, *diffs.footer(), *(row for section in sections for row in section.overflow)])
