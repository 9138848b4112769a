"""`git log` and `git branches`."""

import os

from deskmate.base.errors import BadInput
from deskmate.text.wording import clip, count
from deskmate.tools.budget import listed
from deskmate.tools.git.lines import LineHistory, Passage, commit_row
from deskmate.tools.git.status import WorkingTree
from deskmate.vcs import history, revisions
from deskmate.vcs.history import Branch
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Repository

_COUNTED = 2000  # commits past the offset; counting a long history for one file takes seconds


async def log(passage: Passage, revision: str, offset: int, lines: LineHistory, tree: WorkingTree) -> str:
    repository, selection = passage.repository, passage.selection
    span = await revisions.range_of(repository, revision)
    if not revision and not await revisions.find_commit(repository, "HEAD"):
        return "no commits yet"
    tip = span.new if span else await revisions.commit_of(repository, revision or "HEAD")
    walk = [tip] if not span else [f"{span.old}...{tip}"] if span.symmetric else [tip, f"^{span.old}"]
    limit, subject = offset + _COUNTED, passage.symbol or ", ".join(map(repository.name, selection.paths))
    if passage.lines:
        if span and span.symmetric:
            raise BadInput("lines can be followed from one commit only; use two dots, as in main..HEAD")
        subject = passage.symbol or f"{subject}:{passage.lines.start + 1}-{passage.lines.stop}"
        commits = await lines.log(passage, tip, walk, limit + 1)
    else:
        follow = len(selection.paths) == 1 and not os.path.isdir(repository.absolute(passage.path))
        commits = await history.log(selection, walk, limit + 1, follow=follow)
        if follow and not commits:
            before = selection._replace(paths=(await history.former_path(repository, tip, passage.path),))
            commits = await history.log(before, walk, limit + 1, follow=True)
        if not commits and not await history.log(selection, [tip, *([span.old] if span else [])], 1):
            tree.check_known(selection)
    rows, over = [commit_row(commit) for commit in commits[:limit]], len(commits) > limit
    if over and selection.pathspec == (".",):  # no page reaches the rows that were not read
        rows, over = rows + [""] * (await history.count_commits(repository, *walk) - limit), False
    total = "over " * over + count(len(rows), "commit")
    head = f"{total} in {revision or 'HEAD'}" + (f" that changed {clip(subject, 300)}" if subject else "")
    if span and span.symmetric:
        head += f" (both sides; {revision.replace('...', '..')} gives the second alone)"
    page = listed(head, rows, offset)
    return page.replace(f" of {limit}; go on", f" of over {limit}; go on") if over else page


async def branches(repository: Repository, offset: int) -> str:
    found = sorted(await history.branches(repository), key=lambda branch: (branch.remote, not branch.current))
    current, remote = await history.current_branch(repository), sum(branch.remote for branch in found)
    where = f"on {current}" if current else "detached HEAD"
    if current and not any(branch.current for branch in found):
        where += ", which has no commits yet"
    stashes = [f"stash@{{{index}}}: {clip(text, 200)}" for index, text in enumerate(await history.stashes(repository))]
    head = f"{where}; {count(len(found) - remote, 'local branch', 'local branches')}, {remote} remote"
    return listed(head, [*map(_branch_row, found), *stashes], offset)


def _branch_row(branch: Branch) -> str:
    facts = [f"{branch.upstream}: {branch.track or 'in step'}"] if branch.upstream else []
    facts += [f"checked out in {printable(branch.worktree)}"] if branch.worktree and not branch.current else []
    about = f" [{'; '.join(facts)}]" if facts else ""
    return (
        f"{'*' if branch.current else ' '} {branch.name} {branch.short} {branch.date}{about} {clip(branch.subject, 80)}"
    )
