"""What a check found after its hook had stopped waiting."""

from deskmate.base.author import Author

_KEPT = 5


class LateNotes:
    """An agent gets its notes with its next answer, from a hook or from a tool."""

    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}

    def add(self, author: Author, note: str) -> None:
        self._notes[author.id] = [*self._notes.get(author.id, []), note][-_KEPT:]

    def take(self, author: Author) -> list[str]:
        return self._notes.pop(author.id, [])
