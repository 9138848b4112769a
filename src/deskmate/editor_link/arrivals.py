"""Editors that were running before this server was."""

import asyncio
import time

import psutil

from deskmate.editor_link.roster import Editors
from deskmate.settings.source import Root
from deskmate.wire.editor_links import bound_for

_PATIENCE_SECONDS = 5
_POLL_SECONDS = 0.01
_CLOCK_SLACK_SECONDS = 2


class Arrivals:
    """A link takes a moment to notice a new server. Until it joins, answers would lack its unsaved text."""

    def __init__(self, root: Root, editors: Editors) -> None:
        self._root, self._editors = root, editors
        self._given_up: set[int] = set()

    async def complete(self) -> None:
        """Return when every link that works in this root has joined. One that does not is waited for only once."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while missing := self._missing():
            if time.monotonic() > deadline:
                self._given_up |= missing
            await asyncio.sleep(_POLL_SECONDS)

    def _missing(self) -> set[int]:
        settled = self._editors.links() | self._given_up
        return {pid for pid, when in bound_for(self._root.path).items() if pid not in settled and _ran_at(pid, when)}


def _ran_at(pid: int, when: float) -> bool:
    """Whether the process is running, and is the one that had this pid then."""
    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < when + _CLOCK_SLACK_SECONDS
    except psutil.Error:
        return False
