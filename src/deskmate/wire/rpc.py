"""JSON-RPC messages, one a line."""

import json
import re
from typing import Any

Message = dict[str, Any]
Id = int | str

LATEST_HANDSHAKE = "2025-11-25"
HANDSHAKES = ("2024-11-05", "2025-03-26", "2025-06-18", LATEST_HANDSHAKE)
DEFAULT_FRAME_LIMIT = 16 << 20
BATCH_LIMIT = 100

UNAVAILABLE = -32000
UNAUTHORIZED = -32001
UNKNOWN_RESOURCE = -32002
TIMED_OUT = -32003
RATE_LIMITED = -32005
INVALID_REQUEST = -32600
UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
PARSE_ERROR = -32700

LOST = "The workspace server went away during this call. If the call changes anything, check before you repeat it."


def encode(message: Message | list[Message]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def request(ident: Id, method: str, params: Message | None = None) -> Message:
    return {"jsonrpc": "2.0", "id": ident, "method": method, "params": params or {}}


def notification(method: str, params: Message | None = None) -> Message:
    return {"jsonrpc": "2.0", "method": method, "params": params or {}}


def result(ident: Id | None, value: object) -> Message:
    return {"jsonrpc": "2.0", "id": ident, "result": value}


def error(ident: Id | None, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": ident, "error": {"code": code, "message": text}}


def id_of(message: object) -> Id | None:
    ident = message.get("id") if isinstance(message, dict) else None
    if isinstance(ident, str):  # half of a surrogate pair could not be sent back
        return ident if ident.encode(errors="replace").decode() == ident else None
    return ident if isinstance(ident, int) and not isinstance(ident, bool) else None


def messages_in(line: bytes) -> list[Message]:
    """The messages on a line, if it is JSON at all. The server's own parser is stricter."""
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        return []
    return [item for item in (parsed if isinstance(parsed, list) else [parsed]) if isinstance(item, dict)]


def guess_id(head: bytes, tail: bytes) -> Id | None:
    """The id of a line that cannot be parsed, if it stands before `params` or last, where clients put it."""
    value = rb'"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[\w .:-]{0,80}")'
    found = re.match(rb"\s*\{[^{\[]*?" + value, head[:400]) or re.search(value + rb"\s*\}\s*$", tail[-200:])
    return id_of({"id": json.loads(found[1])}) if found else None


def too_long(head: bytes, tail: bytes, limit: int) -> Message:
    text = f"The message is longer than mcp.frameMaxBytes ({limit} bytes). Send less at a time."
    return error(guess_id(head, tail), INVALID_REQUEST, text)
