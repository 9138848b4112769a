"""The answer to `coc/status`."""

from typing import Any

from deskmate.index.index import ProjectIndex
from deskmate.lsp.pool import Pool
from deskmate.server.listener import Listener
from deskmate.server.peer import Peers
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.tools.catalogue import Catalogue


class ServerStatus:
    """Describes this server, its clients and its language servers."""

    def __init__(
        self, listener: Listener, peers: Peers, config: Config, catalogue: Catalogue, pool: Pool, index: ProjectIndex
    ) -> None:
        self._listener, self._peers, self._config = listener, peers, config
        self._catalogue, self._pool, self._index = catalogue, pool, index

    def report(self, client: Client) -> dict[str, Any]:
        record = self._listener.record
        return {
            "running": True,
            **{key: record.get(key) for key in ("pid", "transport", "host", "port", "socketPath", "protocolVersion")},
            "version": record["serverInfo"]["version"],
            "root": record["workspaceRoot"],
            "tools": [tool.name for tool in self._catalogue.listed(client)],
            "clients": [peer.describe() for peer in self._peers.having("mcp")],
            "editors": [peer.describe() for peer in self._peers.having("editor")],
            "languageServers": [server.describe() for server in self._pool.in_use()],
            "watching": self._index.tree.watching,
            "index": self._index.state,
            "problems": [*self._config.problems, *filter(None, [self._listener.problem]), *self._catalogue.problems()],
        }
