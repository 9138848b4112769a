"""What an agent has yet to be told: what the user rejected, and what a check found after its hook had answered."""

import asyncio
import contextlib
import os
from collections.abc import Collection, Iterator

import msgspec

from deskmate.base.author import Author
from deskmate.settings.source import Root
from deskmate.text.wording import count
from deskmate.wire.home import state_folder

_FORMAT = 1
_KEPT, _AUTHORS_KEPT = 10, 100
_PATIENCE_SECONDS = 3


class _Note(msgspec.Struct):
    text: str
    quotes_unsaved: bool  # after its first line


class _StoredNotes(msgspec.Struct):
    version: int = _FORMAT
    notes: dict[str, list[_Note]] = {}
    dropped: dict[str, int] = {}


class LateNotes:
    """An agent gets its notes with its next answer, from a hook or from a tool, also after a restart."""

    def __init__(self, root: Root) -> None:
        self._path = os.path.join(state_folder(root.path), "untold.json")
        self._stored = _StoredNotes()
        self._expected: dict[asyncio.Future[None], Collection[Author]] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError), open(self._path, "rb") as file:
            if (stored := msgspec.json.decode(file.read(), type=_StoredNotes)).version == _FORMAT:
                self._stored = stored

    def add(self, author: Author, note: str, *, quotes_unsaved: bool = False) -> None:
        notes, dropped = self._stored.notes, self._stored.dropped
        theirs = [*notes.pop(author.id, []), _Note(note.encode(errors="replace").decode(), quotes_unsaved)]
        notes[author.id], dropped[author.id] = theirs[-_KEPT:], dropped.get(author.id, 0) + len(theirs[:-_KEPT])
        for gone in list(notes)[:-_AUTHORS_KEPT]:
            del notes[gone], dropped[gone]
        self._store()

    @contextlib.contextmanager
    def expecting(self, authors: Collection[Author]) -> Iterator[None]:
        """Meanwhile their answers wait a little, since those may already show what the note will explain."""
        self._expected[done := asyncio.get_running_loop().create_future()] = authors
        try:
            yield
        finally:
            del self._expected[done]
            done.set_result(None)

    async def take(self, author: Author, *, sees_editor: bool = True) -> list[str]:
        if awaited := [done for done, authors in self._expected.items() if any(a.id == author.id for a in authors)]:
            await asyncio.wait(awaited, timeout=_PATIENCE_SECONDS)
        stored = self._stored.notes.pop(author.id, [])
        if notes := [n.text.partition("\n")[0] if n.quotes_unsaved and not sees_editor else n.text for n in stored]:
            if dropped := self._stored.dropped.pop(author.id, 0):
                notes.insert(0, f"{count(dropped, 'earlier note')} did not fit; read your changed files again")
            self._store()
        return notes

    def _store(self) -> None:
        with contextlib.suppress(OSError), open(self._path, "wb") as file:
            file.write(msgspec.json.encode(self._stored))
