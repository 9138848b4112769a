"""The start of a connection: `coc/auth`, before anything else but its challenge."""

import asyncio
import hmac
import os
import secrets
from dataclasses import replace
from typing import Any

import msgspec

from deskmate.base.errors import Denied, SettingsError
from deskmate.compat.coc.handshake import AuthParams, Delegation, welcome
from deskmate.server.auditor import Auditor
from deskmate.server.listener import Listener
from deskmate.server.peer import Peer, Peers
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.settings.tokens import Tokens
from deskmate.wire import rpc

_PATIENCE_SECONDS = 5
_CHALLENGE_LIMIT = 8


class Authenticator:
    """The token admits every role. A public key in the settings takes its place for `mcp` and `hook` alone."""

    def __init__(self, config: Config, listener: Listener, peers: Peers, auditor: Auditor) -> None:
        self._config, self._listener, self._peers, self._auditor = config, listener, peers, auditor
        self._key = config.current.mcp.auth_client_public_key or None
        config.changed.connect(self._follow_key)

    async def admit(self, peer: Peer) -> bool:
        """If this is false, the peer has been told why, and its connection must be closed."""
        message = None
        try:
            message, nonce = await self._opening(peer)
            self._config.refresh()
            introduced = isinstance(message, dict) and message.get("method") == "coc/auth"
            if not introduced and not self._open:
                raise Denied("send coc/auth first")
            hello = msgspec.convert((message.get("params") or {}) if introduced else {}, AuthParams)
            client = self._identify(hello, nonce)
        except (Denied, SettingsError, msgspec.ValidationError) as error:
            return self._refuse(peer, message, rpc.UNAUTHORIZED, f"Authentication failed: {error}")
        limit = self._config.current.mcp.max_clients
        if hello.role == "mcp" and 0 < limit <= len(self._peers.having("mcp")):
            return self._refuse(peer, message, rpc.UNAVAILABLE, f"Too many clients: mcp.maxClients is {limit}")
        peer.role, peer.info, peer.client = hello.role, hello.client_info or {}, client
        if hello.role in ("mcp", "editor"):
            self._auditor.note(peer, f"connect/{hello.role}")
        if introduced:
            greeting = welcome(self._listener.record, self._config.current.mcp)
            if hello.role == "hook":
                greeting["hookTimeout"] = self._config.current.server.hook_timeout
            peer.send(rpc.result(rpc.id_of(message), greeting))
        else:
            peer.put_back(message)
        return True

    def _refuse(self, peer: Peer, message: Any, code: int, reason: str) -> bool:
        self._auditor.note(peer, "connect", reason[:200])
        peer.send(rpc.error(rpc.id_of(message), code, reason))
        return False

    @property
    def _open(self) -> bool:
        """Whether the socket's file mode is the only lock."""
        return not (self._config.current.mcp.auth_required or self._key) and self._listener.private

    async def _opening(self, peer: Peer) -> tuple[Any, str | None]:
        """The first message that is not a challenge, and the last nonce given out."""
        nonce = None
        try:
            async with asyncio.timeout(None if self._open else _PATIENCE_SECONDS):
                for _ in range(_CHALLENGE_LIMIT):
                    message = await peer.receive()
                    if not isinstance(message, dict) or message.get("method") != "coc/challenge":
                        return message, nonce
                    nonce = secrets.token_hex(32)
                    peer.send(rpc.result(rpc.id_of(message), {"nonce": nonce}))
        except TimeoutError:
            raise Denied(f"no coc/auth within {_PATIENCE_SECONDS} s") from None
        raise Denied("too many challenges")

    def _identify(self, hello: AuthParams, nonce: str | None) -> Client:
        if self._key and hello.role in ("mcp", "hook"):
            if not hello.signature:
                raise Denied("mcp.authClientPublicKey is set; name the private key's file in COC_MCP_AUTH_KEY_FILE")
            if not nonce or hello.nonce != nonce:
                raise Denied("that is not the nonce that coc/challenge gave this connection")
            from deskmate.wire.keys import verify

            if not verify(self._key, nonce, hello.signature):
                raise Denied("wrong key")
            # It may be on another machine, so it chooses neither its tools nor the PATH that finds our programs.
            return Client(env=dict(os.environ), by_key=True)
        right = hmac.compare_digest((hello.token or "").encode(), self._listener.record["token"].encode())
        if not right and (hello.token or not self._open):
            keyless = hello.signature and not hello.token and not self._key
            raise Denied("the server's settings have no mcp.authClientPublicKey" if keyless else "wrong token")
        env = dict(os.environ) if hello.env is None else hello.env
        client = Client(frozenset(hello.allow), env, reports_root=hello.reports_root)
        return self._delegated(client, hello.delegated_by) if hello.delegated_by else client

    def _delegated(self, client: Client, outer: Delegation) -> Client:
        """With the rights that it has in the outer root, and no more."""
        tokens = [token for token in Tokens().all() if (token.name, token.root) == (outer.token, outer.root)]
        if outer.token is not None and not tokens:
            raise Denied("the team token was revoked")
        self._config.inherit(outer.root, tuple(outer.denied))
        return replace(client, token=next(iter(tokens), None), caller_root=outer.root)

    def _follow_key(self) -> None:
        """A new key, or none, ends what the old credentials began. Bridges then authenticate again."""
        before, self._key = self._key, self._config.current.mcp.auth_client_public_key or None
        if before != self._key:
            for peer in self._peers.having("mcp"):
                peer.cut_off()
