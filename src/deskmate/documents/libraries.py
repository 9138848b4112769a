"""Folders of installed packages. They are too large to watch, but an install shows in their top level."""

import os

from deskmate.documents.changes import Changes
from deskmate.documents.stamps import Stamp, stamp_of, statuses_in


class Libraries:
    """Notices installs by looking at the top level of each folder."""

    def __init__(self) -> None:
        self._folders: dict[str, tuple[Stamp | None, dict[str, int]]] = {}

    def add(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders[folder] = (stamp_of(folder), _entries(folder))

    def catch_up(self, changes: Changes) -> None:
        for folder, (old, before) in self._folders.items():
            stamp = stamp_of(folder)
            if old and stamp and old.vouches_for(stamp):
                continue
            now = _entries(folder)
            self._folders[folder] = (stamp, now)
            changes.created |= now.keys() - before.keys()
            changes.deleted |= before.keys() - now.keys()
            changes.changed |= {path for path in now.keys() & before.keys() if now[path] != before[path]}
            changes.libraries |= now != before


def _entries(folder: str) -> dict[str, int]:
    statuses = statuses_in(folder)
    return {os.path.join(folder, name): s.st_mtime_ns for name, s in statuses.items() if name != "__pycache__"}
