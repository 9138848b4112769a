"""The answer to `deskmate/check`: whether each language of the workspace has a server that really starts."""

import asyncio
import contextlib
from typing import Any

from deskmate.base.activity import Activity, acting
from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import gather
from deskmate.documents.tree import Tree
from deskmate.lsp.environments.current import PythonEnvironment
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.tools.runner import Runner

_PATIENCE_SECONDS = 20


class LanguageCheck:
    """Starts each language's server, and reports how that went."""

    def __init__(self, config: Config, runner: Runner, pool: Pool, tree: Tree, environment: PythonEnvironment) -> None:
        self._environment = environment
        self._config, self._runner, self._pool, self._tree = config, runner, pool, tree

    async def languages(self, client: Client) -> dict[str, Any]:
        self._config.refresh()
        self._environment.hear_of(client.env)
        try:
            async with self._runner.settled():
                main, strays = self._pool.in_project(), self._pool.for_strays()
        except DeskmateError as error:
            return {"servers": [], "problem": str(error)}
        tried = await gather(self._try(server, client, minor=server in strays) for server in main + strays)
        return {"servers": tried, "problem": None}

    async def _try(self, server: LanguageServer, client: Client, *, minor: bool) -> dict[str, Any]:
        activity, error = Activity(client.env), None
        try:
            with acting(activity), contextlib.suppress(TimeoutError):
                await asyncio.wait_for(server.ready(), _PATIENCE_SECONDS)
        except DeskmateError as failure:
            error = str(failure)
        files = {name: number for name in server.spec.languages if (number := self._tree.count_in([name]))}
        caveats = activity.remarks or (list(server.session.spec.caveats) if server.session else [])
        environment = None
        if server.spec.checking.missing_module:
            environment = {"found": bool(self._environment.current()), "text": self._environment.describe()}
        outcome = {"files": files, "minor": minor, "error": error, "caveats": caveats, "environment": environment}
        return server.describe() | outcome | {"untested": server.spec.role.untested}
