"""What the link must remember of an open document, to tell a server that attaches later."""

import codecs
import os
import stat
import zlib

from deskmate.system.paths import resolved
from deskmate.wire import rpc
from deskmate.wire.roots import repository_of

_SIZE_LIMIT = 8 << 20


class OpenDocument:
    """A plugin sends its text again when asked. For other editors, we keep the last whole text and later changes."""

    def __init__(self, path: str) -> None:
        self.path = resolved(path)
        self.repository = repository_of(os.path.dirname(self.path))
        self._item: rpc.Message = {}
        self._changes: list[rpc.Message] = []
        self._modified = False
        self._checksum: int | None = None  # of the file, when the buffer last matched it

    def follow_plugin(self, method: str, params: rpc.Message) -> None:
        """Marks a `didOpen` whose file has changed under the buffer, which a new server could not know."""
        opening = method == "textDocument/didOpen"
        if not params.get("modified"):
            self._checksum = _checksum(self.path)
        elif opening and self._checksum is not None:
            params["diskChanged"] = self._checksum != _checksum(self.path)

    def follow_plain(self, method: str, params: rpc.Message) -> None:
        self._modified = method == "textDocument/didChange"
        if method == "textDocument/didOpen":
            self._item, self._changes = dict(params["textDocument"]), []
        if not self._modified:
            self._checksum = _checksum(self.path)
            return
        self._item["version"] = params["textDocument"].get("version")
        for change in params["contentChanges"]:
            if change.get("range"):
                self._changes.append(change)
            else:
                self._item["text"], self._changes = change["text"], []
        if not self._changes and zlib.crc32(self._item["text"].encode(errors="replace")) == _checksum(self.path):
            self._modified, self._checksum = False, _checksum(self.path)  # reloaded, or edited to match its file

    def reopening(self) -> rpc.Message:
        params = {"textDocument": self._item, "contentChanges": self._changes, "modified": self._modified}
        return rpc.notification(
            "textDocument/didOpen", params | {"diskChanged": self._checksum != _checksum(self.path)}
        )


def _checksum(path: str) -> int:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _SIZE_LIMIT:
            return -1
        with open(path, "rb") as file:
            return zlib.crc32(file.read().removeprefix(codecs.BOM_UTF8))
    except OSError:
        return -1
