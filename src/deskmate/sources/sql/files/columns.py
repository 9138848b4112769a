"""The type of each column. One that cannot be read in just one way stays text, with a remark that says why."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from deskmate.sources.formats.sheet_xml import letters
from deskmate.sources.sql.files.numbers import WrittenNumbers
from deskmate.sources.sql.files.spellings import DATE, DURATION, ERROR, ISO_DATE, MISSING, NUMBER, ZONED_DATE
from deskmate.sources.sql.files.staging import StagedColumn
from deskmate.sources.sql.files.tables import quoted, text_literal
from deskmate.text.wording import clip, count

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_EXAMPLES = 3
_IS_MISSING = f"IN ({', '.join(map(text_literal, MISSING))})"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %I:%M%p")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DATE_NAME = re.compile(r"(?i)date|datum|fecha|\bday\b")
_ADDRESS = re.compile(r"\d+(?:\.\d+){3}")
_SHORT_YEARS = "has years of two digits, which are taken as 1969 to 2068"
_SERIAL_DAYS = (20_000, 70_000)  # 1954 to 2091


class ColumnReading(NamedTuple):
    """SQL for a column's values, from the table `staged`."""

    sql: str
    remark: str = ""


class ColumnTypes:
    """Decides how the columns of the table `staged` are read."""

    def __init__(self, connection: "DuckDBPyConnection", columns: Sequence[StagedColumn], separator: str) -> None:
        self._connection = connection
        self._shapes = {
            c.index: {} if c.is_free_text else {s.decode(): n for s, n in c.shapes.items()} for c in columns
        }
        self._numbers = {c.index: WrittenNumbers(c, self._shapes[c.index]) for c in columns}
        # 1.234 and 1,234 are read as the table's other numbers show, or else as a comma between cells does.
        shown = [self._numbers[c.index] for c in columns if self._is_numeric(c)]
        signs = {n.decimal_signs[0] for n in shown if n.has_decimal_sign and len(n.decimal_signs) == 1}
        self._table_sign = signs.pop() if len(signs) == 1 else ""
        self._has_commas_between = separator == ","

    def amount(self, column: StagedColumn) -> str | None:
        """SQL for the numbers of a column that is mostly numbers, whatever else it holds."""
        sign = self._sign(column) if self._is_numeric(column) else None
        return self._numbers[column.index].value(sign, "DOUBLE") if sign else None

    def reading(self, column: StagedColumn, name: str) -> ColumnReading:
        shapes = self._shapes[column.index]
        if self._is_numeric(column):
            return self._as_numbers(column, name)
        if self._is_mostly(column, sum(number for shape, number in shapes.items() if DATE.fullmatch(shape))):
            return self._as_dates(column, name)
        if shapes and not column.numbers:
            if all(shape.lower() in ("true", "false") for shape in shapes):
                return ColumnReading(f"{column.text}::BOOLEAN")
            for kind in ("TIME", "INTERVAL") if all(map(DURATION.fullmatch, shapes)) else ():
                if not self._cells(column, f"TRY_CAST({column.text} AS {kind}) IS NULL"):
                    return ColumnReading(f"{column.text}::{kind}")
        errors = ""
        if column.is_free_text or any(map(ERROR.fullmatch, shapes)):
            errors = self._cells(column, f"regexp_full_match({column.text}, {text_literal(ERROR.pattern)}, 's')")
        return ColumnReading(_as_text(column), errors and f"has no value in {errors}")

    def _is_numeric(self, column: StagedColumn) -> bool:
        numbers, shapes = self._numbers[column.index], self._shapes[column.index]
        return not numbers.are_codes and self._is_mostly(
            column, column.numbers + sum(map(shapes.__getitem__, numbers.shapes))
        )

    def _is_mostly(self, column: StagedColumn, cells: int) -> bool:
        shapes = self._shapes[column.index].items()
        telling = sum(number for shape, number in shapes if shape.lower() not in MISSING and not ERROR.fullmatch(shape))
        return not column.is_free_text and cells > 0 and 2 * cells >= telling + column.numbers

    def _sign(self, column: StagedColumn) -> str:
        numbers = self._numbers[column.index]
        if len(signs := numbers.decimal_signs) != 2:
            return "".join(signs)
        has_points_only = not any("," in shape for shape in numbers.shapes)
        return self._table_sign or ("." if self._has_commas_between and has_points_only else "")

    def _as_numbers(self, column: StagedColumn, name: str) -> ColumnReading:
        numbers, sign, text = self._numbers[column.index], self._sign(column), column.text
        units = sorted(numbers.units - {""})
        if not sign:
            cause = "could be decimal signs or mark thousands" if numbers.decimal_signs else "are used in two ways"
            cells = self._cells(column, f"regexp_matches({text}, '[0-9][.,][0-9]')")
            remark = f"is text, since its points or commas {cause}, in {cells}"
            if numbers.decimal_signs and not column.numbers:
                remark += f"; for thousands, use translate({quoted(name)}, '.,', '')::BIGINT"
            return ColumnReading(_as_text(column), remark)
        if not column.numbers and all(map(_ADDRESS.fullmatch, numbers.shapes)):
            return ColumnReading(_as_text(column), "is text, since its values could be IP addresses or billions")
        if len(units) > 1 or (units == ["%"] and (column.numbers or "" in numbers.units)):
            return ColumnReading(_as_text(column), f"is text, since its units differ: {', '.join(units)} and others")
        kind = numbers.type(self._connection, sign)
        value, remarks = numbers.value(sign, kind), [f"is in {unit}" for unit in units]
        if any(shape.lower() not in MISSING for shape in self._shapes[column.index].keys() - set(numbers.shapes)):
            is_number = f"regexp_full_match({text}, {text_literal(NUMBER.pattern)})"
            cells = self._cells(column, f"NOT {is_number} AND lower({text}) NOT {_IS_MISSING}")
            remarks.append(
                f"is text, since it has no number in {cells}; TRY_CAST({quoted(name)} AS {kind}) skips those"
            )
            castable = f"CASE WHEN NOT {is_number} THEN {text} ELSE {value}::VARCHAR END"
            return ColumnReading(_as_text(column) if numbers.are_plain(sign) else castable, "; ".join(remarks))
        if kind == "BIGINT" and _DATE_NAME.search(name):
            [(least, most)] = self._ask(f"SELECT min({value}), max({value}) FROM staged")
            if _SERIAL_DAYS[0] <= least <= most <= _SERIAL_DAYS[1]:
                remarks.append(f"may hold serial dates: DATE '1899-12-30' + {quoted(name)}::INTEGER")
        return ColumnReading(value, "; ".join([*remarks, *self._missing(column)]))

    def _as_dates(self, column: StagedColumn, name: str) -> ColumnReading:
        shapes, text = [shape for shape in self._shapes[column.index] if DATE.fullmatch(shape)], column.text
        kind = "TIMESTAMP" if any(":" in shape for shape in shapes) else "DATE"
        if any(re.fullmatch(ZONED_DATE, shape) for shape in shapes):
            kind = "TIMESTAMPTZ"
        readings = _date_readings(text, shapes, kind)
        unread = f"({column.number} IS NOT NULL OR lower({text}) NOT {_IS_MISSING})"
        failures = {
            order: self._ask(f"SELECT count(*) FROM staged WHERE {unread} AND {value} IS NULL")[0][0]
            for order, value in readings.items()
        }
        best, *others = [order for order in readings if failures[order] == min(failures.values())]
        value = readings[best]
        remarks = [] if all(re.search(r"\d{4}", shape) for shape in shapes) else [_SHORT_YEARS]
        for other in others:
            if cells := self._cells(column, f"{value} IS DISTINCT FROM {readings[other]}"):
                remedy = f"say which with strptime({quoted(name)}, FORMAT)"
                return ColumnReading(
                    _as_text(column), f"is text: its dates could be {best} or {other}, in {cells}; {remedy}"
                )
        if failures[best]:
            cells = self._cells(column, f"{unread} AND {value} IS NULL")
            remark = f"is text, since it has no date in {cells}; TRY_CAST({quoted(name)} AS {kind}) skips those"
            return ColumnReading(f"coalesce({value}::VARCHAR, {_as_text(column)})", "; ".join([remark, *remarks]))
        return ColumnReading(value, "; ".join([*remarks, *self._missing(column)]))

    def _missing(self, column: StagedColumn) -> list[str]:
        if not any(shape.lower() in MISSING for shape in self._shapes[column.index]):
            return []
        return [f"is NULL in {self._cells(column, f'lower({column.text}) {_IS_MISSING}')}"]

    def _cells(self, column: StagedColumn, condition: str) -> str:
        """How many cells meet a condition, and the first few. Empty if none does."""
        value = _as_text(column)
        found = self._ask(
            f"SELECT line, {value}, count(*) OVER () FROM staged WHERE {value} IS NOT NULL AND {condition} "
            f"ORDER BY line LIMIT {_EXAMPLES}"
        )
        examples = ", ".join(f"{letters(column.index)}{line} {clip(text, 60)!r}" for line, text, _ in found)
        return f"{count(found[0][2], 'cell')} ({examples}{', …' if found[0][2] > _EXAMPLES else ''})" if found else ""

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(query).fetchall()


