"""`sql`."""

from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import Denied
from deskmate.base.parts import Parts
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.text.wording import count
from deskmate.tools.budget import paged
from deskmate.tools.tool import Arguments, CallKind, Offset, tool


class SqlArguments(Arguments, frozen=True):
    """The arguments of `sql`."""

    query: Annotated[str, Meta(description="One statement. Omit for the schema")] = ""
    database: Annotated[str, Meta(description="A configured name, or a file or folder")] = ""
    offset: Offset = 0


@tool("sql", kind=CallKind.LONG)
async def sql(arguments: SqlArguments, parts: Parts, client: Client, config: Config) -> str:
    """Query xlsx, CSV, Parquet or JSON files (DuckDB; a table per sheet or file), SQLite, PostgreSQL or MySQL.
    Read-only. Values are exact SQL literals."""
    from deskmate.sources.sql.databases import Databases  # so that it costs nothing while it is off

    databases = parts.get(Databases)
    if not client.may_use("sql", "sql", config.current) and not databases.is_data(arguments.database):
        raise Denied(f"{arguments.database} is no data file. For SQLite, the user can start deskmate with --allow sql")
    if not arguments.query.strip():
        if not arguments.database and len(databases.names) > 1:
            return f"databases: {', '.join(databases.names)}\nGive one as `database` for its schema."
        definitions = await databases.schema(arguments.database)
        head = f"schema of {arguments.database or databases.names[0]}"
        return paged("\n".join([head, *(definitions or ["no tables"])]), arguments.offset)
    result, first = await databases.query(arguments.database, arguments.query, arguments.offset), arguments.offset
    last = first + len(result.rows)
    if result.more:
        footer = f"cut short at {result.more}: rows {first + 1}-{last}; go on with offset={last}, or narrow the query"
    elif first:
        footer = f"rows {first + 1}-{last} of {last}; that is all" if result.rows else f"no rows after offset {first}"
    else:
        footer = count(last, "row")
    return "\n".join([*(" | ".join(row) for row in (result.columns, *result.rows)), f"({footer})"])
