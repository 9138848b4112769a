"""What the user's editor shows, as `context` words it."""

import asyncio
import contextlib

from deskmate.analysis.navigation import Navigator
from deskmate.base.errors import DeskmateError
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.editor_link.focus import Focus, Selection
from deskmate.editor_link.roster import Editors
from deskmate.settings.source import Root
from deskmate.text.positions import Span, Text, split_lines
from deskmate.text.wording import clip, count, some

_SYMBOL_SECONDS = 5  # a language server that is still loading must not hold up the rest
_SELECTED_LINES = 60
_SELECTED_LINES_IN_BRIEF = 8


class EditorState:
    """Describes the cursor, the selection and the open files."""

    def __init__(self, root: Root, overlays: Overlays, editors: Editors, store: Store, navigator: Navigator) -> None:
        self._root, self._overlays, self._editors = root, overlays, editors
        self._store, self._navigator = store, navigator

    async def describe(self) -> list[str]:
        if not (editors := self._editors.visible()):
            return ["editor: none attached, so answers come from the disk"]
        lines = [f"editor: {', '.join(editor.name for editor in editors)}"]
        unsaved = [self._unsaved(path) for path in self._overlays.unsaved_paths()]
        selection = self._editors.selection()
        if focus := self._editors.focus():
            lines += await self._focus(focus)
        elif editors[0].state:
            lines.append("active: a file that is not shared (closed, denied, too large, or in another workspace)")
        else:
            names = [self._root.relative(path) for path in self._overlays.open_paths()]
            lines += [f"active: unknown, as {editors[0].name} reports none", f"open: {some(names, 30) or 'none'}"]
        return [*lines, *(self._selection(selection) if selection else ()), f"unsaved: {some(unsaved, 100) or 'none'}"]

    def in_brief(self) -> list[str]:
        """What the user may mean by "this", without what changes at each keystroke."""
        focus, selection = self._editors.focus(), self._editors.selection()
        unsaved = [self._unsaved(path) for path in self._overlays.unsaved_paths()]
        lines = [f"active: {self._root.relative(focus.buffer.path)}"] if focus else []
        if selection:
            lines += self._selection(selection, _SELECTED_LINES_IN_BRIEF)
        return [*lines, f"unsaved: {some(unsaved, 10) or 'none'}"] if lines or unsaved else []

    def _unsaved(self, path: str) -> str:
        document = self._store.get(path)
        return document.name + (f" [conflict: {document.note}]" if document.state == "conflict" else "")

    async def _focus(self, focus: Focus) -> list[str]:
        text, name = Text(focus.buffer.text).masked, self._root.relative(focus.buffer.path)
        document = self._store.find(focus.buffer.path)
        line, column = (cursor := text.position(focus.cursor, "utf-32"))["line"], cursor["character"]
        lines = [f"active: {name}{document.mark if document else ''}"]
        if not focus.current:
            lines[0] += f" ({focus.buffer.editor.name} shows other text than `read` gives, so lines may differ)"
        lines.append(f"cursor: {name}:{line + 1}:{column + 1}  {clip(text.line(line).strip(), 160)}".rstrip())
        if focus.visible:
            lines.append(f"visible: {name}:{_numbers(text, focus.visible)}")
        if document and focus.current:
            with contextlib.suppress(DeskmateError, TimeoutError):
                async with asyncio.timeout(_SYMBOL_SECONDS):
                    outline = await self._navigator.outline(document)
                indent = len(text.line(line)) - len(text.line(line).lstrip())
                column = max(indent, min(column, len(text.line(line)) - 1))
                symbol = outline.enclosing(document.offset({"line": line, "character": column}, "utf-32"))
                while symbol and symbol.local:
                    symbol = symbol.parent
                if symbol:
                    where = f"lines {symbol.lines.start + 1}-{symbol.lines.stop}"
                    lines.append(f"symbol: {name}#{symbol.qualified} ({symbol.kind.lower()}, {where})")
        return lines

    def _selection(self, selection: Selection, limit: int = _SELECTED_LINES) -> list[str]:
        text = Text(selection.source)
        where = f"{self._root.relative(selection.path)}:{_numbers(text, selection.span)}"
        facts: list[str] = [selection.kind]
        if selection.kind != "line":
            facts.append(f"from column {text.position(selection.span.start, 'utf-32')['character'] + 1}")
        if not selection.intact:
            facts.append("that text has changed since")
        lines = split_lines(selection.text)
        shown = [f"  | {clip(line, 400)}" for line in lines[:limit]]
        if len(lines) > len(shown):
            shown.append(f"  and {count(len(lines) - len(shown), 'more line')}; read {where}")
        return [f"{'selection' if selection.active else 'last selection'}: {where} ({', '.join(facts)})", *shown]


def _numbers(text: Text, span: Span) -> str:
    lines = text.lines_of(span)
    return f"{lines.start + 1}-{lines.stop}" if len(lines) > 1 else str(lines.stop)
