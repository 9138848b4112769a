"""The comparisons that clients ask for, in terms of revisions and the index."""

from typing import NamedTuple

from deskmate.base.errors import BadInput, NotFound
from deskmate.base.tasks import gather
from deskmate.vcs import history, revisions
from deskmate.vcs.diffs import Diff, Sides, compare
from deskmate.vcs.history import Commit
from deskmate.vcs.repository import Pathspec, Repositories
from deskmate.vcs.revisions import Base


class BranchWork(NamedTuple):
    """What a branch has committed since it left its base."""

    base: Base
    behind: int  # the base's newer commits
    commits: list[Commit]
    diff: Diff


class NoBase(NotFound):
    """No base was named, and none could be found."""


async def differences(repositories: Repositories, pathspec: Pathspec, revision: str, staged: bool) -> list[Diff]:
    """As `git diff` takes these arguments: in the repository, then in any submodules."""
    repository = pathspec.repository
    if revision and (span := await revisions.range_of(repository, revision)):
        if staged:
            raise BadInput("`staged` compares the index with one commit, so it takes no range")
        old = await revisions.fork_point(repository, span.old, span.new) if span.symmetric else span.old
        return [await compare(pathspec, Sides.commits(old, span.new))]
    submodules = (await repositories.with_submodules(pathspec))[1:]
    if not revision:
        return await gather(map(_staged if staged else _unstaged, [pathspec, *submodules]))
    old = await revisions.commit_of(repository, revision)
    own = await compare(pathspec, Sides.staged(old) if staged else Sides.working(old))
    return [own, *await gather(map(_staged if staged else _uncommitted, submodules))]


async def commit_changes(pathspec: Pathspec, revision: str) -> tuple[Commit, Diff]:
    """A commit, against its first parent."""
    repository = pathspec.repository
    if await revisions.range_of(repository, revision):
        raise BadInput("`show` takes one commit; `diff` and `log` take a range")
    commit = await history.describe(repository, await revisions.commit_of(repository, revision))
    parent = commit.parents[0] if commit.parents else repository.empty_tree
    return commit, await compare(pathspec, Sides.commits(parent, commit.id))


async def branch_work(pathspec: Pathspec, head: str, base_name: str, limit: int) -> BranchWork:
    """Without `base_name`, the base is the default branch. At most `limit` commits are read."""
    repository = pathspec.repository
    try:
        base = await revisions.base_of(repository, head, base_name)
    except NotFound as error:
        if base_name:
            raise
        raise NoBase(str(error)) from None
    behind = await history.count_commits(repository, base.tip, f"^{head}")
    commits = await history.log(pathspec, [head, f"^{base.tip}", f"^{base.fork}"], limit, bodies=True)
    return BranchWork(base, behind, commits, await compare(pathspec, Sides.commits(base.fork, head)))


async def _staged(pathspec: Pathspec) -> Diff:
    head = await revisions.find_commit(pathspec.repository, "HEAD")
    return await compare(pathspec, Sides.staged(head or pathspec.repository.empty_tree))


async def _unstaged(pathspec: Pathspec) -> Diff:
    return await compare(pathspec, Sides.working())


async def _uncommitted(pathspec: Pathspec) -> Diff:
    return await compare(pathspec, Sides.working(await revisions.find_commit(pathspec.repository, "HEAD")))
