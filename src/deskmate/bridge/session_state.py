"""What the bridge must remember to survive a server restart: calls in flight, and the session's set-up."""

import json
import re
import time
from collections.abc import Iterator

from deskmate import __version__
from deskmate.wire import rpc

PLAYED = "deskmate-played-"
_LISTEN = "subscriptions/listen"
_STREAM = "io.modelcontextprotocol/subscriptionId"
_UPDATED = "notifications/resources/updated"
_RESULT = re.compile(rb'\{"jsonrpc":"2.0","id":(\d{1,18}|"[^"\\]{0,200}"),"result":')
_OPENING = ("initialize", "notifications/initialized")


def result_id(head: bytes) -> rpc.Id | None:
    """If a line starts as a result does."""
    found = _RESULT.match(head)
    return json.loads(found[1]) if found else None


def answers_in(line: bytes) -> list[rpc.Message]:
    """As `rpc.messages_in`, but a result is not parsed: it may be large, and only its id matters here."""
    ident = result_id(line)
    return rpc.messages_in(line) if ident is None else [{"id": ident, "result": None}]


def played(ident: rpc.Id | None) -> bool:
    """Whether nobody waits for the answer to this request, as when the agent has had it from a recording."""
    return isinstance(ident, str) and ident.startswith(PLAYED)


def unawaited_handshake(client: str) -> list[rpc.Message]:
    """The opening of a client of ours that calls a tool right after it, without waiting for the answer."""
    info = {"name": client, "version": __version__}
    params = {"protocolVersion": rpc.LATEST_HANDSHAKE, "capabilities": {}, "clientInfo": info}
    return [rpc.request(PLAYED, "initialize", params), rpc.notification("notifications/initialized")]


def _doubts_of(stream: rpc.Id, wanted: rpc.Message) -> list[rpc.Message]:
    """As `Ledger.doubts`, for a `subscriptions/listen` stream."""
    meta = {"_meta": {_STREAM: stream}}
    lists = [
        f"notifications/{kind}/list_changed"
        for kind in ("tools", "prompts", "resources")
        if wanted.get(f"{kind}ListChanged")
    ]
    updates = [rpc.notification(_UPDATED, {"uri": uri, **meta}) for uri in wanted.get("resourceSubscriptions", ())]
    return [rpc.notification(method, meta) for method in lists] + updates


class SessionState:
    """Follows the messages that pass, in both directions."""

    def __init__(self) -> None:
        self.in_flight: dict[rpc.Id, rpc.Message | None] = {}  # with the request, if it is part of the set-up
        self._opening: dict[str, rpc.Message] = {}
        self._listens: dict[rpc.Id, rpc.Message] = {}
        self._acknowledged: set[rpc.Id] = set()  # of those
        self._events: set[str] = set()
        self._resources: set[str] = set()

    def sent(self, messages: list[rpc.Message]) -> None:
        for message in messages:
            method, ident, params = message.get("method"), rpc.id_of(message), message.get("params")
            if method == "notifications/cancelled" and isinstance(params, dict):
                self._forget(rpc.id_of({"id": params.get("requestId")}))
            elif method == "notifications/initialized" or (method == "initialize" and played(ident)):
                self._opening[method] = message
            elif method == _LISTEN and ident is not None:
                self._listens[ident] = message
            elif isinstance(method, str) and ident is not None and not played(ident):
                self.in_flight[ident] = message if method == "initialize" or method.endswith("subscribe") else None

    def received(self, messages: list[rpc.Message]) -> list[rpc.Message] | None:
        """What the agent gets in their place, if anything must. A stream is acknowledged to it only once."""
        for message in messages:
            if "method" not in message and (request := self._forget(rpc.id_of(message))) and "result" in message:
                self._accepted(request)
            if message.get("method") == "notifications/subscriptions/acknowledged":
                stream = message["params"]["_meta"][_STREAM]
                if stream in self._acknowledged:
                    return _doubts_of(stream, message["params"]["notifications"])
                self._acknowledged.add(stream)
        return None

    def abandon(self, idents: set[rpc.Id]) -> list[rpc.Id]:
        """Forget these calls. Returns those that were in flight, in the order in which they were made."""
        lost = [ident for ident in self.in_flight if ident in idents]
        for ident in lost:
            del self.in_flight[ident]
        return lost

    @property
    def initialized(self) -> bool:
        return "initialize" in self._opening

    @property
    def subscribed(self) -> bool:
        return bool(self._events or self._resources or self._listens)

    def set_up(self, lost_at: float) -> Iterator[rpc.Message]:
        """What brings a new connection to where the old one was, at the monotonic time `lost_at`. Never a tool call.

        Take each step when it is to be sent: a server that is still starting can be slow to answer the first.
        """
        events = sorted(self._events)
        steps = [self._opening[method] for method in _OPENING if self.initialized and method in self._opening]
        steps += [rpc.request(0, "resources/subscribe", {"uri": uri}) for uri in sorted(self._resources)]
        yield from steps
        if events:
            missed = time.monotonic() - lost_at
            yield rpc.request(0, "coc/subscribe", {"events": events, "missedMs": int(missed * 1000)})

    def streams(self) -> list[rpc.Message]:
        """The open `subscriptions/listen` requests, which go on under their own ids."""
        return list(self._listens.values())

    def doubts(self) -> list[rpc.Message]:
        """Notices of all that may have changed while there was no connection."""
        notices = [rpc.notification("notifications/tools/list_changed")] if self.initialized else []
        return notices + [rpc.notification(_UPDATED, {"uri": uri}) for uri in sorted(self._resources)]

    def _forget(self, ident: rpc.Id | None) -> rpc.Message | None:
        if ident is None:
            return None
        self._listens.pop(ident, None)
        self._acknowledged.discard(ident)
        return self.in_flight.pop(ident, None)

    def _accepted(self, request: rpc.Message) -> None:
        match request:
            case {"method": "initialize"}:
                self._opening["initialize"] = request
            case {"method": "resources/subscribe", "params": {"uri": str(uri)}}:
                self._resources.add(uri)
            case {"method": "resources/unsubscribe", "params": {"uri": str(uri)}}:
                self._resources.discard(uri)
            case {"method": "coc/subscribe", "params": {"events": list(events)}}:
                self._events.update(map(str, events))
            case {"method": "coc/unsubscribe", "params": {"events": list(events)}}:
                self._events.difference_update(map(str, events))
