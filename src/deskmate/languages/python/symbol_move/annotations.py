"""What may notice that `from __future__ import annotations` has turned annotations into strings."""

from collections.abc import Collection, Iterable, Iterator

from deskmate.languages.python.conventions import PLAIN_BASES, TRANSPARENT_DECORATORS
from deskmate.languages.python.scopes import DEFINITIONS, decorator_names, last_name
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_READERS = ("__annotations__", "get_annotations", "getfullargspec", "signature", "fields")


def annotated(statements: Iterable[Node]) -> list[Node]:
    return [statement for statement in statements if next(statement.descendants("type"), None)]


def exposed_definitions(statements: Iterable[Node]) -> Iterator[Span]:
    """The names of those whose annotations a decorator or a base class gets to see, or that make a call."""
    for statement in statements:
        definitions = filter(_is_exposed, statement.descendants(*DEFINITIONS))
        if name := next((each.field("name") for each in definitions), None):
            yield name.span


def annotation_readers(source: Parsed, names: Collection[str]) -> Iterator[Span]:
    """Where a file that mentions one of the names asks something for its annotations."""
    if not any(any(occurrences(source.text, name)) for name in names):
        return
    for word in _READERS:
        for span in occurrences(source.text, word):
            is_used = word.startswith("__") or source.text.startswith("(", span.end)
            if is_used and source.region_at(span.start).kind == "code":
                yield span


def quotable_annotation(path: list[Node]) -> Node | None:
    """The annotation at the end of a path, if it is a function's, and nothing in sight would mind it as a string."""
    at = next((at for at, node in enumerate(path) if node.kind == "type"), 0)
    holder = path[at - 3] if at > 2 and path[at - 2].kind == "parameters" else path[at - 1]
    if not at or holder.kind != "function_definition" or _is_exposed(holder):
        return None
    return None if any(sign in path[at].text for sign in "\"'\n\r\\") else path[at]


def _is_exposed(definition: Node) -> bool:
    annotations = list(definition.descendants("type"))
    if not annotations:
        return False
    if set(decorator_names(definition)) - TRANSPARENT_DECORATORS:
        return True
    own = [each for each in annotations if each.closest(*DEFINITIONS) == definition]
    if any(next(each.descendants("call"), None) for each in own):
        return True
    bases = definition.field("superclasses")
    names = map(last_name, bases.children if bases and own else ())
    return any(not name or name.text not in PLAIN_BASES for name in names)
