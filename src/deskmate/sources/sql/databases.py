"""The databases that a caller can name, and asking one of them."""

import asyncio
import math
import os
import re
import tempfile
import uuid
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from deskmate.base.activity import caller_env, remark, waiting
from deskmate.base.errors import Ambiguous, BadInput, Denied, DeskmateError, NotFound, TooLarge
from deskmate.base.tasks import Background
from deskmate.base.worker import Workers
from deskmate.settings.paths import PathPolicy
from deskmate.settings.redaction import Redactor
from deskmate.settings.source import Config, Root
from deskmate.sources.sql.files.source import DataFiles
from deskmate.sources.sql.files.tables import DELIMITED, WORKBOOKS, SheetRows
from deskmate.sources.sql.rows import Rows, SqlStatement
from deskmate.sources.sql.urls import DatabaseServer, locate
from deskmate.text.wording import size
from deskmate.wire.home import private_folder

T = TypeVar("T")
_CLIENT_VARIABLES = ("PG", "MYSQL_")
# A sheet without rows stands for its workbook.
_PART = re.compile(
    rf"(?i)(?P<path>.+?\.(?:(?P<book>{'|'.join(WORKBOOKS)})|{'|'.join(DELIMITED)}))(?(book)(?:#(?P<sheet>[^/]*?))?)"
    r"(?::(?P<first>\d{1,9})-(?P<last>\d{1,9}))?"
)
_NAME_LIMIT = 5000
_QUERY_LIMIT = 1_000_000
_GRACE_SECONDS = 15  # to start and connect; the engine's own deadline comes first


class Databases:
    """Sends a query to the engine of the database that it names."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy, workers: Workers, files: DataFiles) -> None:
        self._root, self._config, self._policy, self._workers = root, config, policy, workers
        self._files, self._background = files, Background()

    async def aclose(self) -> None:
        await self._background.aclose()

    @property
    def names(self) -> list[str]:
        return list(self._config.current.sql.databases)

    def is_data(self, database: str) -> bool:
        """Whether it names data files, and no database."""
        return isinstance(place := self._find(database), str) and self._files.takes(place)

    async def query(self, database: str, text: str, offset: int = 0) -> Rows:
        from deskmate.sources.sql import postgres, sqlite

        if "\0" in text or len(text) > _QUERY_LIMIT:
            raise BadInput(f"a statement has at most {size(_QUERY_LIMIT)}, and no NUL")
        statement, place = SqlStatement(text, offset, self._config.current.sql.timeout), self._find(database)
        if isinstance(place, str) and self._files.takes(place):
            result = await self._files.query(place, _split(database)[1], statement)
        elif not isinstance(place, DatabaseServer):
            result = await self._ask_sqlite(place, sqlite.query, statement)
        elif place.engine == "mysql":
            result = await self._query_mysql(place, statement)
        else:
            result = await self._ask_server(place, partial(postgres.query, place.url, statement))
        for note in result.notes:
            remark(note)
        return result

    async def schema(self, database: str) -> list[str]:
        from deskmate.sources.sql import mysql, postgres, sqlite

        seconds, place = self._config.current.sql.timeout, self._find(database)
        if isinstance(place, str) and self._files.takes(place):
            return await self._files.schema(place, _split(database)[1])
        if not isinstance(place, DatabaseServer):
            return await self._ask_sqlite(place, sqlite.schema, seconds)
        listing = mysql.schema if place.engine == "mysql" else postgres.schema
        return await self._ask_server(place, partial(listing, place.url, seconds))

    async def _query_mysql(self, server: DatabaseServer, statement: SqlStatement) -> Rows:
        from deskmate.sources.sql import mysql

        mark = f"deskmate {uuid.uuid4().hex}"
        try:
            return await self._ask_server(server, partial(mysql.query, server.url, mark, statement))
        except (asyncio.CancelledError, TooLarge):  # the worker may have been killed, and the statement would go on
            self._background.spawn(self._run(partial(mysql.stop, server.url, mark), _client_env()))
            raise

    async def _ask_sqlite(self, path: str, ask: Callable[..., T], argument: object) -> T:
        with tempfile.TemporaryDirectory(dir=private_folder("tmp")) as scratch:
            work = partial(ask, path, self._root.relative(path), scratch, argument)
            return await self._run(work, {**os.environ, "SQLITE_TMPDIR": scratch})

    async def _ask_server(self, server: DatabaseServer, work: Callable[[], T]) -> T:
        try:
            return await self._run(work, _client_env())
        except DeskmateError as error:
            raise type(error)(Redactor(server.secrets)(str(error))) from None

    async def _run(self, work: Callable[[], T], env: Mapping[str, str]) -> T:
        seconds = math.ceil(self._config.current.sql.timeout) + _GRACE_SECONDS
        with waiting("the database"):
            return await self._workers.run(work, what="the statement", seconds=seconds, env=env)

    def _find(self, database: str) -> DatabaseServer | str:
        configured = self._config.current.sql.databases
        choices = "the path of a workbook, a CSV, Parquet, JSON or SQLite file, or a folder"
        if configured:
            choices = f"{', '.join(configured)}, or {choices}"
        if not database and len(configured) != 1:
            raise Ambiguous(f"give `database`: {choices}")
        if template := configured.get(database or self.names[0]):
            place = locate(template, caller_env(), self._root.path)
            if isinstance(place, DatabaseServer):
                return place
            if reason := self._policy.denial(place) or self._policy.denial(os.path.realpath(place)):
                raise Denied(f"{self._root.relative(place)} is denied: {reason}")
            return os.path.realpath(place)
        if "://" in database and not database.startswith("file://"):
            raise BadInput(f"`database` is not a URL; it is {choices}")
        path = self._policy.readable(_split(database)[0])
        if not os.path.exists(path) and not self._files.takes(path):
            raise NotFound(f"no database or file is named {database}; `database` is {choices}")
        return path


def _split(database: str) -> tuple[str, SheetRows | None]:
    """The path, and the rows that follow it."""
    found = _PART.fullmatch(database) if len(database) < _NAME_LIMIT else None
    if not found or not found["first"]:
        return found["path"] if found else database, None
    rows = range(int(found["first"]) - 1, int(found["last"]))
    if not rows or rows.start < 0:
        raise BadInput("rows count from 1, and a range runs from its first to its last")
    return found["path"], SheetRows(found["sheet"], rows)


def _client_env() -> dict[str, str]:
    """The database clients take their defaults from the environment, which must be the caller's."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_CLIENT_VARIABLES)}
    return env | {name: value for name, value in caller_env().items() if name.startswith(_CLIENT_VARIABLES)}
