"""`deskmate status`."""

import contextlib
import json
import time
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from deskmate import __version__
from deskmate.base.errors import Unreachable
from deskmate.bridge.attach import Selector, find
from deskmate.cli import terminal
from deskmate.cli.options import Root
from deskmate.cli.progress import Progress
from deskmate.wire.discovery import root_of
from deskmate.wire.link import listens

_MARGIN = 11
_STATE_COLOURS = {"running": "green", "starting": "yellow", "indexing": "yellow", "failed": "red"}


def command(root: Root = None, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show the server here, and who is attached to it.

    Exit 1 if none runs.
    """
    selector = Selector(root)
    with Progress("asking the workspace server"):
        status = _ask(selector)
    if as_json:
        print(json.dumps(status, indent=2) if status else json.dumps({"running": False}))
    else:
        print(_describe(status) if status else "no server is running here; the first agent, editor or call starts one")
    raise typer.Exit(0 if status else 1)


def _ask(selector: Selector) -> dict[str, Any] | None:
    if not (link := find(selector, {"role": "control"}, any_version=True)):
        if stuck := list(filter(listens, selector.candidates())):
            raise Unreachable(f"the server (pid {stuck[0]['pid']}) does not answer; run `deskmate restart`")
        return None
    with contextlib.closing(link):
        try:
            status = {"pid": link.record["pid"], "root": root_of(link.record), **link.request("coc/status")}
        except OSError as error:
            raise Unreachable(str(error)) from None
    if link.ours and (version := link.record["serverInfo"]["version"]) != __version__:
        status["problems"].append(f"it runs version {version}, and this is {__version__}; run `deskmate restart`")
    return status


def _describe(status: dict[str, Any]) -> str:
    """coc.nvim's server gives only some of the fields."""

    def peer(who: dict[str, Any]) -> tuple[str, None]:
        times = f"connected {_ago(who['connectedAt'])}, last active {_ago(who['lastActiveAt'])}"
        return f"{who.get('name')} (pid {who.get('pid')}), {times}", None

    rows: dict[str, Sequence[tuple[str, str | None]]] = {
        "root": [(status["root"], None)],
        "pid": [(str(status["pid"]), None)],
        "address": [(status.get("socketPath") or f"{status['host']}:{status['port']}", None)],
        "watching": [(status.get("watching", "unknown"), None)],
        "editors": [peer(editor) for editor in status.get("editors", [])],
        "clients": [peer(client) for client in status["clients"]],
        "languages": [(s["summary"], _STATE_COLOURS.get(s["state"])) for s in status.get("languageServers", [])],
        "tools": [(", ".join(status["tools"]) or "none", None)],
        "problems": [(problem, "red") for problem in status.get("problems", [])],
    }
    return "\n".join(
        terminal.styled(f"{'' if index else label:<{_MARGIN}}", bold=True)
        + terminal.styled(terminal.wrapped(line, _MARGIN), fg=colour)
        for label, lines in rows.items()
        for index, (line, colour) in enumerate(lines or [("none", None)])
    )


def _ago(milliseconds: int) -> str:
    seconds = max(time.time() - milliseconds / 1000, 0)
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"
