"""PostgreSQL, in a read-only transaction that is never committed. Runs in a worker process."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from deskmate.base.errors import BadInput, Denied, DeskmateError, SettingsError, TooLarge
from deskmate.sources.sql.rows import Bare, Rows, SqlStatement, take

if TYPE_CHECKING:
    import psycopg
    from psycopg.pq.abc import PGresult

_BOOLEAN, _BYTES = 16, 17
_NUMBERS = (20, 21, 23, 26, 700, 701, 1700)

# A read-only transaction stops none of these. `MEMBER` includes the roles that a statement could switch to.
_POWERS = """
WITH reachable AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
SELECT 1, 'is or can become a superuser' FROM reachable WHERE rolsuper
UNION SELECT 2, 'belongs to ' || rolname FROM reachable
  WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
UNION SELECT 3, 'has CREATEROLE' FROM reachable
  WHERE rolcreaterole AND current_setting('server_version_num')::int < 160000
UNION SELECT 4, 'has REPLICATION' FROM reachable WHERE rolreplication
UNION SELECT 5, 'may run ' || proname FROM pg_proc, reachable
  WHERE proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_stat_file', 'lo_import', 'lo_export',
                    'pg_file_write', 'pg_file_rename', 'pg_file_unlink', 'dblink', 'dblink_exec', 'dblink_connect')
  AND prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('c', 'internal'))
  AND has_function_privilege(reachable.oid, pg_proc.oid, 'EXECUTE')
  AND has_schema_privilege(reachable.oid, pronamespace, 'USAGE')
ORDER BY 1, 2 LIMIT 1
"""
_SCHEMA = """
SELECT CASE relkind WHEN 'v' THEN 'VIEW ' WHEN 'm' THEN 'MATERIALIZED VIEW ' ELSE 'TABLE ' END || c.oid::regclass
  || ' (' || concat_ws(', ',
    (SELECT string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod)
                       || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END, ', ' ORDER BY attnum)
     FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    (SELECT string_agg(pg_get_constraintdef(oid, true), ', ' ORDER BY contype != 'p', conname)
     FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'u', 'f', 'c', 'x')),
    (SELECT string_agg(CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END || 'INDEX'
                       || substring(pg_get_indexdef(indexrelid) FROM ' USING .*'), ', ' ORDER BY indexrelid)
     FROM pg_index WHERE indrelid = c.oid AND indexrelid NOT IN
       (SELECT conindid FROM pg_constraint WHERE conrelid = c.oid)))
  || ');' || coalesce(' -- ' || obj_description(c.oid, 'pg_class'), '')
  || CASE WHEN has_any_column_privilege(c.oid, 'SELECT') THEN '' ELSE ' -- this role may not read it' END
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
ORDER BY nspname, relname
"""
_ENUMS = """
SELECT 'TYPE ' || enumtypid::regtype || ' AS ENUM ('
  || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ');'
FROM pg_enum GROUP BY enumtypid ORDER BY 1
"""


def query(url: str, statement: SqlStatement) -> Rows:
    """The server parses the text first, and refuses more than one statement. Rows then come one at a time."""
    with _connected(url, statement.seconds) as connection:
        raw = connection.pgconn
        _checked(raw.prepare(b"", statement.text.encode(errors="replace")))
        shape = _checked(raw.describe_prepared(b""))
        if not shape.nfields:  # DO, COPY, COMMIT and the like, which have only effects
            raise Denied("PostgreSQL says that the statement gives no rows, so it was not run: access is read-only")
        raw.send_query_prepared(b"", None)
        raw.set_single_row_mode()
        columns = [(shape.fname(column) or b"").decode() for column in range(shape.nfields)]
        return take(columns, _rows(connection), statement.offset)


def schema(url: str, seconds: float) -> list[str]:
    with _connected(url, seconds) as connection:
        return [text for listing in (_SCHEMA, _ENUMS) for (text,) in connection.execute(listing)]


@contextlib.contextmanager
def _connected(url: str, seconds: float) -> Iterator["psycopg.Connection[Any]"]:
    import psycopg

    try:
        connection = psycopg.connect(
            url, autocommit=True, connect_timeout=10, client_encoding="UTF8", fallback_application_name="deskmate"
        )
    except psycopg.ProgrammingError:  # its text may quote the password
        raise SettingsError("sql.databases: the URL is malformed; percent-encode any special character") from None
    except psycopg.Error as error:
        raise DeskmateError(f"cannot connect: {' '.join(str(error).split())[:500]}") from None
    with contextlib.closing(connection):
        try:
            connection.execute(
                f"BEGIN READ ONLY; SET statement_timeout = {max(1, round(seconds * 1000))}; SET DateStyle = ISO; "
                "SET extra_float_digits = 3; SET bytea_output = hex"
            )
            if connection.info.server_version >= 140000:  # the server stops when this process is killed
                with contextlib.suppress(psycopg.errors.InvalidParameterValue), connection.transaction():
                    connection.execute("SET client_connection_check_interval = 500")
            if power := connection.execute(_POWERS).fetchone():
                raise Denied(
                    f"the role {connection.info.user} {power[1]}, so a statement could reach the server's files or "
                    "act outside the read-only transaction. The user can connect as a role that may only SELECT"
                )
            yield connection
        except psycopg.errors.QueryCanceled:
            raise TooLarge(f"the statement was stopped at the limit of {seconds:g} s (sql.timeout)") from None
        except psycopg.Error as error:
            raise BadInput(f"PostgreSQL: {str(error)[:1000]}") from None
        finally:
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                with contextlib.suppress(psycopg.Error):
                    connection.cancel_safe(timeout=2)


def _rows(connection: "psycopg.Connection[Any]") -> Iterator[list[object]]:
    connection.pgconn.nonblocking = 0
    while result := connection.pgconn.get_result():
        for row in range(_checked(result).ntuples):
            yield [_value(result.get_value(row, column), result.ftype(column)) for column in range(result.nfields)]


def _checked(result: "PGresult") -> "PGresult":
    from psycopg import errors, pq

    if result.status == pq.ExecStatus.FATAL_ERROR:
        raise errors.error_from_result(result)
    return result


def _value(data: bytes | None, kind: int) -> object:
    """The server's own text, which is exact where a Python type might not be."""
    if data is None:
        return None
    text = data.decode(errors="replace")
    if kind == _BYTES:
        return bytes.fromhex(text[2:])
    if kind == _BOOLEAN:
        return Bare("true" if text == "t" else "false")
    return Bare(text) if kind in _NUMBERS else text
