"""Answers to the opening requests from the server's recordings, since some clients do not wait for a boot."""

import contextlib
import os
from collections.abc import Iterable

from deskmate.base.errors import BadInput
from deskmate.bridge.attach import Selector, startup_timeout
from deskmate.bridge.session_state import PLAYED
from deskmate.wire import home, recordings, rpc
from deskmate.wire.link import KEY_FILE_VARIABLE
from deskmate.wire.roots import PROJECT_FILE

_SIZE_LIMIT = 1 << 20
_BOOT_SECONDS = 1


class Playback:
    """The server still gets each request, under an id of ours, and its answer is checked against the recording."""

    def __init__(self, root: str, groups: Iterable[str]) -> None:
        self._files = home.settings_file(), os.path.join(root, PROJECT_FILE)
        self._questions = recordings.RecordingKeys(recordings.Installation(), groups)
        self._given: dict[rpc.Id | None, rpc.Message] = {}
        self._live = False

    def play(self, line: bytes) -> tuple[bytes, bytes]:
        """What the agent gets at once, if anything, and the line for the server."""
        messages = [] if self._live else rpc.messages_in(line)
        if not messages:
            return b"", line
        try:
            sources = _read(self._files[0]), _read(self._files[1])
        except OSError:
            sources = None
        if sources is None or not line.lstrip().startswith(b"{"):  # a batch is answered as one
            self._live = True
            return b"", line
        key = self._questions.key(message := messages[0], sources)
        if not key or (result := recordings.load(key)) is None:
            return b"", line
        ident = f"{PLAYED}{len(self._given)}"
        self._given[ident] = result
        return rpc.encode(rpc.result(message["id"], result)), rpc.encode(message | {"id": ident})

    def outdated(self, line: bytes) -> bool:
        """Whether the server's answer to a request that was played differs from what the agent got."""
        return any(answer.get("result") != self._given.get(rpc.id_of(answer)) for answer in rpc.messages_in(line))

    def stop(self) -> None:
        self._live = True


def playback_for(selector: Selector, groups: Iterable[str]) -> Playback | None:
    """Only if a server is about to be started, and nothing of this client's can stop it from being admitted."""
    with contextlib.suppress(BadInput):  # attaching reports it
        if not (selector.first or os.environ.get(KEY_FILE_VARIABLE) or selector.candidates()):
            return Playback(selector.root(), groups) if startup_timeout() >= _BOOT_SECONDS else None
    return None


def _read(path: str) -> bytes | None:
    if not os.path.lexists(path):
        return None
    if not os.path.isfile(path):
        raise OSError("the server must judge this")
    with open(path, "rb") as file:
        return file.read(_SIZE_LIMIT + 1)
