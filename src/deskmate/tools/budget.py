"""Fitting an answer to its budget: drop detail first, then page. A cut is stated, with the total and the way on.

A tool's whole answer is `grouped`, `detailed`, `listed`, `page_of` or `paged`. A list inside an answer is `leading`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, tee
from typing import NamedTuple

from deskmate.base.errors import BadInput
from deskmate.masking import masked_slice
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
    if offset + len(rows) >= total and sum(len(row.text) for row in rows) < room:
        body = _render(rows, brief=False)
        if len(body) <= room:
            return _join(head, body, _footer(offset, len(rows), total))
    shown = fitting(_pieces(rows, brief=True), room)
    footer = _footer(offset, shown, total)
    return _join(
        head, _render(rows[:shown], brief=True), "(line numbers only, to fit; `read` shows the source)", footer
    )


def detailed(head: str, rows: Sequence[Row], offset: int) -> str:
    """For a list whose text is the point, and cannot be dropped."""
    _check(offset, len(rows))
    shown = fitting(_pieces(rows[offset:], brief=False), LIST_BUDGET - len(head) - _FOOTER_ROOM)
    return _join(head, _render(rows[offset : offset + shown], brief=False), _footer(offset, shown, len(rows)))


def listed(head: str, lines: Sequence[str], offset: int, budget: int = LIST_BUDGET) -> str:
    shown = fitting(islice(lines, offset, None), budget - len(head) - _FOOTER_ROOM)
    return page_of(head, lines[offset : offset + shown], offset, shown, len(lines))


def leading(lines: Iterable[str], total: int, room: int, rest: Callable[[int], str]) -> list[str]:
    """The first of `total` lines, and then what `rest` says of the number that did not fit."""
    counted, kept = tee(lines)
    shown = list(islice(kept, fitting(counted, room)))
    if len(shown) < total:
        shown.append(rest(total - len(shown)))
    return shown


def fitting(lines: Iterable[str], room: int) -> int:
    """How many lines, from the first, fit with their line ends. The first always does, so that paging moves on."""
    shown = 0
    for line in lines:
        room -= len(line) + 1
        if room < 0 and shown:
            break
        shown += 1
    return shown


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
        piece = str(row.line) if brief else f"  {row.line}: {row.text}"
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
                lines += [file, *dict.fromkeys(f"  {row.line}: {row.text}" for row in in_file)]
    return "\n".join(lines)


def _join(*pieces: str) -> str:
    return "\n".join(filter(None, pieces))
