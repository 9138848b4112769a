"""Further tables below the first, in the same sheet or file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deskmate.sources.sql.files.header import HeadRow
from deskmate.sources.sql.files.staging import StagedColumn

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_GAPS_LOOKED_AT = 500


def find_sections(
    connection: "DuckDBPyConnection", columns: Sequence[StagedColumn], above: int, repeats: Sequence[int]
) -> list[HeadRow]:
    """Headings after a gap. The first header ends in row `above`, and was in `repeats` too (1-based)."""
    # Where every other row is empty, only a wider gap is one.
    gaps = connection.execute(
        "SELECT lag(line) OVER (ORDER BY line) AS previous, line FROM staged "
        f"QUALIFY line - previous > previous - lag(line, 2, {above}) OVER (ORDER BY line) "
        f"AND lead(line) OVER (ORDER BY line) IS NOT NULL ORDER BY line LIMIT {_GAPS_LOOKED_AT}"
    ).fetchall()
    if not gaps:
        return []
    found = connection.execute(
        f"SELECT line, [{', '.join(c.text for c in columns)}], [{', '.join(c.number for c in columns)}] FROM staged "
        "WHERE line IN (SELECT unnest(?::JSON::INTEGER[]))",
        [str([line for gap in gaps for line in gap])],
    ).fetchall()
    rows = {
        line: HeadRow.of(line - 1, [text or number for text, number in zip(texts, numbers, strict=True)])
        for line, texts, numbers in found
    }
    return [
        rows[line]
        for previous, line in gaps
        if not any(previous < repeat < line for repeat in repeats) and _is_heading(rows[line], rows[previous])
    ]


def _is_heading(row: HeadRow, previous: HeadRow) -> bool:
    """One text below a wider row, or labels below values."""
    if "number" in row.kinds.values():
        return False
    is_title = len(row.texts) == 1 < len(previous.texts) and not row.kinds
    return is_title or any(
        row.kinds.get(column) != previous.kinds[column] for column in row.texts.keys() & previous.kinds
    )
