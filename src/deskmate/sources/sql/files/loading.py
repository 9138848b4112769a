"""Reading data files into the cache, a database for each table. Only what a statement names is read."""

import contextlib
import gc
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from deskmate.base.errors import DeskmateError, NotText, TooLarge
from deskmate.documents.disk import open_file
from deskmate.masking import mask
from deskmate.sources.formats.spreadsheet import sheets_of
from deskmate.sources.formats.workbook import sheet_number
from deskmate.sources.sql.files.delimited import blocks_of, separator_of
from deskmate.sources.sql.files.engine import connect, first_line
from deskmate.sources.sql.files.sheet_table import SheetTable
from deskmate.sources.sql.files.tables import DELIMITED, STORED, WORKBOOKS, DataFile, FileTable, SheetRows, text_literal
from deskmate.sources.sql.files.typed_table import json_table, parquet_table
from deskmate.syntax.table import extension_of
from deskmate.text.encoding import decode
from deskmate.text.wording import size

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FILE_LIMIT = 250_000_000
_SLICE = 1 << 20


class _Entry(NamedTuple):
    """A table that may not have been read yet."""

    file: DataFile
    sheet: str | None = None
    number: int = 0
    is_only: bool = True  # in its file
    part: SheetRows | None = None

    @property
    def whole(self) -> str:
        return self.file.name if self.sheet is None else f"{self.file.name}#{self.sheet}"

    @property
    def source(self) -> str:
        return f"{self.whole}:{self.part}" if self.part else self.whole

    @property
    def names(self) -> list[str]:
        """What it could be called, the plainest first."""
        bare = os.path.splitext(self.file.place)[0]
        stems = [bare.rpartition("/")[2], bare]
        if self.sheet is None:
            return [*stems, self.file.place]
        return [
            self.sheet,
            *(stems if self.is_only else [f"{stems[0]}_{self.sheet}"]),
            f"{self.file.place}#{self.sheet}",
        ]


def load(files: Sequence[DataFile], cache: str, query: str) -> list[FileTable]:
    """The tables that the query names, or all if it names none."""
    entries, failures = list[_Entry](), []
    for file in files:
        try:
            entries += _entries(file, cache)
        except DeskmateError as error:
            failures.append(FileTable(file.name, _Entry(file).names, failure=str(error)))
    tables = [FileTable(entry.source, names) for entry, names in zip(entries, _free_names(entries), strict=True)]
    is_any_named = any(table.is_named_in(query) for table in (*tables, *failures))
    loaded = []
    for entry, table in zip(entries, tables, strict=True):
        if not is_any_named or table.is_named_in(query):
            loaded.append(msgspec.structs.replace(_cached(entry, cache), source=table.source, names=table.names))
            if entry.file.unsaved is not None:
                loaded[-1].remarks.append("read from the editor's unsaved text")
    return loaded + failures


def _entries(file: DataFile, cache: str) -> list[_Entry]:
    if file.unsaved is None and (length := os.path.getsize(file.path)) > FILE_LIMIT:
        raise TooLarge(f"{file.name} is {size(length)}, over the limit of {size(FILE_LIMIT)}")
    if extension_of(file.path) not in WORKBOOKS:
        return [_Entry(file, part=file.part)]
    if not (listing := Path(cache, f"{file.version}.sheets")).exists():
        with open_file(file.path, file.name) as data, sheets_of(data, file.name) as sheets:
            _write(listing, [mask(sheet.name) for sheet in sheets])
    names = msgspec.json.decode(listing.read_bytes(), type=list[str])
    narrowed = sheet_number(names, file.part.sheet, file.name) if file.part and file.part.sheet else 0
    return [
        _Entry(file, name, number, len(names) == 1, file.part if number == narrowed else None)
        for number, name in enumerate(names)
    ]


