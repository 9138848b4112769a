"""The shapes of `coc/auth`, with which every connection begins."""

from typing import Any, Literal

import msgspec

from deskmate.settings.model import Mcp
from deskmate.wire import rpc
from deskmate.wire.discovery import Record

_METHODS = ("coc/auth", "coc/challenge", "coc/status", "coc/subscribe", "coc/unsubscribe")


class Delegation(msgspec.Struct):
    """What the server of a root around ours says of the caller for whom it connects."""

    root: str
    token: str | None  # the name of a team token
    denied: list[str]  # globs


class AuthParams(msgspec.Struct, rename="camel"):
    """The params of `coc/auth`. Those after `client_info` are deskmate's own."""

    token: str | None = None
    nonce: str | None = None
    signature: str | None = None
    client_info: dict[str, Any] | None = None
    role: Literal["mcp", "editor", "control", "gateway", "delegate", "hook"] = "mcp"
    allow: list[str] = []
    env: dict[str, str] | None = None
    reports_root: bool = False
    delegated_by: Delegation | None = None


def welcome(record: Record, mcp: Mcp) -> rpc.Message:
    """The result of `coc/auth`."""
    return {
        "ok": True,
        "protocolVersion": record["protocolVersion"],
        "serverInfo": record["serverInfo"],
        "capabilities": {"tools": {"listChanged": True}, "resources": {"subscribe": True, "listChanged": True}},
        "extensions": _METHODS,
        "frameMaxBytes": mcp.frame_max_bytes,
        "idleTimeout": mcp.idle_timeout,
    }
