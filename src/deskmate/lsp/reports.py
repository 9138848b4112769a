"""The diagnostics that one run of a language server has given."""

import asyncio
from typing import NamedTuple

from deskmate.lsp.protocol import LspDiagnostic


class Report(NamedTuple):
    """The diagnostics of one file."""

    items: list[LspDiagnostic]
    result_id: str | None = None  # of a pull
    version: int | None = None  # of the open document, for a push


class Reports:
    """The last report on each file, by path."""

    def __init__(self) -> None:
        self.last: dict[str, Report] = {}
        self.prompted: dict[str, int] = {}  # the version at which each was sent for diagnostics since the last change
        self.turn = asyncio.Lock()  # for a server that is asked about one file at a time
        self.changed = asyncio.Event()  # a report has come, or there is no use in waiting for one
