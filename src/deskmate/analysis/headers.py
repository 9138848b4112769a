"""The base types that a class's header names, for servers that have no type hierarchy."""

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Symbol
from deskmate.syntax.grammars import has_query
from deskmate.syntax.table import language_for
from deskmate.text.positions import Span


def has_headers(language: str) -> bool:
    return has_query(language_for(language).queries, "bases")


def named_bases(symbol: Symbol) -> list[Place]:
    """The last part of each dotted name, without type arguments or keyword arguments."""
    children = symbol.declaration.children
    end = symbol.declaration.body_start or (children[0].span.start if children else symbol.span.end)
    header = Span(symbol.place.span.end, end)
    names = symbol.document.syntax.last_names("bases", "base", header)
    return [Place(symbol.document, name.span) for name in names if header.holds(name.start)]
