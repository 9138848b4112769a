"""Names of the old module's members in strings, comments, settings and documents."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from deskmate.languages.layout import line_around
from deskmate.languages.moves import Certainty, Reference, is_program_text
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.embedded import outputs_in
from deskmate.languages.python.imports import import_text, read_imports
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_MODULE = re.compile(r"(?<![\w./-])\w+(?:\.\w+)*(?=[.:]\Z)")
_FROM = re.compile(r"(?:\b|(?<=\\n))from +([\w.]+) +import +(?:\([\w\s,.>]*|[\w ,]*)\Z")
_REST = re.compile(r"(?: +as +\w+)?(?: *, *\w+(?: +as +\w+)?)*")
_CURRENT_MODULE = re.compile(r"\.\. +(?:py:)?(?:current|auto)?module:: +([\w.]+)")
_AUTODOC = re.compile(r"\.\. +auto\w+:: +(\w+)\b")
_PATCHING = ("patch", "setattr", "delattr")
_REACH = 400


class DottedName(NamedTuple):
    """`shop.till.total` or `shop.till:total`, outside code."""

    span: Span  # of the last name
    module_span: Span
    module: str  # its key
    patches: bool  # a test replaces just this name for a while


def dotted_names(names: ModuleNames, source: Parsed, path: str, name: str) -> Iterator[DottedName]:
    text = source.text
    for span in occurrences(text, name):
        if not text.endswith((".", ":"), 0, span.start):
            continue
        found = _MODULE.search(text, max(0, span.start - _REACH), span.start)
        located = names.modules.locate(found[0], path) if found else None
        if found and located and names.modules.files_of(located.key) and not is_program_text(source, span.start):
            yield DottedName(span, Span(*found.span()), located.key, _is_patched(source, span))


def is_printed(source: Parsed, found: DottedName) -> bool:
    """By Python, in an example's traceback or in a plain `repr`. It names the module that defines the class."""
    text, start = source.text, found.module_span.start
    before = text[line_around(text, found.span).start : start]
    is_raised = not before.strip() and text.startswith(":", found.span.end)
    is_plain = before.endswith("<class '") or (before.endswith("<") and text.startswith(" object at", found.span.end))
    around = source.prose_at(start) if source.language.family == "python" else Span(0, len(text))
    return any(line.holds(start) for line in (outputs_in(text, around) if around and (is_raised or is_plain) else ()))


def patches_by_other_paths(source: Parsed, name: str) -> Iterator[Span]:
    """As in `patch(f"{MODULE}.total")` and `patch.multiple("shop.till", total=0)`."""
    text = source.text
    for span in occurrences(text, name) if "patch" in text and source.language.family == "python" else ():
        if text.endswith(("}.", "'.", '".'), 0, span.start) and _is_patched(source, span):
            yield span
        elif text.startswith("=", span.end) and (node := source.node_at(span)):
            call = node.closest("call")
            if call and callee_name(call) == "multiple" and call.children[-1].children[0].kind == "string":
                yield span


def _is_patched(source: Parsed, span: Span) -> bool:
    node = source.node_at(span) if source.language.family == "python" else None
    call = node.closest("call") if node else None
    return bool(call and callee_name(call) in _PATCHING and not source.text.startswith(".", span.end))


def imports_in_text(
    names: ModuleNames, source: Parsed, path: str, moved: Collection[str], keys: tuple[str, str]
) -> Iterator[Reference]:
    """`from shop.till import total` in an example or a notebook. `keys` are the old module's and the new one's."""
    text, done = source.text, set()
    for span in (span for name in moved for span in occurrences(text, name)):
        found = _FROM.search(text, max(0, span.start - _REACH), span.start)
        if not found or found.start() in done or text.endswith(" as ", 0, span.start):
            continue
        if names.key(found[1], path) != keys[0] or is_program_text(source, span.start):
            continue
        done.add(found.start())
        rest = _REST.match(text, span.end)
        statement = Span(found.start(), rest.end() if rest else span.end)
        snippet = Parsed(text[statement.start : statement.end], "python")
        if snippet.errors or "(" in found[0]:
            yield Reference(span, None, Certainty.LIKELY, "an import in text")
            continue
        items = [(imported.name in moved, snippet.text[slice(*imported.span)]) for imported in read_imports(snippet)]
        staying = ", ".join(item for moves, item in items if not moves)
        new = import_text(names.like(keys[1], path, found[1]), ", ".join(item for moves, item in items if moves))
        before = text[line_around(text, statement).start : statement.start]
        has_own_line = before.strip() in ("", ">>>")
        separator = f"\n{before}" if has_own_line else "; "
        yield Reference(statement, import_text(found[1], staying) + separator + new if staying else new)


def module_imports_in_text(source: Parsed, old: str, new: str) -> Iterator[Reference]:
    """An example whose `shop.till.total` becomes `shop.cash.total` has to import that module too."""
    statement = import_text(old)
    for found in re.finditer(rf"{re.escape(statement)}(?![\w.]| as )", source.text):
        if not is_program_text(source, found.start()):
            yield Reference(Span(*found.span()), f"{statement}, {new}")


def autodoc_entries(
    names: ModuleNames, source: Parsed, path: str, moved: Collection[str], keys: tuple[str, str]
) -> Iterator[Reference]:
    """Sphinx looks for the `total` of `.. autofunction:: total` in the module that was named last."""
    for found in _AUTODOC.finditer(source.text):
        modules = _CURRENT_MODULE.findall(source.text, 0, found.start()) if found[1] in moved else []
        if modules and names.key(modules[-1], path) == keys[0]:
            yield Reference(Span(*found.span(1)), f"{names.like(keys[1], path, modules[-1])}.{found[1]}")
