"""Names that Python source binds, and that no outline lists."""

import re

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import TYPES, Symbol
from deskmate.documents.document import Document
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_RECEIVERS = ("self", "cls")
_RECEIVER = re.compile(r"(?<![\w.])(?:self|cls)\.\Z")
_TARGETS_BEFORE = re.compile(r"(?:.*[:;])?\s*(?:[\w.]+\s*[,=]\s*)*(?:self|cls)\.")
_TARGETS_AFTER = re.compile(r"(?:\s*,\s*[\w.]+)*[ \t]*(?:=(?!=)|:[ \t]*\w[^=\n]*=(?!=))")
_STARRED = re.compile(r"\bfrom[ \t]+\.*(?:\w+\.)*(\w+)[ \t]+import[ \t]*\*")
_TOKEN = re.compile(r"\w+|\S")


def twin_of(path: str) -> str:
    """A source file's stub, or a stub's source."""
    return path[:-1] if path.endswith(".pyi") else path + "i" if path.endswith(".py") else ""


def starred_modules(document: Document) -> list[Place]:
    """The last name of each module that it imports `*` from, the one that wins first."""
    found = _STARRED.finditer(document.text) if document.language == "python" else ()
    return [Place(document, Span(*star.span(1))) for star in found if not document.prose.around(star.start(1))][::-1]


def is_attribute(place: Place) -> bool:
    """A server names the string in `__slots__` as an attribute's definition."""
    return bool(_RECEIVER.search(place.before()) or place.document.prose.around(place.span.start))


def attribute_set_in(owner: Symbol, name: str) -> Place | None:
    """The first assignment to `self.name` in a class's own methods."""
    document = owner.document
    for method in (child for child in owner.children if child.kind not in TYPES):
        for span in occurrences(document.text, name, method.span):
            place = Place(document, span)
            assigned = _TARGETS_AFTER.match(place.after()) and _TARGETS_BEFORE.fullmatch(place.before()[-200:])
            if assigned and not document.prose.around(span.start) and not _in_inner_class(method, span.start):
                return place
    return None


def parameters(function: Symbol) -> dict[str, tuple[Place, bool]]:
    """By name, each with whether a call can give it by that name."""
    document, found = function.document, dict[str, tuple[Place, bool]]()
    depth, next_is_one, starred = 0, False, False
    for token in _TOKEN.finditer(document.text, function.place.span.end, function.span.end):
        if document.prose.around(token.start()):
            continue
        text = token[0]
        depth += (text in "([{") - (text in ")]}")
        if not depth and text != "]":
            break
        if next_is_one and text == "*":
            starred = True
            continue
        if next_is_one and text == "/":
            found = {name: (place, False) for name, (place, _) in found.items()}
        elif next_is_one and text.isidentifier():
            found[text] = Place(document, Span(*token.span())), not starred and text not in _RECEIVERS
        next_is_one, starred = depth == 1 and text in ("(", ","), False
    return found


def keyword_parameter(function: Symbol, name: str) -> Place | None:
    place, by_name = parameters(function).get(name, (None, False))
    return place if by_name else None


def _in_inner_class(method: Symbol, offset: int) -> bool:
    return any(child.kind in TYPES and child.span.holds(offset) for child in method.children)
