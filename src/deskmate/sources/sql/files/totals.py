"""Rows of totals and footnotes, which are in a table but are not its data."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from deskmate.sources.sql.files.columns import ColumnTypes
from deskmate.sources.sql.files.spellings import ERROR
from deskmate.sources.sql.files.staging import StagedColumn

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WORDS = (
    r"(?:grand |sub[- ]?|sous-)?tota(?:l|ls|le|les|al|ux|lt)|sum|summa|(?:zwischen|gesamt|end)?summe"
    "|gesamt(?:ergebnis)?|insgesamt|razem|suma|celkem|toplam|yhteensä|итого|всего|合計|合计|总计|總計|小計|小计|합계"
)
_STATISTICS = "average|mean|median|count|min|max|minimum|maximum|durchschnitt|mittelwert|moyenne"
_LABEL = rf"(?i)^(?:{_WORDS})(?:[ :(]|$)| (?:{_WORDS}):?$"
_LAST_ROWS = 8
_BARE_ROWS = 1000  # with more rows that have no word, such a row is nothing special


class Totals(NamedTuple):
    """1-based rows."""

    certain: list[int]  # their numbers are the sums of the rows above
    possible: list[int]  # they only look like totals


def find_totals(connection: "DuckDBPyConnection", columns: Sequence[StagedColumn], types: ColumnTypes) -> Totals:
    amounts = {column.index: amount for column in columns if (amount := types.amount(column))}
    texts = [column for column in columns if column.shapes] or [c for c in columns if c.index in amounts]
    if not amounts:
        return Totals([], [])
    labelled = " OR ".join(f"regexp_matches({column.text}, '{_LABEL}')" for column in texts)
    words = [
        f"({column.text} IS NOT NULL AND {amounts.get(column.index, 'NULL')} IS NULL)::INTEGER" for column in texts
    ]
    errors = [f"coalesce(regexp_full_match({column.text}, '{ERROR.pattern}', 's'), false)::INTEGER" for column in texts]
    [(last,)] = connection.execute("SELECT max(line) FROM staged").fetchall()
    empty = [f"{column.text} IS NULL" for column in texts if column.index not in amounts]
    has_words, is_bare = bool(empty), " AND ".join(empty) or "false"
    [(bare_rows,)] = connection.execute(f"SELECT count(*) FROM staged WHERE {is_bare}").fetchall()
    unlabelled = is_bare if bare_rows <= _BARE_ROWS else "false"
    candidates = connection.execute(
        f"SELECT line, coalesce({labelled}, false), list_sum([{', '.join(words)}]), list_sum([{', '.join(errors)}]), "
        f"[{', '.join(amounts.values())}] FROM staged WHERE {labelled} OR {unlabelled} OR line = ? ORDER BY line",
        [last],
    ).fetchall()
    # For each candidate: how many rows lie between it and the one before, and their sums.
    sums = ", ".join(f"coalesce(fsum({amount}), 0)" for amount in amounts.values())
    sections = connection.execute(
        f"SELECT ending, count(*), [{sums}] FROM staged ASOF JOIN (SELECT unnest(?::JSON::INTEGER[]) AS ending) "
        "ON line <= ending WHERE line != ending GROUP BY ending",
        [str([row[0] for row in candidates])],
    ).fetchall()
    above = {ending: (rows, values) for ending, rows, values in sections}
    totals, nothing = Totals([], []), [0.0] * len(amounts)
    section, whole, seen, in_section, subtotals = nothing, nothing, 0, 0, list[int]()
    for line, is_labelled, word_cells, error_cells, values in candidates:
        rows, between = above.get(line, (0, nothing))
        section, whole, seen = _added(section, between), _added(whole, between), seen + rows
        in_section += rows
        matches = [_is_close(v, s) or _is_close(v, w) for v, s, w in zip(values, section, whole, strict=True) if v]
        has_only_label = word_cells - error_cells <= 1
        adds_up = bool(matches) and (all(matches) or (any(matches) and None in values))
        is_unsolved = is_labelled and error_cells and not matches
        if is_labelled:
            is_total = has_only_label and seen >= 1 and (adds_up or is_unsolved)
        else:
            is_total = (
                has_words and word_cells == error_cells and adds_up and (seen if line == last else in_section) >= 2
            )
        if is_total:
            (totals.certain if is_labelled or line == last else subtotals).append(line)
            section, in_section = nothing, 0
            continue
        if (is_labelled and (has_only_label or any(matches))) or (line == last and seen >= 3 and adds_up):
            totals.possible.append(line)
        section, whole, in_section = _added(section, values), _added(whole, values), in_section + 1
    # One row without a label may equal the sum above it by chance.
    (totals.certain if len(subtotals) > 1 or (subtotals and totals.certain) else totals.possible).extend(subtotals)
    return Totals(sorted(totals.certain), totals.possible)


def find_footnotes(connection: "DuckDBPyConnection", columns: Sequence[StagedColumn], types: ColumnTypes) -> list[int]:
    """Last rows that hold one text and no more, and are set apart: by a gap, a mark, or a column of numbers."""
    if len(columns) < 2:
        return []
    cells = ", ".join(f"coalesce({column.text}, {column.number}::VARCHAR)" for column in columns)
    first, amount = columns[0].text, types.amount(columns[0])
    is_marked = f"regexp_matches({first}, '^([#*]|```)|: ')" + (f" OR {amount} IS NULL" if amount else "")
    last = connection.execute(
        f"SELECT line, list_count([{cells}]) = 1 AND {first} IS NOT NULL AND {amount or 'NULL'} IS NULL, {is_marked} "
        f"FROM (FROM staged ORDER BY line DESC LIMIT {_LAST_ROWS + 1}) ORDER BY line"
    ).fetchall()
    for at in range(1, len(last)):
        is_apart = last[at][2] or last[at][0] > last[at - 1][0] + 1
        if is_apart and not last[at - 1][1] and all(is_lone for _, is_lone, _ in last[at:]):
            return [line for line, _, _ in last[at:]]
    return []


def find_statistics(connection: "DuckDBPyConnection", columns: Sequence[StagedColumn]) -> list[int]:
    """Last rows that are labelled as an average or the like."""
    labelled = " OR ".join(f"regexp_full_match({column.text}, '(?i)({_STATISTICS}):?')" for column in columns)
    last = f"(FROM staged ORDER BY line DESC LIMIT {_LAST_ROWS})"
    return [line for (line,) in connection.execute(f"SELECT line FROM {last} WHERE {labelled}").fetchall()]


def _added(sums: list[float], values: list[float]) -> list[float]:
    return [total + (value or 0) for total, value in zip(sums, values, strict=True)]


def _is_close(value: float, total: float) -> bool:
    """A total may have been rounded to cents."""
    return abs(value - total) <= (0.0051 if abs(total) >= 1 else 0) + abs(total) * 1e-12
