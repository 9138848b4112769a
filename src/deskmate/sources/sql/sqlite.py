"""SQLite, opened so that nothing is written to the file or beside it. Runs in a worker process."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from deskmate.base.errors import BadInput, Denied, DeskmateError, NotText, TooLarge
from deskmate.documents.disk import open_file
from deskmate.sources.sql.rows import Bare, Rows, SqlStatement, take

T = TypeVar("T")
_MAGIC = b"SQLite format 3\0"
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_ATTEMPTS = 3
_PRAGMAS_ABOUT = frozenset(
    [
        "table_info",
        "table_xinfo",
        "table_list",
        "index_info",
        "index_xinfo",
        "index_list",
        "foreign_key_list",
        "foreign_key_check",
        "integrity_check",
        "quick_check",
    ]
)


class _HotJournal(DeskmateError):
    """A program died in the middle of a transaction, and the file has to be rolled back before it is read."""


def query(path: str, name: str, scratch: str, statement: SqlStatement) -> Rows:
    def run(connection: sqlite3.Connection) -> Rows:
        cursor = connection.execute(statement.text)
        if not cursor.description:
            raise BadInput("the statement gives no rows; the database is read-only, and nothing was changed")
        return take([column[0] for column in cursor.description], cursor, statement.offset)

    return _reading(path, name, scratch, statement.seconds, run)


def schema(path: str, name: str, scratch: str, seconds: float) -> list[str]:
    def run(connection: sqlite3.Connection) -> list[str]:
        order = "tbl_name, type NOT IN ('table', 'view'), name"
        found = connection.execute(
            f"SELECT sql FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_' ORDER BY {order}"
        )
        return [f"{text};" for (text,) in found if text]

    return _reading(path, name, scratch, seconds, run)


def _reading(path: str, name: str, scratch: str, seconds: float, run: Callable[[sqlite3.Connection], T]) -> T:
    """Even a read-only connection creates `-wal` and `-shm` files for a database in WAL mode, so we avoid that."""
    deadline = time.monotonic() + seconds
    for _ in range(_ATTEMPTS):
        with open_file(path, name) as file:
            header = file.read(20)
        if header and not header.startswith(_MAGIC):
            raise NotText(f"{name} is not an SQLite database")
        before = _state(path)
        _, log, index, _ = before
        interrupted = False
        if (log and index) or (header[18:19] != b"\2" and not log):
            try:
                return _run(path, "readonly_shm=1", deadline, seconds, run)
            except _HotJournal:
                interrupted = True
        # Nobody has it open. Without locks, the answer counts only if that was still so at the end.
        try:
            if interrupted:
                result = _run(_rolled_back(path, name, scratch), "", deadline, seconds, run)
            elif log:  # a log without its index, as in a backup, can be read only by building the index
                result = _run(_copy(path, name, scratch, "-wal"), "", deadline, seconds, run)
            else:
                result = _run(path, "immutable=1", deadline, seconds, run)
        except DeskmateError:
            if _state(path) == before:
                raise
        else:
            if _state(path) == before:
                return result
    raise DeskmateError(f"{name} kept changing while it was read; ask again")


def _state(path: str) -> list[tuple[int, int, int] | None]:
    def stamp(file: str) -> tuple[int, int, int] | None:
        try:
            status = os.lstat(file)
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    return [stamp(path + ending) for ending in ("", "-wal", "-shm", "-journal")]


def _rolled_back(path: str, name: str, scratch: str) -> str:
    """A copy as it was at its last commit."""
    copy = _copy(path, name, scratch, "-journal")
    with open(copy + "-journal", "rb") as journal:
        journal.seek(max(0, journal.seek(0, os.SEEK_END) - len(_JOURNAL_MAGIC)))
        if journal.read() == _JOURNAL_MAGIC:  # it names another file, which SQLite would open and may delete
            raise DeskmateError(f"a write to {name} and other databases was interrupted; its program has to recover it")
    try:
        with contextlib.closing(sqlite3.connect(copy)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        raise DeskmateError(f"a write to {name} was interrupted, and cannot be rolled back: {error}") from None
    return copy


def _copy(path: str, name: str, scratch: str, companion: str) -> str:
    copy = os.path.join(scratch, f"{time.monotonic_ns()}.db")
    for ending in ("", companion):
        with open_file(path + ending, name + ending) as source, open(copy + ending, "wb") as target:
            shutil.copyfileobj(source, target)
    return copy


def _run(path: str, options: str, deadline: float, seconds: float, run: Callable[[sqlite3.Connection], T]) -> T:
    try:
        connection = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro&{options}", uri=True, isolation_level=None)
        with contextlib.closing(connection):
            connection.execute("PRAGMA query_only = ON")
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.set_authorizer(_authorize)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            connection.text_factory = _text
            return run(connection)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_INTERRUPT:
            raise TooLarge(f"the statement was stopped at the limit of {seconds:g} s (sql.timeout)") from None
        if code == sqlite3.SQLITE_READONLY_ROLLBACK:
            raise _HotJournal("a write to the database was interrupted; ask again") from None
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
            raise Denied(f"SQLite refused it ({error}): the database is read-only, and no other file is open") from None
        raise BadInput(f"SQLite: {str(error)[:1000]}") from None


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """The read-only connection stops writes. This stops other files (VACUUM INTO attaches one) and settings."""
    sets = action == sqlite3.SQLITE_PRAGMA and second is not None and (first or "").lower() not in _PRAGMAS_ABOUT
    loads = action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer")
    return sqlite3.SQLITE_DENY if sets or loads or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return Bare(f"CAST(x'{data.hex()}' AS TEXT)")
