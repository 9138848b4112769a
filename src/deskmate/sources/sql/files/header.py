"""Finding the header among a table's first rows."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import Any, NamedTuple

from deskmate.sources.formats.cells import plain
from deskmate.sources.formats.sheet_xml import letters
from deskmate.sources.sql.files.spellings import DATE, MISSING, NUMBER

ROWS_LOOKED_AT = 60
_PREAMBLE = re.compile(r"#\s+\w|sep=|```|.*:$")


class HeadRow(NamedTuple):
    """A row that holds something."""

    number: int  # 0-based
    texts: dict[int, str]  # by column
    kinds: dict[int, str]  # of the cells that are values and not words: "year", "date" or "number"

    @classmethod
    def of(cls, number: int, cells: Sequence[Any]) -> "HeadRow":
        texts = {column: text for column, cell in enumerate(cells) if (text := " ".join(plain(cell).split()))}
        return cls(number, texts, {column: kind for column in texts if (kind := _kind(cells[column], texts[column]))})


class TableHeader(NamedTuple):
    """Where a table starts, and what its columns are called."""

    names: dict[int, str]  # by column; empty if there is no header
    row: HeadRow | None
    first_data_row: int
    skipped: list[HeadRow]  # a title, a row of groups or of units


def find_header(rows: list[HeadRow]) -> TableHeader:
    """The first row of labels that is about as wide as the table, unless a fuller one follows it."""
    widths = [len(row.texts) for row in rows if len(row.texts) > 1]
    least = max(2, 0.6 * median_low(widths)) if len(widths) * 5 > len(rows) else 1
    wide = [row for row in rows if len(row.texts) >= least and not _is_preamble(row)] or rows
    at = 0
    for later in range(1, min(len(wide), 12)):
        if _is_better_header(wide, at, later):
            at = later
    row, below = wide[at], wide[at + 1 :]
    if not _is_labels(row, below):
        first = next(other for other in rows if other is row or (other.kinds and not _is_preamble(other)))
        return TableHeader({}, None, first.number, rows[: rows.index(first)])
    above, after = rows[: rows.index(row)], rows[rows.index(row) + 1 :]
    names = _with_groups(row, above[-1]) if above and above[-1].number == row.number - 1 else row.texts
    if after and _is_units(after[0], after[1:]):
        return TableHeader(names, row, after[0].number + 1, [*above, after[0]])
    return TableHeader(names, row, row.number + 1, above)


def unique_names(header: TableHeader, columns: Sequence[int]) -> list[str]:
    """A column without a name has its letter, and a name that is repeated gets a number."""
    names, taken = [], set[str]()
    given = {name.lower() for name in header.names.values()}
    for column in columns:
        name = base = header.names.get(column) or letters(column)
        number = 1
        while name.lower() in taken or (name != header.names.get(column) and name.lower() in given):
            number += 1
            name = f"{base}_{number}"
        taken.add(name.lower())
        names.append(name)
    return names


def _kind(cell: object, text: str) -> str:
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return "year"
    if isinstance(cell, dt.date | dt.time) or DATE.fullmatch(text):
        return "date"
    return "number" if not isinstance(cell, str) or NUMBER.fullmatch(text) else ""


def _is_preamble(row: HeadRow) -> bool:
    """Such as `Exported: | 2024-01-05`. In a header, all labels end in a colon or none does."""
    first, *others = row.texts.values()
    return bool(_PREAMBLE.match(first)) and not (others and all(text.endswith(":") for text in others))


def _is_labels(row: HeadRow, below: list[HeadRow]) -> bool:
    """Years and dates are labels over columns of something else. So are the numbers 1, 2, 3 after a word."""
    if list(map(row.texts.get, row.kinds)) == [str(n + 1) for n in range(max(3, len(row.kinds)))]:
        return len(row.texts) > len(row.kinds)
    return all(
        kind != "number" and any(other.kinds.get(column, kind) != kind for other in below[:5])
        for column, kind in row.kinds.items()
    ) and not (len(row.kinds) == 1 and any(column not in row.kinds for other in below[:5] for column in other.kinds))


def _is_better_header(wide: list[HeadRow], at: int, later: int) -> bool:
    """What came first was then a row of groups, or a few details of the export."""
    current, row, below = wide[at], wide[later], wide[later + 1 :]
    if not below or not below[0].kinds or not _is_labels(row, below) or row.texts == current.texts:
        return False
    # Two columns may be an export's details, each beside its label, so it takes more to show that the data has begun.
    begun = [other for other in wide[at:later] if len(other.texts) >= len(row.texts) and other.kinds]
    if begun and (len(row.texts) > 2 or (not current.kinds and sum("number" in r.kinds.values() for r in begun) > 1)):
        return False
    if any(text.lower() in MISSING for text in row.texts.values()) or not below[0].kinds.keys() <= row.texts.keys():
        return False
    follows_gap = row.number > wide[later - 1].number + 1
    return len(row.texts) > len(current.texts) or (follows_gap and len(row.texts) == len(current.texts) and later < 6)


def _with_groups(row: HeadRow, above: HeadRow) -> dict[int, str]:
    """The row above names the columns that this one leaves blank, and tells apart those that it calls the same."""
    if len(above.texts) < 2 or _is_preamble(above):
        return row.texts
    uses, names = Counter(row.texts.values()), above.texts | row.texts
    for column, text in row.texts.items():
        if uses[text] > 1 and (groups := [start for start in above.texts if start <= column]):
            names[column] = f"{above.texts[max(groups)]} {text}"
    return names


def _is_units(row: HeadRow, below: list[HeadRow]) -> bool:
    """A few letters or signs, only over columns of numbers and dates."""
    values = {column for other in below[:5] for column in other.kinds}
    is_short = all(len(text) <= 12 and not text.startswith(("#", "=")) for text in row.texts.values())
    is_missing = all(text.lower() in MISSING for text in row.texts.values())
    return is_short and not is_missing and not row.kinds and row.texts.keys() <= values
