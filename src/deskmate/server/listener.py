"""The socket, and the discovery file that leads to it."""

import asyncio
import contextlib
import ipaddress
import os
import secrets
import time
from collections.abc import Awaitable, Callable

from deskmate import __version__
from deskmate.base.errors import SettingsError
from deskmate.settings.source import Config, Root
from deskmate.system.processes import HAS_UNIX_SOCKETS
from deskmate.wire import discovery, home, rpc
from deskmate.wire.discovery import Record

_SOCKET_PATH_LIMIT = 100  # `sun_path` holds 104 bytes on macOS and 108 on Linux
Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class Listener:
    """Accepts connections, and publishes where."""

    def __init__(self, root: Root, config: Config) -> None:
        self._config = config
        self._server: asyncio.Server | None = None
        self._address: tuple[str, str, int] | None = None  # as the settings had it at the last `open`
        self.problem: str | None = None
        self.record = Record(
            version=1,
            pid=os.getpid(),
            transport="unix",
            token=secrets.token_hex(32),
            protocolVersion=rpc.LATEST_HANDSHAKE,
            serverInfo={"name": "deskmate", "version": __version__},
            cwd=root.path,
            workspaceRoot=root.path,
            startedAt=time.time_ns() // 1_000_000,
        )

    @property
    def published(self) -> bool:
        return os.path.exists(discovery.record_path(os.getpid()))

    @property
    def private(self) -> bool:
        """Whether only this user can connect."""
        return self.record["transport"] == "unix"

    async def follow_settings(self, accept: Accept) -> None:
        """Move to the address that the settings now name. Open connections stay, and so do we if that fails."""
        mcp, old = self._config.current.mcp, self._server
        if old and self._address != (mcp.transport, mcp.host, mcp.port):
            try:
                await self.open(accept, None)
            except SettingsError as error:
                self.problem = f"{error} (still listening at the old address)"
            else:
                self.problem = None
                if self._server is not old:
                    old.close()

    async def open(self, accept: Accept, port: int | None) -> None:
        mcp = self._config.current.mcp
        self._address = (mcp.transport, mcp.host, mcp.port)
        os.makedirs(home.run_folder(), mode=0o700, exist_ok=True)
        path = discovery.socket_path(os.getpid())
        unix = HAS_UNIX_SOCKETS and len(os.fsencode(path)) <= _SOCKET_PATH_LIMIT
        if port is None and mcp.transport == "unix" and not unix:
            raise SettingsError(f"mcp.transport is unix, but {path} cannot be a socket here; use auto")
        if port is None and mcp.transport != "tcp" and unix:
            await self._open_unix(accept, path)
        else:
            await self._open_tcp(
                accept, "127.0.0.1" if mcp.host == "localhost" else mcp.host, mcp.port if port is None else port
            )
        discovery.publish(self.record)

    async def _open_unix(self, accept: Accept, path: str) -> None:
        if "socketPath" in self.record:
            return
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        self._server = await asyncio.start_unix_server(accept, path, backlog=1024)
        os.chmod(path, 0o600)
        self.record.pop("host", None)
        self.record.pop("port", None)
        self.record.update({"transport": "unix", "socketPath": path})

    async def _open_tcp(self, accept: Accept, host: str, port: int) -> None:
        if self.record.get("host") == host and port in (0, self.record.get("port")):
            return
        if not self._config.current.mcp.auth_required:
            raise SettingsError("mcp.authRequired cannot be false on TCP, which every user of this machine can reach")
        try:
            if not ipaddress.ip_address(host).is_loopback:
                raise ValueError("it must be a loopback address")
            self._server = await asyncio.start_server(accept, host, port, backlog=1024)
        except (ValueError, OSError) as error:
            raise SettingsError(f"cannot listen on mcp.host {host}, port {port}: {error}") from None
        self.record.pop("socketPath", None)
        self.record.update({"transport": "tcp", "host": host, "port": self._server.sockets[0].getsockname()[1]})

    def close(self) -> None:
        if self._server:
            self._server.close()
            discovery.withdraw(os.getpid())