def _as_text(column: StagedColumn) -> str:
    if not column.numbers:
        return column.text
    n = column.number
    number = f"CASE WHEN {n} = trunc({n}) AND abs({n}) < 1e18 THEN {n}::BIGINT::VARCHAR ELSE printf('%.15g', {n}) END"
    return f"coalesce({column.text}, {number})"


def _date_readings(text: str, shapes: list[str], kind: str) -> dict[str, str]:
    """SQL for each order of day and month that the shapes allow."""
    iso = f"CASE WHEN regexp_full_match({text}, '{ZONED_DATE}|{ISO_DATE}') THEN TRY_CAST({text} AS {kind}) END"
    shapes = [shape for shape in shapes if not re.fullmatch(f"{ZONED_DATE}|{ISO_DATE}", shape)]
    if not shapes:
        return {"year first": iso}
    spaced = rf"regexp_replace({text}, '([-/,]|\.( |$)| )+', ' ', 'g')"
    spaced = rf"regexp_replace({spaced}, '^(\d+)\.(\d+)\.', '\1 \2 ')"
    clocks = _CLOCKS if kind != "DATE" else ("",)

    def reading(short: str, long: str) -> str:
        def parsed(*days: str) -> str:
            return f"try_strptime({spaced}, {[day + clock for day in days for clock in clocks]})::{kind}"

        # The engine would take 24 for the year 24, so the length of the year picks the formats.
        cases = rf"WHEN regexp_matches({text}, '^\d{{4}}') THEN {parsed('%Y %m %d')} "
        cases += rf"WHEN regexp_matches({text}, '\d{{4}}(,? |$)') THEN {parsed(long, *_NAMED_MONTHS)}"
        return f"coalesce({iso}, CASE {cases} ELSE {parsed(short, '%d %b %y', '%d %B %y')} END)"

    return {"day first": reading("%d %m %y", "%d %m %Y"), "month first": reading("%m %d %y", "%m %d %Y")}
