"""The coc-mcp protocol: its handshake, tools, resources and events. Each is loaded only when a client needs it."""

from collections.abc import Sequence

from deskmate.tools.tool import ExtraTools, Tool


def _tools() -> Sequence[Tool]:
    from deskmate.compat.coc.catalogue import TOOLS

    return TOOLS


EXTRA_TOOLS = ExtraTools(_tools)
