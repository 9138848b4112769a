"""Fitting an answer to its budget: drop detail first, then page. A cut is stated, with the total and the way on.

A tool's whole answer is `grouped`, `detailed`, `listed`, `page_of` or `paged`. A list inside an answer is `leading`.
What is read piece by piece, such as rows, pages and frames, is counted by the same `Budget`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, tee
from typing import NamedTuple

from deskmate.base.errors import BadInput
from deskmate.masking import masked_slice
from deskmate.text.budget import Budget
from deskmate.text.wording import clip

LIST_BUDGET = 8000
TEXT_BUDGET = 30000
_FOOTER_ROOM = 160
_LINE_WIDTH = 160


class Row(NamedTuple):
    """One item of a list that is grouped by file."""

    file: str
    line: int  # 1-based
    text: str
    section: str = ""
    owner: str = ""  # the symbol that it is in
    around: tuple[tuple[int, str], ...] = ()  # lines to show with it, each with its number


def excerpt(line: str, column: int = 0) -> str:
    """A source line for a list, with the part at `column` kept if it is long."""
    text = line.lstrip()
    return clip(text.rstrip(), _LINE_WIDTH, column - (len(line) - len(text)))


def grouped(head: str, rows: Sequence[Row], offset: int, total: int | None = None) -> str:
    """With `total`, `rows` is only a part of the list, and starts at `offset`."""
    if total is None:
        total, rows = len(rows), rows[offset:]
    _check(offset, total)
    room = LIST_BUDGET - len(head) - _FOOTER_ROOM
    versions = (rows, (row._replace(around=()) for row in rows), (Row(*row[:4]) for row in rows))
    for version in map(list, versions) if may_fit(rows, offset, total) else ():
        if len(body := _render(version, brief=False)) <= room:
            return _join(head, body, _footer(offset, len(rows), total))
    shown = fitting(_pieces(rows, brief=True), room)
    footer = _footer(offset, shown, total)
    return _join(
        head, _render(rows[:shown], brief=True), "(line numbers only, to fit; `read` shows the source)", footer
    )


def may_fit(rows: Sequence[Row], offset: int, total: int) -> bool:
    """False if `grouped` is sure to drop the text of these rows, which start at `offset`."""
    return offset + len(rows) >= total and sum(len(row.text) for row in rows) < LIST_BUDGET


def length_of(rows: Iterable[Row]) -> int:
    """Of the rows with their text."""
    return len(_render(rows, brief=False))


def detailed(head: str, rows: Sequence[Row], offset: int, total: int | None = None) -> str:
    """For a list whose text is the point, and cannot be dropped. `total` is as for `grouped`."""
    if total is None:
        total, rows = len(rows), rows[offset:]
    _check(offset, total)
    shown = fitting(_pieces(rows, brief=False), LIST_BUDGET - len(head) - _FOOTER_ROOM)
    return _join(head, _render(rows[:shown], brief=False), _footer(offset, shown, total))


def listed(
    head: str, lines: Sequence[str], offset: int, budget: int = LIST_BUDGET, *, shown_as: Callable[[str], str] = str
) -> str:
    """`shown_as` is applied only to the lines of this page."""
    shown = fitting(map(shown_as, islice(lines, offset, None)), budget - len(head) - _FOOTER_ROOM)
    return page_of(head, list(map(shown_as, lines[offset : offset + shown])), offset, shown, len(lines))


def leading(lines: Iterable[str], total: int, room: int, rest: Callable[[int], str]) -> list[str]:
    """The first of `total` lines, and then what `rest` says of the number that did not fit."""
    counted, kept = tee(lines)
    shown = list(islice(kept, fitting(counted, room)))
    if len(shown) < total:
        shown.append(rest(total - len(shown)))
    return shown


def fitting(lines: Iterable[str], room: int) -> int:
    """How many lines, from the first, fit with their line ends."""
    budget, shown = Budget(room), 0
    for line in lines:
        if not budget.admits(len(line) + 1):
            break
        shown += 1
    return shown


def both_ends(text: str, room: int) -> str:
    """For a quoted text that cannot be paged."""
    if len(text) <= room:
        return text
    head, tail = masked_slice(text, 0, room // 2), masked_slice(text, len(text) - room // 2, len(text))
    return f"{head}\n({len(text) - len(head) - len(tail)} characters left out)\n{tail}"


def room_after(lines: Iterable[str], budget: int = TEXT_BUDGET) -> int:
    """What these lines leave of a budget. It is negative if they do not fit."""
    return budget - sum(len(line) + 1 for line in lines)


def page_of(head: str, lines: Sequence[str], offset: int, shown: int, total: int) -> str:
    """For a source that gives one page at a time: `lines` tell of `shown` items of `total`."""
    _check(offset, total)
    return _join(head, "\n".join(lines), _footer(offset, shown, total))


def paged(text: str, offset: int, header: re.Pattern[str] | None = None, budget: int = TEXT_BUDGET) -> str:
    """A page of running text, where `offset` counts characters. A later page repeats the last `header` line."""
    _check(offset, len(text))
    if not offset and len(text) <= budget:
        return text
    above = (
        [found[0] for found in header.finditer(text, 0, offset)][-1:]
        if header and not header.match(text, offset)
        else []
    )
    head = "".join(f"{line} (continued)" for line in above)
    end = offset + budget - _FOOTER_ROOM - len(head)
    if end < len(text) and (line_end := text.rfind("\n", offset + budget // 2, end)) > 0:
        end = line_end + 1
    end = min(end, len(text))
    return _join(
        head,
        masked_slice(text, offset, end).removesuffix("\n"),
        _footer(offset, end - offset, len(text), "characters "),
    )


def _check(offset: int, total: int) -> None:
    if offset and offset >= total:
        raise BadInput(f"offset {offset} is past the end: the total is {total}")


def _footer(offset: int, shown: int, total: int, unit: str = "") -> str:
    end = offset + shown
    if end < total:
        return f"(cut short: {unit}{offset + 1}-{end} of {total}; go on with offset={end})"
    return f"({unit}{offset + 1}-{end} of {total}; that is all)" if offset else ""


def _pieces(rows: Iterable[Row], *, brief: bool) -> Iterator[str]:
    """For each row, text as long as what it adds to the answer."""
    last = Row("", 0, "")
    for row in rows:
        piece = str(row.line) if brief else "\n".join(_lines_of([row]))
        if row.around and last.around and row.file == last.file:
            piece = "\n".join(_lines_of([last, row]))[len("\n".join(_lines_of([last]))) :]
        if (row.file, row.section) != (last.file, last.section):
            piece += f"{row.file}: "
        if row.section != last.section:
            piece += f"{row.section}: "
        last = row
        yield piece


def _render(rows: Iterable[Row], *, brief: bool) -> str:
    lines = []
    for section, in_section in groupby(rows, lambda row: row.section):
        lines += [f"{section}:"] if section else []
        for file, in_file in groupby(in_section, lambda row: row.file):
            if brief:
                lines.append(f"{file}: {' '.join(str(row.line) for row in in_file)}")
            else:
                lines += [file, *_lines_of(list(in_file))]
    return "\n".join(lines)


def _lines_of(rows: Sequence[Row]) -> list[str]:
    """Of one file. As in grep, a hit has a colon after its number, and a line around it a dash."""
    if not any(row.around for row in rows):
        return list(dict.fromkeys(map(_hit_line, rows)))
    lines = {line: f"  {line}- {text}".rstrip() for row in rows for line, text in row.around}
    headings, last = {}, Row("", 0, "")
    for row in rows:
        if row.line not in dict(row.around):
            lines[row.line] = _hit_line(row)
            continue
        lines[row.line] = f"  {row.line}: {row.text}"  # amid its context, so its symbol is named above that
        start = max(row.around[0][0], last.line + 1)
        if row.owner != last.owner:
            headings[start] = f"  in {row.owner or 'no symbol'}:\n"
        last = row
    return [headings.get(line, "") + text for line, text in sorted(lines.items())]


def _hit_line(row: Row) -> str:
    return f"  {row.line}: in {row.owner}: {row.text}" if row.owner else f"  {row.line}: {row.text}"


def _join(*pieces: str) -> str:
    return "\n".join(filter(None, pieces))
