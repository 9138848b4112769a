"""Our copy of a buffer's text, in the terms of the editor that holds it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from deskmate.base.errors import BadInput
from deskmate.editor_link.messages import Splice, Sync
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Position, Span, Text, Units, column_at, width


class LspContent:
    """Text with LSP's lines. Immutable."""

    def __init__(self, text: str, units: Units) -> None:
        self.text, self._lines, self._units = text, Text(text), units

    def after(self, sync: Sync) -> "LspContent":
        content = self
        for change in sync.content_changes:
            text = change.text
            if change.range:
                span = Span(content.offset(change.range["start"]), content.offset(change.range["end"]))
                text = apply_edits(content.text, [TextEdit(span, text)])
            content = LspContent(text, self._units)
        return content

    def offset(self, position: Position) -> int:
        return self._lines.offset(_not_negative(position), self._units)

    def position(self, offset: int) -> Position:
        return self._lines.position(offset, self._units)

    def as_held(self, lines: list[str]) -> list[str]:
        return lines

    def as_read(self, lines: list[str]) -> list[str]:
        return lines

    def instructions(self, edits: list[TextEdit]) -> dict[str, Any]:
        """The edits, as `deskmate/edit` has them."""
        return {"edits": [{"range": self._lines.lsp_range(span, self._units), "newText": new} for span, new in edits]}


class LineContent:
    """Vim's and Neovim's buffer: a list of lines, in which a CR can be an ordinary character. Immutable.

    Vim in the C locale holds UTF-8 `undecoded`, so that each character that it sends or takes stands for one byte.
    """

    def __init__(self, lines: list[str], ending: str = "\n", final: bool = False, undecoded: bool = False) -> None:
        self._lines, self._ending, self._undecoded = lines, ending, undecoded
        self._final = final and lines != [""]  # an empty buffer has one empty line
        self._parts = [*lines, ""] if self._final else lines
        self.text = ending.join(self._parts)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(part) + len(self._ending) for part in self._parts[:-1])]

    def after(self, sync: Sync) -> "LineContent":
        splice: Splice | None = sync.splice
        if not splice:
            return self
        lines = [*self._lines[: splice.start], *self.as_read(splice.new), *self._lines[splice.end :]]
        if len(lines) != splice.count or not lines:
            raise BadInput("the change does not fit the text")
        return LineContent(lines, splice.ending, splice.final, self._undecoded)

    def offset(self, position: Position) -> int:
        line, character = _not_negative(position)["line"], max(0, position["character"])
        if line >= len(self._parts):
            return len(self.text)
        return self._starts[line] + column_at(self._parts[line], character, "utf-8")

    def position(self, offset: int) -> Position:
        line = self._line_of(offset)
        return {"line": line, "character": width(self._parts[line][: offset - self._starts[line]], "utf-8")}

    def instructions(self, edits: list[TextEdit]) -> dict[str, Any]:
        """The edits as replacements of whole lines, the last first, each with the lines that it expects to find."""
        splices, final = [], self._final
        for first, last, group in self._groups(edits):
            old, start = self._parts[first : last + 1], self._starts[first]
            local = (TextEdit(Span(span.start - start, span.end - start), new) for span, new in group)
            new = re.split(f"{self._ending}|\n", apply_edits(self._ending.join(old), local))
            if last == len(self._parts) - 1:
                final = not new[-1]
                old, new = old[: len(old) - self._final], new[: len(new) - final]
            same = _common(old, new)
            old, new = old[same:], new[same:]
            tail = _common(old[::-1], new[::-1])
            if old != new:
                old, new = self.as_held(old[: len(old) - tail]), self.as_held(new[: len(new) - tail])
                splices.append({"start": first + same, "old": old, "new": new})
        return {"splices": splices[::-1]} | ({"final": final} if final != self._final or not self.text else {})

    def as_read(self, lines: list[str]) -> list[str]:
        """Lines from the editor, as text."""
        lines = [line.replace("\n", "\0") for line in lines]  # Vim's way to hold a NUL
        if not self._undecoded:
            return lines
        return [line.encode("latin-1", "replace").decode(errors="replace") for line in lines]

    def as_held(self, lines: list[str]) -> list[str]:
        return [line.encode().decode("latin-1") for line in lines] if self._undecoded else lines

    def _groups(self, edits: list[TextEdit]) -> list[tuple[int, int, list[TextEdit]]]:
        """Edits that share a line, with their first and last line."""
        groups: list[tuple[int, int, list[TextEdit]]] = []
        for edit in edits:
            first, last, group = self._line_of(edit.span.start), self._line_of(edit.span.end), list[TextEdit]()
            if groups and first <= groups[-1][1]:
                first, _, group = groups.pop()
            group.append(edit)
            groups.append((first, last, group))
        return groups

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1


Content = LspContent | LineContent


def _common(one: list[str], other: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _not_negative(position: Position) -> Position:
    return {"line": max(0, position["line"]), "character": max(0, position["character"])}
