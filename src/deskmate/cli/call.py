"""`deskmate call`."""

import contextlib
import json
import os
import re
import sys
from typing import Annotated, Any

import typer

from deskmate import __version__
from deskmate.base.errors import BadInput, Unreachable
from deskmate.bridge.attach import Selector, attach
from deskmate.cli import completion, terminal
from deskmate.cli.options import Allow, Root
from deskmate.wire import rpc
from deskmate.wire.groups import parse_groups
from deskmate.wire.link import RemoteError

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_SHOW_DIFFS = ("edit", "refactor", "undo", "git", "changes")
_LINE_NUMBER = re.compile(r" *\d+(?:-\d+)?(?:\t|: )")
_PATH = re.compile(r"[^\s:]*[\w/]\.[A-Za-z]\w*(?::[\d:-]*|$|(?= rev=| \[))")


def command(
    tool: Annotated[
        str,
        typer.Argument(
            metavar="TOOL", help="Such as context, read, search or usages.", autocompletion=completion.tools
        ),
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="KEY=VALUE",
            help="Repeat a key for a list. Or give one JSON object.",
            autocompletion=completion.arguments,
        ),
    ] = None,
    root: Root = None,
    allow: Allow = None,
) -> None:
    """Call one tool, as an agent would.

    Piped, the output is exactly the tool's text. Exit 1 if the tool fails.

    \b
    deskmate call usages target=QuerySet.filter
    deskmate call read targets=shop.py:10-40 targets=Till.total
    deskmate call refactor target=total rename=amount --allow edit
    """
    values, groups = _parse(tool, arguments or []), parse_groups(",".join(allow or []))
    try:
        with terminal.Progress("starting the workspace server") as progress:
            result = _call(Selector(root), groups, {"name": tool, "arguments": values}, progress)
    except _Refusal as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from None
    failed = bool(result.get("isError"))
    for block in result["content"]:
        text = block.get("text", f"[{block.get('mimeType', block['type'])}]")
        print(_for_reading(text, tool, failed) if sys.stdout.isatty() else text, flush=True)
    raise typer.Exit(1 if failed else 0)


class _Refusal(Exception):
    """The server would not run the tool, or ran out of time."""


def _call(selector: Selector, groups: list[str], params: rpc.Message, progress: terminal.Progress) -> Any:
    def overhear(message: rpc.Message) -> None:
        if message["method"] == "notifications/progress":
            progress.text = f"{params['name']}: {message['params'].get('message', 'running')}"

    client = {"name": "deskmate call", "version": __version__}
    hello = {"allow": groups, "env": dict(os.environ), "caller": "call"}
    with contextlib.closing(attach(selector, hello)) as link:
        try:
            link.request(
                "initialize", {"protocolVersion": rpc.LATEST_HANDSHAKE, "capabilities": {}, "clientInfo": client}
            )
            link.send(rpc.notification("notifications/initialized"))
            progress.text = params["name"]
            return link.request("tools/call", params | {"_meta": {"progressToken": "call"}}, overhear)
        except RemoteError as error:
            raise _Refusal(error) from None
        except OSError as error:
            raise Unreachable(str(error)) from None


def _for_reading(text: str, tool: str, failed: bool) -> str:
    """The same text, with paths, line numbers and diffs picked out. A structured answer is indented."""
    if "/" in tool and not failed:
        with contextlib.suppress(ValueError):
            return terminal.styled(json.dumps(json.loads(text), indent=2, ensure_ascii=False))
    lines = []
    for index, line in enumerate(text.replace("\r\n", "\n").split("\n")):
        if failed and not index:
            lines.append(terminal.styled(line, fg="red"))
        elif tool in _SHOW_DIFFS and line[:1] in _DIFF_COLOURS:
            lines.append(terminal.styled(line, fg=_DIFF_COLOURS[line[0]]))
        elif found := _PATH.match(line):
            lines.append(terminal.styled(found[0], fg="magenta") + terminal.styled(line[found.end() :]))
        elif index and (found := _LINE_NUMBER.match(line)):
            lines.append(terminal.styled(found[0], dim=True) + terminal.styled(line[found.end() :]))
        else:
            lines.append(terminal.styled(line))
    return "\n".join(lines)


def _parse(tool: str, words: list[str]) -> dict[str, Any]:
    """Values stay text: the server converts each to the type that the tool declares."""
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        try:
            return dict(json.loads(words[0]))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"the arguments are not valid JSON: {error}") from None
    values: dict[str, list[str]] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            keys = dict.fromkeys(offer.partition("=")[0] for offer in completion.arguments_of(tool))
            hint = f"; the keys of {tool} are {', '.join(keys)}" if keys else ""
            raise BadInput(f"expected KEY=VALUE, not {word!r}{hint}")
        values.setdefault(key, []).append(value)
    return {key: given if len(given) > 1 else given[0] for key, given in values.items()}
