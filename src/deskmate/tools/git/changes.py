"""`changes`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import NotFound
from deskmate.base.tasks import gather
from deskmate.text.wording import clip, count
from deskmate.tools.budget import TEXT_BUDGET, paged
from deskmate.tools.git.comparing import Comparer
from deskmate.tools.git.diff_text import FILE_HEADER, Diffs, DiffSection
from deskmate.tools.git.git import Paths
from deskmate.tools.git.items import Item, Items
from deskmate.tools.git.lines import commit_row
from deskmate.tools.git.review import Review
from deskmate.tools.git.status import WorkingTree, branch_lines, note_history, note_limits
from deskmate.tools.tool import Arguments, Offset, tool
from deskmate.vcs import history
from deskmate.vcs.diffs import Sides, compare
from deskmate.vcs.repository import Pathspec, Repositories
from deskmate.vcs.revisions import base_of, commit_of
from deskmate.vcs.status import Status

_COMMITS_READ = 2000
_COMMITS_ROOM = 4000
_FILES_ROOM = 5000
_PENDING_ROOM = 1500


class ChangesArguments(Arguments, frozen=True):
    base: Annotated[str, Meta(description="Default: the default branch")] = ""
    paths: Paths = ()
    offset: Offset = 0


@tool("read")
async def changes(
    arguments: ChangesArguments,
    repositories: Repositories,
    tree: WorkingTree,
    comparer: Comparer,
    items: Items,
    review: Review,
) -> str:
    """All of this branch's work since the merge base, for a PR description or review: commits, files, symbols, diff,
    uncommitted and unsaved work, errors."""
    selection = await repositories.select(arguments.paths)
    states = await tree.states(selection)
    (about, committed), (_, staged), (_, unstaged) = (
        await _committed(selection, states[0][1], arguments.base, items),
        *await gather(comparer.diffs(selection, "", staged) for staged in (True, False)),
    )
    pending = {
        "staged": await items.of(staged),
        "unstaged": await items.of(unstaged),
        "untracked": [item for part, status in states for item in items.untracked(part, status)],
        "unsaved in the editor": items.unsaved(selection),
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

    sources = review.sources(sections)
    symbols, errors = await gather([review.symbols(sources), review.errors(sources)])
    head += [line for section in sections for line in section.summary]
    head += [*([f"nothing {', '.join(empty)}"] if empty else []), *symbols, *errors]
    diffs = Diffs(sections)
    await diffs.fit(TEXT_BUDGET - sum(len(line) + 1 for line in head) - 40 * len(sections), items)
    body = [line for s in sections if (shown := diffs.of(s)) for line in (f"\ndiff, {s.title}:", *shown)]
    rest = [row for section in sections for row in section.overflow]
    return paged("\n".join([*head, *body, *diffs.footer(), *rest]), arguments.offset, FILE_HEADER)


async def _committed(selection: Pathspec, status: Status, given: str, items: Items) -> tuple[list[str], list[Item]]:
    repository, head = selection.repository, status.commit
    if not head:
        if given:
            await commit_of(repository, given)
        return [], []
    try:
        base = await base_of(repository, head, given)
    except NotFound as error:
        if given:
            raise
        return [f"commits are left out, since {error}; name the branch to compare with in `base`"], []
    note_history(repository)
    line = f"base {base.name}, merge base {base.fork[:9]}"
    if behind := await history.count_commits(repository, base.tip, f"^{head}"):
        line += f"; the base has {count(behind, 'newer commit')}, left out"
    commits = await history.log(selection, [head, f"^{base.tip}", f"^{base.fork}"], _COMMITS_READ + 1, bodies=True)
    diff = await compare(selection, Sides.commits(base.fork, head))
    note_limits([], diff.outside)
    return [line, *_commit_lines(commits, f"{base.name}..HEAD")], await items.of([diff])


def _commit_lines(commits: Sequence[history.Commit], span: str) -> list[str]:
    """Bodies go before commits do."""
    total = f"over {_COMMITS_READ} commits" if len(commits) > _COMMITS_READ else count(len(commits), "commit")
    rows = [f"  {commit_row(commit)}" for commit in commits]
    bodies = [f"\n    {clip(' '.join(commit.body.split()), 600)}" if commit.body else "" for commit in commits]
    if sum(map(len, rows + bodies)) <= _COMMITS_ROOM:
        return [total + ":" * bool(rows), *(row + body for row, body in zip(rows, bodies, strict=True))]
    room = _COMMITS_ROOM
    shown = [row for row in rows if (room := room - len(row)) >= 0]
    more = [f"  and older ones: `git` log with revision={span} and offset={len(shown)}"] * (len(shown) < len(rows))
    return [f"{total} (subjects only):", *shown, *more]
