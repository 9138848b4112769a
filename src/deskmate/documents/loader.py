"""Reading many files in a row without holding the event loop."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import AsyncIterator, Iterable

from deskmate.base.errors import Denied, DeskmateError, NotFound, NotText
from deskmate.documents import disk
from deskmate.documents.document import Document
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.settings.source import Root

_LARGE = 1 << 18


class Loader:
    """The store, for searches. A large file is decoded on a thread, and is not kept."""

    def __init__(self, root: Root, store: Store, overlays: Overlays) -> None:
        self._root, self._store, self._overlays = root, store, overlays

    async def load(self, path: str) -> Document | None:
        """As `Store.find`, for a path with no link in it."""
        if _LARGE < disk.size_of(path) <= SIZE_LIMIT and not self._overlays.modified(path):
            return await asyncio.to_thread(self._read, path)
        await asyncio.sleep(0)
        return self._store.find(path)

    @contextlib.asynccontextmanager
    async def masked_copy(self, path: str, offsets: Iterable[int]) -> AsyncIterator[str]:
        """The path of a temporary copy, of a file too large to load, with the secrets near these offsets masked."""
        with tempfile.TemporaryDirectory(prefix="deskmate-") as folder:
            copy = os.path.join(folder, "masked")
            await asyncio.to_thread(self._copy_masked, path, copy, offsets)
            yield copy

    def _copy_masked(self, path: str, copy: str, offsets: Iterable[int]) -> None:
        with open(copy, "wb") as target, contextlib.suppress(Denied, NotFound, NotText), self._store.open(path) as file:
            disk.copy_masked(file, self._root.relative(path), target, offsets)

    def _read(self, path: str) -> Document | None:
        name = self._root.relative(path)
        try:
            with self._store.open(path) as file:
                data = file.read(SIZE_LIMIT + 1)
            return Document(path, name, disk.text_of(data, name, len(data))) if len(data) <= SIZE_LIMIT else None
        except (DeskmateError, OSError):
            return None
