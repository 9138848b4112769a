"""Reading a column as exact numbers."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from deskmate.sources.sql.files.spellings import DIGITS, NUMBER, number_pattern
from deskmate.sources.sql.files.staging import StagedColumn
from deskmate.sources.sql.files.tables import text_literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WRITTEN = {sign: re.compile(number_pattern(digits), re.ASCII) for sign, digits in DIGITS.items()}
_BODY = re.compile(r"[.,]?\d(?:.*\d)?")
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?")
_SCALES = (0, 1, 2, 3, 4, 6, 9)
_INTEGER_DIGITS = 18


def exact_type(connection: "DuckDBPyConnection", table: str, value: str) -> tuple[int, int] | None:
    """The digits before and after the point that hold these floats, to a spreadsheet's 15 digits. None if none do."""
    fits = [f"bool_and(abs(round(v, {scale}) - v) <= abs(v) * 1e-15)" for scale in _SCALES]
    [(largest, *results)] = connection.execute(
        f"SELECT max(abs(v)), {', '.join(fits)} FROM (SELECT {value} AS v FROM {table})"
    ).fetchall()
    if largest is None:
        return 0, 0
    if not any(results) or not largest <= 2**53:
        return None
    return len(str(round(largest))), _SCALES[results.index(True)]


def type_name(whole: int, scale: int) -> str:
    if not scale and whole <= _INTEGER_DIGITS:
        return "BIGINT"
    return f"DECIMAL({18 if whole + scale <= 14 else 38},{scale})"  # with room for a product


class WrittenNumbers:
    """The cells of a column that are numbers, going by their shapes."""

    def __init__(self, column: StagedColumn, shapes: Collection[str]) -> None:
        self._column = column
        self.shapes = [shape for shape in shapes if NUMBER.fullmatch(shape)]
        self._bodies = [found[0] for shape in self.shapes if (found := _BODY.search(shape))]
        self.units = {_BODY.sub("", shape).strip("-−+() ") for shape in self.shapes}
        self._has_exponent = any("e" in body.lower() for body in self._bodies)

    @property
    def decimal_signs(self) -> list[str]:
        """Those with which every cell can be read. Both only if the choice matters."""
        signs = [sign for sign, pattern in _WRITTEN.items() if all(map(pattern.fullmatch, self.shapes))]
        marks = "".join(self._bodies)
        if self._has_exponent:
            return [sign for sign in signs if sign == ("," if "," in marks else ".")]
        return signs if "." in marks or "," in marks else ["."]

    @property
    def has_decimal_sign(self) -> bool:
        return any("." in body or "," in body for body in self._bodies)

    @property
    def are_codes(self) -> bool:
        """Postcodes, telephone numbers and long ids, which a number would not keep."""
        return any(re.fullmatch(r"0[\d ]+|\+[\d ]{8,}|\d{19,}|[\d.,]{39,}", shape) for shape in self.shapes)

    def are_plain(self, sign: str) -> bool:
        """Whether the engine would read them as they are."""
        return sign == "." and all(map(_PLAIN.fullmatch, self.shapes))

    def written(self, sign: str) -> str:
        """SQL for a cell's text as the engine writes a number. NULL for any other text."""
        text = self._column.text
        if not self.shapes:
            return "NULL::VARCHAR"
        if self.are_plain(sign):
            return text
        if self._has_exponent:
            return f"replace({text}, ',', '.')"
        digits = f"replace(regexp_replace({text}, '[^0-9{sign}]', '', 'g'), ',', '.')"
        minus = f"CASE WHEN regexp_matches({text}, '[-−(]') THEN '-' ELSE '' END"
        return (
            f"CASE WHEN regexp_full_match({text}, {text_literal(_WRITTEN[sign].pattern)}) THEN {minus} || {digits} END"
        )

    def value(self, sign: str, kind: str) -> str:
        return f"coalesce({self._column.number}::{kind}, TRY_CAST({self.written(sign)} AS {kind}))"

    def type(self, connection: "DuckDBPyConnection", sign: str) -> str:
        parts = [[len(re.sub(r"\D", "", part)) for part in body.partition(sign)[::2]] for body in self._bodies]
        is_printed_float = any(scale > 12 and whole + scale <= 20 for whole, scale in parts)
        is_printed_float &= len({scale for _, scale in parts}) > 1
        if self._has_exponent or is_printed_float:
            digits = exact_type(connection, "staged", self.value(sign, "DOUBLE"))
            return type_name(*digits) if digits else "DOUBLE"
        stored = exact_type(connection, "staged", self._column.number) if self._column.numbers else (0, 0)
        if not stored:
            return "DOUBLE"
        whole, scale = map(max, zip(stored, *parts, strict=True))
        return type_name(whole, scale) if whole + scale <= 38 else "DOUBLE"
