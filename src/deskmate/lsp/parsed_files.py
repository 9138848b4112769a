"""For a server that knows only the files it has opened: which ones it has parsed as they are now.

clangd's background index is stale after a change, gives no sign of that, and lives in the workspace. So it is
off, and we keep the server's other index, that of opened files, current for the files that a question needs.
"""

import asyncio
import os
from collections import defaultdict
from collections.abc import Collection

from deskmate.base.activity import waiting
from deskmate.base.errors import ServerFailed
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.languages.c import included_names
from deskmate.lsp.connection import Connection
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.mirror import Mirror
from deskmate.lsp.reports import Reports
from deskmate.lsp.spec import Spec
from deskmate.text.uris import uri_of


class ParsedFiles:
    """Has a server parse files, and knows when that is out of date."""

    def __init__(
        self, spec: Spec, connection: Connection, mirror: Mirror, reports: Reports, files: WorkspaceFiles
    ) -> None:
        self._spec, self._connection, self._mirror = spec, connection, mirror
        self._reports, self._files = reports, files
        self._versions: dict[str, int] = {}  # the version at which a file was opened, while that is still good
        self._indexed: set[str] = set()
        self._misplaced: set[str] = set()  # in the index with positions in a text that is gone
        self._includes: dict[str, set[str]] = {}  # by file name alone, which can only make too many stale
        self._turns = asyncio.Semaphore(max(2, (os.cpu_count() or 2) // 2))

    def notice(self, changes: Changes) -> None:
        stale = changes.paths
        self._misplaced |= stale & self._indexed
        names = set(map(os.path.basename, stale))
        while more := {path for path, used in self._includes.items() if path not in stale and used & names}:
            stale |= more
            names = set(map(os.path.basename, more))
        for path in stale:
            self._versions.pop(path, None)
        for path in changes.paths:
            self._includes.pop(path, None)

    def has(self, path: str) -> bool:
        """Whether the index and the last diagnostics are right about this file."""
        report = self._reports.last.get(path)
        return report is not None and path in self._versions and report.version == self._versions[path]

    async def index(self, paths: Collection[str]) -> None:
        """Afterwards the index is right about these files, and has no old positions in any other."""
        if pending := [path for path in dict.fromkeys((*self._misplaced, *paths)) if not self.has(path)]:
            with waiting(f"{self._spec.id}, which is still indexing"):
                await gather(map(self._parse_in_turn, pending))

    async def parse(self, path: str) -> None:
        """Afterwards the file is parsed as it is now. It stays open only if the mirror is showing it."""
        while True:
            if self._connection.failure:
                raise ServerFailed(self._connection.failure)
            was_open = path in self._mirror.opened
            with self._mirror.showing([path]):
                if self._versions.get(path) != self._mirror.opened[path].version:
                    await self._begin(path, reopen=was_open)
                elif self.has(path):
                    self._misplaced.discard(path)
                    return
                else:
                    self._reports.changed.clear()
                    await self._reports.changed.wait()

    async def _parse_in_turn(self, path: str) -> None:
        async with self._turns:
            if not self.has(path):
                await self.parse(path)
                if not self._files.overlays.exists(path):
                    self._mirror.leave(path)

    async def _begin(self, path: str, *, reopen: bool) -> None:
        """A mere change to an open file would first be answered from the headers as they were."""
        mirror = self._mirror
        self._versions[path] = mirror.resend(path, reopen=True) if reopen else mirror.opened[path].version
        self._indexed.add(path)
        self._learn_includes(path)
        params = {"textDocument": {"uri": uri_of(path)}}
        await self._connection.request("textDocument/documentLink", params)  # lets a hang be seen

    def _learn_includes(self, start: str) -> None:
        by_name = defaultdict(list)
        for path in self._files.tree.files_in(self._spec.languages).union(self._files.overlays.unsaved_paths()):
            by_name[os.path.basename(path)].append(path)
        pending, seen = [start], {start}
        while pending:
            path = pending.pop()
            if path not in self._includes:
                document = self._files.store.find(path)
                self._includes[path] = included_names(document.syntax) if document else set()
            found = {header for name in self._includes[path] for header in by_name[name]} - seen
            seen |= found
            pending += found
