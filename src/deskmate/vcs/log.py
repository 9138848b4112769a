"""The commits that changed a repository, some files or some lines."""

import os
from typing import NamedTuple

from deskmate.base.errors import BadInput
from deskmate.vcs import history, revisions
from deskmate.vcs.command import GitFailed
from deskmate.vcs.history import Commit
from deskmate.vcs.line_history import FileLines, LineHistory
from deskmate.vcs.repository import Pathspec


class Log(NamedTuple):
    """The newest commits, up to a limit."""

    commits: list[Commit]
    total: int | None  # None if there are more, and counting them would be slow
    symmetric: bool = False  # both sides of a range with three dots
    never_tracked: bool = False  # no commit at all has these paths, in or outside the range


async def read_log(target: FileLines, revision: str, limit: int, lines: LineHistory) -> Log | None:
    """None if the branch has no commits yet."""
    if revision:
        return await _log(target, revision, limit, lines)
    repository = target.repository
    if not target.pathspec.paths:  # the commonest question, which needs no id and so one process less
        try:
            commits = await history.log(target.pathspec, ["HEAD"], limit + 1)
        except GitFailed:
            if await revisions.find_commit(repository, "HEAD"):
                raise
            return None
        walk = [commits[0].id] if commits else []
        return Log(commits[:limit], await _total(target.pathspec, commits, limit, walk))
    return await _log(target, "HEAD", limit, lines) if await revisions.find_commit(repository, "HEAD") else None


async def _log(target: FileLines, revision: str, limit: int, lines: LineHistory) -> Log:
    repository, pathspec = target.repository, target.pathspec
    span = await revisions.range_of(repository, revision)
    tip = span.new if span else await revisions.commit_of(repository, revision)
    symmetric = bool(span and span.symmetric)
    walk, tips = [tip], [tip]
    if span:
        walk = [f"{span.old}...{tip}"] if symmetric else [tip, f"^{span.old}"]
        tips.append(span.old)
    if target.lines and symmetric:
        raise BadInput("lines can be followed from one commit only; use two dots, as in main..HEAD")
    if target.lines:
        commits = await lines.log(target, tip, walk, limit + 1)
    else:
        commits = await _log_of_paths(pathspec, tip, walk, limit + 1)
    never_tracked = not commits and not target.lines and not await history.log(pathspec, tips, 1)
    return Log(commits[:limit], await _total(pathspec, commits, limit, walk), symmetric, never_tracked)


async def _log_of_paths(pathspec: Pathspec, tip: str, walk: list[str], limit: int) -> list[Commit]:
    """One file is followed across renames, also one that is only staged."""
    repository, paths = pathspec
    follow = len(paths) == 1 and not os.path.isdir(repository.absolute(paths[0]))
    commits = await history.log(pathspec, walk, limit, follow=follow)
    if commits or not follow:
        return commits
    former = await history.former_path(repository, tip, paths[0])
    return await history.log(Pathspec(repository, (former,)), walk, limit, follow=True)


async def _total(pathspec: Pathspec, commits: list[Commit], limit: int, walk: list[str]) -> int | None:
    if len(commits) <= limit:
        return len(commits)
    return await history.count_commits(pathspec.repository, *walk) if pathspec.pathspec == (".",) else None
