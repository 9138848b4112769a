"""What the user has committed to git needs no review."""

import asyncio
import contextlib
import io
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskmate.base.errors import DeskmateError
from deskmate.documents.plan import FileNode
from deskmate.review.marks import lines_in
from deskmate.review.pending import Unreviewed, text_of
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Repositories, Repository

_COMMIT_LIMIT = 1000
_FILES_AT_ONCE = 100


class RecentCommit(NamedTuple):
    """When a commit was made, and the files that it changed."""

    time: float
    repository: Repository
    blobs: dict[str, tuple[str, str]]  # by absolute path, the old and the new; that is empty if it removed the file


class CommitWatch:
    """Git is run only after HEAD has moved."""

    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories

    async def moved_at(self) -> float:
        return max((_moved_at(repository) for repository in await self._all()), default=0)

    async def since(self, time: float) -> list[RecentCommit]:
        """The oldest first."""
        commits: list[RecentCommit] = []
        options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--first-parent", "--root", "--no-show-signature")
        for repository in await self._all():
            if (moved := _moved_at(repository)) > time:
                with contextlib.suppress(DeskmateError):  # there is no commit yet
                    limits = (f"--max-age={int(time)}", f"-n{_COMMIT_LIMIT}")
                    listing = await repository.read("log", *options, "--format=%ct %H", *limits, "HEAD", "--")
                    commits += reversed(list(_parse(listing, repository, moved)))
        return sorted(commits, key=lambda commit: commit.time)

    async def _all(self) -> list[Repository]:
        try:
            return [
                each.repository for each in await self._repositories.with_submodules(await self._repositories.select())
            ]
        except DeskmateError:
            return []


async def settle(pending: Unreviewed, commit: RecentCommit) -> None:
    """End the review of what this commit has."""
    with_text = []
    for path, (_, blob) in commit.blobs.items():
        if blob and path in pending.texts and path not in pending.deleted:
            with_text.append(path)
        for events in (pending.created, pending.moved, pending.folders) if blob else (pending.deleted,):
            for place in _with_folders(path) if events and blob else (path,):
                if (event := events.get(place)) and event.time < commit.time:
                    del events[place]
                    if not blob:
                        pending.texts.pop(place, None)
    for first in range(0, len(with_text), _FILES_AT_ONCE):
        batch = with_text[first : first + _FILES_AT_ONCE]
        wanted = "".join(f"{blob}\n" for path in batch for blob in commit.blobs[path]).encode()
        output = io.BytesIO(await commit.repository.read("cat-file", "--batch", stdin=wanted))
        await asyncio.to_thread(_settle_hunks, pending, batch, output, commit.time)


def _settle_hunks(pending: Unreviewed, paths: Sequence[str], blobs: io.BytesIO, time: float) -> None:
    for path in paths:
        parent, text, file = _next_text(blobs), _next_text(blobs), pending.texts[path]
        if text is not None:
            old, new = lines_in(parent or ""), lines_in(text)
            ids = (each.text.committed_in(old, new, time) for each in (file.latest, *file.earlier))
            pending.put(path, file.accepting(set[str]().union(*ids)))


def _next_text(blobs: io.BytesIO) -> str | None:
    size = blobs.readline().split()[-1]
    return text_of(FileNode("file", blobs.read(int(size) + 1)[:-1])) if size.isdigit() else None


def _with_folders(path: str) -> Iterator[str]:
    while path != (folder := os.path.dirname(path)):
        yield path
        path = folder


def _parse(listing: bytes, repository: Repository, moved: float) -> Iterator[RecentCommit]:
    records, blobs = iter(fields(listing)), dict[str, tuple[str, str]]()
    for record in records:
        if (record := record.strip())[:1].isdigit():
            yield RecentCommit(min(_made_at(repository, *record.split()), moved), repository, blobs := {})
        elif record:
            *_, old, new, status = record.split()
            blobs[repository.absolute(next(records))] = old, "" if status == "D" else new


def _made_at(repository: Repository, seconds: str, name: str) -> float:
    """Git gives whole seconds. The commit's own file tells it from an edit later in the same second."""
    with contextlib.suppress(OSError):
        written = os.stat(os.path.join(repository.layout.common_dir, "objects", name[:2], name[2:])).st_mtime
        return min(written, int(seconds) + 1)
    return int(seconds) + 1


def _moved_at(repository: Repository) -> float:
    own, common = repository.layout.git_dir, repository.layout.common_dir
    paths, times = [os.path.join(own, "HEAD"), os.path.join(common, "reftable", "tables.list")], [0.0]
    with contextlib.suppress(OSError), open(paths[0], "rb") as head:
        paths.append(os.path.join(common, os.fsdecode(head.read(4096).removeprefix(b"ref:").strip())))
    for path in [*paths, os.path.join(own, "logs", "HEAD")]:
        with contextlib.suppress(OSError, ValueError):
            times.append(os.stat(path).st_mtime)
    return max(times)
