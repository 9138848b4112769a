"""MySQL and MariaDB, in a read-only transaction that is never committed. Runs in a worker process."""

import contextlib
import re
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from deskmate.base.errors import BadInput, Denied, DeskmateError, TooLarge
from deskmate.settings.redaction import Redactor
from deskmate.sources.sql import mysql_schema
from deskmate.sources.sql.mysql_url import connection_options
from deskmate.sources.sql.rows import Backslashed, Bare, Rows, SqlStatement, take

if TYPE_CHECKING:
    from pymysql import Connection

_FLOAT = 4
_NUMBERS = (0, 1, 2, 3, _FLOAT, 5, 8, 9, 13, 246)
_TIMED_OUT = (1969, 3024)
_CONNECT_SECONDS = 10
_WARNINGS_SHOWN = 3
# Other statements can end the transaction, change the session, or run several statements as one. `/*!` holds code.
_QUERY = re.compile(
    r"(?:[ \t\r\n(]|/\*(?!!|M!)(?>.*?\*/)|(?:#|--(?=[ \t\r\n]))[^\n]*\n)*+"
    r"(SELECT|WITH|VALUES|TABLE|SHOW|EXPLAIN|DESCRIBE|DESC)(?![\w$])",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_GLOBAL_GRANT = re.compile(r"GRANT (.*?) ON \*\.\* TO ")
# A read-only transaction does not stop these.
_POWERS = re.compile(r"ALL PRIVILEGES|FILE|SUPER|SHUTDOWN|CREATE USER|REPLICATION SLAVE|SET USER|.*ADMIN")
_PASSWORD_HASH = re.compile(r"(?:BY PASSWORD|USING) '([^']+)'")


def query(url: str, mark: str, statement: SqlStatement) -> Rows:
    """The server takes one statement only, and sends its rows as they are read. `mark` lets `stop` find it."""
    from pymysql.cursors import SSCursor

    if not (keyword := _QUERY.match(statement.text)):
        raise Denied(
            "only a statement that starts with SELECT, WITH, VALUES, TABLE, SHOW, EXPLAIN or DESCRIBE is run on MySQL "
            "and MariaDB: access is read-only"
        )
    with _session(url, statement.seconds) as (connection, grants):
        # MariaDB shows an account the hash of its own password.
        redact = Redactor(_PASSWORD_HASH.findall(grants) if keyword[1].upper() == "SHOW" else ())
        escapes = "NO_BACKSLASH_ESCAPES" not in _all(connection, "SELECT @@sql_mode")[0][0]
        cursor, finished, started = SSCursor(connection), False, time.monotonic()
        try:
            cursor.execute(f"/* {mark} */ {statement.text}".encode(errors="replace").decode())
            if not cursor.description:
                raise BadInput("the statement gives no rows; the database is read-only, and nothing was changed")
            names, kinds = [column[0] for column in cursor.description], [column[1] for column in cursor.description]
            rows = (_values(row, kinds, redact, escapes=escapes) for row in iter(cursor.fetchone, None))
            result = take(names, rows, statement.offset)
            finished = not result.more
        finally:
            if not finished:
                stop(url, mark)
        if time.monotonic() - started >= statement.seconds:  # SLEEP and BENCHMARK end early with no error
            raise _too_slow(statement.seconds)
        if _FLOAT in kinds:
            result.notes.append("the server rounds FLOAT to 6 digits; CAST(... AS DOUBLE) gives all of them")
        if finished:
            result.notes += _warnings(connection)
        return result


def schema(url: str, seconds: float) -> list[str]:
    with _session(url, seconds) as (connection, _):
        return mysql_schema.definitions(lambda listing: _all(connection, listing))


def stop(url: str, mark: str) -> None:
    """Ends the marked statement, if it still runs. The server would not notice that its client has gone."""
    import pymysql

    with contextlib.suppress(pymysql.Error, DeskmateError), _connect(url, _CONNECT_SECONDS) as connection:
        for process in _all(connection, "SHOW PROCESSLIST"):
            if str(process[7]).startswith(f"/* {mark} */"):
                _all(connection, f"KILL CONNECTION {int(process[0])}")


@contextlib.contextmanager
def _session(url: str, seconds: float) -> Iterator[tuple["Connection[Any]", str]]:
    """A connection in its transaction, and what the account was granted."""
    import pymysql

    with _connect(url, seconds + 2) as connection:  # a hint in the statement can lift the server's own limit
        is_mariadb = "MariaDB" in _all(connection, "SELECT VERSION()")[0][0]
        limit = f"max_statement_time = {seconds:f}" if is_mariadb else f"max_execution_time = {seconds * 1000 + 1:.0f}"
        started = time.monotonic()
        try:
            grants = "\n".join(line for (line,) in _all(connection, "SHOW GRANTS"))
            _refuse_powers(grants)
            # These two would cut a result short.
            _all(connection, f"SET sql_select_limit = {2**64 - 1}, group_concat_max_len = {2**24}, {limit}")
            _all(connection, "SET SESSION TRANSACTION READ ONLY")
            _all(connection, "START TRANSACTION READ ONLY")
            yield connection, grants
        except pymysql.Error as error:
            if error.args[0] in _TIMED_OUT or time.monotonic() - started >= seconds:
                raise _too_slow(seconds) from None
            raise BadInput(f"{'MariaDB' if is_mariadb else 'MySQL'}: {str(error.args[-1])[:1000]}") from None


def _connect(url: str, patience: float) -> "Connection[Any]":
    """With no converters, each value is the server's own text, which is exact where a Python type might not be."""
    import pymysql

    try:
        return pymysql.connect(
            **connection_options(url),
            conv={},
            autocommit=True,
            connect_timeout=_CONNECT_SECONDS,
            read_timeout=patience,
            program_name="deskmate",
        )
    except (pymysql.Error, OSError) as error:
        raise DeskmateError(f"cannot connect: {str(error.args[-1])[:500]}") from None


def _all(connection: "Connection[Any]", text: str) -> Sequence[Sequence[Any]]:
    cursor = connection.cursor()
    cursor.execute(text)
    return list(cursor.fetchall())


def _refuse_powers(grants: str) -> None:
    """The grants include those of the active roles. No query can switch to another."""
    for listed in _GLOBAL_GRANT.findall(grants):
        if power := next(filter(_POWERS.fullmatch, map(str.strip, listed.split(","))), None):
            raise Denied(
                f"the account has {power} on *.*, so a statement could reach the server's files or act outside the "
                "read-only transaction. The user can connect as an account that may only SELECT"
            )


def _too_slow(seconds: float) -> TooLarge:
    return TooLarge(f"the statement was stopped at the limit of {seconds:g} s (sql.timeout)")


def _warnings(connection: "Connection[Any]") -> list[str]:
    """The server only warns where it took text for 0, divided by zero or gave up on a recursion."""
    texts = dict.fromkeys(text for level, _, text in _all(connection, "SHOW WARNINGS") if level != "Note")
    notes = [f"the server warns: {text[:300]}" for text in texts]
    if len(notes) > _WARNINGS_SHOWN:
        return [*notes[:_WARNINGS_SHOWN], "it has further warnings"]
    return notes


def _values(row: Sequence[object], kinds: Sequence[int], redact: Redactor, *, escapes: bool) -> list[object]:
    def value(data: object, kind: int) -> object:
        if not isinstance(data, str):
            return data
        if kind in _NUMBERS:
            return Bare(data)
        return Backslashed(redact(data)) if escapes else redact(data)

    return [value(data, kind) for data, kind in zip(row, kinds, strict=True)]
