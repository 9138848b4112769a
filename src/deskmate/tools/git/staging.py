"""`git_write` add, unstage, commit and branch: the ops that leave the working tree alone."""

import os

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Denied, NotFound, Refused
from deskmate.settings.source import Root
from deskmate.text.wording import count, some
from deskmate.tools.git.items import Items
from deskmate.tools.git.status import WorkingTree
from deskmate.vcs import history
from deskmate.vcs.command import GitFailed
from deskmate.vcs.names import printable
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.revisions import commit_of, find_commit
from deskmate.vcs.status import StatusEntry, Statuses
from deskmate.vcs.writing import GitWriter, null_separated, pathspecs

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def named(repository: Repository, paths: list[str]) -> str:
    return some([printable(repository.name(path)) for path in paths], 8)


def paths_in(selection: Pathspec, entries: list[StatusEntry]) -> list[str]:
    """Both sides of a rename, each if it is selected."""
    paths = (path for entry in entries for path in (entry.origin * (entry.code == "R"), entry.path))
    return [path for path in dict.fromkeys(paths) if path and selection.holds(path)]


async def check_branch_name(repository: Repository, name: str) -> None:
    plain = name not in ("", "HEAD", "@") and not name.startswith("-") and "\0" not in name and len(name) < 1000
    if not plain or await repository.answer("check-ref-format", f"refs/heads/{name}") is None:
        raise BadInput("`name` must be a branch's name, such as fix/login; it cannot start with a dash or hold a space")


class Staging:
    def __init__(self, root: Root, statuses: Statuses, writer: GitWriter, items: Items, tree: WorkingTree) -> None:
        self._root, self._statuses, self._writer, self._items, self._tree = root, statuses, writer, items, tree

    async def add(self, selection: Pathspec) -> str:
        """Files are named one by one, so that git cannot take in a denied one."""
        repository, status = selection.repository, await self._statuses.of(selection.repository)
        paths = paths_in(selection, status.conflicts + status.unstaged + status.untracked)
        await self._check_named(selection, paths + paths_in(selection, status.staged))
        if denied := [path for path in paths if repository.denied(path)]:
            remark(f"denied, and so not staged: {named(repository, denied)}")
        paths = [path for path in paths if not repository.denied(path)]
        deleted = {entry.path for entry in status.unstaged if entry.code == "D"}
        for options, group in (
            (["--force-remove"], [path for path in paths if path in deleted]),
            (["--add", "--remove", "--replace"], [path for path in paths if path not in deleted]),
        ):
            if group:
                await self._writer.run(
                    repository, "update-index", *options, "-z", "--stdin", stdin=null_separated(group)
                )
        self._note_unsaved(selection)
        return f"staged {count(len(paths), 'file')}" if paths else "there was nothing more to stage"

    async def unstage(self, selection: Pathspec) -> str:
        status = await self._statuses.of(selection.repository)
        renames = [entry for entry in status.staged if entry.code == "R" and selection.holds(entry.path)]
        if not (paths := paths_in(selection, status.staged) + [entry.origin for entry in renames]):
            self._tree.check_known(selection)
            return "nothing was staged there"
        await self._writer.run(
            selection.repository, "reset", "-q", *_FROM_STDIN, stdin=null_separated(pathspecs(paths))
        )
        return f"unstaged {count(len(set(paths)), 'file')}"

    async def commit(self, selection: Pathspec, message: str, *, only: bool) -> str:
        """With `only`, the selected paths are staged and committed, and whatever else is staged stays so."""
        if not message.strip() or "\0" in message:
            raise BadInput("`commit` needs a `message`, without a NUL")
        repository, status = selection.repository, await self._statuses.of(selection.repository)
        if only:
            await self.add(selection)
            status = await self._statuses.of(repository)
        if status.conflicts:
            raise Refused(
                f"resolve and `add` these conflicts first: {named(repository, [e.path for e in status.conflicts])}"
            )
        paths = [path for path in paths_in(selection, status.staged) if not (only and repository.denied(path))]
        if not paths and status.operation != "merge":
            raise Refused("nothing is staged, so no commit was made; `add` files first")
        limited = only and len(paths) < len(paths_in(Pathspec(repository), status.staged)) + status.outside
        if not limited and status.outside:
            await self._check_inside(repository, status.commit)
        options = ["--only", "--", *pathspecs(paths)] if limited else []
        self._note_unsaved(selection)
        try:
            said = await self._writer.run(
                repository, "commit", "-q", "-F", "-", *options, stdin=message.encode(errors="replace")
            )
        except GitFailed as error:
            if await find_commit(repository, "HEAD") != status.commit:
                raise GitFailed(f"the commit was made, and then {error}") from None
            if "Please tell me who you are" in str(error):
                raise GitFailed(
                    "no commit was made: git has no identity; the user has to set user.name and user.email"
                ) from None
            raise GitFailed(f"no commit was made: {error}") from None
        made = await history.describe(repository, await commit_of(repository, "HEAD"))
        return "\n".join(filter(None, (f"committed {made.short} {made.subject}", said)))

    async def branch(self, repository: Repository, name: str) -> str:
        await check_branch_name(repository, name)
        head = await commit_of(repository, "HEAD")
        await self._writer.run(repository, "branch", "--no-track", "--", name, head)
        return f"created branch {name} at {head[:9]}; `switch` goes to it"

    async def _check_named(self, selection: Pathspec, changed: list[str]) -> None:
        """Git refuses a path that is ignored or does not exist, and stages nothing then."""
        repository = selection.repository
        for path in selection.paths:
            if paths_in(Pathspec(repository, (path,)), [StatusEntry(name, "") for name in changed]):
                continue
            if not await repository.read("ls-files", "--", path):
                if not os.path.lexists(repository.absolute(path)):
                    raise NotFound(f"{repository.name(path)}: no such file on disk; paths are literal, not globs")
                if await repository.read(
                    "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--", path
                ):
                    raise Refused(f"{repository.name(path)} is ignored by git, so nothing was staged")

    async def _check_inside(self, repository: Repository, head: str | None) -> None:
        staged = ("diff-index", "--cached", "--name-only", "-z", head or repository.empty_tree)
        if await repository.read(*staged) != await repository.read(*staged, "--", repository.scope):
            raise Denied("files outside the workspace are staged too; give `paths` to commit only those inside it")

    def _note_unsaved(self, selection: Pathspec) -> None:
        if names := [printable(self._root.relative(path)) for path in self._items.unsaved_paths(selection)]:
            remark(f"git takes files from the disk, so the user's unsaved text is not included: {some(names, 8)}")
