"""Files that a language server can reach through a link to a folder, and so could leak from."""

import asyncio
import os
from collections import deque
from collections.abc import Collection

from deskmate.documents.scope import holds_environment
from deskmate.documents.stamps import Stamp, is_unchanged, stamp_of

_LIMIT = 20_000  # files and folders, for each link


def holds_packages(folder: str) -> bool:
    """Whether a link leads to installed dependencies, as a linked `.venv` or `node_modules` does."""
    return "node_modules" in folder.split(os.sep) or holds_environment(folder)


class BehindLinks:
    """The watcher sees nothing there, so the status of each folder is compared at every catch-up."""

    def __init__(self) -> None:
        self.files: set[str] = set()  # spelt through the link
        self._links: set[str] = set()
        self._stamps: dict[str, Stamp | None] = {}  # of the folders, and of links that lead nowhere yet

    async def catch_up(self, links: Collection[str], changed: Collection[str]) -> bool:
        """Whether the files, or where the links lead, may be others than before."""
        relinked = self._links != set(links) or not self._links.isdisjoint(changed)
        if not relinked and all(is_unchanged(path, stamp) for path, stamp in self._stamps.items()):
            return False
        before, self._links, self._stamps = self.files, set(links), {}
        self.files = await asyncio.to_thread(lambda: set().union(*map(self._walk, self._links)))
        return relinked or self.files != before

    def _walk(self, link: str) -> set[str]:
        """Outer folders first, and through further links too, but not round a loop."""
        files: set[str] = set()
        pending, met = deque[tuple[str, tuple[str, ...]]]([(link, ())]), 0
        while pending and met < _LIMIT:
            path, above = pending.popleft()
            if os.path.isfile(path):
                files.update([path] if path != link else ())
            elif (real := os.path.realpath(path)) not in above and not holds_packages(real):
                self._stamps[path] = stamp_of(path)
                pending += ((os.path.join(path, name), (*above, real)) for name in _names_in(path))
            met += 1
        return files


def _names_in(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name != ".git"]
    except OSError:
        return []
