"""From the rows of a sheet or a CSV file, as people save them, to a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from deskmate.sources.formats.grid import RowBlock
from deskmate.sources.formats.sheet_xml import Area, letters
from deskmate.sources.sql.files.columns import ColumnReading, ColumnTypes
from deskmate.sources.sql.files.header import ROWS_LOOKED_AT, HeadRow, TableHeader, find_header, unique_names
from deskmate.sources.sql.files.sections import find_sections
from deskmate.sources.sql.files.staging import StagedColumn, StagedRows, mask_rows
from deskmate.sources.sql.files.tables import FileTable, TableColumn, quoted
from deskmate.sources.sql.files.totals import find_footnotes, find_statistics, find_totals
from deskmate.text.wording import clip, some

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_ROWS_AT_ONCE = 50_000


class SheetTable:
    """Makes one table."""

    def __init__(self, connection: "DuckDBPyConnection", source: str, rows: range | None, separator: str = "") -> None:
        self._connection, self._source, self._rows, self._separator = connection, source, rows, separator
        self._staging, self._table = StagedRows(connection, source), FileTable()

    def build(self, blocks: Iterable[RowBlock], merges: Callable[[], Sequence[Area]] = tuple) -> tuple[FileTable, str]:
        """The table, and a query for its rows. `merges` is asked after the last block."""
        head, blocks = _first_rows(self._within(_masked(block)) for block in blocks)
        if not head:
            return self._table, ""
        header = find_header(head)
        self._describe(header)
        repeats = self._stage(blocks, header)
        if self._columns():
            self._leave_out_footnotes()
            self._point_out_sections(header, repeats)
            self._leave_out_totals()
        self._fill_merged(merges(), header)
        columns = {column.index: column for column in self._columns()}
        indexes = sorted({*header.names, *columns})
        if unnamed := [letters(index) for index in indexes if header.names and index > max(header.names)]:
            self._table.remarks.append(
                f"some rows are longer than the header, and reach into column {some(unnamed, 5)}"
            )
        types, names, empty = (
            self._types(),
            unique_names(header, indexes),
            ColumnReading("NULL::VARCHAR", "has no values"),
        )
        readings = [
            types.reading(columns[i], n) if i in columns else empty for i, n in zip(indexes, names, strict=True)
        ]
        if not columns:
            self._table.remarks.append("there is no row below the header")
        self._table.columns = [TableColumn(n, "", reading.remark) for n, reading in zip(names, readings, strict=True)]
        values = ", ".join(reading.sql for reading in readings)
        return self._table, f"FROM (SELECT {values} FROM staged) AS named({', '.join(map(quoted, names))})"

    def _within(self, block: RowBlock) -> RowBlock:
        if self._rows is None:
            return block
        start, stop = (max(0, end - block.first) for end in (self._rows.start, self._rows.stop))
        return RowBlock(block.first + start, block.rows[start:stop])

    def _columns(self) -> list[StagedColumn]:
        return [column for _, column in sorted(self._staging.columns.items()) if column.numbers or column.shapes]

    def _types(self) -> ColumnTypes:
        return ColumnTypes(self._connection, list(self._staging.columns.values()), self._separator)

    def _describe(self, header: TableHeader) -> None:
        if header.row:
            self._table.layout = f"the header is row {header.row.number + 1}"
        else:
            self._table.remarks.append("no row looks like a header, so the columns are named by their letters")
        if header.skipped:
            self._table.remarks.append(f"left out as a title or heading: {_quoted_rows(header.skipped)}")

    def _stage(self, blocks: Iterable[RowBlock], header: TableHeader) -> list[int]:
        """Gives the rows that repeat the header."""
        repeats: list[int] = []
        # In a single column, a row that equals the first is as likely to be data.
        labels = header.row.texts if header.row and len(header.row.texts) > 1 else None
        key, label = next(iter(labels.items())) if labels else (0, "")
        for block in blocks:
            numbered = islice(enumerate(block.rows, block.first + 1), max(0, header.first_data_row - block.first), None)
            while batch := list(islice(numbered, _ROWS_AT_ONCE)):
                rows = {line: cells for line, cells in batch if any(cells) or 0 in cells}
                for line in [line for line, cells in rows.items() if len(cells) > key and cells[key] == label]:
                    if HeadRow.of(line, rows[line]).texts == labels:
                        repeats.append(line)
                        del rows[line]
                self._staging.add(list(rows), list(rows.values()))
        if blank := " AND ".join(f"{c.number} IS NULL AND {c.text} IS NULL" for c in self._columns()):
            self._staging.remove(blank)
        if repeats:
            self._table.remarks.append(f"left out as a repeat of the header: {_rows(repeats)}")
        return repeats

    def _leave_out_footnotes(self) -> None:
        if footnotes := find_footnotes(self._connection, self._columns(), self._types()):
            self._remove(footnotes, "left out as a footnote")

    def _point_out_sections(self, header: TableHeader, repeats: list[int]) -> None:
        """A heading may as well be that of a group of rows, so nothing is left out."""
        if not (headings := find_sections(self._connection, self._columns(), header.first_data_row, repeats)):
            return
        [(last,)] = self._connection.execute("SELECT max(line) FROM staged").fetchall()
        starts = [header.row.number if header.row else header.first_data_row, *(row.number for row in headings)]
        parts = [f"{self._source}:{start + 1}-{stop}" for start, stop in pairwise([*starts, last])]
        self._table.remarks.append(
            f"may hold several tables, which are all included: another heading is in {_quoted_rows(headings)}. "
            f"For one alone, give as `database` {some(parts, 4)}"
        )

    def _leave_out_totals(self) -> None:
        totals = find_totals(self._connection, self._columns(), self._types())
        statistics = find_statistics(self._connection, self._columns())
        if totals.certain:
            self._remove(totals.certain, "left out as a totals row")
        if possible := sorted({*totals.possible, *statistics} - {*totals.certain}):
            self._table.remarks.append(f"may be a totals row, but could be data and so is included: {_rows(possible)}")

    def _remove(self, lines: list[int], remark: str) -> None:
        self._staging.remove(f"line IN (SELECT unnest('{lines}'::INTEGER[]))")
        self._table.remarks.append(f"{remark}: {_rows(lines)}")

    def _fill_merged(self, merges: Sequence[Area], header: TableHeader) -> None:
        """A label that is merged down belongs to each of its rows. A number does not: it would be summed twice."""
        tall = [area for area in merges if len(area.rows) > 1 and area.rows.start >= header.first_data_row]
        tall = [area for area in tall if self._rows is None or area.rows.start in self._rows]
        types, labels, amounts = self._types() if tall else None, list[str](), list[str]()
        for column in self._columns():
            areas = [area for area in tall if area.columns.start == column.index]
            if not types or not areas:
                continue
            if types.amount(column) or not column.shapes:
                amounts += map(str, areas)
                continue
            labels += map(str, areas)
            pairs = [[area.rows.start + 1, row + 1] for area in areas for row in area.rows[1:]]
            cell = f"t{column.index}"
            self._connection.execute(
                f"UPDATE staged SET {cell} = top.{cell} FROM (SELECT unnest(?::JSON::INTEGER[][]) AS pair), "
                "staged AS top WHERE top.line = pair[1] AND staged.line = pair[2] "
                f"AND coalesce(staged.{cell}, '') = ''",
                [str(pairs)],
            )
        if labels:
            self._table.remarks.append(f"merged text is repeated in each of its rows: {some(labels, 3)}")
        if amounts:
            self._table.remarks.append(f"a merged number is only in its first row: {some(amounts, 3)}")


def _masked(block: RowBlock) -> RowBlock:
    mask_rows(block.rows)
    return block


def _first_rows(blocks: Iterator[RowBlock]) -> tuple[list[HeadRow], Iterator[RowBlock]]:
    """The first rows that hold something, and all the blocks again."""
    head, seen = list[HeadRow](), []
    for block in blocks:
        seen.append(block)
        rows = (HeadRow.of(number, cells) for number, cells in block.filled_rows())
        head += islice((row for row in rows if row.texts), ROWS_LOOKED_AT - len(head))
        if len(head) == ROWS_LOOKED_AT:
            break
    return head, chain(seen, blocks)


def _quoted_rows(rows: Sequence[HeadRow]) -> str:
    return some([f"row {row.number + 1} ({clip(' '.join(row.texts.values()), 40)!r})" for row in rows], 3)


def _rows(lines: Sequence[int]) -> str:
    return f"row{'' if len(lines) == 1 else 's'} {some(list(map(str, lines)), 5)}"
