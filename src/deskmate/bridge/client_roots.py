"""MCP roots: following a client to another worktree of the repository that it started in."""

import itertools
import os
import threading
from collections.abc import Callable
from typing import Any

from deskmate.bridge.relay import Relay
from deskmate.wire import rpc
from deskmate.wire.bridges import reported_worktree
from deskmate.wire.worktrees import Worktrees

_QUESTION = "deskmate-roots"
_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
_PATIENCE_SECONDS = 3.0
_HELD_LIMIT = 64
# The requests whose answers depend on the root. From 2026-07-28, the first three may ask the client for input.
_INTERACTIVE = ("tools/call", "prompts/get", "resources/read")
_ROOTED = (*_INTERACTIVE, "resources/list", "resources/subscribe", "completion/complete")


class ClientRoots:
    """Stands between the client's lines and the relay, and holds a request back until it is known where it belongs.

    With a handshake, we send `roots/list` when the client says that its roots changed, or before each request if it
    never says so. From 2026-07-28 there is neither, so a request is first answered with that question.
    """

    def __init__(
        self, folder: str, relay: Relay, move: Callable[[str], None], path_of: Callable[[str], str | None]
    ) -> None:
        self._worktrees = Worktrees(folder)
        self._to_client, self._to_server = relay.emit, relay.take
        self._move, self._path_of = move, path_of
        self._current = self._wanted = self._start = self._worktrees.holding(folder)
        self._first: str | None = None  # of the client's last list
        self._capability: dict[str, Any] | None = None  # from the handshake
        self._numbers = itertools.count(1)
        self._asked: str | None = None  # the id of the last question, until it is answered
        self._waiting = False  # for that answer; a client that lets us wait in vain is not waited for again
        self._held: list[tuple[bytes, bool]] = []  # lines, and whether each depends on the root
        self._lock = threading.Lock()

    def take(self, line: bytes) -> None:
        """A line from the client. An empty one stands for the end of its input."""
        with self._lock:
            if not line:
                self._release()
            if not line or (self._capability is None and b'"roots"' not in line):
                self._pass(line, b'"tools/call"' in line)
                return
            messages = rpc.messages_in(line)
            if len(messages) == 1 and self._take_own(messages[0]):
                return
            rooted = any(message.get("method") in _ROOTED for message in messages)
            silent = self._capability is not None and not self._capability.get("listChanged")
            if rooted and silent and not self._asked and self._could_move():
                self._ask()
            if self._held or (rooted and self._waiting):
                self._held.append((line, rooted))
            else:
                self._pass(line, rooted)
            if len(self._held) > _HELD_LIMIT:
                self._release()
            for message in messages:
                self._note(message)

    def _note(self, message: rpc.Message) -> None:
        match message:
            case {"method": "initialize", "params": {"capabilities": {"roots": dict(capability)}}}:
                self._capability = capability
            case {"method": "notifications/initialized"} if self._capability is not None:
                self._ask()
                self._waiting = self._could_move()
            case {"method": "notifications/roots/list_changed"} if self._capability is not None:
                self._ask()

    def _take_own(self, message: rpc.Message) -> bool:
        """Deal with an answer to our question, or with a request that must put it. False for any other message."""
        match message:
            case {"id": str(ident)} if "method" not in message and ident.startswith(_QUESTION):
                if ident == self._asked:
                    self._asked = None
                    self._choose(message.get("result"))
                    self._release()
                return True
            case {"method": method, "id": ident, "params": dict(params)} if method in _INTERACTIVE:
                responses = params.get("inputResponses")
                if isinstance(responses, dict) and _QUESTION in responses:
                    self._choose(params.pop("inputResponses")[_QUESTION])
                    self._pass(rpc.encode(message), True)
                    return True
                if responses is None and _offers_roots(params.get("_meta")) and self._could_move():
                    question = {"resultType": "input_required", "inputRequests": {_QUESTION: {"method": "roots/list"}}}
                    self._to_client(rpc.encode(rpc.result(ident, question)))
                    return True
        return False

    def _could_move(self) -> bool:
        return bool(self._worktrees.others()) or self._worktrees.holding(self._current or "") != self._current

    def _ask(self) -> None:
        self._asked = ident = f"{_QUESTION}-{next(self._numbers)}"
        self._waiting = True
        self._to_client(rpc.encode(rpc.request(ident, "roots/list")))
        timer = threading.Timer(_PATIENCE_SECONDS, self._give_up, [ident])
        timer.daemon = True
        timer.start()

    def _give_up(self, ident: str) -> None:
        with self._lock:
            if ident == self._asked:
                self._release()

    def _choose(self, answer: object) -> None:
        """The client's first root in this repository. Ours stays while it is listed and no other becomes the first."""
        folders = filter(None, map(self._path_of, _uris(answer)))
        tops = list(filter(None, map(self._worktrees.holding, folders)))
        if not tops:
            return
        if self._wanted not in tops or self._first not in (None, tops[0]):
            self._wanted = tops[0]
        self._first = tops[0]

    def _release(self) -> None:
        held, self._held, self._waiting = self._held, [], False
        for line, rooted in held:
            self._pass(line, rooted)

    def _pass(self, line: bytes, rooted: bool) -> None:
        if rooted and (wanted := self._entered() or self._wanted) and wanted != self._current:
            self._current = wanted
            self._move(wanted)
        self._to_server(line)

    def _entered(self) -> str | None:
        """The other worktree that the agent's hooks place it in. A client may enter one and keep its roots."""
        top = reported_worktree(os.getpid())
        return self._worktrees.holding(top) if top and top != self._start else None


def _offers_roots(meta: object) -> bool:
    capabilities = meta.get(_CAPABILITIES) if isinstance(meta, dict) else None
    return isinstance(capabilities, dict) and isinstance(capabilities.get("roots"), dict)


def _uris(answer: object) -> list[str]:
    """Those in an answer to `roots/list`."""
    roots = answer.get("roots") if isinstance(answer, dict) else None
    uris = [root.get("uri") for root in roots if isinstance(root, dict)] if isinstance(roots, list) else []
    return [uri for uri in uris if isinstance(uri, str)]
