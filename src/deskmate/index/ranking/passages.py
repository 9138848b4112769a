"""The pieces of a file that a search can answer with."""

from collections.abc import Iterator
from itertools import islice, pairwise

from msgspec import Struct

from deskmate.syntax.declarations import CALLABLES, TYPES, Declaration, walk
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.signatures import lines_of_declaration, signature_of
from deskmate.syntax.titles import underlined_titles
from deskmate.text.positions import Text
from deskmate.text.wording import clip

_OWN_PASSAGE = {*CALLABLES, *TYPES, "Module", "Namespace", "Section"}
_LONG_MEMBER, _LONG_LOCAL = 4, 12  # lines
_WINDOW, _LONGEST_TITLED = 60, 300
_MOST = 20_000


class Passage(Struct, array_like=True, frozen=True, gc=False):
    """A symbol or a section; or, with no kind, lines that are in none. Lines are 0-based."""

    name: str  # qualified
    kind: str
    start: int
    stop: int
    line: int = 0  # that of its name
    signature: str = ""
    depth: int = 0


def has_passages(parsed: Parsed) -> bool:
    """Whether it is code or prose with a grammar. The keys of data are too many to be worth a parse."""
    return bool(parsed.language.grammar) and (parsed.language.is_code or parsed.language.any_text_is_valid)


def named_passages(parsed: Parsed, text: Text) -> list[Passage]:
    """In the order of the text, so each comes after those around it."""
    passages: list[Passage] = []
    for declaration in walk(parsed.declarations) if has_passages(parsed) else ():
        if len(passages) < _MOST and _stands_alone(declaration, text):
            lines = lines_of_declaration(parsed, text, declaration)
            name = declaration.qualified(parsed.language.separator)
            line = text.line_of(declaration.name_span.start)
            signature = signature_of(parsed, text, declaration)
            passages.append(
                Passage(name, declaration.kind, lines.start, lines.stop, line, signature, _depth(declaration))
            )
    return passages


def titled_passages(text: Text) -> list[Passage]:
    """Of prose without a grammar, each from one title to the next. They have no name, since they are no targets."""
    titles = list(islice(underlined_titles(text), _MOST))
    bounds = pairwise([*(title.start for title in titles), text.line_count])
    return [
        Passage("", "Section", start, min(stop, start + _LONGEST_TITLED), title.line, clip(title.text, 200))
        for title, (start, stop) in zip(titles, bounds, strict=True)
    ]


def owners_of_lines(passages: list[Passage], line_count: int) -> list[int]:
    """For each line, the number of the innermost passage around it, or -1."""
    owners = [-1] * line_count
    for number, passage in enumerate(passages):
        stop = min(passage.stop, line_count)
        owners[passage.start : stop] = [number] * (stop - passage.start)
    return owners


def windows(lines: range) -> Iterator[Passage]:
    for start in lines[::_WINDOW]:
        yield Passage("", "", start, min(start + _WINDOW, lines.stop), start)


def _stands_alone(declaration: Declaration, text: Text) -> bool:
    """A field or a short inner function is part of what is around it."""
    parent = declaration.parent
    if declaration.is_local:
        return len(text.lines_of(declaration.span)) >= _LONG_LOCAL
    if declaration.kind in _OWN_PASSAGE or not parent or parent.kind in ("Module", "Namespace"):
        return True
    return len(text.lines_of(declaration.span)) >= _LONG_MEMBER


def _depth(declaration: Declaration) -> int:
    """Namespaces do not count: in some languages all that a file declares is in one."""
    depth, parent = 0, declaration.parent
    while parent:
        depth += parent.kind not in ("Module", "Namespace")
        parent = parent.parent
    return depth
