"""A server's outline of a document, for a language that has no grammar."""

from deskmate.documents.document import Document
from deskmate.lsp.protocol import LspLocation, Shape
from deskmate.lsp.requests import kind_name
from deskmate.lsp.server import LanguageServer
from deskmate.syntax.declarations import CALLABLES, Declaration
from deskmate.text.positions import Range, Span, Units
from deskmate.text.words import occurrences

_VALUES = ("Variable", "Constant")


class OutlineItem(Shape):
    """A DocumentSymbol, which is nested, or a SymbolInformation, which is flat."""

    name: str
    kind: int
    range: Range | None = None
    selection_range: Range | None = None
    location: LspLocation | None = None
    children: "list[OutlineItem] | None" = None


async def declarations(server: LanguageServer, document: Document) -> list[Declaration]:
    """Those at the top, each with its children."""
    answer = await server.ask("textDocument/documentSymbol", document, None, list[OutlineItem] | None) or []
    top: list[Declaration] = []
    if all(item.location is None for item in answer):
        _add_nested(document, answer, server.units, None, top)
        return top
    parent = None
    for span, item in _in_order(document, answer, server.units):
        while parent and not parent.span.holds(span.start):
            parent = parent.parent
        siblings = parent.children if parent else top
        parent = _declaration(document, item, span, server.units, parent)
        siblings.append(parent)
    return top


def _add_nested(
    document: Document, items: list[OutlineItem], units: Units, parent: Declaration | None, into: list[Declaration]
) -> None:
    for span, item in _in_order(document, items, units):
        declaration = _declaration(document, item, span, units, parent)
        _add_nested(document, item.children or [], units, declaration, declaration.children)
        into.append(declaration)


def _in_order(document: Document, items: list[OutlineItem], units: Units) -> list[tuple[Span, OutlineItem]]:
    """As in the file, and an outer symbol before one inside it."""
    ranges = ((item.range or (item.location.range if item.location else None), item) for item in items)
    placed = [(document.span(where, units), item) for where, item in ranges if where]
    return sorted(placed, key=lambda pair: (pair[0].start, -pair[0].end))


def _declaration(
    document: Document, item: OutlineItem, span: Span, units: Units, parent: Declaration | None
) -> Declaration:
    selection = document.span(item.selection_range, units) if item.selection_range else span
    within = span if selection.start == selection.end else selection
    name_span = next(occurrences(document.text, item.name, within, document.word), selection)
    kind = kind_name(item.kind)
    is_local = parent is not None and (
        parent.is_local or parent.kind in CALLABLES or (parent.kind in _VALUES and kind in _VALUES)
    )
    path = (*(parent.path if parent else ()), item.name)
    return Declaration(path, kind, name_span, span, is_local=is_local, parent=parent)
