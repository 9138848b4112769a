"""A statement's result, with each value written as an SQL literal, so that it is exact and its type is plain."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from deskmate.masking import masked_slice
from deskmate.text.budget import Budget
from deskmate.text.wording import count

ROW_LIMIT = 200
SIZE_LIMIT = 28_000
_LEAST_CELL = 2_000
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")

_BACKSLASH_ESCAPES = str.maketrans({"\\": r"\\", "\0": r"\0", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


class Bare(str):
    """A number or a truth value, in the engine's own spelling."""


class Backslashed(str):
    """Text from an engine that reads a backslash in any literal as an escape."""


class SqlStatement(NamedTuple):
    """A statement, with the rows to skip and its time limit."""

    text: str
    offset: int
    seconds: float


@dataclass
class Rows:
    """A page of a result."""

    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    values: list[list[object]] = field(default_factory=list)  # the same rows, for JSON
    more: str = ""  # which limit was reached, if there are further rows
    notes: list[str] = field(default_factory=list)  # what a reader of these rows has to know


def take(columns: Sequence[str], rows: Iterable[Sequence[object]], offset: int) -> Rows:
    """Reads one row past the limit, to tell a full page from a cut one."""
    result = Rows([name if re.fullmatch(r"[^|\n\r]{1,200}", name) else literal(name, 200) for name in columns])
    budget = Budget(SIZE_LIMIT - sum(len(name) + 3 for name in result.columns))
    for row in islice(rows, offset, None):
        if len(result.rows) == ROW_LIMIT:
            result.more = f"the limit of {ROW_LIMIT} rows"
            break
        for width in (max(_LEAST_CELL, SIZE_LIMIT // 2 // len(row)), 200, 10):
            cells = [literal(value, width) for value in row]
            if (length := sum(len(cell) + 3 for cell in cells)) <= SIZE_LIMIT:
                break
        if not budget.admits(length):
            result.more = f"the limit of {SIZE_LIMIT} characters"
            break
        result.rows.append(cells)
        result.values.append([_for_json(value, width) for value in row])
    return result


def _for_json(value: object, width: int) -> object:
    """What JSON cannot hold exactly, and what is cut short, stays a literal."""
    if isinstance(value, Bare) and re.fullmatch(r"-?(?:0|[1-9]\d{0,18})|true|false", value):
        return json.loads(value)
    if isinstance(value, str):
        return str(value) if len(value) <= width else literal(value, width)
    exact = value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if exact else literal(value, width)


def literal(value: object, width: int) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        cut = f" (cut short: {count(len(value), 'byte')})" if 2 * len(value) > width else ""
        return f"x'{value[: width // 2].hex()}'{cut}"
    if not isinstance(value, str):
        return repr(value)
    cut = f" (cut short: {count(len(value), 'character')})" if len(value) > width else ""
    if isinstance(value, Bare):
        return masked_slice(value, 0, width) + cut
    text = masked_slice(value, 0, width).replace("'", "''")
    if isinstance(value, Backslashed) and not _CONTROL.search(escaped := text.translate(_BACKSLASH_ESCAPES)):
        return f"'{escaped}'{cut}"
    if not _CONTROL.search(text):
        return f"'{text}'{cut}"
    escaped = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\\", "\\\\"))
    return f"E'{escaped}'{cut}"
