"""The functions and classes that differ between two texts of a file."""

from collections.abc import Iterable

from deskmate.analysis.symbols import Symbol
from deskmate.documents.document import Document
from deskmate.syntax.declarations import CALLABLES, TYPES, Declaration, walk
from deskmate.syntax.parsed import Parsed
from deskmate.text.diffs import hunks
from deskmate.text.positions import Text, split_lines
from deskmate.text.words import occurrences

Path = tuple[str, ...]


def touched(before: Parsed, document: Document | None, symbols: Iterable[Symbol]) -> list[str]:
    """Qualified names, each with what happened to it. Without a document, the file is gone."""
    old, new = Text(before.text), document or Text("")
    were = _listed(walk(before.declarations))
    are = _listed(symbol.declaration for symbol in symbols)
    paths_then, paths_now = {each.path for each in were}, {each.path for each in are}
    if not before.language.grammar:  # a language server sees only the present text
        paths_then = {each.path for each in are if any(occurrences(before.text, each.name))}
    changes = hunks(split_lines(old.text), split_lines(new.text))
    changed = _owners(old, were, (line for hunk in changes for line in hunk.old))
    changed |= _owners(new, are, (line for hunk in changes for line in hunk.new))
    added, removed = paths_now - paths_then, paths_then - paths_now
    names = []
    for path in (each.path for each in are):
        if path in added and path[:-1] not in added:
            names.append(f"{'.'.join(path)} (added)")
        elif path in changed and path not in added:
            names.append(f"{'.'.join(path)} (changed)")
    gone = (each.path for each in were if each.path in removed and each.path[:-1] not in removed)
    return list(dict.fromkeys([*names, *(f"{'.'.join(path)} (removed)" for path in gone)]))


def _listed(declarations: Iterable[Declaration]) -> list[Declaration]:
    return [each for each in declarations if each.kind in CALLABLES + TYPES and not each.is_local]


def _owners(text: Text, declarations: list[Declaration], lines: Iterable[int]) -> set[Path]:
    """The innermost declaration around each line that is not blank."""
    owners = {line: each.path for each in declarations for line in text.lines_of(each.span)}
    return {owners[line] for line in lines if line in owners and text.line(line).strip()}
