"""The base types that a class's header names, for servers that have no type hierarchy."""

import re

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Symbol
from deskmate.text.filetypes import syntax_of
from deskmate.text.positions import Span

_TOKEN = re.compile(r"=>|[\w$]+|\S")
_KEYWORDS = ("extends", "implements", "with")


def has_headers(language: str) -> bool:
    return syntax_of(language) in ("python", "javascript", "java")


def named_bases(symbol: Symbol) -> list[Place]:
    """The last part of each dotted name, without type arguments or keyword arguments."""
    document = symbol.document
    python = document.language == "python"
    tokens = _TOKEN.finditer(document.text, symbol.place.span.end, symbol.span.end)
    bases: list[Place] = []
    brackets, previous = "", ""
    for token in (token for token in tokens if not document.prose.around(token.start())):
        text = token[0]
        if not brackets and text == (":" if python else "{"):
            break
        if text in ("(", "[", "{", "<"):
            brackets += text
        elif text in (")", "]", "}", ">"):
            brackets = brackets[:-1]
        elif brackets == ("(" if python else ""):
            if text in (".", "=") and bases and bases[-1].text == previous:
                bases.pop()
            elif document.word.match(text) and text not in _KEYWORDS and previous != "=":
                bases.append(Place(document, Span(*token.span())))
        previous = text
    return bases
