"""The databases that a caller can name, and asking one of them."""

import math
import os
import tempfile
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from deskmate.base.activity import caller_env, waiting
from deskmate.base.errors import Ambiguous, BadInput, Denied, DeskmateError, NotFound
from deskmate.base.worker import Workers
from deskmate.settings.paths import PathPolicy
from deskmate.settings.redaction import Redactor
from deskmate.settings.source import Config, Root
from deskmate.sources.sql.rows import Rows, SqlStatement
from deskmate.sources.sql.urls import DatabaseServer, locate
from deskmate.text.wording import size
from deskmate.wire.home import private_folder

T = TypeVar("T")
_QUERY_LIMIT = 1_000_000
_GRACE_SECONDS = 15  # to start and connect; the engine's own deadline comes first


class Databases:
    """Sends a query to the engine of the database that it names."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy, workers: Workers) -> None:
        self._root, self._config, self._policy, self._workers = root, config, policy, workers

    @property
    def names(self) -> list[str]:
        return list(self._config.current.sql.databases)

    async def query(self, database: str, text: str, offset: int = 0) -> Rows:
        from deskmate.sources.sql import postgres, sqlite

        if "\0" in text or len(text) > _QUERY_LIMIT:
            raise BadInput(f"a statement has at most {size(_QUERY_LIMIT)}, and no NUL")
        statement = SqlStatement(text, offset, self._config.current.sql.timeout)
        return await self._ask(database, sqlite.query, postgres.query, statement)

    async def schema(self, database: str) -> list[str]:
        from deskmate.sources.sql import postgres, sqlite

        return await self._ask(database, sqlite.schema, postgres.schema, self._config.current.sql.timeout)

    async def _ask(self, database: str, of_file: Callable[..., T], of_server: Callable[..., T], argument: object) -> T:
        place = self._find(database)
        # libpq takes its defaults from the environment, which must be the caller's.
        env = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        env |= {name: value for name, value in caller_env().items() if name.startswith("PG")}
        seconds = math.ceil(self._config.current.sql.timeout) + _GRACE_SECONDS
        with tempfile.TemporaryDirectory(dir=private_folder("tmp")) as scratch, waiting("the database"):
            if isinstance(place, DatabaseServer):
                work, redact = partial(of_server, place.url, argument), Redactor(place.secrets)
            else:
                work, redact = partial(of_file, place, self._root.relative(place), scratch, argument), Redactor(())
            try:
                return await self._workers.run(
                    work, what="the statement", seconds=seconds, env=env | {"SQLITE_TMPDIR": scratch}
                )
            except DeskmateError as error:
                raise type(error)(redact(str(error))) from None

    def _find(self, database: str) -> DatabaseServer | str:
        configured = self._config.current.sql.databases
        choices = "the path of an SQLite file in the workspace"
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
        path = self._policy.readable(database)
        if not os.path.exists(path):
            raise NotFound(f"no database or file is named {database}; `database` is {choices}")
        return path
