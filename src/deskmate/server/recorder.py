"""Records the answers to a connection's opening requests."""

import contextlib

from deskmate.server.peer import Peer
from deskmate.settings.model import Settings
from deskmate.settings.source import Config
from deskmate.tools.catalogue import Catalogue
from deskmate.wire import recordings, rpc


class Recorder:
    """It leaves out what a bridge could not tell is still true, and a start that may fail with the same settings."""

    def __init__(self, peer: Peer, installed: recordings.Installation, config: Config, catalogue: Catalogue) -> None:
        self._installed, self._config, self._catalogue = installed, config, catalogue
        self._questions = recordings.RecordingKeys(installed, peer.client.groups)
        self._awaited: dict[rpc.Id | None, tuple[str, Settings]] = {}

    def asked(self, message: rpc.Message) -> None:
        self._awaited.pop(rpc.id_of(message), None)
        if key := self._questions.key(message, self._config.sources):
            self._awaited[rpc.id_of(message)] = key, self._config.current

    def answered(self, ident: rpc.Id, answer: rpc.Message) -> None:
        if not (awaited := self._awaited.pop(ident, None)) or "result" not in answer:
            return
        key, settings = awaited
        if settings.mcp.auth_client_public_key or settings.mcp.port or self._catalogue.open_to_extensions():
            return
        unchanged = settings is self._config.current
        if unchanged and recordings.load(key) != answer["result"] and self._installed.intact():
            with contextlib.suppress(OSError):
                recordings.save(key, answer["result"])
