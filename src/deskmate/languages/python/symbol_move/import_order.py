"""Keeping imports sorted, as isort and ruff do by default, in the files that had them so."""

from collections.abc import Iterator, Sequence

from deskmate.languages.imports import Import
from deskmate.languages.layout import line_around
from deskmate.languages.python.imports import by_statement
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.languages.rewrites import Rewrites
from deskmate.text.edits import TextEdit
from deskmate.text.positions import LINE_END, Span


def with_sorted_imports(rewrites: Rewrites) -> Rewrites | None:
    """A copy in which what was added stands in its place. None if it all does."""
    result = rewrites.copy()
    for path in rewrites.passes:
        if rewrites.source(path).language.family != "python":
            continue
        before = rewrites.before.read(path)
        for order in (_names_in_order, _statements_in_order):
            edits = list(order(Namespace(result.source(path), path)))
            if edits and not (before and any(order(Namespace(before, path)))):
                result.apply(path, edits)
    return result if result.passes != rewrites.passes else None


def _names_in_order(namespace: Namespace) -> Iterator[TextEdit]:
    for items in _plain_statements(namespace):
        if items[0].name:
            in_order = sorted(items, key=lambda item: (_kind_of_name(item.name), item.name.lower()))
            yield from _swaps(namespace.text, [item.span for item in items], [item.span for item in in_order])


def _kind_of_name(name: str) -> int:
    """Constants, then classes, then the rest."""
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2


def _statements_in_order(namespace: Namespace) -> Iterator[TextEdit]:
    """Within each run of lines. Where two of them bind one name, their order matters."""
    text, runs = namespace.text, list[list[list[Import]]]()
    for items in _plain_statements(namespace):
        if runs and LINE_END.fullmatch(text, runs[-1][-1][0].statement.end, items[0].statement.start):
            runs[-1].append(items)
        else:
            runs.append([items])
    for run in runs:
        names = [item.binding for items in run for item in items if item.name or item.aliased]
        if len(set(names)) == len(names):
            in_order = sorted(run, key=lambda items: _place_of(items[0]))
            yield from _swaps(text, [items[0].statement for items in run], [items[0].statement for items in in_order])


def _place_of(imported: Import) -> tuple[bool, bool, bool, int, str]:
    name = imported.module.lstrip(".")
    dots = len(imported.module) - len(name)
    return name != "__future__", bool(dots), bool(imported.name), -dots, name.lower()


def _plain_statements(namespace: Namespace) -> Iterator[list[Import]]:
    """The top level's imports that have their lines to themselves, with no comment and no star."""
    for items in by_statement(namespace.imports):
        start, end = span = items[0].statement
        is_alone = line_around(namespace.text, span) == span and "#" not in namespace.text[start:end]
        if is_alone and items[0].name != "*":
            yield items


def _swaps(text: str, places: Sequence[Span], in_order: Sequence[Span]) -> Iterator[TextEdit]:
    for place, due in zip(places, in_order, strict=True):
        if place != due:
            yield TextEdit(place, text[due.start : due.end])
