"""`changes`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from deskmate.base.tasks import gather
from deskmate.text.wording import clip, count
from deskmate.tools.budget import leading, paged, room_after
from deskmate.tools.git.changed_tests import ChangedTests
from deskmate.tools.git.diff_text import FILE_HEADER, Diffs, DiffSection
from deskmate.tools.git.git import Paths
from deskmate.tools.git.lines import commit_row
from deskmate.tools.git.review import ChangedErrors, ChangedSources, ChangedSymbols
from deskmate.tools.git.status import WorkingTree, branch_lines, note_history, note_limits
from deskmate.tools.tool import Arguments, Offset, tool
from deskmate.vcs import history
from deskmate.vcs.changed_files import ChangedFile, ChangedFiles
from deskmate.vcs.comparisons import NoBase, branch_work, differences
from deskmate.vcs.repository import Pathspec, Repositories
from deskmate.vcs.revisions import commit_of
from deskmate.vcs.status import Status

_COMMITS_READ = 2000
_COMMITS_ROOM = 4000
_FILES_ROOM = 5000
_PENDING_ROOM = 1500


class ChangesArguments(Arguments, frozen=True):
    """The arguments of `changes`."""

    base: Annotated[str, Meta(description="Default: the default branch")] = ""
    paths: Paths = ()
    offset: Offset = 0


@tool("read")
async def changes(
    arguments: ChangesArguments,
    repositories: Repositories,
    tree: WorkingTree,
    items: ChangedFiles,
    changed_sources: ChangedSources,
    changed_symbols: ChangedSymbols,
    changed_errors: ChangedErrors,
    changed_tests: ChangedTests,
) -> str:
    """All of this branch's work since the merge base, for a PR description or review: commits, files, symbols, diff,
    uncommitted and unsaved work, errors, tests to run."""
    selection = await repositories.select(arguments.paths)
    states = await tree.states(selection)
    about, committed = await _committed(selection, states[0][1], arguments.base, items)
    staged, unstaged = await gather(differences(repositories, selection, "", staged) for staged in (True, False))
    pending = {
        "staged": await items.of(staged),
        "unstaged": await items.of(unstaged),
        "untracked": [item for part, status in states for item in await items.untracked(part, status)],
        "unsaved in the editor": await items.unsaved(selection),
    }
    sections = [DiffSection("committed", committed, _FILES_ROOM)]
    sections += (DiffSection(title, found, _PENDING_ROOM) for title, found in pending.items())
    empty = [section.title for section in sections if not section.items]
    sections = [section for section in sections if section.items]
    note_limits([part for part, status in states if status.unstaged], states[0][1].outside)
    head = [*branch_lines(states[0][1]), *about]
    if not sections:
        tree.check_known(selection)
        return "\n".join([*head, "no changes"])

    sources = changed_sources.among(sections)
    symbols, errors, tests = await gather(
        part.describe(sources) for part in (changed_symbols, changed_errors, changed_tests)
    )
    head += [line for section in sections for line in section.summary]
    head += [*([f"nothing {', '.join(empty)}"] if empty else []), *symbols, *tests, *errors]
    diffs = Diffs(sections)
    await diffs.fit(room_after(head) - 40 * len(sections), items)
    body = [line for s in sections if (shown := diffs.of(s)) for line in (f"\ndiff, {s.title}:", *shown)]
    rest = [row for section in sections for row in section.overflow]
    return paged("\n".join([*head, *body, *diffs.footer(), *rest]), arguments.offset, FILE_HEADER)


async def _committed(
    selection: Pathspec, status: Status, given: str, items: ChangedFiles
) -> tuple[list[str], list[ChangedFile]]:
    repository, head = selection.repository, status.commit
    if not head:
        if given:
            await commit_of(repository, given)
        return [], []
    try:
        base, behind, commits, diff = await branch_work(selection, head, given, _COMMITS_READ + 1)
    except NoBase as error:
        return [f"commits are left out, since {error}; name the branch to compare with in `base`"], []
    note_history(repository)
    note_limits([], diff.outside)
    line = f"base {base.name}, merge base {base.fork[:9]}"
    if behind:
        line += f"; the base has {count(behind, 'newer commit')}, left out"
    return [line, *_commit_lines(commits, f"{base.name}..HEAD")], await items.of([diff])


def _commit_lines(commits: Sequence[history.Commit], span: str) -> list[str]:
    """Bodies go before commits do."""
    total = f"over {_COMMITS_READ} commits" if len(commits) > _COMMITS_READ else count(len(commits), "commit")
    rows = [f"  {commit_row(commit)}" for commit in commits]
    bodies = [f"\n    {clip(' '.join(commit.body.split()), 600)}" if commit.body else "" for commit in commits]
    if not rows:
        return [total]
    full = [row + body for row, body in zip(rows, bodies, strict=True)]
    if room_after(full, _COMMITS_ROOM) >= 0:
        return [f"{total}:", *full]

    def older(left_out: int) -> str:
        return f"  and older ones: `git` log with revision={span} and offset={len(rows) - left_out}"

    return [f"{total} (subjects only):", *leading(rows, len(rows), _COMMITS_ROOM, older)]
