"""A second run of a language server, on a copy of the project."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Literal

from deskmate.base.activity import caller_env
from deskmate.base.errors import Rejected
from deskmate.lsp import protocol
from deskmate.lsp.diagnostics import problems_of
from deskmate.lsp.launch import Launcher
from deskmate.lsp.session import Session
from deskmate.lsp.spec import Spec
from deskmate.lsp.values import Problem
from deskmate.text.uris import path_of, uri_of

FileEvent = Literal["created", "changed", "deleted"]
_EVENTS = {"created": protocol.CREATED, "changed": protocol.CHANGED, "deleted": protocol.DELETED}


class ScratchServer:
    """It is not supervised, and hears of no change but those that it is told. Paths are those of the copy."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def tell(self, events: Mapping[str, FileEvent]) -> None:
        changes = [{"uri": uri_of(path), "type": _EVENTS[event]} for path, event in events.items()]
        self._session.connection.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    async def problems(self) -> list[Problem]:
        """For a server that checks whole projects."""
        unknown = {"uri": uri_of(os.path.join(self._session.root, "no such file")), "value": "0"}
        params = {"previousResultIds": [unknown]}  # which makes the long poll end at once
        while True:
            try:
                result = await self._session.connection.request(
                    "workspace/diagnostic", params, protocol.WorkspaceReport
                )
                break
            except Rejected as error:
                if error.code != protocol.CONTENT_MODIFIED:
                    raise
        problems = []
        for report in result.items:
            problems += problems_of(self._session, path_of(report.uri) or "", report.items or [])
        return problems


@asynccontextmanager
async def scratch_server(launcher: Launcher, spec: Spec, folder: str) -> AsyncIterator[ScratchServer]:
    session = await launcher.launch(spec, caller_env())
    try:
        session.root, session.projects[:] = folder, [folder]
        session.connection.handlers["client/registerCapability"] = lambda _: None  # the copy is not to be watched
        await session.initialize()
        yield ScratchServer(session)
    finally:
        session.connection.close("the dry run is over")
