"""Finding what must be hidden in the folders that a command will see. Ignored folders count like any other."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from deskmate.documents.stamps import Stamp
from deskmate.settings.source import PROJECT_FILE


@dataclass
class SurveyResult:
    """The paths to hide, and those to make read-only."""

    denied: set[str] = field(default_factory=set)  # with sockets and pipes, which are ways out
    guarded: set[str] = field(default_factory=set)  # each `.git` and `.deskmate.json`


class _Listing(NamedTuple):
    stamp: Stamp
    folders: tuple[str, ...]
    denied: tuple[str, ...]
    guarded: tuple[str, ...]


class FolderSurvey:
    """For one state of the policy. A folder is listed again only if its own stamp has changed."""

    def __init__(self, is_denied: Callable[[str], object]) -> None:
        self._is_denied = is_denied
        self._listings: dict[str, _Listing] = {}

    def look(self, top: str, findings: SurveyResult, limit: int | None = None) -> None:
        """All the way down, or with a `limit`, that many folders, the nearest first."""
        pending = [top]
        for folder in islice(pending, limit):
            try:
                listing = self._listing(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # what cannot be checked is hidden, since a command could make it readable
                findings.denied.add(folder)
                continue
            findings.denied.update(listing.denied)
            findings.guarded.update(listing.guarded)
            pending += listing.folders

    def _listing(self, folder: str) -> _Listing:
        stamp = Stamp.of(folder, os.stat(folder))
        if (known := self._listings.get(folder)) and known.stamp.vouches_for(stamp):
            return known
        os.stat(os.path.join(folder, "."))  # fails if the folder can be listed but not entered
        folders, denied, guarded = [], [], []
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name == ".git":
                    guarded.append(entry.path)
                elif self._is_denied(entry.path):
                    denied.append(entry.path)
                elif entry.name == PROJECT_FILE:
                    guarded.append(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif not entry.is_symlink() and not entry.is_file():
                    denied.append(entry.path)
        self._listings[folder] = _Listing(stamp, tuple(folders), tuple(denied), tuple(guarded))
        return self._listings[folder]


def is_private(path: str) -> bool:
    """Whether a system file is closed to other users, as `/etc/shadow` is."""
    try:
        return not os.lstat(path).st_mode & stat.S_IROTH
    except OSError:
        return False
