"""CSV and its kin, with whatever separator they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from deskmate.base.errors import BadInput
from deskmate.sources.formats.grid import RowBlock

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it is also found in numbers and in text
_SAMPLE = 1 << 16
_CELLS_AT_ONCE = 200_000


def separator_of(text: bytes) -> str:
    """The one that gives the most rows the same number of cells. A title above the table does not mislead it."""
    sample = text[:_SAMPLE].decode(errors="ignore")
    if declared := re.match(r'"?sep=(.)"?[\r\n]', sample):
        return declared[1]
    if re.fullmatch(r"[^,;\t|\r\n]+(?:[\r\n]++-?\d[\d.]*+(?:,\d++)?)+\s*", sample):  # one column, with decimal commas
        return ";"

    def agreeing_rows(separator: str) -> int:
        rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(rows, 200) if any(row))
        agreeing = max((number for width, number in widths.items() if width > 1), default=0)
        return agreeing if agreeing * 5 > widths[1] else 0

    best = max(_SEPARATORS, key=agreeing_rows)
    return best if agreeing_rows(best) else ","


def blocks_of(text: bytes, separator: str, name: str) -> Iterator[RowBlock]:
    """`text` is UTF-8."""
    csv.field_size_limit(1 << 30)
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    first, length = 0, 100
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, length))
        except csv.Error as error:
            raise BadInput(f"{name}: a quotation mark in row {first + len(rows) + 1} is unpaired ({error})") from None
        if not rows:
            return
        yield RowBlock(first, rows)
        first, length = first + len(rows), 1 + _CELLS_AT_ONCE // max(1, *map(len, rows))
