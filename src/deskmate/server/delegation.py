"""Handing a call to the server of a worktree that lies inside this root."""

import asyncio
import contextlib
import os
import socket
from collections.abc import Iterator
from typing import Any

import msgspec

from deskmate.base.activity import waiting
from deskmate.base.author import Author
from deskmate.base.errors import BadInput, Denied, TimedOut, UnknownTool, Unreachable
from deskmate.bridge.attach import Selector, attach
from deskmate.bridge.session_state import unawaited_handshake
from deskmate.documents.journal import Journal
from deskmate.server.peer import Peer
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.system.paths import resolved
from deskmate.vcs.patches import parse_patch
from deskmate.wire import rpc
from deskmate.wire.roots import within
from deskmate.wire.worktrees import Worktrees, nested_worktree

_LINE_LIMIT = 1 << 30
_PLACES_AT_ONCE = 100
# The arguments that say where a call works: in our own tools, and in coc's, where `target` means something else.
_PLACES = frozenset(("target", "targets", "paths", "glob", "move_to", "include", "id"))
_COC_PLACES = frozenset(("uri", "oldUri", "newUri", "filepath", "oldPath", "newPath", "files", "root"))


class NestedWorktrees:
    """Only a worktree's own server watches its files, checks them, and is attached to the editors that show them."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy) -> None:
        self._root, self._config, self._policy = root, config, policy
        self._used: set[str] = set()  # also those of other repositories, which git would not list here

    async def named_in(self, tool: str, arguments: dict[str, Any]) -> set[str | None]:
        """The worktrees that a call's arguments lead into. None stands for this root's own files."""
        places, worktrees = set(_places(arguments, _COC_PLACES if "/" in tool else _PLACES)), set()
        if tool == "git_write" and isinstance(patch := arguments.get("patch"), str) and patch:
            files = await asyncio.to_thread(parse_patch, patch)
            places |= {path for file in files for path in (file.old, file.new) if path}
        for number, place in enumerate(places, 1):
            worktrees.add(self.holding(place))
            if number % _PLACES_AT_ONCE == 0:
                await asyncio.sleep(0)
        return worktrees

    def holding(self, place: str) -> str | None:
        """For a path, URI, glob or target. One that our policy hides stays here, to be refused as any other is."""
        try:
            path = self._policy.absolute(place)
            worktree = nested_worktree(self._root.path, resolved(path))
        except (BadInput, ValueError):
            return None
        if not worktree or self._policy.denial(path):
            return None
        all_hidden = self._policy.denial(os.path.join(worktree, "any name"))
        return None if all_hidden else worktree

    def last_edited_by(self, author: Author) -> str | None:
        """The worktree whose journal has the author's latest edit, if that is not our own. It blocks."""
        known = {*Worktrees(self._root.path).others(), *self._used}
        nested = [worktree for worktree in known if self.holding(worktree) == worktree]
        if not nested:
            return None
        latest = max([self._root.path, *nested], key=lambda root: _time_of_last_edit(root, author))
        return latest if latest in nested else None

    async def call(self, worktree: str, tool: str, arguments: dict[str, Any], peer: Peer) -> dict[str, Any]:
        """The result, as MCP has it."""
        return _result(await self.ask(worktree, "tools/call", {"name": tool, "arguments": arguments}, peer))

    async def ask(self, worktree: str, method: str, params: dict[str, Any], peer: Peer) -> rpc.Message:
        """The whole response. Cancelling closes the connection, which cancels the request there."""
        self._policy.readable(worktree)  # for the audit log
        self._used.add(worktree)
        request = rpc.request("call", method, params)
        with waiting(f"the server of the worktree {self._root.relative(worktree)}"):
            connection = await asyncio.to_thread(_connect, worktree, self._hello(worktree, peer))
            reader, writer = await asyncio.open_connection(sock=connection, limit=_LINE_LIMIT)
            with contextlib.closing(writer), contextlib.suppress(OSError):
                for message in (*unawaited_handshake(str(peer.info.get("name") or "a client")), request):
                    writer.write(msgspec.json.encode(message) + b"\n")
                while (line := await reader.readline()).endswith(b"\n"):
                    answer: rpc.Message = msgspec.json.decode(line)
                    if answer.get("id") in ("call", None) and "method" not in answer:
                        return answer
        raise Unreachable(rpc.LOST)

    def _hello(self, worktree: str, peer: Peer) -> rpc.Message:
        client = peer.client
        caller = {
            "root": self._root.path,
            "token": client.token.name if client.token else None,
            "denied": self._denied_patterns(worktree),
        }
        return {
            "role": "delegate",
            "allow": sorted(client.groups),
            "env": dict(client.env),
            "clientInfo": {"caller": peer.author.id} | peer.info,
            "delegatedBy": caller,
        }

    def _denied_patterns(self, worktree: str) -> list[str]:
        """What we hide and its own settings might not."""
        team, own = self._config.team_roots, self._root.path
        others = sorted(team - {own}) if own in team else []
        around = [root for root in others if within(worktree, root)]
        if around and self._config.current.mcp.allowed_paths:  # no pattern says "all of that root but this part"
            raise Denied(f"the worktree {worktree} is also in another team token's root; give it a token of its own")
        return self._config.denials_for_nested([root for root in others if root not in around])


def _places(value: object, keys: frozenset[str], named: bool = False) -> Iterator[str]:
    if isinstance(value, str) and named and value:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _places(item, keys, named)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.startswith("file:"):  # the `changes` of a workspace edit
                yield key
            yield from _places(item, keys, key in keys)


def _time_of_last_edit(root: str, author: Author) -> float:
    times = (heading.time for _, heading in Journal(Root(root)).standing() if heading.author.id == author.id)
    return next(times, 0.0)


def _connect(worktree: str, hello: rpc.Message) -> socket.socket:
    link = attach(Selector(worktree), hello)
    link.lines.close()
    return link.socket


def _result(answer: rpc.Message) -> dict[str, Any]:
    if error := answer.get("error"):
        kinds = {rpc.INVALID_PARAMS: UnknownTool, rpc.TIMED_OUT: TimedOut}
        raise kinds.get(error["code"], Unreachable)(error["message"])
    result: dict[str, Any] = answer["result"]
    return result
