"""Creating a branch, and switching to one."""

from deskmate.base.errors import BadInput, NotFound
from deskmate.text.wording import some
from deskmate.vcs import history
from deskmate.vcs.checkout import CheckoutPlan, changed_paths
from deskmate.vcs.repository import Repository
from deskmate.vcs.revisions import commit_of, find_commit
from deskmate.vcs.writing import GitWriter


class Branches:
    """Neither forces nor resets a branch."""

    def __init__(self, writer: GitWriter) -> None:
        self._writer = writer

    async def create(self, repository: Repository, name: str) -> str:
        """At HEAD, whose id is returned."""
        await _check_name(repository, name)
        head = await commit_of(repository, "HEAD")
        await self._writer.run(repository, "branch", "--no-track", "--", name, head)
        return head

    async def plan_switch(self, repository: Repository, name: str) -> CheckoutPlan:
        """To a local branch, or to a new one from the one remote branch of that name."""
        await _check_name(repository, name)
        found = await history.branches(repository)
        local = [branch.name for branch in found if not branch.remote]
        remote = [branch.name for branch in found if branch.remote and branch.name.partition("/")[2] == name]
        if name not in local and len(remote) != 1:
            listing = some(local, 10) or "none yet"
            raise NotFound(f"no one branch is named {name}; `branch` creates it. The local branches: {listing}")
        ref = f"refs/heads/{name}" if name in local else f"refs/remotes/{remote[0]}"
        head = await find_commit(repository, "HEAD") or repository.empty_tree
        paths = await changed_paths(repository, "diff-tree", head, ref)
        options = ("-q", "--guess", "--no-overwrite-ignore", "--no-recurse-submodules")
        return CheckoutPlan(sorted(paths), lambda: self._writer.run(repository, "switch", *options, name), name)


async def _check_name(repository: Repository, name: str) -> None:
    plain = name not in ("", "HEAD", "@") and not name.startswith("-") and "\0" not in name and len(name) < 1000
    if not plain or await repository.answer("check-ref-format", f"refs/heads/{name}") is None:
        raise BadInput("`name` must be a branch's name, such as fix/login; it cannot start with a dash or hold a space")
