"""Parsing only the parts of a file that bear on a name. Finding them takes a tenth of the time of a whole parse."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from deskmate.languages.mentions import Mention, Role
from deskmate.languages.python.roles import mentions_in
from deskmate.languages.python.strings import computed_lookups
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_ESCAPE = r"\\\r?."
_STRING = "|".join(
    rf"{q}{q}{q}(?:[^{q}\\]++|{_ESCAPE}|{q}(?!{q}{q}))*+{q}{q}{q}|{q}(?:[^{q}\\\n]++|{_ESCAPE})*+{q}" for q in "\"'"
)
_LINE = rf"""(?:[^\n"'#\\]++|{_STRING}|#[^\n]*+|{_ESCAPE})*+\n"""
_GOES_ON = r"\1[ \t)\]}]|[ \t]*+[\r\n\f#]"  # the next line is deeper, closes a bracket, or has no code
_REST = rf"(?:(?={_GOES_ON}){_LINE})*+(?!{_GOES_ON})"
# It goes by indents and does not count brackets. Where that misleads, a bracket is left over and the parse fails.
_STATEMENT = re.compile(
    rf"([ \t]*+)(?:@{_LINE}{_REST}\1)*+(?P<keyword>(?:class|def|async def) )?{_LINE}(?P<body>{_REST})", re.DOTALL
)
_NO_STATEMENT = re.compile(r"(?:[ \t]*+(?:#[^\n]*+)?\r?\n)*+")


def abridged_mentions(source: Parsed, name: str) -> list[Mention] | None:
    """The same as from the whole tree, or None if that is needed."""
    offsets = [*(span.start for span in occurrences(source.text, name)), *computed_lookups(source.text)]
    abridged = Parsed(source.text, source.language.id, parts=_parts_with(source.text, sorted(offsets)))
    if not abridged.root or abridged.root.has_error:
        return None
    mentions = mentions_in(abridged, name)
    keys = (abridged.node_at(each.span) for each in mentions if each.role is Role.STRING_KEY)
    # Any function may pass on a mapping of the module's.
    return mentions if all(key and key.closest("function_definition") for key in keys) else None


def _parts_with(text: str, offsets: Sequence[int]) -> list[Span]:
    """All but the classes, functions and methods that hold none of the offsets, which are in order."""
    omitted = _omissions(text, Span(0, len(text)), offsets, is_body=False)
    edges = [0, *(edge for span in omitted for edge in span), len(text)]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _omissions(text: str, block: Span, offsets: Sequence[int], *, is_body: bool) -> Iterator[Span]:
    """The last statement of a class stays, so that the class ends where it did."""
    start = next(_NO_STATEMENT.finditer(text, *block)).end()
    while (found := _STATEMENT.match(text, start, block.end)) and not (is_body and found.end() == block.end):
        start, following = found.end(), bisect_left(offsets, found.start())
        if not found["keyword"]:
            continue
        if following == len(offsets) or offsets[following] >= found.end():
            yield Span(*found.span())
        elif found["keyword"] == "class " and not is_body:
            yield from _omissions(text, Span(*found.span("body")), offsets, is_body=True)
