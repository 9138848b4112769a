"""`deskmate hook`. A client runs it around each tool, so it loads little, and whatever goes wrong it says nothing."""

import contextlib
import json
import os
import sys

from deskmate.bridge.hook_clients import Event, client_of
from deskmate.wire import discovery, hooks
from deskmate.wire.bridges import BridgeRecord, bridge_of_this_hook
from deskmate.wire.link import Link
from deskmate.wire.worktrees import Worktrees

_GREETING_SECONDS = 3.0


def command() -> None:
    """Answer one hook event on stdin. This is what an agent's hooks launch."""
    main([])


def main(argv: list[str]) -> None:
    """The exit status is always 0, since clients take others for a refusal or show them to the user."""
    if {"-h", "--help"} & set(argv) or sys.stdin.isatty():
        print(f"usage: deskmate hook < EVENT\n\n{command.__doc__}")
        return
    try:
        if answer := _answer(json.loads(sys.stdin.buffer.read())):
            print(json.dumps(answer), flush=True)
    except Exception as error:
        if os.environ.get("DESKMATE_HOOK_DEBUG"):
            print(f"deskmate: {error!r}", file=sys.stderr)


def _answer(event: Event) -> Event | None:
    if not (client := client_of(event)):
        return None
    event["cwd"] = folder = os.path.realpath(event.get("cwd") or ".")
    bridge, worktrees = bridge_of_this_hook(folder), Worktrees(folder)
    is_subagent = "agent_id" in event  # it shares the bridge, but may have a worktree of its own
    if bridge and not is_subagent and (top := worktrees.holding(folder)):
        bridge.report_worktree(top)
    if not (request := client.request(event)):
        return None
    for path in request.get("paths", [])[:1]:
        folder = _checkout_of(path, folder, worktrees)
    if not (link := _connect(folder, bridge)):
        return None
    with contextlib.closing(link):
        caller = bridge.caller if bridge else f"session:{request['session']}"
        hello = {"role": "hook", "caller": caller, "name": client.name, "env": dict(os.environ)}
        link.authenticate(hello | {"allow": bridge.allow if bridge else []})
        link.socket.settimeout(link.welcome["hookTimeout"] / 1000 + _GREETING_SECONDS)
        reply = link.request(hooks.METHOD, {**request, "has_bridge": bool(bridge)})
    return client.answer(event, reply) if reply else None


def _checkout_of(path: str, folder: str, worktrees: Worktrees) -> str:
    """A file in another worktree of the agent's repository is a matter for that one's server."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    top = worktrees.holding(path)
    return top if top and top != worktrees.holding(folder) else folder


def _connect(folder: str, bridge: BridgeRecord | None) -> Link | None:
    """A server is started only for an agent that has left its bridge's checkout for another worktree."""
    if not (records := discovery.covering(folder)) and bridge:
        worktrees = Worktrees(bridge.folder)
        if (top := worktrees.holding(folder)) and top != worktrees.holding(bridge.folder):
            from deskmate.bridge.launch import launch

            launch(top, _GREETING_SECONDS)
            records = discovery.covering(folder)
    ours = [record for record in records if record["serverInfo"]["name"] == "deskmate"]
    return Link(ours[0], _GREETING_SECONDS) if ours else None
