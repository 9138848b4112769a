"""`deskmate hook`. A client runs it around each tool, so it loads little, and whatever goes wrong it says nothing."""

import contextlib
import json
import os
import sys

from deskmate.bridge.hook_clients import Event, client_of
from deskmate.system.paths import resolved
from deskmate.wire import discovery, hooks
from deskmate.wire.bridges import BridgeRecord, bridge_of_this_hook
from deskmate.wire.link import Link
from deskmate.wire.roots import within
from deskmate.wire.worktrees import Worktrees

_GREETING_SECONDS = 3.0


def command() -> None:
    """Answer one hook event on stdin. This is what an agent's hooks launch."""
    main([])


def main(argv: list[str]) -> None:
    """The exit status is always 0, since clients take others for a refusal or show them to the user."""
    if {"-h", "--help"} & set(argv) or sys.stdin.isatty():
        print(f"usage: deskmate hook [VARIABLE=VALUE...] < EVENT\n\n{command.__doc__}")
        return
    try:
        os.environ.update(word.partition("=")[::2] for word in argv if "=" in word)
        if answer := _answer(json.loads(sys.stdin.buffer.read())):
            print(json.dumps(answer), flush=True)
    except Exception as error:
        if os.environ.get("DESKMATE_HOOK_DEBUG"):
            print(f"deskmate: {error!r}", file=sys.stderr)


def _answer(event: Event) -> Event | None:
    if not (client := client_of(event)):
        return None
    event["cwd"] = folder = resolved(event.get("cwd") or ".")
    bridge, worktrees = bridge_of_this_hook(folder), Worktrees(folder)
    is_subagent = "agent_id" in event  # it shares the bridge, but may have a worktree of its own
    if bridge and not is_subagent and (top := worktrees.holding(folder)):
        bridge.report_worktree(top)
    if not (request := client.request(event)):
        return None
    place = _nearest_folder(request["paths"][0]) if request.get("paths") else folder
    top = worktrees.holding(place)
    if top and top != worktrees.holding(folder):  # a file in another worktree is a matter for that one's server
        folder = top
    own = _agents_server(folder, place, bridge)
    server = own if own and within(place, discovery.root_of(own)) else _server_of(place) or own
    if not server:
        return None
    with contextlib.closing(Link(server, _GREETING_SECONDS)) as link:
        caller = bridge.caller if bridge else f"session:{event.get('session_id', '')}"
        hello = {"role": "hook", "caller": caller, "name": client.name, "env": dict(os.environ)}
        link.authenticate(hello | {"allow": bridge.allow if bridge else []})
        link.socket.settimeout(link.welcome["hookTimeout"] / 1000 + _GREETING_SECONDS)
        reply = link.request(hooks.METHOD, {**request, "has_bridge": bool(bridge) and server == own})
    return client.answer(event, reply) if reply else None


def _nearest_folder(path: str) -> str:
    path = resolved(path)
    while not os.path.isdir(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def _agents_server(folder: str, place: str, bridge: BridgeRecord | None) -> discovery.Record | None:
    """The one that its deskmate tools reach. One is started only for an agent that has left for another worktree."""
    if (server := _server_of(folder)) or not bridge:
        return server
    worktrees = Worktrees(bridge.folder)
    if (top := worktrees.holding(folder)) and top != worktrees.holding(bridge.folder):
        from deskmate.bridge.launch import launch

        launch(top, _GREETING_SECONDS)
        return _server_of(folder)
    server = _server_of(bridge.folder)  # the agent's shell may have moved into a submodule, or out of the project
    return server if server and within(place, discovery.root_of(server)) else None


def _server_of(folder: str) -> discovery.Record | None:
    return next((record for record in discovery.covering(folder) if record["serverInfo"]["name"] == "deskmate"), None)
