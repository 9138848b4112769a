"""What the server and the worker tell each other about data files."""

import re
from typing import NamedTuple

from msgspec import Struct, field

from deskmate.sources.formats import workbook
from deskmate.text.wording import count

WORKBOOKS = workbook.EXTENSIONS
DELIMITED = ("csv", "tsv", "tab")
JSON = ("json", "jsonl", "ndjson")
EXTENSIONS = (*WORKBOOKS, *DELIMITED, *JSON, "parquet")
STORED = "data"  # the one table of each database in the cache
_REMARKS = 5  # on columns that a query uses without naming them
_EVERY_COLUMN = re.compile(r"(?:select|distinct|,|\.)\s*\*|^\s*(?:from|summarize|describe)\b|columns\s*\(")


class SheetRows(NamedTuple):
    """The rows that alone make the table of one sheet, or of a CSV file."""

    sheet: str | None  # None for the first
    rows: range  # 0-based

    def __str__(self) -> str:
        return f"{self.rows.start + 1}-{self.rows.stop}"


class DataFile(NamedTuple):
    """A file that the path policy allows."""

    path: str
    name: str  # from the workspace's root
    place: str  # from the folder that was asked for
    version: str  # names this content, in the cache too
    unsaved: str | None
    part: SheetRows | None = None


class TableColumn(Struct):
    """A column, and what somebody who uses it must know."""

    name: str
    type: str
    remark: str = ""


class FileTable(Struct):
    """A sheet or a file, as it was read."""

    source: str = ""  # as a target of `read`
    names: list[str] = field(default_factory=list)  # its own, then any other that it answers to
    stored: str = ""  # the path of its database; none if it is empty or could not be read
    rows: int = 0
    columns: list[TableColumn] = field(default_factory=list)
    layout: str = ""  # where its header is
    remarks: list[str] = field(default_factory=list)  # what somebody who uses it must know
    failure: str = ""

    @property
    def problem(self) -> str:
        """Why it has no columns."""
        return self.failure or f"{self.source} is empty"

    def is_named_in(self, query: str) -> bool:
        return any(mentions(query, name) for name in self.names)

    def remarks_for(self, query: str) -> list[str]:
        is_whole = _EVERY_COLUMN.search(query.lower())
        named = [column for column in self.columns if column.remark and mentions(query, column.name)]
        others = [column for column in self.columns if is_whole and column.remark and column not in named]
        texts = [*self.remarks, *(f"{column.name} {column.remark}" for column in (*named, *others[:_REMARKS]))]
        if len(others) > _REMARKS:
            texts.append(f"the schema has remarks on {count(len(others) - _REMARKS, 'more column')}")
        return [f"{self.source}: {text}" for text in texts]

    def definition(self) -> list[str]:
        if not self.columns:
            return [f"-- {self.problem}"]
        facts = [self.source, count(self.rows, "row"), self.layout]
        lines = [f"{quoted(self.names[0])} ({'; '.join(filter(None, facts))})"]
        lines += (f"  {quoted(c.name)} {c.type}{f' -- {c.remark}' if c.remark else ''}" for c in self.columns)
        return lines + [f"  -- {remark}" for remark in self.remarks]


def mentions(query: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(quoted(name)[1:-1])}(?!\w)", query, re.IGNORECASE))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
