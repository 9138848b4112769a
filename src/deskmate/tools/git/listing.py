"""`git log` and `git branches`."""

from deskmate.text.wording import clip, count
from deskmate.tools.budget import listed
from deskmate.tools.git.lines import commit_row
from deskmate.tools.git.status import WorkingTree
from deskmate.vcs import history
from deskmate.vcs.history import Branch
from deskmate.vcs.line_history import FileLines, LineHistory
from deskmate.vcs.log import read_log
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Repository

_COUNTED = 2000  # commits past the offset; counting a long history for one file takes seconds


async def log(target: FileLines, revision: str, offset: int, lines: LineHistory, tree: WorkingTree) -> str:
    limit = offset + _COUNTED
    if not (found := await read_log(target, revision, limit, lines)):
        return "no commits yet"
    if found.never_tracked:
        tree.check_known(target.pathspec)
    total = f"over {limit} commits" if found.total is None else count(found.total, "commit")
    head = f"{total} in {revision or 'HEAD'}"
    if subject := _subject(target):
        head += f" that changed {clip(subject, 300)}"
    if found.symmetric:
        head += f" (both sides; {revision.replace('...', '..')} gives the second alone)"
    rows = [commit_row(commit) for commit in found.commits]
    rows += [""] * ((found.total or limit) - len(rows) if rows else 0)  # no page reaches the rows that were not read
    page = listed(head, rows, offset)
    return page.replace(f" of {limit}; go on", f" of over {limit}; go on") if found.total is None else page


def _subject(target: FileLines) -> str:
    names = ", ".join(map(target.repository.name, target.pathspec.paths))
    return target.symbol or (f"{names}:{target.lines.start + 1}-{target.lines.stop}" if target.lines else names)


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
