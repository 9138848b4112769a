"""Stashing changes, and restoring them."""

import os
import re

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, NotFound, Refused
from deskmate.text.wording import some
from deskmate.vcs import history
from deskmate.vcs.checkout import Checkout, CheckoutPlan, changed_paths
from deskmate.vcs.command import GitFailed
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.revisions import find_commit
from deskmate.vcs.status import Statuses, paths_in
from deskmate.vcs.unrecorded import check_nothing_in_the_way
from deskmate.vcs.writing import GitWriter, pathspecs

_NUMBERED = re.compile(r"(?:stash@\{)?(\d{1,6})\}?")


class Stashes:
    """Plans `git stash push` and `git stash pop`."""

    def __init__(self, statuses: Statuses, writer: GitWriter, checkout: Checkout) -> None:
        self._statuses, self._writer, self._checkout = statuses, writer, checkout

    async def plan_push(self, pathspec: Pathspec, message: str, *, untracked: bool) -> CheckoutPlan:
        if "\0" in message:
            raise BadInput("a message cannot hold a NUL")
        repository, status = pathspec.repository, await self._statuses.of(pathspec.repository)
        if status.conflicts:
            conflicts = repository.names([entry.path for entry in status.conflicts])
            raise Refused(f"git cannot stash during a conflict; resolve and `add` these first: {conflicts}")
        new = paths_in(pathspec, status.untracked) if untracked else []
        changed = paths_in(pathspec, status.staged + status.unstaged) + new
        unwatched = await _unwatched(repository)
        denied = [path for path in changed if not self._checkout.may_write(repository, path)]
        marked = [path for path in changed if path in unwatched]
        if not (paths := sorted({*changed} - {*denied, *marked})):
            raise Refused("there is nothing to stash; untracked files are stashed only when `paths` names them")
        if denied:
            remark(f"denied, and so left as they are: {repository.names(denied)}")
        if marked:
            remark(f"marked assume-unchanged or skip-worktree, and so left as they are: {repository.names(marked)}")
        await check_nothing_in_the_way(repository, paths, kept=paths)
        options = ["-q"]
        if new:
            options.append("--include-untracked")
        if message:
            options.append(f"--message={message}")
        # Without paths git resets every file, also one whose change it was told not to see and so has not stashed.
        if denied or unwatched or pathspec.pathspec != (".",):
            options += ["--", *pathspecs(pathspec.pathspec), *pathspecs(denied + marked, exclude=True)]
        return CheckoutPlan(paths, lambda: self._push(repository, options), "stash@{0}")

    async def plan_pop(self, repository: Repository, name: str) -> CheckoutPlan:
        status = await self._statuses.of(repository)
        messages = await history.stashes(repository)
        number = _named(name, messages) if name else _newest_here(repository, status.branch, messages)
        entry = f"stash@{{{number}}}"
        # A stash of some paths records all of the index, and what is still staged that way is not written.
        stashed, differing = set[str](), set[str]()
        for side in (entry, f"{entry}^2"):
            stashed |= await changed_paths(repository, "diff-tree", f"{entry}^1", side)
            differing |= await changed_paths(repository, "diff-index", "--cached", side)
        paths = stashed & differing
        if new := await find_commit(repository, f"{entry}^3"):
            paths.update(fields(await repository.read("ls-tree", "-r", "--name-only", "-z", new)))
        await check_nothing_in_the_way(repository, paths)
        options = [] if status.staged else ["--index"]  # git cannot restore what was staged onto other staged work
        return CheckoutPlan(sorted(paths), lambda: self._pop(repository, entry, options), entry)

    async def _push(self, repository: Repository, options: list[str]) -> str:
        before = len(await history.stashes(repository))
        output = await self._writer.run(repository, "stash", "push", *options)
        if len(await history.stashes(repository)) == before:
            raise Refused("git found nothing to stash")
        return output

    async def _pop(self, repository: Repository, entry: str, options: list[str]) -> str:
        try:
            return await self._writer.run(repository, "stash", "pop", "-q", *options, entry)
        except GitFailed as error:
            if options and "without --index" in str(error):
                return await self._pop(repository, entry, [])
            conflicts = [conflict.path for conflict in (await self._statuses.of(repository)).conflicts]
            raise GitFailed(f"{error}\nconflicts to resolve: {repository.names(conflicts) or 'none'}") from None


async def _unwatched(repository: Repository) -> set[str]:
    """The files on disk that are marked assume-unchanged (a small letter) or skip-worktree (S)."""
    records = fields(await repository.read("ls-files", "-v", "-z"))
    marked = (record[2:] for record in records if record[0].islower() or record[0] == "S")
    return {path for path in marked if os.path.lexists(repository.absolute(path))}


def _named(name: str, messages: list[str]) -> int:
    if (found := _NUMBERED.fullmatch(name)) and int(found[1]) < len(messages):
        return int(found[1])
    for number, message in enumerate(messages):
        if not found and message.partition(": ")[2] == name:
            return number
    raise _no_stash("there is no such stash", messages)


def _newest_here(repository: Repository, branch: str | None, messages: list[str]) -> int:
    """All worktrees share one list of stashes, and only the branch that git writes in the message tells whose."""
    folder = os.path.join(repository.layout.common_dir, "worktrees")
    if messages and not (os.path.isdir(folder) and os.listdir(folder)):
        return 0
    for number, message in enumerate(messages):
        if branch and message.startswith((f"WIP on {branch}: ", f"On {branch}: ")):
            return number
    raise _no_stash("no stash was made on this branch, and the others may be another worktree's", messages)


def _no_stash(reason: str, messages: list[str]) -> NotFound:
    listing = some([f"stash@{{{number}}}: {message}" for number, message in enumerate(messages)], 10, "\n")
    return NotFound(f"{reason}; choose from\n{listing}" if messages else "there is no stash")
