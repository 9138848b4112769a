"""The history of some lines: `git blame`, and `git log` with a target.

Git knows a file as it is in a commit. The user's may have unsaved and uncommitted changes, so lines are matched here.
"""

import os
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from deskmate.analysis.targets import Targets, check_lines
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, NotFound
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.text.diffs import Hunk, hunks, line_in_new, whole_lines
from deskmate.text.positions import split_lines
from deskmate.text.wording import clip
from deskmate.tools.source import numbered
from deskmate.vcs import history
from deskmate.vcs.blobs import blob_text, file_at, find_blob
from deskmate.vcs.history import Commit
from deskmate.vcs.repository import Pathspec, Repositories, Repository
from deskmate.vcs.revisions import commit_of, find_commit, range_of


def commit_row(commit: Commit) -> str:
    return f"{commit.short} {commit.date} {clip(commit.author, 60)}: {clip(commit.subject, 200)}"


class Passage(NamedTuple):
    """A file, and the lines of it that a target names."""

    selection: Pathspec
    lines: range | None = None
    symbol: str = ""

    @property
    def repository(self) -> Repository:
        return self.selection.repository

    @property
    def path(self) -> str:
        return self.selection.pathspec[0]


class _Version(NamedTuple):
    """A file in a commit, beside the text that the user has."""

    path: str
    document: Document
    changes: list[Hunk]  # from the user's text to this one

    def lines_for(self, lines: range) -> range:
        return range(line_in_new(self.changes, lines[0]).start, line_in_new(self.changes, lines[-1]).stop)

    def git_lines(self) -> Sequence[int]:
        """Git's number for each line. It ends one at each byte 0x0A, whatever the encoding."""
        lines, encoding = whole_lines(self.document.text), self.document.encoding
        return list(accumulate((line.encode(encoding, "replace").count(b"\n") for line in lines), initial=0))

    def git_span(self, lines: range) -> range:
        numbers = self.git_lines()
        return range(numbers[lines[0]], numbers[lines[-1]] + 1)


class LineHistory:
    def __init__(self, repositories: Repositories, store: Store, targets: Targets) -> None:
        self._repositories, self._store, self._targets = repositories, store, targets

    async def locate(self, text: str) -> Passage:
        target = await self._targets.resolve(text)
        if target.lines is None:
            target = await self._targets.declaration(target)
        selection = await self._repositories.select([target.path])
        if target.symbols:
            spans = [symbol.lines for symbol in target.symbols]
            lines = range(min(span.start for span in spans), max(span.stop for span in spans))
            return Passage(selection, lines, target.symbols[0].label)
        return Passage(selection, range(target.place.line, target.place.line + 1) if target.place else target.lines)

    async def as_of(self, passage: Passage, revision: str) -> Passage:
        """Line numbers mean that revision's own. A symbol is looked for where its lines were then."""
        if not passage.symbol or not passage.lines:
            return passage
        version = await self._version(passage, await commit_of(passage.repository, revision))
        if version and (lines := version.lines_for(passage.lines)):
            return Passage(Pathspec(passage.repository, (version.path,)), lines, passage.symbol)
        raise NotFound(f"{passage.symbol} is not in {revision}")

    async def log(self, passage: Passage, tip: str, revisions: Sequence[str], limit: int) -> list[Commit]:
        assert passage.lines
        current = self._current(passage)
        version = await self._version(passage, tip)
        lines = version and version.lines_for(check_lines(passage.lines, current.name, current.line_count))
        if not version or not lines:
            remark(f"commit {tip[:9]} does not have these lines there: they were written or moved since")
            return []
        return await history.log_of_lines(passage.repository, revisions, version.path, version.git_span(lines), limit)

    async def blame(self, passage: Passage, revision: str) -> str:
        repository = passage.repository
        if await range_of(repository, revision):
            raise BadInput("`blame` takes one commit, not a range")
        if not revision and os.path.islink(link := repository.absolute(passage.path)):
            raise BadInput(f"{repository.name(passage.path)} is a link; ask about {self._store.get(link).name}")
        if revision:
            commit: str | None = await commit_of(repository, revision)
            passage = await self.as_of(passage, revision)
            document = await file_at(repository, commit, passage.path)
            version: _Version | None = _Version(passage.path, document, [])
            wanted = passage.lines
        else:
            commit, document, wanted = await find_commit(repository, "HEAD"), self._current(passage), passage.lines
            version = await self._version(passage, commit) if commit else None
        if not document.line_count:
            return f"{document.name} is empty"
        lines = check_lines(wanted or range(document.line_count), document.name, document.line_count)
        owners = await _owners(repository, commit, version, lines) if commit and version else {}
        rows = [f"{document.name}:{lines.start + 1}-{lines.stop}{f' at {revision}' if revision else document.mark}"]
        for owner, group in groupby(lines, owners.get):
            run = list(group)
            rows += [commit_row(owner) if owner else "not committed", *numbered(map(document.line, run), run[0])]
        return "\n".join(rows)

    def _current(self, passage: Passage) -> Document:
        return self._store.get(passage.repository.absolute(passage.path))

    async def _version(self, passage: Passage, commit: str) -> _Version | None:
        """Its text serves to match lines, and is never shown."""
        current, path = self._current(passage), passage.path
        try:
            blob = await find_blob(passage.repository, commit, path)
        except NotFound:
            path = await history.former_path(passage.repository, commit, path)
            try:
                blob = await find_blob(passage.repository, commit, path)
            except NotFound:
                return None
        document = await blob_text(passage.repository, blob, path)
        return _Version(path, document, hunks(split_lines(current.text), split_lines(document.text)))


async def _owners(repository: Repository, commit: str, version: _Version, lines: range) -> dict[int, Commit]:
    changed = {line for hunk in version.changes for line in hunk.old}
    if not (kept := {line: line_in_new(version.changes, line).start for line in lines if line not in changed}):
        return {}
    span = version.git_span(range(min(kept.values()), max(kept.values()) + 1))
    blamed, numbers = await history.blame(repository, commit, version.path, span), version.git_lines()
    return {line: blamed[numbers[there]] for line, there in kept.items()}
