"""Which of the project's files ripgrep's walk of the tree misses or gets wrong."""

import asyncio
from collections.abc import Collection, Mapping
from enum import Enum

from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.documents.disk import may_be_text, open_file, size_of, text_of
from deskmate.documents.document import Document
from deskmate.documents.store import SIZE_LIMIT
from deskmate.documents.tree import Tree
from deskmate.index.ripgrep import Ripgrep

_RECHECK_LIMIT = 2000
FEW_FILES, FEW_BYTES = 20, 300_000  # quicker to read than to start ripgrep


class Reading(Enum):
    """How to search a file that the walk does not serve."""

    NAMED = "named"  # by its name: an ignore file may hide it from the walk
    DECODED = "decoded"  # from the store: it has a legacy encoding, CR line ends or a NUL
    BINARY = "binary"  # not at all


class Survey:
    """One pass over the tree, and then a look at each file that changes."""

    def __init__(self, tree: Tree, ripgrep: Ripgrep) -> None:
        self._tree, self._rg = tree, ripgrep
        self._turn = asyncio.Lock()
        self._readings: dict[str, Reading] = {}
        self._valid = False
        self._new: set[str] = set()
        self._changed: set[str] = set()
        self._added = 0

    def notice(self, changes: Changes) -> None:
        if self._valid:
            self._new |= changes.created | changes.regrouped
            self._changed |= changes.changed | changes.deleted
        if changes.ignore_rules or self._added + len(self._new) + len(self._changed) > _RECHECK_LIMIT:
            self._valid = False

    async def readings(self) -> Mapping[str, Reading]:
        """The mapping is never changed afterwards."""
        async with self._turn:
            valid, new, changed = self._valid, self._new, self._changed
            self._valid, self._new, self._changed = True, set(), set()  # so that `notice` adds what changes meanwhile
            try:
                if not valid:
                    self._added = 0
                    served = await self._rg.read_well()
                    self._readings = await self._classify(self._tree.project - served)
                elif new or changed:
                    await self._update(new, changed)
            except BaseException:
                self._valid = False
                raise
            return self._readings

    async def _update(self, new: set[str], changed: set[str]) -> None:
        paths = new | changed
        found = await self._classify(paths & self._tree.project)
        walked = changed - new - self._readings.keys()  # and so still served, unless the text is odd now
        kept = {path: reading for path, reading in self._readings.items() if path not in paths}
        self._readings = kept | {p: how for p, how in found.items() if how != Reading.NAMED or p not in walked}
        self._added += len(new)

    async def _classify(self, paths: Collection[str]) -> dict[str, Reading]:
        files = [path for path in paths if path not in self._tree.links]
        if len(files) <= FEW_FILES and sum(map(size_of, files)) <= FEW_BYTES:
            return _readings_of(files)
        texts = await asyncio.to_thread(list, filter(may_be_text, files)) if files else []
        # A file with a secret is searched as it is shown, or a pattern could guess the secret piece by piece.
        misread, masked = await gather([self._rg.misread(texts, or_nul=True), self._rg.with_secrets(texts)])
        suspects = masked - misread  # the pattern is loose, and a lock file's hashes often match it
        return (
            dict.fromkeys(files, Reading.BINARY)
            | dict.fromkeys(texts, Reading.NAMED)
            | dict.fromkeys(misread, Reading.DECODED)
            | await asyncio.to_thread(_readings_of, suspects)
        )


def _readings_of(paths: Collection[str]) -> dict[str, Reading]:
    return {path: _reading_of(path) for path in paths}


def _reading_of(path: str) -> Reading:
    if not may_be_text(path):
        return Reading.BINARY
    try:
        with open_file(path, path) as file:
            data = file.read(SIZE_LIMIT + 1)
        document = Document(path, path, text_of(data, path, len(data)))
    except (OSError, DeskmateError):
        return Reading.DECODED
    is_plain = document.plain and len(data) <= SIZE_LIMIT and b"\0" not in data and not document.secrets
    return Reading.NAMED if is_plain else Reading.DECODED
