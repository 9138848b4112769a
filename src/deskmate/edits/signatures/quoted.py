"""Calls inside other text: a doctest, a notebook, a document, or a field of a format string."""

import re
from dataclasses import replace

from deskmate.analysis.places import Place
from deskmate.edits.signatures.parameters import Doubt
from deskmate.languages.item_lists import NewItem
from deskmate.languages.signatures import CallSite, SignatureSyntax
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import word_at

_REACH = 1000
_TRIES = 12
_DECLARING = ("def", "func", "function", "class")
_BEFORE_A_PROMPT = re.compile(r"[ \t]*(?=>>> |\.\.\. )")


def quoted_call(place: Place, syntax: SignatureSyntax, language: str) -> CallSite | None:
    """The text from the name to a closing bracket is parsed by itself, at the same offsets."""
    if place.after(1) != "(" or place.before().rstrip().rpartition(" ")[2] in _DECLARING:
        return None
    callee, indent = _callee(place), _BEFORE_A_PROMPT.match(place.before())
    margin, blanks = (f"{indent[0]}... ", f"{indent[0]}    ") if indent else ("", "")
    rest, end = place.after(_REACH).replace(f"\n{margin}", f"\n{blanks}"), 0
    for _ in range(_TRIES):
        if not (end := rest.find(")", end) + 1) or "..." in rest[:end]:
            break
        if (root := Parsed(callee + rest[:end], language).root) and not root.has_error:
            site = syntax.usage_at(Parsed(callee.rjust(place.span.end, "\n") + rest[:end], language), place.span)
            if not isinstance(site, CallSite):
                break
            listed = replace(site.listed, indent=blanks, margin=margin)
            return replace(site, listed=listed, quotes=_quotes_around(place))
    return None


def _callee(place: Place) -> str:
    """The dotted name that ends at a place. A blank name stands for any other object, such as a call's result."""
    text, start = place.document.text, place.span.start
    while start > 1 and text[start - 1] == ".":
        if not (word := word_at(text, start - 2)) or word.end != start - 1:
            return "_" + text[start - 1 : place.span.end]
        start = word.start
    return text[start : place.span.end]


def replace_quotes(item: NewItem, quotes: tuple[str, ...]) -> NewItem:
    """A new argument that can stand inside strings which end at these."""
    if not quotes or item.source:
        return item
    swapped = item.prefix.translate(str.maketrans("'\"", "\"'"))
    for text in (item.prefix, item.prefix if {"'", '"'} <= set(item.prefix) else swapped):
        if not any(sign in text for sign in (*quotes, "\\", "\n")):
            return item._replace(prefix=text)
    raise Doubt("the new argument cannot stand inside this string")


def _quotes_around(place: Place) -> tuple[str, ...]:
    document = place.document
    if not document.syntax.language.grammar and place.before().lstrip().startswith('"'):  # a line of a notebook
        return ('"',)
    region = document.syntax.region_at(place.span.start)
    closer = document.text[region.span.end - 1] if region.kind in ("string", "docstring") else ""
    if not closer:
        return ()
    long = closer.ljust(3, closer)
    return (long if document.text.endswith(long, 0, region.span.end) else closer,)
