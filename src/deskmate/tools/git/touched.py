"""The functions and classes that differ between two texts of a file."""

import re
from collections.abc import Iterable

from deskmate.analysis.symbols import CALLABLES, TYPES, Symbol
from deskmate.documents.document import Document
from deskmate.text.declarations import declarations
from deskmate.text.diffs import hunks
from deskmate.text.positions import split_lines


def touched(before: str, document: Document | None, symbols: Iterable[Symbol], syntax: str) -> list[str]:
    """Qualified names, each with what happened to it. Without a document, the file is gone."""
    text = document.text if document else ""
    old, new = split_lines(before), split_lines(text)
    # A language server sees only the present text, so both are also read by their form.
    were, are = declarations(before, syntax), declarations(text, syntax) if before else {}
    paths_then, paths_now = set(were.values()), set(are.values())
    changes = hunks(old, new)
    gone, come = ({line for hunk in changes for line in hunk[side]} for side in (0, 1))
    words = {word for line in gone for word in re.findall(r"[\w$]+", old[line])}

    def is_new(symbol: Symbol) -> bool:
        line = symbol.place.line
        return are[line] not in paths_then if line in are else line in come and symbol.name not in words

    declared = [s for s in symbols if (s.kind in CALLABLES + TYPES or s.place.line in are) and not s.local]
    declared = [symbol for symbol in declared if not symbol.extends]
    owners = {line: symbol for symbol in declared for line in symbol.lines}  # the innermost comes last
    added = set(filter(is_new, declared))
    hit = added | {owners[line] for line in come if line in owners and new[line].strip()}
    for hunk in changes:
        first = next((line for line in hunk.old if old[line].strip()), None)
        if first is not None and first not in were:
            symbol = owners.get(next((line for line in reversed(range(hunk.new.start)) if new[line].strip()), -1))
            while symbol and _indent(old[first]) <= _indent(new[symbol.place.line]):
                symbol = symbol.parent
            hit.update([symbol] if symbol else [])
    missing = paths_then - paths_now - {symbol.path for symbol in declared}
    removed = [path for line, path in were.items() if line in gone and path in missing and path[:-1] not in missing]
    names = [
        f"{s.qualified} ({'added' if s in added else 'changed'})"
        for s in declared
        if s in hit and s.parent not in added
    ]
    return list(dict.fromkeys([*names, *(f"{'.'.join(path)} (removed)" for path in removed)]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
