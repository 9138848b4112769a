"""A session with no tools, for a client that would not start at all if we refused to serve its folder."""

from typing import BinaryIO

from deskmate import __version__
from deskmate.base.errors import BadInput
from deskmate.bridge.attach import Selector
from deskmate.wire import rpc


def refusal(selector: Selector) -> str | None:
    """Why there will be no server for this folder."""
    try:
        if not selector.first and not selector.candidates():
            selector.root()
    except BadInput as error:
        return str(error)
    return None


def serve_nothing(reason: str, stdin: BinaryIO, stdout: BinaryIO) -> None:
    while line := stdin.readline(rpc.DEFAULT_FRAME_LIMIT):
        for message in rpc.messages_in(line):
            if "method" in message and "id" in message:
                stdout.write(rpc.encode(_answer(message, reason)))
                stdout.flush()


def _answer(request: rpc.Message, reason: str) -> rpc.Message:
    ident, params = rpc.id_of(request), request.get("params")
    match request["method"]:
        case "initialize":
            asked = params.get("protocolVersion") if isinstance(params, dict) else None
            welcome: rpc.Message = {
                "protocolVersion": asked if asked in rpc.HANDSHAKES else rpc.LATEST_HANDSHAKE,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "deskmate", "version": __version__},
                "instructions": f"deskmate has no tools in this session: {reason}",
            }
            return rpc.result(ident, welcome)
        case "tools/list":
            return rpc.result(ident, {"tools": []})
        case "ping":
            return rpc.result(ident, {})
    return rpc.error(ident, rpc.UNKNOWN_METHOD, reason)  # after `server/discover`, a client then tries `initialize`
