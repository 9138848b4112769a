"""The index's database: its tables, and opening it."""

import contextlib
import os
import secrets
import sqlite3
from pathlib import Path

from deskmate.index.mapping.summaries import SUMMARIES
from deskmate.index.ranking.table import DIGESTS
from deskmate.index.tables import DeclarationTable, ImportTable, Table
from deskmate.index.uses import UNITS
from deskmate.syntax.table import language_for

FILE_NAME = "index.db"
TABLES: tuple[Table, ...] = (DeclarationTable(), ImportTable(), DIGESTS, SUMMARIES, UNITS)

# The words of a file that has changed stay behind under its old id, since this kind of FTS5 table cannot delete.
_SCHEMA = """
    CREATE TABLE about (version TEXT, identity TEXT);
    CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, stamp TEXT, digest TEXT,
        listed INTEGER, parsed INTEGER);
    CREATE VIRTUAL TABLE words USING fts5 (
        text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'");
    CREATE TABLE vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID;
"""


def tables_for(language_id: str) -> list[Table]:
    language = language_for(language_id)
    return [table for table in TABLES if table.covers(language)]


def connect(file: str) -> sqlite3.Connection:
    """To a database that exists. Any thread may use the connection, one at a time."""
    database = sqlite3.connect(f"{Path(file).as_uri()}?mode=rw", uri=True, timeout=30, check_same_thread=False)
    try:
        database.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error:
        database.close()
        raise
    return database


def create(file: str, version: str) -> None:
    remove(file)
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript("".join(["BEGIN;", _SCHEMA, *(table.schema for table in TABLES)]))
        database.execute("INSERT INTO about VALUES (?, ?)", (version, secrets.token_hex(8)))


def remove(file: str) -> None:
    for ending in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.remove(file + ending)


def identity_of(database: sqlite3.Connection) -> str:
    """Ids mean the same only in databases that have the same identity."""
    return str(database.execute("SELECT max(identity) FROM about").fetchone()[0])


def is_sound(file: str, version: str) -> bool:
    """Whether it is whole, and was made by this very code."""
    try:
        with contextlib.closing(connect(file)) as database, database:
            if database.execute("SELECT version FROM about").fetchall() != [(version,)]:
                return False
            database.execute("INSERT INTO words (words) VALUES ('integrity-check')")
            return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except (sqlite3.Error, UnicodeError):
        return False


def copy(source: str, file: str) -> None:
    """From a database that another server may be writing to. A failure leaves one that is not sound."""
    remove(file)
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(connect(source)) as theirs,
        contextlib.closing(sqlite3.connect(file)) as ours,
    ):
        theirs.backup(ours)
