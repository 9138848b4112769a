"""Calls inside other text: a doctest, a notebook, a document, or a field of a format string."""

from dataclasses import replace

from deskmate.analysis.places import Place
from deskmate.edits.signatures.parameters import Doubt
from deskmate.languages.item_lists import NewItem
from deskmate.languages.signatures import CallSite, SignatureSyntax
from deskmate.syntax.parsed import Parsed

_REACH = 1000
_TRIES = 12
_DECLARING = ("def", "func", "function", "class")


def quoted_call(place: Place, syntax: SignatureSyntax, language: str) -> CallSite | None:
    """The text from the name to a closing bracket is parsed by itself, at the same offsets."""
    text, (start, end) = place.document.text, place.span
    if place.after(1) != "(" or place.before().rstrip().rpartition(" ")[2] in _DECLARING:
        return None
    while start > 1 and text[start - 1] == "." and (text[start - 2].isalnum() or text[start - 2] == "_"):
        start -= 2
        while start and (text[start - 1].isalnum() or text[start - 1] == "_"):
            start -= 1
    for _ in range(_TRIES):
        if not (end := text.find(")", end, start + _REACH) + 1) or "..." in text[start:end]:
            break
        if (root := Parsed(text[start:end], language).root) and not root.has_error:
            site = syntax.usage_at(Parsed("".ljust(start, "\n") + text[start:end], language), place.span)
            return replace(site, quotes=_quotes_around(place)) if isinstance(site, CallSite) else None
    return None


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
