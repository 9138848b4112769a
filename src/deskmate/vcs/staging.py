"""Add, unstage and commit: the changes that leave the working tree alone."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Denied, NotFound, Refused
from deskmate.vcs import history
from deskmate.vcs.command import GitFailed
from deskmate.vcs.file_parts import FilePart, PartTaker, SymbolFinder
from deskmate.vcs.filters import LFS, filters_of
from deskmate.vcs.history import Commit
from deskmate.vcs.index_entries import (
    IndexEntry,
    content_of,
    scratch_index,
    set_entries,
    staged_entries,
    store_blob,
    tree_entry,
    working_entry,
)
from deskmate.vcs.names import null_separated
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.revisions import commit_of, find_commit
from deskmate.vcs.status import Status, StatusEntry, Statuses, paths_in
from deskmate.vcs.writing import GitWriter, pathspecs

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Chosen(NamedTuple):
    """What a client names: whole files and folders, parts of files, or both."""

    repository: Repository
    whole: Pathspec | None
    parts: Mapping[str, Sequence[FilePart]]  # by git's path
    symbols: SymbolFinder


class Committed(NamedTuple):
    """A new commit, and what git and the hooks printed."""

    commit: Commit
    output: str


class Staging:
    """Files are named to git one by one, so that it cannot take in a denied one."""

    def __init__(self, statuses: Statuses, writer: GitWriter) -> None:
        self._statuses, self._writer = statuses, writer

    async def add(self, chosen: Chosen) -> tuple[int, int]:
        """How many files were staged whole, and how many in part."""
        repository, status = chosen.repository, await self._statuses.of(chosen.repository)
        entries = await self._parts(chosen, status)  # first, since a refusal must leave the index as it was
        paths = await self._add_whole(chosen.whole, status) if chosen.whole else []
        await set_entries(self._writer, repository, entries)
        return len(paths), len(entries)

    async def unstage(self, pathspec: Pathspec) -> int:
        """How many files were staged there."""
        status = await self._statuses.of(pathspec.repository)
        renames = [entry for entry in status.staged if entry.code == "R" and pathspec.holds(entry.path)]
        if paths := paths_in(pathspec, status.staged) + [entry.origin for entry in renames]:
            stdin = null_separated(pathspecs(paths))
            await self._writer.run(pathspec.repository, "reset", "-q", *_FROM_STDIN, stdin=stdin)
        return len(set(paths))

    async def commit(self, repository: Repository, message: str, chosen: Chosen | None) -> Committed:
        """What is staged, or else only what is chosen, which is staged first. Other staged work then stays so."""
        if not message.strip() or "\0" in message:
            raise BadInput("`commit` needs a `message`, without a NUL")
        if chosen and chosen.parts:
            return await self._commit_parts(chosen, message)
        if chosen:
            await self.add(chosen)
        status = await self._statuses.of(repository)
        _check_resolved(repository, status)
        staged = paths_in(Pathspec(repository), status.staged)
        paths = _committable(chosen.whole, status) if chosen else staged
        if not paths and status.operation != "merge":
            raise Refused("nothing is staged, so no commit was made; `add` files first")
        if chosen and len(paths) < len(staged) + status.outside:
            return await self._commit(repository, status, message, ["--only", "--", *pathspecs(paths)])
        if status.outside:
            await _check_inside(repository, status.commit)
        return await self._commit(repository, status, message, [])

    async def _commit_parts(self, chosen: Chosen, message: str) -> Committed:
        """From an index of its own, as `git commit --only` does: HEAD, and on it nothing but what is chosen."""
        repository, status = chosen.repository, await self._statuses.of(chosen.repository)
        _check_resolved(repository, status)
        if status.operation in ("merge", "cherry-pick"):
            raise Refused(f"git makes no partial commit during a {status.operation}; `add`, then commit without paths")
        head = status.commit or repository.empty_tree
        entries: dict[str, IndexEntry | None] = dict(await self._parts(chosen, status, head))
        await self.add(chosen)
        paths = _committable(chosen.whole, await self._statuses.of(repository))
        entries |= dict.fromkeys(paths) | await staged_entries(repository, paths)
        if not entries:
            raise Refused("nothing has changed there since the last commit, so no commit was made")
        with scratch_index(repository) as index:
            await self._writer.run(repository, "read-tree", "--reset", head, index=index)
            await set_entries(self._writer, repository, entries, index)
            return await self._commit(repository, status, message, [], index)

    async def _commit(
        self, repository: Repository, status: Status, message: str, options: list[str], index: str = ""
    ) -> Committed:
        stdin = message.encode(errors="replace")
        try:
            output = await self._writer.run(repository, "commit", "-q", "-F", "-", *options, stdin=stdin, index=index)
        except GitFailed as error:
            if await find_commit(repository, "HEAD") != status.commit:
                raise GitFailed(f"the commit was made, and then {error}") from None
            if "Please tell me who you are" in str(error):
                raise GitFailed(
                    "no commit was made: git has no identity; the user has to set user.name and user.email"
                ) from None
            raise GitFailed(f"no commit was made: {error}") from None
        return Committed(await history.describe(repository, await commit_of(repository, "HEAD")), output)

    async def _add_whole(self, pathspec: Pathspec, status: Status) -> list[str]:
        repository = pathspec.repository
        paths = paths_in(pathspec, status.conflicts + status.unstaged + status.untracked)
        await _check_named(pathspec, status)
        if denied := [path for path in paths if repository.denied(path)]:
            remark(f"denied, and so not staged: {repository.names(denied)}")
        paths = [path for path in paths if not repository.denied(path)]
        deleted = {entry.path for entry in status.unstaged if entry.code == "D"}
        for options, group in (
            (["--force-remove"], [path for path in paths if path in deleted]),
            (["--add", "--remove", "--replace"], [path for path in paths if path not in deleted]),
        ):
            if group:
                stdin = null_separated(group)
                await self._writer.run(repository, "update-index", *options, "-z", "--stdin", stdin=stdin)
        return paths

    async def _parts(self, chosen: Chosen, status: Status, tree: str = "") -> dict[str, IndexEntry]:
        """The entries that change when the parts go into the index, or into a tree."""
        repository, paths = chosen.repository, list(chosen.parts)
        await _check_named(Pathspec(repository, tuple(paths)), status)
        if conflicts := [entry.path for entry in status.conflicts if entry.path in paths]:
            raise Refused(f"a conflict is resolved for a whole file; `add` {repository.names(conflicts)}")
        if large := [path for path, driver in (await filters_of(repository, paths)).items() if driver == LFS]:
            raise Refused(f"Git LFS stores {repository.names(large)}, and only whole")
        staged, entries = await staged_entries(repository, paths), {}
        for path, parts in chosen.parts.items():
            committed = await tree_entry(repository, status.commit or repository.empty_tree, path)
            old, other = (committed, staged.get(path)) if tree else (staged.get(path), committed)
            new = await working_entry(self._writer, repository, path)
            working, base = await content_of(repository, new, path), await content_of(repository, old, path)
            taker = PartTaker(repository.absolute(path), repository.name(path), working, chosen.symbols)
            await taker.check_symbols(parts, [base, await content_of(repository, other, path)])
            if (data := await taker.take(base, parts)) != base and (model := old or new):
                entries[path] = IndexEntry(model.mode, await store_blob(self._writer, repository, data))
        return entries


def _committable(pathspec: Pathspec | None, status: Status) -> list[str]:
    if not pathspec:
        return []
    return [path for path in paths_in(pathspec, status.staged) if not pathspec.repository.denied(path)]


def _check_resolved(repository: Repository, status: Status) -> None:
    if conflicts := [entry.path for entry in status.conflicts]:
        raise Refused(f"resolve and `add` these conflicts first: {repository.names(conflicts)}")


async def _check_named(pathspec: Pathspec, status: Status) -> None:
    """Git refuses a path that is ignored or does not exist, and stages nothing then."""
    repository = pathspec.repository
    changed: list[StatusEntry] = [entry for entries in status.sections.values() for entry in entries]
    for path in pathspec.paths:
        if paths_in(Pathspec(repository, (path,)), changed) or await repository.read("ls-files", "--", path):
            continue
        if not os.path.lexists(repository.absolute(path)):
            raise NotFound(f"{repository.name(path)}: no such file on disk; paths are literal, not globs")
        if await repository.read("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--", path):
            raise Refused(f"{repository.name(path)} is ignored by git, so nothing was staged")


async def _check_inside(repository: Repository, head: str | None) -> None:
    staged = ("diff-index", "--cached", "--name-only", "-z", head or repository.empty_tree)
    if await repository.read(*staged) != await repository.read(*staged, "--", repository.scope):
        raise Denied("files outside the workspace are staged too; give `paths` to commit only those inside it")
