"""The history of some lines: `git blame`, and `git log` with a target.

Git knows a file as it is in a commit. The user's may have unsaved and uncommitted changes, so lines are matched here.
"""

import os
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, NotFound
from deskmate.base.tasks import computed
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.text.diffs import Hunk, hunks, line_in_new, whole_lines
from deskmate.text.positions import check_lines, split_lines
from deskmate.vcs import history
from deskmate.vcs.blobs import blob_text, file_at, find_blob
from deskmate.vcs.filters import LFS, filters_of
from deskmate.vcs.history import Commit
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.revisions import commit_of, find_commit, range_of


class FileLines(NamedTuple):
    """A file, and the lines of it that a target names. Without lines it may also be several files, or all."""

    pathspec: Pathspec
    lines: range | None = None
    symbol: str = ""

    @property
    def repository(self) -> Repository:
        return self.pathspec.repository

    @property
    def path(self) -> str:
        return self.pathspec.pathspec[0]


class Blame(NamedTuple):
    """Who last changed each of some lines. A line that is not committed has no owner."""

    document: Document
    lines: range
    owners: dict[int, Commit]


class _Version(NamedTuple):
    """A file in a commit, beside the text that the user has."""

    path: str
    document: Document
    changes: list[Hunk]  # from the user's text to this one

    def lines_for(self, lines: range) -> range:
        return range(line_in_new(self.changes, lines[0]).start, line_in_new(self.changes, lines[-1]).stop)

    def unchanged(self, lines: range) -> dict[int, int]:
        """Those of the user's lines that it has too, with their numbers in it."""
        changed = {line for hunk in self.changes for line in hunk.old}
        return {line: line_in_new(self.changes, line).start for line in lines if line not in changed}

    def git_lines(self) -> Sequence[int]:
        """Git's number for each line. It ends one at each byte 0x0A, whatever the encoding."""
        lines, encoding = whole_lines(self.document.text), self.document.encoding
        return list(accumulate((line.encode(encoding, "replace").count(b"\n") for line in lines), initial=0))

    def git_span(self, lines: range) -> range:
        numbers = self.git_lines()
        return range(numbers[lines[0]], numbers[lines[-1]] + 1)


async def opaque_filter(target: FileLines) -> str | None:
    """The filter, if any, that keeps the user's lines from being matched with git's."""
    driver = (await filters_of(target.repository, [target.path])).get(target.path)
    return driver if driver in (LFS, *target.repository.layout.filters) else None


class LineHistory:
    """Follows the lines that `read` shows into the commits."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def as_of(self, target: FileLines, revision: str) -> FileLines:
        """Line numbers mean that revision's own. A symbol is looked for where its lines were then."""
        if not target.symbol or not target.lines:
            return target
        version = await self._version(target, await commit_of(target.repository, revision))
        if version and (lines := version.lines_for(target.lines)):
            return FileLines(Pathspec(target.repository, (version.path,)), lines, target.symbol)
        raise NotFound(f"{target.symbol} is not in {revision}")

    async def log(self, target: FileLines, tip: str, revisions: Sequence[str], limit: int) -> list[Commit]:
        assert target.lines
        version, current = await self._version(target, tip), await self._current(target)
        lines = version and version.lines_for(check_lines(target.lines, current.name, current.line_count))
        if not version or not lines:
            remark(f"commit {tip[:9]} does not have these lines there: they were written or moved since")
            return []
        span = await computed(len(version.document.text), lambda: version.git_span(lines))
        return await history.log_of_lines(target.repository, revisions, version.path, span, limit)

    async def blame(self, target: FileLines, revision: str) -> Blame:
        repository = target.repository
        if await range_of(repository, revision):
            raise BadInput("`blame` takes one commit, not a range")
        if not revision and os.path.islink(link := repository.absolute(target.path)):
            raise BadInput(f"{repository.name(target.path)} is a link; ask about {self._store.get(link).name}")
        if revision:
            commit: str | None = await commit_of(repository, revision)
            target = await self.as_of(target, revision)
            document = await file_at(repository, commit, target.path)
            version: _Version | None = _Version(target.path, document, [])
        else:
            commit, document = await find_commit(repository, "HEAD"), await self._current(target)
            version = await self._version(target, commit) if commit else None
        if not document.line_count:
            return Blame(document, range(0), {})
        lines = check_lines(target.lines or range(document.line_count), document.name, document.line_count)
        return Blame(document, lines, await _owners(repository, commit, version, lines) if commit and version else {})

    async def _current(self, target: FileLines) -> Document:
        return await self._store.load(target.repository.absolute(target.path))

    async def _version(self, target: FileLines, commit: str) -> _Version | None:
        """Its text serves to match lines, and is never shown."""
        current, path = await self._current(target), target.path
        try:
            blob = await find_blob(target.repository, commit, path)
        except NotFound:
            path = await history.former_path(target.repository, commit, path)
            try:
                blob = await find_blob(target.repository, commit, path)
            except NotFound:
                return None
        document = await blob_text(target.repository, blob, path)
        texts = (current.text, document.text)
        return _Version(path, document, await computed(sum(map(len, texts)), lambda: hunks(*map(split_lines, texts))))


async def _owners(repository: Repository, commit: str, version: _Version, lines: range) -> dict[int, Commit]:
    length = len(version.document.text)
    if not (kept := await computed(length, lambda: version.unchanged(lines))):
        return {}
    numbers = await computed(length, version.git_lines)
    span = range(numbers[min(kept.values())], numbers[max(kept.values())] + 1)
    blamed = await history.blame(repository, commit, version.path, span)
    return await computed(length, lambda: {line: blamed[numbers[there]] for line, there in kept.items()})
