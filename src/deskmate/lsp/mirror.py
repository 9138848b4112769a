"""Keeping a language server's view of the files the same as the store's."""

import asyncio
import contextlib
import os
import re
import time
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from deskmate.base.errors import Rejected
from deskmate.documents.changes import Changes
from deskmate.lsp.connection import Connection
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.protocol import CHANGED, CREATED, DELETED
from deskmate.lsp.spec import Spec
from deskmate.lsp.watched import Watched
from deskmate.syntax.table import extension_of, language_by_name
from deskmate.text.uris import uri_of

_FEW = 100
_LONE_RETURN = re.compile(r"\r(?!\n)")


class Opened(NamedTuple):
    """A file as its server has it open."""

    version: int
    text: str


class Mirror:
    """A server reads the disk itself, so a file is held open only if the disk would mislead it.

    That is an unsaved buffer, a file that is not plain UTF-8, a script without an extension, and a denied file.
    Other files are opened for a visit, when a question needs that.
    """

    def __init__(self, spec: Spec, connection: Connection, files: WorkspaceFiles) -> None:
        self._spec, self._connection, self._files = spec, connection, files
        self.watched = Watched()
        self.opened: dict[str, Opened] = {}
        self._visits: OrderedDict[str, None] = OrderedDict()
        self._in_use: Counter[str] = Counter()
        self._version = 0
        self._unsettled: dict[str, int] = {}  # the files whose new text the server may not have taken in, by version
        self._settling = asyncio.Lock()
        self._behind_links: set[str] = set()
        # An open file costs most servers its text, and one that parses on open a thread and compiled headers.
        self.capacity = 40 if spec.sync.parses_on_open else 1000 if spec.sync.opens_mentions or spec.sync.lags else 200

    async def start(self) -> None:
        tree, policy = self._files.tree, self._files.policy
        unsaved = set(filter(self.serves, self._files.overlays.unsaved_paths()))
        kinds = (*self._spec.languages, *self._spec.sync.imports)
        ignored = {path for path in tree.dependencies.ignored_files() if language_by_name(path) in kinds}
        denied = set(filter(policy.denial, tree.files_in(self._spec.sync.imports) | ignored))
        aside = {document.path for document in self._files.set_aside.documents(self._spec.id)}
        for path in await self._misleading(tree.files_in(self._spec.languages)) | unsaved | denied | aside:
            self._refresh(path)
        self._cover_links()

    async def sync(self, changes: Changes) -> None:
        doubtful = self.doubtful(changes)
        if changes.behind_links:
            self._cover_links()
        kinds = ((CREATED, changes.created), (CHANGED, changes.changed), (DELETED, changes.deleted))
        events = [{"uri": uri_of(path), "type": kind} for kind, paths in kinds for path in paths if self._wanted(path)]
        folders = ((CREATED, changes.created_folders), (DELETED, changes.deleted_folders))
        events[:0] = ({"uri": uri_of(path), "type": kind} for kind, paths in folders for path in sorted(paths))
        if events:
            self._connection.notify("workspace/didChangeWatchedFiles", {"changes": events})
        paths = set(filter(self.serves, changes.paths)) - self.beyond_reach(changes)
        if len(paths) > _FEW and not self._spec.sync.lags:
            paths &= await self._misleading(paths) | self.opened.keys() | doubtful | changes.buffers
        for path in paths:
            self._refresh(path, changed=True, nudge=path in doubtful)
        self._trim()

    async def settle(self) -> None:
        """Wait for a server that takes in an open file's text late."""
        if method := self._spec.sync.catches_up_by:
            async with self._settling:
                unsettled = dict(self._unsettled)
                if self._spec.sync.rereads_by and (any_open := min(unsettled.keys() & self.opened, default=None)):
                    await self._catch_up(any_open, method)
                for path, version in unsettled.items():
                    # Texts that come together disturb each other's jobs: one is dropped, or an older one counts as it.
                    # So, once those jobs have ended, each is sent again by itself.
                    if self._spec.sync.rereads_by and path in self.opened:
                        self.resend(path, reopen=False)
                    await self._catch_up(path, method)
                    if self._unsettled[path] == version:
                        del self._unsettled[path]

    async def _catch_up(self, path: str, method: str) -> None:
        uri, reread = uri_of(path), self._spec.sync.rereads_by if path in self.opened else None
        with contextlib.suppress(Rejected):
            await self._connection.request(*(reread(uri) if reread else (method, {"textDocument": {"uri": uri}})))

    def doubtful(self, changes: Changes) -> set[str]:
        """The files whose modification time the server may have seen already, with another text.

        New ones count: it can read a file before we hear of it, and miss that one was gone for a moment.
        """
        paths = filter(self.serves, changes.created | changes.changed) if self._spec.sync.trusts_mtime else ()
        idle_since = self._connection.idle_since
        return {path for path in paths if path in changes.disguised or not self._dated_after(path, idle_since)}

    def beyond_reach(self, changes: Changes) -> set[str]:
        """Changed files outside the workspace that the server reads and we may not, and so cannot open for it."""
        tree, policy = self._files.tree, self._files.policy
        outside = (path for path in changes.paths if not tree.holds(path) and self.serves(path))
        return {path for path in outside if not policy.denial(path) and not policy.can_read(path)}

    def serves(self, path: str) -> bool:
        language = self._files.tree.language_of(path)
        if path in self.opened or language in self._spec.languages:
            return True
        return language in self._spec.sync.imports and bool(self._files.policy.denial(path))

    @contextlib.contextmanager
    def showing(self, paths: Collection[str]) -> Iterator[None]:
        """These files are open meanwhile, and afterwards until newer visits push them out."""
        self._in_use.update(paths)
        try:
            for path in paths:
                self._visit(path)
            yield
        finally:
            for path in paths:
                self._in_use[path] -= 1
                if not self._in_use[path]:
                    del self._in_use[path]
            self._trim()

    def resend(self, path: str, *, reopen: bool) -> int:
        """Have an open file looked at again, though its text is the same. Returns its new version."""
        text = self.opened[path].text
        if reopen:
            self._send_close(path)
        self._send(path, text)
        return self._version

    def leave(self, path: str) -> None:
        """End a visit now."""
        if path in self._visits:
            self._close(path)

    def _visit(self, path: str) -> None:
        """A file that is gone is shown as empty."""
        if path in self._visits:
            self._visits.move_to_end(path)
        elif path not in self.opened:
            document = self._files.store.find(path)
            if not document or document.plain:
                self._visits[path] = None
            self._send(path, document.text if document else "")

    def _trim(self) -> None:
        if (excess := len(self._visits) - self.capacity) > 0:
            for path in list(islice((path for path in self._visits if path not in self._in_use), excess)):
                self._close(path)

    def _cover_links(self) -> None:
        """A link to a folder lets a server read files that we would not."""
        paths, kinds = self._files.tree.behind_links.files, (*self._spec.languages, *self._spec.sync.imports)
        hidden = {path for path in paths if language_by_name(path) in kinds and not self._files.policy.can_read(path)}
        for path in self._behind_links - hidden:
            self._close(path)
        for path in hidden:
            self._hold(path, self._spec.sync.stand_in)
        self._behind_links = hidden

    def _wanted(self, path: str) -> bool:
        return self.serves(path) or (self.watched.covers(path) and not self._files.policy.denial(path))

    async def _misleading(self, paths: Collection[str]) -> set[str]:
        links = self._files.tree.links
        odd = {path for path in paths if path in links or not extension_of(path) or self._files.policy.denial(path)}
        return odd | await self._files.ripgrep.not_plain([path for path in paths if path not in odd])

    def _dated_after(self, path: str, moment: int | None) -> bool:
        """Then the server cannot have seen this modification time. A remote file system has a clock of its own."""
        try:
            local = self._files.tree.watching != "scan"
            return local and moment is not None and moment < os.stat(path).st_mtime_ns <= time.time_ns()
        except OSError:
            return False

    def _refresh(self, path: str, *, changed: bool = False, nudge: bool = False) -> None:
        spec, document = self._spec, self._files.store.find(path)
        if document is None:
            exists = self._files.overlays.exists(path)
            if exists and not self._files.policy.can_read(path):
                self._hold(path, spec.sync.stand_in)
                return
            if changed and spec.sync.lags and not exists:
                self._put(path, "")
            self._close(path)
        elif self._files.set_aside.holds(spec.id, document):
            self._hold(path, spec.sync.stand_in)
        elif not document.plain or not extension_of(path):
            self._hold(path, document.text)
        elif (changed and spec.sync.lags) or (
            path in self._visits and spec.sync.needs_open and not spec.sync.parses_on_open
        ):
            self._visits[path] = None
            self._visits.move_to_end(path)
            self._put(path, document.text)
        else:
            if nudge:
                self._put(path, document.text)
            self._close(path)

    def _hold(self, path: str, text: str) -> None:
        self._visits.pop(path, None)
        self._put(path, text)

    def _put(self, path: str, text: str) -> None:
        if path not in self.opened or self.opened[path].text != text:
            self._send(path, text)
            if self._spec.sync.catches_up_by:
                self._unsettled[path] = self._version

    def _send(self, path: str, text: str) -> None:
        self._version += 1
        item = {"uri": uri_of(path), "version": self._version}
        sent = _LONE_RETURN.sub("\n", text)  # the same positions, also for a server that ends no line at CR
        if path in self.opened:
            params = {"textDocument": item, "contentChanges": [{"text": sent}]}
            self._connection.notify("textDocument/didChange", params)
        else:
            language = self._files.tree.language_of(path)
            language = language if language in self._spec.languages else self._spec.languages[0]
            item |= {"languageId": language, "text": sent}
            self._connection.notify("textDocument/didOpen", {"textDocument": item})
        self.opened[path] = Opened(self._version, text)

    def _close(self, path: str) -> None:
        self._visits.pop(path, None)
        self._send_close(path)

    def _send_close(self, path: str) -> None:
        if self.opened.pop(path, None):
            self._connection.notify("textDocument/didClose", {"textDocument": {"uri": uri_of(path)}})
