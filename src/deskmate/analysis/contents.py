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
    return list(dict.fromkeys(labels[close] for close in difflib.get_close_matches(name, labels, 5, 0.5)))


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
    return re.sub(r"[^\w/.\[\]]", "", name.casefold())
