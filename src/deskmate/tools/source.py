"""Source text, outlines and problems, as answers show them."""

import re
from collections.abc import Iterable, Sequence

from deskmate.analysis.places import Place
from deskmate.analysis.problems import Checkup
from deskmate.analysis.symbols import Symbol
from deskmate.base.tasks import computed
from deskmate.documents.document import Document
from deskmate.lsp.values import Problem
from deskmate.settings.source import Root
from deskmate.text.positions import split_lines
from deskmate.text.wording import clip, count, some
from deskmate.tools.budget import Row, excerpt

_PART_CHARACTERS, _PART_LINES = 250_000, 20_000  # every page of an answer costs the rendering of all of it
_CONTEXT_WIDTH = 160
HEADER = re.compile(r"^\S.*:\d+-\d+ rev=[0-9a-f]{8}(?: \[\w+\])?$", re.MULTILINE)


def numbered(lines: Iterable[str], first: int) -> list[str]:
    """`first` is 0-based."""
    return [f"{number}\t{line}" for number, line in enumerate(lines, first + 1)]


def header(document: Document, lines: range) -> str:
    revision = document.revision(document.span_of(lines))
    return f"{document.name}:{lines.start + 1}-{lines.stop} rev={revision}{document.mark}"


def source(document: Document, lines: range) -> str:
    if not lines:
        return f"{document.name} rev={document.revision(document.span_of(lines))}{document.mark} is empty"
    note = [f"({document.note})"] if document.note else []
    last = document.line_of(document.start_of(lines.start) + _PART_CHARACTERS)
    part = range(lines.start, min(lines.stop, last + 1, lines.start + _PART_LINES))
    if part != lines:
        rest = f"{document.name}:{part.stop + 1}-{lines.stop}"
        note.append(f"(too long for one answer: its pages end at line {part.stop}; then read {rest})")
    shown = split_lines(document.masked.slice(document.span_of(part))) or [""]
    return "\n".join([header(document, lines), *note, *numbered(shown, lines.start)])


def context_lines(document: Document, lines: range, margin: int = 0) -> tuple[tuple[int, str], ...]:
    """Those of the lines that exist, with their 1-based numbers, and without `margin` characters of indentation."""
    found = []
    for line in range(max(0, lines.start), min(lines.stop, document.line_count)):
        text = document.masked.line(line).rstrip()
        indent = len(text) - len(text.lstrip())
        found.append((line + 1, clip(text[min(margin, indent) :], _CONTEXT_WIDTH)))
    return tuple(found)


def outline_lines(symbols: Iterable[Symbol], depth: int = 0) -> list[str]:
    """Names that one statement declares, as `int a, b` does, share a row."""
    lines: list[str] = []
    for symbol in symbols:
        if not symbol.local:
            first, last = symbol.lines.start + 1, symbol.lines.stop
            row = f"{'  ' * depth}{first}{f'-{last}' if last > first else ''} {symbol.signature}"
            if row not in lines[-1:]:
                lines.append(row)
            lines += outline_lines((c for c in symbol.children if c.place.line != symbol.place.line), depth + 1)
    return lines


def place_rows(places: Iterable[Place], section: str = "") -> list[Row]:
    rows = []
    for place in places:
        document, line = place.document, place.line
        text = excerpt(document.line(line), place.span.start - document.start_of(line))
        rows.append(Row(document.name + document.mark, line + 1, text, section))
    return rows


async def many_place_rows(places: Sequence[Place]) -> list[Row]:
    """Thousands would hold the event loop."""
    return await computed(len(places) * _CONTEXT_WIDTH, lambda: place_rows(places))


def problem_text(problem: Problem) -> str:
    return (
        f"{problem.severity}: {clip(problem.message, 300)} [{' '.join(filter(None, (problem.source, problem.code)))}]"
    )


def unchecked_lines(checkup: Checkup, root: Root) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for path, reason in sorted(checkup.unchecked.items()):
        by_reason.setdefault(reason, []).append(root.relative(path))
    return [f"{count(len(names), 'file')} not checked ({some(names, 3)}): {why}" for why, names in by_reason.items()]
