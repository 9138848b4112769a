"""Giving memory back after a wide call."""

import gc

from deskmate.documents.store import Store
from deskmate.system.allocator import trim

_KEPT_BYTES = 48 << 20


class MemoryKeeper:
    """A wide call leaves thousands of documents in the store's cache, many with their syntax trees."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def tidy(self) -> None:
        """For a moment with nothing else to do."""
        if self._store.shrink_cache(_KEPT_BYTES):
            gc.collect()  # declarations refer to their parents
        trim()
