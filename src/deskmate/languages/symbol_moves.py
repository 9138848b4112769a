"""Top-level symbols that go to another file, and a language's part in that."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from deskmate.base.errors import Refused
from deskmate.languages.files import FileSet
from deskmate.languages.layout import line_around
from deskmate.languages.moves import Reference
from deskmate.languages.rewrites import Rewrites
from deskmate.syntax.comments import attached_comment_line
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span, Text
from deskmate.text.wording import some

_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class SymbolMove:
    """`old` and `new` are files, and `new` need not exist."""

    files: FileSet
    old: str
    new: str
    names: tuple[str, ...]

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self.files.root)

    def label(self, path: str, source: Parsed, offset: int) -> str:
        return f"{self.shown(path)}:{Text(source.text).line_of(offset) + 1}"

    def refusal(self, cause: str, companions: Iterable[str] = ()) -> Refused:
        """`companions` are the other symbols of the old file that would have to move."""
        names = [name for name in dict.fromkeys(companions) if name not in self.names]
        if not names:
            return Refused(f"nothing was changed: {cause}")
        advice = f"{some(names, _NAMES_SHOWN)} would have to move too"
        if len(names) <= _NAMES_SHOWN:
            targets = ", ".join(f'"{self.shown(self.old)}#{name}"' for name in (*self.names[1:], *names))
            advice += f": call again with include=[{targets}]"
        return Refused(f"nothing was changed: {cause}. {advice}")


class SymbolMover(ABC):
    """One move. Its methods are called in the order in which they stand here, and any of them may refuse."""

    def __init__(self, move: SymbolMove) -> None:
        self.move = move
        self.notes: list[str] = []  # on what the caller did not ask for

    @abstractmethod
    def words(self) -> set[str]:
        """A file that depends on the old one holds one of these or a moved name, or is one of `neighbours`."""

    @abstractmethod
    def neighbours(self) -> Iterable[str]: ...

    @abstractmethod
    def survey(self, source: Parsed, path: str) -> None:
        """Called for each of those files, in any language."""

    @abstractmethod
    def references(self, source: Parsed, path: str) -> Iterable[Reference]:
        """What `rewrite` leaves to the caller: names in strings and documents, and what is in doubt."""

    @abstractmethod
    def follows(self, source: Parsed, path: str, span: Span) -> bool:
        """Whether this occurrence of a moved name is known to be right afterwards, changed or not."""

    @abstractmethod
    async def rewrite(self, rewrites: Rewrites) -> Rewrites:
        """Move the code, and update the imports and the code that uses it."""


def extents(source: Parsed, statements: Sequence[Node]) -> list[Span]:
    """The lines of top-level statements with their comments. Those that follow each other make one span."""
    text, lines = source.text, Text(source.text)
    found: list[Span] = []
    for statement in statements:
        start = lines.start_of(attached_comment_line(source, lines, lines.line_of(statement.start)))
        last = lines.line_of(statement.code_end)
        for line in range(last + 1, lines.line_of(statement.end) + 1):  # comments at the end of its body
            if lines.line(line)[:1].isspace() and lines.line(line).strip():
                last = line
            elif lines.line(line).strip():
                break
        end = lines.start_of(last) + len(lines.line(last))
        if found and not text[found[-1].end : start].strip():
            start = found.pop().start
        found.append(Span(start, end))
    return found


def shares_line(source: Parsed, statement: Node) -> bool:
    line = line_around(source.text, Span(statement.start, statement.code_end))
    after = source.text[statement.code_end : line.end].lstrip(" \t;")
    is_comment = after.startswith((source.language.line_comment or "", "/*"))
    return bool(source.text[line.start : statement.start].strip()) or bool(after and not is_comment)


def is_inside(span: Span, spans: Collection[Span]) -> bool:
    return any(outer.holds(span.start) for outer in spans)


def copied(text: str, spans: Sequence[Span], edits: Collection[TextEdit], gap: str) -> str:
    """Some parts of a text, with the edits that fall in them."""
    parts = []
    for start, end in spans:
        own = [TextEdit(Span(a - start, b - start), new) for (a, b), new in edits if start <= a and b <= end]
        parts.append(apply_edits(text[start:end], own))
    return gap.join(parts)


def removal(text: str, lines: Span) -> TextEdit:
    """Of whole lines. The wider of the gaps above and below them stays."""
    above = _gap_before(text, lines.start)
    below = _gap_after(text, lines.end)
    if not above.start:
        return TextEdit(Span(0, below.end), "")
    if below.end == len(text):
        return TextEdit(Span(above.start, below.end), "\n")
    if text.count("\n", *above) >= text.count("\n", *below):
        return TextEdit(Span(lines.start, below.end), "")
    return TextEdit(Span(above.start, lines.end), "")


def insertion(text: str, offset: int, code: str, gap: str) -> TextEdit:
    """Of whole lines, at the start of a line or the end of the text, with a gap on either side."""
    above = _gap_before(text, offset)
    before = gap if above.start else ""
    after = gap if text[offset:].strip() else "\n"
    return TextEdit(Span(above.start, _gap_after(text, offset).end), before + code + after)


def _gap_before(text: str, offset: int) -> Span:
    """From the end of the last line that is not blank."""
    end = len(text[:offset].rstrip())
    return Span(min(offset, line_around(text, Span(end, end)).end) if end else 0, offset)


def _gap_after(text: str, offset: int) -> Span:
    found = _BLANK_LINES.match(text, offset)
    return Span(offset, found.end() if found else offset)
