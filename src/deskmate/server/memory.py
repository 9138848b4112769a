"""Giving memory back after a wide call."""

import ctypes
import gc
import sys

from deskmate.documents.store import Store

_KEPT_BYTES = 48 << 20


class MemoryKeeper:
    """A wide call leaves thousands of documents in the store's cache, many with their syntax trees."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # glibc keeps what threads have freed until it is asked. Other allocators have no such function, and no need.
        self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None

    def tidy(self) -> None:
        """For a moment with nothing else to do."""
        if self._store.shrink_cache(_KEPT_BYTES):
            gc.collect()  # declarations refer to their parents
        if self._trim:
            self._trim(0)
