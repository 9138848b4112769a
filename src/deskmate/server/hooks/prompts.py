"""Where the user is, told with a prompt."""

from deskmate.server.hooks.unsaved_text import UnsavedText
from deskmate.tools.editor.state import EditorState

_SESSION_LIMIT = 256


class PromptContext:
    """A session is told only what differs from the last time."""

    def __init__(self, editor: EditorState, unsaved: UnsavedText) -> None:
        self._editor, self._unsaved = editor, unsaved
        self._told: dict[str, list[str]] = {}

    def forget(self, session: str) -> None:
        """Its conversation has been cleared or compacted."""
        self._told.pop(session, None)

    async def news(self, session: str) -> str:
        await self._unsaved.flush()
        before, lines = self._told.pop(session, []), self._editor.in_brief()
        self._told[session] = lines
        for old in list(self._told)[:-_SESSION_LIMIT]:
            del self._told[old]
        if lines == before:
            return ""
        if not lines:
            return "the user's editor now shares no active file, selection or unsaved file"
        return "\n".join(["in the user's editor now", *lines])
