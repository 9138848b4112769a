"""A Jupyter notebook's cells, with their places in its JSON, and edits of them that keep every other byte."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_PIECE = re.compile(rf"{_ESCAPE.pattern}|[^\\]+")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Cell(NamedTuple):
    """One cell. `fields` is its JSON object."""

    span: Span
    source_span: Span
    fields: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self.fields.get("cell_type", "code"))

    @property
    def source(self) -> str:
        return joined_text(self.fields["source"])


class Notebook(NamedTuple):
    """`span` is that of the list of cells, and `fields` has the rest of the top object."""

    text: str
    span: Span
    cells: list[Cell]
    fields: dict[str, Any]

    @property
    def language(self) -> str:
        match self.fields.get("metadata"):
            case {"kernelspec": {"language": str(name)}} | {"language_info": {"name": str(name)}}:
                return name.lower()
        return "python"

    def pieces(self, cell: Cell) -> Iterator[tuple[str, int]]:
        """Its source, in runs that each say where in the JSON they start."""
        for string in _STRING.finditer(self.text, *cell.source_span):
            for piece in _PIECE.finditer(self.text, *string.span(1)):
                yield json.loads(f'"{piece[0]}"') if piece[0][0] == "\\" else piece[0], piece.start()

    def with_source(self, cell: Cell, source: str) -> TextEdit:
        """In the cell's own form: one string or a list of lines, with its indentation and its escapes."""
        old = self.text[slice(*cell.source_span)]
        strings = list(_STRING.finditer(old))
        kept = {json.loads(string[0]): string[0] for string in strings}
        spellings = {json.loads(f'"{escape}"'): escape for escape in _ESCAPE.findall(old)}
        is_ascii = old.isascii() and not cell.source.isascii()

        def spelt(line: str) -> str:
            signs = (spellings.get(sign) or json.dumps(sign, ensure_ascii=is_ascii)[1:-1] for sign in line)
            return kept.get(line) or f'"{"".join(signs)}"'

        if old.startswith('"'):
            return TextEdit(cell.source_span, spelt(source))
        if strings:
            opening, closing = old[1 : strings[0].start()], old[strings[-1].end() : -1]
        else:
            closing = self._space_before(cell.span.start + 1, after=True)
            opening = closing + self._indent
        joint = old[strings[0].end() : strings[1].start()] if len(strings) > 1 else "," + (opening or " ")
        lines = joint.join(map(spelt, _LINE.findall(source)))
        return TextEdit(cell.source_span, f"[{opening}{lines}{closing}]" if lines else "[]")

    def with_cells(self, cells: Sequence[str]) -> TextEdit:
        """Each is a cell's JSON."""
        opening, closing = self._cell_margin, self._space_before(self.span.end - 1)
        if not self.cells:
            closing = opening.removesuffix(self._indent)
        joint = "," + (opening or " ")
        if len(self.cells) > 1:
            joint = self.text[self.cells[0].span.end : self.cells[1].span.start]
        return TextEdit(self.span, f"[{opening}{joint.join(cells)}{closing}]" if cells else "[]")

    def new_cell(self, kind: str, source: str, cell_id: str) -> str:
        """Its JSON, as Jupyter writes it. Cells have ids from format 4.5 on."""
        fields: dict[str, Any] = {"cell_type": kind, "metadata": {}, "source": _LINE.findall(source)}
        if kind == "code":
            fields |= {"execution_count": None, "outputs": []}
        if isinstance(minor := self.fields.get("nbformat_minor"), int) and minor >= 5:
            fields["id"] = cell_id
        text = json.dumps(fields, ensure_ascii=False, indent=self._indent or None, sort_keys=True)
        return text.replace("\n", self._cell_margin)

    @property
    def _indent(self) -> str:
        """One step of it."""
        space = self._space_before(self.text.index("{") + 1, after=True)
        return space.rpartition("\n")[2] if "\n" in space else ""

    @property
    def _cell_margin(self) -> str:
        if self.cells:
            return self._space_before(self.cells[0].span.start)
        return "\n" + 2 * self._indent if self._indent else ""

    def _space_before(self, at: int, *, after: bool = False) -> str:
        if after:
            return self.text[at : _skip(self.text, at)]
        before = self.text[max(0, at - 200) : at]
        return before[len(before.rstrip()) :]


def joined_text(value: object) -> str:
    """A notebook keeps a text as one string, or as a list of its lines."""
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


def notebook_of(text: str) -> Notebook | None:
    """None if the text is not JSON with a list of cells."""
    try:
        top, end = _object(text, _skip(text, 0), {"cells": _cells})
        cells, span = top.pop("cells")
    except (ValueError, KeyError, RecursionError):
        return None
    fields = {key: value for key, (value, _) in top.items()}
    return Notebook(text, span, cells, fields) if _skip(text, end) == len(text) else None


_Reader = Callable[[str, int], tuple[Any, int]]  # from a start, a value and its end


def _cells(text: str, start: int) -> tuple[list[Cell], int]:
    def cell(text: str, start: int) -> tuple[Cell, int]:
        members, end = _object(text, start, {})
        fields = {key: value for key, (value, _) in members.items()}
        return Cell(Span(start, end), members["source"][1], fields), end

    return _sequence(text, start, "[]", cell)


def _object(text: str, start: int, readers: Mapping[str, _Reader]) -> tuple[dict[str, tuple[Any, Span]], int]:
    def member(text: str, start: int) -> tuple[tuple[str, tuple[Any, Span]], int]:
        key, end = _DECODER.raw_decode(text, start)
        start = _past(":", text, _skip(text, end))
        value, end = readers.get(str(key), _DECODER.raw_decode)(text, start)
        return (str(key), (value, Span(start, end))), end

    members, end = _sequence(text, start, "{}", member)
    return dict(members), end


def _sequence(text: str, start: int, brackets: str, read: _Reader) -> tuple[list[Any], int]:
    items: list[Any] = []
    at = _past(brackets[0], text, start)
    while not text.startswith(brackets[1], at):
        item, end = read(text, _past(",", text, at) if items else at)
        items.append(item)
        at = _skip(text, end)
    return items, at + 1


def _past(sign: str, text: str, at: int) -> int:
    if not text.startswith(sign, at):
        raise ValueError(sign)
    return _skip(text, at + 1)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
