"""DuckDB. Each statement gets an engine of its own, which has the cached tables and can open nothing else."""

import contextlib
import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from deskmate.base.errors import BadInput, Denied, TooLarge
from deskmate.sources.sql.files.tables import STORED, FileTable, quoted, text_literal
from deskmate.sources.sql.rows import ROW_LIMIT, Bare, Rows, SqlStatement, take
from deskmate.text.wording import some

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY = "1GiB"
_THREADS = 4
_LOCKS = (
    "SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true"
)
_READ_ONLY = "the files are read-only, and no other file is open"
_BARE = ("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal", "boolean", "bignum")


def connect(scratch: str = "") -> "DuckDBPyConnection":
    """Without a scratch folder, nothing spills to the disk."""
    import duckdb

    off = ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements")
    limits: dict[str, Any] = {
        "memory_limit": _MEMORY,
        "threads": min(_THREADS, os.cpu_count() or 1),
        "temp_directory": scratch,
    }
    connection = duckdb.connect(config={**dict.fromkeys((*off, "allow_persistent_secrets"), False), **limits})
    return connection.execute("SET enable_progress_bar = false; SET GLOBAL TimeZone = 'UTC'")


def locked(tables: Sequence[FileTable]) -> "DuckDBPyConnection":
    connection = connect()
    for number, table in enumerate(table for table in tables if table.stored):
        connection.execute(f"ATTACH {text_literal(table.stored)} AS cached_{number} (READ_ONLY)")
        for name in table.names:
            connection.execute(f"CREATE VIEW {quoted(name)} AS FROM cached_{number}.{STORED}")
    return connection.execute(_LOCKS)


def query(tables: Sequence[FileTable], statement: SqlStatement) -> Rows:
    import duckdb

    with contextlib.closing(locked(tables)) as connection:
        timer = threading.Timer(statement.seconds, connection.interrupt)
        timer.start()
        try:
            return _rows(connection, statement)
        except duckdb.InterruptException:
            raise TooLarge(f"the statement was stopped at the limit of {statement.seconds:g} s (sql.timeout)") from None
        except duckdb.OutOfMemoryException:
            raise TooLarge("the statement needs more than 1 GiB of memory") from None
        except duckdb.PermissionException:
            raise Denied(f"DuckDB refused it: {_READ_ONLY}. {_choices(tables)}") from None
        except duckdb.Error as error:
            is_unknown_table = isinstance(error, duckdb.CatalogException) and "Table with name" in str(error)
            reason = f"{first_line(error)} {_choices(tables)}" if is_unknown_table else str(error)[:1000]
            raise BadInput("DuckDB: " + reason.partition("\n\tCandidate functions")[0]) from None
        finally:
            timer.cancel()


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:500]


def _choices(tables: Sequence[FileTable]) -> str:
    names = [quoted(table.names[0]) for table in tables if table.stored]
    return f"Tables: {some(names, 20) or 'none'}; omit `query` for the schema"


def _rows(connection: "DuckDBPyConnection", statement: SqlStatement) -> Rows:
    kinds = [parsed.type.name for parsed in connection.extract_statements(statement.text)]
    if len(kinds) != 1:
        raise BadInput("give one statement")
    # The locks hold whatever the statement is. This only spares an answer that seems to have changed something.
    is_question = kinds[0] in ("SELECT", "EXPLAIN", "PRAGMA", "MULTI")  # PIVOT is the last
    if not is_question or (result := connection.sql(statement.text)) is None:
        raise Denied(f"only a query can run: {_READ_ONLY}")
    # The engine's own text is exact, and needs no Python type for a date or a zone.
    types = [kind.id for kind in result.types]
    texts = ", ".join(f"#{n}" if kind == "blob" else f"#{n}::VARCHAR" for n, kind in enumerate(types, 1))
    page = result if kinds[0] == "EXPLAIN" else result.project(texts).limit(ROW_LIMIT + 1, statement.offset)
    bare = [kind.removeprefix("u") in _BARE for kind in types]
    rows = (
        [Bare(value) if is_bare and value is not None else value for value, is_bare in zip(row, bare, strict=True)]
        for row in page.fetchall()
    )
    return take(result.columns, rows, 0)
