"""What the handlers of this package know of a request's connection."""

from typing import Protocol

from mcp.server.context import ServerRequestContext

from deskmate.settings.access import Client


class Connected(Protocol):
    """A connection, with the rights of whoever is at its other end."""

    client: Client


MethodContext = ServerRequestContext[Connected]
