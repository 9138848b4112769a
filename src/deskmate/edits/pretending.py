"""Showing the language servers text that is in no file."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from deskmate.documents.changes import Changes
from deskmate.documents.store import Store
from deskmate.lsp.pool import Pool
from deskmate.sync.gate import Gate


class Pretender:
    """For a change that has its turn at the gate. Questions that need no language server go on meanwhile."""

    def __init__(self, store: Store, pool: Pool, gate: Gate) -> None:
        self._store, self._pool, self._gate = store, pool, gate

    @asynccontextmanager
    async def showing(self, texts: Mapping[str, str]) -> AsyncIterator[None]:
        """These texts, and afterwards the real ones again."""
        changes = Changes(buffers=set(texts))
        async with self._gate.pretending():
            try:
                with self._store.pretending(texts):
                    await self._pool.sync(changes)
                    yield
            finally:
                await self._pool.sync(changes)
