"""A second run of a language server, on a copy of the project."""

import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, Literal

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

    async def problems(self, paths: Sequence[str] | None) -> list[Problem]:
        """Of some files or all, from a server that checks whole projects."""
        if paths is None:
            unknown = {"uri": uri_of(os.path.join(self._session.root, "no such file")), "value": "0"}
            params = {"previousResultIds": [unknown]}  # which makes the long poll end at once
            result = await self._request("workspace/diagnostic", params, protocol.WorkspaceReport)
            reports = {path_of(report.uri) or "": report for report in result.items}
        else:
            reports = {}
            for path in paths:
                about = {"textDocument": {"uri": uri_of(path)}}
                reports[path] = await self._request("textDocument/diagnostic", about, protocol.DiagnosticReport)
        return [
            each for path, report in reports.items() for each in problems_of(self._session, path, report.items or [])
        ]

    async def _request(self, method: str, params: object, shape: Any) -> Any:
        while True:
            try:
                return await self._session.connection.request(method, params, shape)
            except Rejected as error:
                if error.code != protocol.CONTENT_MODIFIED:
                    raise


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
