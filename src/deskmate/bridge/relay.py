"""`deskmate mcp`: passes lines between an agent's stdio and the workspace server, unchanged."""

import contextlib
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import BinaryIO

from deskmate.base.errors import DeskmateError
from deskmate.bridge.playback import Playback
from deskmate.bridge.session_state import SessionState, answers_in, played, result_id
from deskmate.wire import rpc
from deskmate.wire.link import Link, RemoteError
from deskmate.wire.roots import require_root

_DRAIN_SECONDS = 60
_OPENING_SECONDS = 2
_EARLY_LIMIT = 16
_CHUNK = 1 << 16
_WHOLE = 1 << 18


def _awaited(messages: list[rpc.Message]) -> list[rpc.Id | None]:
    """The ids of the requests that the agent has no answer to yet."""
    idents = (rpc.id_of(message) for message in messages if "method" in message and "id" in message)
    return [ident for ident in idents if not played(ident)]


def _why_lost(link: Link) -> str:
    """A server exits when its root goes."""
    try:
        if root := link.record.get("workspaceRoot"):
            require_root(root)
    except DeskmateError as error:
        return f"{rpc.LOST} The cause: {error}"
    return rpc.LOST


class Relay:
    """One thread carries requests, and one for each connection carries answers.

    `attach` may start a server, and is used only when the agent asks for something. `find` starts none, so an
    idle agent does not undo `deskmate stop`.
    """

    def __init__(
        self, attach: Callable[[], Link], find: Callable[[], Link | None], stdin: BinaryIO, stdout: BinaryIO
    ) -> None:
        self._attach, self._find = attach, find
        self._stdin, self._stdout = stdin, stdout
        self._session = SessionState()
        self._link: Link | None = None
        self._left: dict[Link, set[rpc.Id]] = {}  # servers that the agent has moved on from, and the answers they owe
        self._playback: Playback | None = None
        self._early: list[bytes] | None = []  # what the agent has sent, until there is a first connection
        self._frame_limit = rpc.DEFAULT_FRAME_LIMIT
        self._state = threading.Condition()  # guards the session, the link and the early lines
        self._connecting = threading.Lock()
        self._writing = threading.RLock()
        self._active_at = self._lost_at = time.monotonic()

    def run(self, playback: Playback | None = None, take: Callable[[bytes], None] | None = None) -> int:
        """`take` gets the agent's lines first, and hands them on to our own."""
        self._playback = playback
        (carrier := threading.Thread(target=self._carry_requests, args=(take or self.take,), daemon=True)).start()
        try:
            self._connect(self._attach)
        except DeskmateError as error:
            return self._refuse_opening(str(error))
        while line := self._next_early():
            self._forward(line)
        carrier.join()
        with self._state:
            self._state.wait_for(lambda: not self._session.in_flight, _DRAIN_SECONDS)
        return 0

    @contextlib.contextmanager
    def moving(self) -> Iterator[None]:
        """Meanwhile, change where `attach` and `find` lead. Calls in flight end where they began."""
        with self._state:
            self._state.wait_for(lambda: self._early is None)
        with self._connecting, self._state:
            if self._link:
                self._left[self._link] = self._owed_by(self._link)
                self._link, self._lost_at = None, time.monotonic()
                self._dismiss_finished()
            yield

    def _carry_requests(self, take: Callable[[bytes], None]) -> None:
        while line := self._stdin.readline(_CHUNK):
            if len(line) == _CHUNK and not line.endswith(b"\n"):
                with self._state:
                    self._state.wait_for(lambda: self._early is None)  # the server says what the limit is
                line += self._stdin.readline(max(self._frame_limit + 1 - len(line), 0))
            if len(line.removesuffix(b"\n")) > self._frame_limit:
                self._skip_long(line)
            elif line.strip():
                take(line if line.endswith(b"\n") else line + b"\n")
            del line  # it may be large, and the next one long in coming
        take(b"")

    def take(self, line: bytes) -> None:
        """A line for the server. An empty one stands for the end of the input."""
        if not line:
            self._keep_early(line)
            return
        if self._playback:
            answer, line = self._playback.play(line)
            self.emit(answer)
        if not self._keep_early(line):
            self._forward(line)

    def _keep_early(self, line: bytes) -> bool:
        with self._state:
            if self._early is None:
                return False
            self._early.append(line)
            self._state.notify_all()
            self._state.wait_for(lambda: len(self._early or ()) < _EARLY_LIMIT)
            return True

    def _next_early(self) -> bytes | None:
        with self._state:
            self._state.notify_all()
            if self._early:
                return self._early.pop(0)
            self._early = None
            return None

    def _refuse_opening(self, reason: str) -> int:
        print(f"deskmate: {reason}", file=sys.stderr)
        if self._playback:
            self._playback.stop()

        def unanswered() -> list[rpc.Id | None]:
            return [ident for line in self._early or () for ident in _awaited(rpc.messages_in(line))]

        with self._state:
            self._state.wait_for(lambda: unanswered() or b"" in (self._early or ()), _OPENING_SECONDS)
            self._fail(unanswered(), reason)
        return 2

    def _skip_long(self, head: bytes) -> None:
        tail = head[-_CHUNK:]
        while not tail.endswith(b"\n") and (more := self._stdin.readline(_CHUNK)):
            tail = tail[-_CHUNK:] + more
        self.emit(rpc.encode(rpc.too_long(head, tail, self._frame_limit)))

    def _forward(self, line: bytes) -> None:
        messages = rpc.messages_in(line)
        requests = _awaited(messages)
        reason = rpc.LOST
        try:
            self._connect(self._attach if requests else self._find)
        except DeskmateError as error:
            reason = str(error)
        with self._state:
            link, self._active_at = self._link, time.monotonic()
            if link or not requests:
                self._session.sent(messages)
            self._dismiss_finished()
            cancels = all(message.get("method") == "notifications/cancelled" for message in messages)
            former = list(self._left) if messages and cancels else []
        for receiver in filter(None, [link, *former]):
            with contextlib.suppress(OSError):  # the other thread sees the same break, and fails the call
                receiver.socket.sendall(line)
        if not link:
            self._fail(requests, reason)

    def _connect(self, how: Callable[[], Link | None]) -> None:
        with self._connecting:
            if self._link or not (link := how()):
                return
            try:
                self._replay(link)
            except (OSError, DeskmateError):
                link.close()
                return
            self._frame_limit = link.welcome.get("frameMaxBytes", rpc.DEFAULT_FRAME_LIMIT)
            with self._state:
                self._link = link
            threading.Thread(target=self._carry_answers, args=(link,), daemon=True).start()

    def _replay(self, link: Link) -> None:
        for step in self._session.set_up(self._lost_at):
            if "id" not in step:
                link.send(step)
                continue
            try:
                link.request(step["method"], step.get("params"), lambda event: self.emit(rpc.encode(event)))
            except RemoteError as error:
                if error.code != rpc.UNKNOWN_RESOURCE:  # one that is now denied must not cost the whole session
                    raise
        for stream in self._session.streams():
            link.send(stream)
        for notice in self._session.doubts():
            self.emit(rpc.encode(notice))

    def _carry_answers(self, link: Link) -> None:
        with contextlib.suppress(OSError):
            while self._carry_answer(link.lines):
                pass
        with self._state:
            self._fail([*self._session.abandon(self._owed_by(link))], _why_lost(link))
            self._state.notify_all()
            left = self._left.pop(link, None) is not None
            if not left:
                self._link, self._lost_at = None, time.monotonic()
        link.close()
        if left:
            return
        idled_out = 0 < link.welcome.get("idleTimeout", 0) / 1000 <= self._lost_at - self._active_at
        if self._session.subscribed or not idled_out:  # else the next request connects again
            self._await_server()

    def _owed_by(self, link: Link) -> set[rpc.Id]:
        if link in self._left:
            return self._left[link] & self._session.in_flight.keys()
        return set(self._session.in_flight).difference(*self._left.values())

    def _dismiss_finished(self) -> None:
        for link in self._left:
            if not self._owed_by(link):
                with contextlib.suppress(OSError):
                    link.socket.shutdown(socket.SHUT_RDWR)

    def _carry_answer(self, lines: BinaryIO) -> bool:
        """False once the connection has ended. A long result is passed on in pieces, so that we stay small."""
        line = lines.readline(_WHOLE)
        ident = result_id(line) if len(line) == _WHOLE and not line.endswith(b"\n") else None
        poured = ident is not None and not played(ident)
        if not poured and not line.endswith(b"\n") and not (line := line + lines.readline()).endswith(b"\n"):
            return False
        with self._state:
            if poured and not self._pour(line, lines):
                return False
            instead = self._instead_of(line)
            if not poured:
                self.emit(line if instead is None else b"".join(map(rpc.encode, instead)))
            self._dismiss_finished()
            self._state.notify_all()
        return True

    def _pour(self, piece: bytes, lines: BinaryIO) -> bool:
        """False if the rest never came. The line is ended all the same, so that the next one can be read."""
        with self._writing:
            with contextlib.suppress(OSError):
                while piece and not piece.endswith(b"\n"):
                    self.emit(piece)
                    piece = lines.readline(_CHUNK)
            whole = piece.endswith(b"\n")
            self.emit(piece if whole else b"\n")
        return whole

    def _instead_of(self, line: bytes) -> list[rpc.Message] | None:
        messages = answers_in(line)
        if self._playback:
            self._playback.stop()
            if any(played(rpc.id_of(message)) for message in messages):
                return self._session.doubts() if self._playback.outdated(line) else []
        return self._session.received(messages)

    def _await_server(self) -> None:
        pause = 0.05
        while not self._link:
            time.sleep(pause)
            pause = min(pause * 1.5, 1)
            with contextlib.suppress(DeskmateError):
                self._connect(self._find)

    def _fail(self, requests: list[rpc.Id | None], reason: str) -> None:
        for ident in requests:
            self.emit(rpc.encode(rpc.error(ident, rpc.UNAVAILABLE, reason)))

    def emit(self, line: bytes) -> None:
        """A line for the agent."""
        with self._writing, contextlib.suppress(BrokenPipeError):
            self._stdout.write(line)
            self._stdout.flush()
