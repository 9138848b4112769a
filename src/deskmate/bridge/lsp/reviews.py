"""Each root has a review of its own, and the editor sees them as one."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from deskmate.bridge.lsp.servers import ServerConnection
from deskmate.wire import review, rpc

_HUNKS, _HINTS = "deskmate/hunks", "textDocument/publishDiagnostics"
_COUNT, _PROPOSED, _ENDED = "deskmate/reviewCount", "deskmate/proposal", "deskmate/proposalEnded"
_LOST = "the workspace server went away"


@dataclass
class _Gathering:
    ident: rpc.Id
    method: str
    awaited: set[ServerConnection]
    responses: list[rpc.Message] = field(default_factory=list)


@dataclass
class _OnDisplay:
    counts: rpc.Message = field(default_factory=dict)
    marked: dict[str, str] = field(default_factory=dict)  # the method that marked each URI
    proposals: set[str] = field(default_factory=set)


class MergedReviews:
    """Puts each request to all servers, and takes down what one has shown when it goes away."""

    def __init__(self, to_editor: Callable[[rpc.Message], None]) -> None:
        self._to_editor = to_editor
        self._ids = (f"review-{number}" for number in itertools.count())
        self._gatherings: dict[rpc.Id | None, _Gathering] = {}
        self._shown: dict[ServerConnection, _OnDisplay] = {}
        self.versions: dict[str, int | None] = {}  # of the open documents

    def ask(self, ident: rpc.Id, message: rpc.Message, servers: Collection[ServerConnection]) -> None:
        ours = next(self._ids)
        reached = {server for server in servers if server.send(message | {"id": ours})}
        self._gatherings[ours] = _Gathering(ident, message["method"], reached)
        if not reached and message["method"] != review.ACTIONS:
            problem = "the text is over mcp.frameMaxBytes" if servers else "no workspace server is attached"
            self._gatherings[ours].responses.append(rpc.error(ident, rpc.UNAVAILABLE, problem))
        self._answer_finished()

    def takes(self, server: ServerConnection, message: rpc.Message) -> bool:
        """Sees each message of a server. True if it has dealt with it."""
        method, params = message.get("method"), message.get("params") or {}
        shown = self._shown.setdefault(server, _OnDisplay())
        if not method and (gathering := self._gatherings.get(rpc.id_of(message))):
            gathering.awaited.discard(server)
            gathering.responses.append(message)
            self._answer_finished()
            return True
        if method == _COUNT:
            shown.counts = params
            self._send_counts()
        elif method in (_HUNKS, _HINTS):
            shown.marked[params["uri"]] = method
        elif method == _PROPOSED:
            shown.proposals.add(params["id"])
        elif method == _ENDED:
            shown.proposals.discard(params["id"])
        return method == _COUNT

    def left(self, server: ServerConnection) -> None:
        shown = self._shown.pop(server, _OnDisplay())
        for uri, method in shown.marked.items():
            if method == _HINTS:
                self._to_editor(rpc.notification(method, {"uri": uri, "diagnostics": []}))
            elif uri in self.versions:
                self._to_editor(rpc.notification(method, {"uri": uri, "version": self.versions[uri], "hunks": []}))
        for ident in shown.proposals:
            self._to_editor(rpc.notification(_ENDED, {"id": ident, "reason": f"The edit was not made: {_LOST}"}))
        if shown.counts:
            self._send_counts()
        for gathering in self._gatherings.values():
            if server in gathering.awaited:
                gathering.awaited.remove(server)
                gathering.responses.append(rpc.error(None, rpc.UNAVAILABLE, f"{_LOST}; try again"))
        self._answer_finished()

    def _send_counts(self) -> None:
        totals = {key: sum(shown.counts.get(key, 0) for shown in self._shown.values()) for key in ("hunks", "files")}
        self._to_editor(rpc.notification(_COUNT, totals))

    def _answer_finished(self) -> None:
        for ours, gathering in list(self._gatherings.items()):
            if not gathering.awaited:
                del self._gatherings[ours]
                self._to_editor(_merged(gathering))


def _merged(gathering: _Gathering) -> rpc.Message:
    results: list[Any] = [each["result"] for each in gathering.responses if each.get("result") is not None]
    if gathering.method == review.ACTIONS:
        return rpc.result(gathering.ident, [action for actions in results for action in actions])
    if failed := [each for each in gathering.responses if "error" in each]:
        return failed[0] | {"id": gathering.ident}
    if gathering.method == review.LIST:
        return rpc.result(gathering.ident, {"hunks": [hunk for result in results for hunk in result["hunks"]]})
    if gathering.method == review.COMMAND:
        return rpc.result(gathering.ident, None)
    if not results:
        return rpc.error(gathering.ident, rpc.UNAVAILABLE, "that proposal has ended")
    told = [result for result in results if result.get("count")] or results[:1]
    text, count = ". ".join(result["text"] for result in told), sum(result.get("count", 0) for result in told)
    return rpc.result(gathering.ident, {"text": text, "count": count})
