"""Telling from a file's status that it has not changed."""

import contextlib
import marshal
import os
import time
from typing import NamedTuple

from deskmate.system.files import change_time

_TICK_NS = 25_000_000
_COARSE_TICK_NS = 2_000_000_000


class Stamp(NamedTuple):
    """The parts of a file's status that a write changes."""

    inode: int
    size: int
    modified: int
    changed: int  # -1 while the file is so new that another write could get the same time

    @classmethod
    def of(cls, path: str, status: os.stat_result) -> "Stamp":
        changed = change_time(path, status)
        tick = _TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
        settled = abs(time.time_ns() - changed) > tick
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, changed if settled else -1)

    def vouches_for(self, later: "Stamp") -> bool:
        return self == later and self.changed != -1

    def looks_like(self, later: "Stamp") -> bool:
        """Whether nothing shows a write. Unlike `vouches_for`, it holds for a file too new to rule one out."""
        return self[:3] == later[:3] and self.changed in (-1, later.changed)

    def packed(self) -> bytes:
        """In a third of the memory, for keeping that of every file."""
        return marshal.dumps(self[:])

    @classmethod
    def unpacked(cls, packed: bytes) -> "Stamp":
        return cls._make(marshal.loads(packed))


def stamp_of(path: str) -> Stamp | None:
    """Following links."""
    try:
        return Stamp.of(path, os.stat(path))
    except OSError:
        return None


def is_unchanged(path: str, before: Stamp | None) -> bool:
    """Whether it is still as `stamp_of` found it, or still missing."""
    if not before:
        return not os.access(path, os.F_OK)
    now = stamp_of(path)
    return now is not None and before.vouches_for(now)


def statuses_in(folder: str) -> dict[str, os.stat_result]:
    """A folder's entries, without following links. Whatever cannot be read is left out."""
    statuses = {}
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            try:
                statuses[entry.name] = entry.stat(follow_symlinks=False)
            except OSError:
                continue
    return statuses
