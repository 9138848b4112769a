"""Python inside other text: the examples in a docstring, and the code cells of a notebook."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_PROMPTS = (">>> ", "... ")


@dataclass
class Excerpt:
    """Code that was put together from pieces of a text."""

    pieces: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)  # where each character was

    def add(self, piece: str, start: int) -> None:
        self.pieces.append(piece)
        self.offsets += range(start, start + len(piece))

    def origin(self, span: Span) -> Span:
        return Span(self.offsets[span.start], self.offsets[span.end - 1] + 1)


def doctest_in(text: str, docstring: Span) -> Excerpt:
    excerpt, start, in_example = Excerpt(), docstring.start, False
    for line in text[docstring.start : docstring.end].splitlines(keepends=True):
        stripped = line.lstrip()
        in_example = stripped.startswith(_PROMPTS if in_example else _PROMPTS[0])
        if in_example:
            code = stripped[len(_PROMPTS[0]) :]
            excerpt.add(code, start + len(line) - len(code))
        start += len(line)
    return excerpt


def code_cells(text: str) -> Excerpt | None:
    """None if the text is no notebook. A line for IPython, such as `%time f()`, is left to the parser's recovery."""
    root = Parsed(text, "json").root
    cells = _value(root.children[0], "cells") if root and root.children and not root.has_error else None
    if not cells:
        return None
    excerpt = Excerpt()
    for cell in cells.children:
        kind, source = _value(cell, "cell_type"), _value(cell, "source")
        if kind and source and kind.text == '"code"':
            for piece, start in _decoded(source):
                excerpt.add(piece, start)
            excerpt.add("\n", source.end)
    return excerpt


def embedded_code(source: Parsed) -> str:
    """All the code in a notebook, or in a document of doctests."""
    text = source.text
    excerpt = code_cells(text) if source.language.id == "ipynb" else doctest_in(text, Span(0, len(text)))
    return "".join(excerpt.pieces) if excerpt else ""


def _value(mapping: Node, key: str) -> Node | None:
    pairs = (pair for pair in mapping.children if pair.kind == "pair")
    return next((pair.field("value") for pair in pairs if pair.children[0].text == f'"{key}"'), None)


def _decoded(source: Node) -> Iterator[tuple[str, int]]:
    for node in source.descendants("string_content", "escape_sequence"):
        if node.kind == "string_content":
            yield node.text, node.start
        elif node.text != "\\u":  # the grammar leaves its digits to the next piece
            yield json.loads(f'"{node.text}"'), node.start
