"""The syntax errors that a change adds to a notebook: in its JSON, or in the code of a cell."""

import re
from collections import Counter
from collections.abc import Iterator

from deskmate.syntax.errors import ParseError
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.readers import reader_error
from deskmate.syntax.table import language_for, language_named
from deskmate.text.notebook import Cell, Notebook, notebook_of
from deskmate.text.positions import Span, Text

# A line for IPython or the shell, such as `%time f()`, `files = !ls` or `len?`, with the lines that continue it.
_MAGIC = re.compile(
    r"^([ \t]*)(?:(?:[\w, .]+=[ \t]*)?(?:!|%(?=\w))(?!=)(?:.*\\\n)*.*"
    r"|\?\??[\w.*]+|[\w.*]+\?\??|(?:pip|conda|cd|ls) [^=(].*)$",
    re.MULTILINE,
)
_CELL_MAGIC = re.compile(r"\s*%%(?!time|capture|prun)")  # the rest is in another language


def is_notebook(language_id: str) -> bool:
    return language_id == "ipynb"


def new_notebook_errors(before: str, after: str) -> tuple[list[ParseError], str]:
    """One for each changed cell that parsed before; and why the cells were not checked, if they were not."""
    old, new = notebook_of(before), notebook_of(after)
    if not new:
        if before and not old:
            return [], "it was not a valid notebook before the edit either"
        return [reader_error(after, "json") or ParseError(Span(0, 0), "a notebook needs a list of cells")], ""
    language = language_named(new.language)
    if not language_for(language).grammar:
        return [], f"there is no parser for its language, {new.language}"
    sources = {cell.source for cell in new.cells}
    replaced = [cell for cell in old.cells if cell.source not in sources] if old else []
    known = Counter(line for cell in replaced for line, _ in _errors(cell, language))
    kept = {cell.source for cell in old.cells if cell.kind == "code"} if old else set()
    errors = []
    for number, cell in enumerate(new.cells, 1):
        for line, error in () if cell.source in kept else _errors(cell, language):
            known[line] -= 1
            if known[line] < 0:
                errors.append(_placed(new, cell, number, error))
                break
    return errors, ""


def _errors(cell: Cell, language: str) -> Iterator[tuple[str, ParseError]]:
    """Each with the text of its line. Offsets are those of the cell's source."""
    if cell.kind != "code" or _CELL_MAGIC.match(cell.source):
        return
    code = _MAGIC.sub(lambda found: (found[1] + "0").ljust(len(found[0])), cell.source)
    code = re.sub(r"\A\s*%%.*", lambda found: " " * len(found[0]), code)
    text = Text(cell.source)
    for error in Parsed(code + "\n", language).errors:
        start = min(error.span.start, len(code) - 1)
        yield text.line(text.line_of(start)), ParseError(Span(start, start), error.message)


def _placed(notebook: Notebook, cell: Cell, number: int, error: ParseError) -> ParseError:
    at, left = cell.source_span.start, error.span.start
    for piece, at in notebook.pieces(cell):  # noqa: B007
        if (left := left - len(piece)) < 0:
            break
    line = Text(cell.source).line_of(error.span.start) + 1
    return ParseError(Span(at, at), f"{error.message} (cell {number}, line {line})")
