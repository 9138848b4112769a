"""Finding a section of prose, or a key of data, by what an agent wrote."""

import difflib
import re
from collections.abc import Callable

from deskmate.analysis.symbols import Outline, Symbol
from deskmate.syntax.declarations import qualified_name

_COMPARED = 5000


def find_content(outline: Outline, name: str) -> list[Symbol]:
    """By its whole path, else by the end of its path, else by that as a link's anchor would spell it."""
    separator = outline.document.syntax.language.separator
    names = [name, name.removesuffix(":")]
    if separator == ".":
        names.append(re.sub(r"\.(\d+)(?=[.\[]|\Z)", r"[\1]", name))  # `steps.0` for `steps[0]`
        names.append(re.sub("[\"']", "", name))  # `tool."a.b"`
    for each in dict.fromkeys(names):
        if found := _with_extensions(outline, each, separator):
            return found
    if found := _in_array_of_tables(outline, names[-2] if separator == "." else ""):
        return found
    for fold in (str, _anchor):
        wanted = {fold(each) for each in names} - {""}
        if found := [symbol for symbol in outline if _ends_like(symbol, wanted, separator, fold)]:
            return found
    return []


def near_labels(outline: Outline, name: str) -> list[str]:
    """The targets whose name, or its last part, is most like one that is not there."""
    labels: dict[str, str] = {}
    for symbol in sorted(outline, key=lambda symbol: len(symbol.path))[:_COMPARED]:
        labels.setdefault(symbol.qualified, symbol.label)
        if symbol.kind == "Section":
            labels.setdefault(symbol.name, symbol.label)
    namesakes = [symbol.label for symbol in outline if name.endswith(f".{symbol.name}")]
    close = [labels[each] for each in difflib.get_close_matches(name, labels, 5, 0.5)]
    return list(dict.fromkeys(close + namesakes))[:5]


def _in_array_of_tables(outline: Outline, name: str) -> list[Symbol]:
    """In TOML, `bin[1].name` is in the second `[[bin]]`."""
    if not (indexed := re.fullmatch(r"([^\[]+)\[(\d{1,9})\](.*)", name)):
        return []
    array, index, rest = indexed[1], int(indexed[2]), indexed[3]
    tables = [each for each in outline.labelled(array) if outline.document.text.startswith("[[", each.span.start)]
    if index >= len(tables):
        return []
    return [each for each in _with_extensions(outline, array + rest, ".") if tables[index].span.holds(each.span.start)]


def _with_extensions(outline: Outline, name: str, separator: str) -> list[Symbol]:
    """TOML may spread one key's value over the file: `[tool.ruff]` here, and `[tool.ruff.lint]` further down."""
    found = []
    for symbol in outline:
        own_from = len(symbol.declaration.parent.path) if symbol.declaration.parent else 0
        starts = (symbol.path[:length] for length in range(own_from + 1, len(symbol.path) + 1))
        if any(name.endswith(start[-1]) and qualified_name(start, separator) == name for start in starts):
            found.append(symbol)
    return found


def _ends_like(symbol: Symbol, wanted: set[str], separator: str, fold: Callable[[str], str]) -> bool:
    last = fold(symbol.name)
    if not any(each.endswith(last) for each in wanted):
        return False
    return any(fold(qualified_name(symbol.path[start:], separator)) in wanted for start in range(len(symbol.path)))


def _anchor(name: str) -> str:
    """A heading is shown without the addresses of its links, and without an id of its own."""
    name = re.sub(r"\[([^\[\]]*)\]\([^()]*\)|\{ ?#[\w-]+ ?\}", r"\1", name)
    return re.sub(r"[^\w/.\[\]]", "", name.casefold())
