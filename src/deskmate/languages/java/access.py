"""What Java lets only the classes of one package use."""

from collections.abc import Iterator, Mapping

from deskmate.languages.moves import SeveredUse
from deskmate.syntax.declarations import TYPES, Declaration, walk
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_ACCESS = ("public", "protected", "private")


def uses_within_package(home: str, source: Parsed, users: Mapping[str, Parsed]) -> Iterator[SeveredUse]:
    """The mentions in other files that may mean something that a file keeps to its package."""
    for declared in walk(source.declarations) if users else ():
        access = _access(source, declared)
        if declared.is_local or access in ("public", "private"):
            continue
        for path, user in users.items():
            for span, is_certain in _mentions(user, declared, is_inherited=access == "protected"):
                yield SeveredUse(path, span, home, declared.name_span, "is visible only in its package", is_certain)


def _mentions(user: Parsed, declared: Declaration, *, is_inherited: bool) -> Iterator[tuple[Span, bool]]:
    """Each, and whether the syntax is enough to say that it means the declaration."""
    text, is_constructor = user.text, declared.kind == "Constructor"
    for span in occurrences(text, declared.name):
        if user.prose_at(span.start) or not (node := user.node_at(span)):
            continue
        is_qualified = text.endswith((".", "::"), 0, span.start) and not text.endswith(
            ("this.", "super."), 0, span.start
        )
        if not is_constructor:
            if is_qualified or not is_inherited:
                yield span, declared.kind in TYPES and not declared.parent and not is_qualified
        elif not node.closest("superclass"):
            if node.closest("object_creation_expression", "method_reference"):
                yield span, False
        elif not is_inherited:
            calls = [each for each in occurrences(text, "super") if text.startswith("(", each.end)]
            yield from ((each, False) for each in calls)
            if not calls and declared.overload in ("", "()"):  # it is called without a word
                yield span, True


def _access(source: Parsed, declared: Declaration) -> str:
    """Empty for what has no modifier, and so is the package's."""
    name = source.node_at(declared.name_span)
    node = name.parent if name else None
    node = node.parent if node and node.kind == "variable_declarator" else node
    if not node or node.kind in ("enum_constant", "formal_parameter"):
        return "public"
    words = {word.kind for part in node.children if part.kind == "modifiers" for word in part.all_children}
    implied = "public" if declared.parent and declared.parent.kind == "Interface" else ""
    return next((word for word in _ACCESS if word in words), implied)