def _free_names(entries: list[_Entry]) -> list[list[str]]:
    """A name that two tables could have is given to neither, unless it is the first choice of just one."""
    first = Counter(entry.names[0].lower() for entry in entries)
    every = Counter(name for entry in entries for name in {name.lower() for name in entry.names})
    result: list[list[str]] = []
    for entry in entries:
        own = entry.names[:1] if first[entry.names[0].lower()] == 1 else []
        names = {name.lower(): name for name in reversed([*own, *(n for n in entry.names if every[n.lower()] == 1)])}
        ordered = [name for name in dict.fromkeys(entry.names) if name in names.values()]
        result.append(ordered or [f"{entry.names[-1]}_{len(result)}"])
    return result


def _cached(entry: _Entry, cache: str) -> FileTable:
    import duckdb

    record = Path(cache, f"{entry.file.version}.{entry.number}.{entry.part or 'all'}.json")
    if record.exists():
        return msgspec.json.decode(record.read_bytes(), type=FileTable)
    gc.disable()  # rows make no circles, and collecting would take a third of the time
    try:
        with tempfile.TemporaryDirectory(dir=cache) as scratch, contextlib.closing(connect(scratch)) as connection:
            table, query = _read(entry, connection, scratch)
            if query:
                _store(connection, table, query, draft := os.path.join(scratch, "table.db"))
                table.stored = str(record.with_suffix(".db"))
                os.replace(draft, table.stored)
    except DeskmateError as error:
        return FileTable(failure=str(error))
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error as error:
        reason = re.sub(r"""["']?\S*[/\\]copy["']?""", lambda _: entry.file.name, first_line(error))
        return FileTable(failure=f"{entry.source} cannot be read: {reason}")
    finally:
        gc.enable()
    _write(record, table)
    return table


def _read(entry: _Entry, connection: "DuckDBPyConnection", scratch: str) -> tuple[FileTable, str]:
    file, extension = entry.file, extension_of(entry.file.path)
    rows = entry.part.rows if entry.part else None
    # The engine gets a copy, since it would follow a link, and take a name with * or [ for a pattern.
    copy = os.path.join(scratch, "copy")
    if extension in WORKBOOKS:
        with open_file(file.path, file.name) as data, sheets_of(data, file.name) as sheets:
            sheet = sheets[entry.number]
            table, query = SheetTable(connection, entry.whole, rows).build(sheet.blocks(), lambda: sheet.extent()[1])
            table.layout += ", and the sheet is hidden" if sheet.hidden and table.layout else ""
            return table, query
    if extension == "parquet":
        with open_file(file.path, file.name) as data, open(copy, "wb") as target:
            shutil.copyfileobj(data, target)
        return parquet_table(connection, copy)
    if not (text := _text(file)) or text.isspace():
        return FileTable(), ""
    if extension in DELIMITED:
        separator = separator_of(text)
        return SheetTable(connection, file.name, rows, separator).build(blocks_of(text, separator, file.name))
    Path(copy).write_bytes(text)
    return json_table(connection, copy, len(text) if extension == "json" and text.lstrip()[:1] == b"{" else 0)


def _text(file: DataFile) -> bytes:
    """In UTF-8."""
    if file.unsaved is not None:
        return file.unsaved.removeprefix("\ufeff").encode(errors="replace")
    with open_file(file.path, file.name) as source:
        data = source.read()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):
        raise NotText(f"{file.name} is not text, despite its name; it may be a workbook or an archive")
    text = decode(data).text
    del data
    # In slices: with one emoji in it, encoding it at once takes four bytes a character.
    return b"".join(
        text[at : at + _SLICE].replace("\0", "").encode(errors="replace") for at in range(0, len(text), _SLICE)
    )


def _store(connection: "DuckDBPyConnection", table: FileTable, query: str, path: str) -> None:
    connection.execute(f"ATTACH {text_literal(path)} AS stored")
    [(table.rows,)] = connection.execute(f"CREATE TABLE stored.{STORED} AS {query}").fetchall()
    for column, kind in zip(table.columns, connection.sql(f"FROM stored.{STORED}").types, strict=True):
        column.type = str(kind)
    connection.execute("DETACH stored")


def _write(path: Path, value: object) -> None:
    """Another worker may be reading it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(msgspec.json.encode(value))
    draft.replace(path)
