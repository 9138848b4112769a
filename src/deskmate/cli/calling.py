"""The work of `deskmate call`. Scripts run it in loops, so it loads no CLI library unless it prints to a terminal."""

import contextlib
import json
import os
import sys
from typing import Any

from deskmate.base.errors import BadInput, Unreachable
from deskmate.bridge.attach import Selector, attach
from deskmate.bridge.session_state import unawaited_handshake
from deskmate.cli.progress import Progress
from deskmate.wire import rpc
from deskmate.wire.groups import parse_groups
from deskmate.wire.link import RemoteError


class _Refusal(Exception):
    """The server would not run the tool, or ran out of time."""


def run_plain(argv: list[str]) -> int | None:
    """The exit status. None for a command line that asks for help or is wrong, which the CLI library explains."""
    options: dict[str, list[str]] = {"--root": [], "--allow": []}
    words, rest = [], iter(argv)
    for word in rest:
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            words.append(word)
        elif name in options and (given := value if equals else next(rest, None)) is not None:
            options[name].append(given)
        else:
            return None
    root = options["--root"][-1] if options["--root"] else None
    return run(words[0], words[1:], root, options["--allow"]) if words else None


def run(tool: str, words: list[str], root: str | None, allow: list[str]) -> int:
    """Print the tool's answer, and return the exit status."""
    values, groups = _parse(tool, words), parse_groups(",".join(allow))
    try:
        with Progress("starting the workspace server") as progress:
            result = _call(Selector(root), groups, {"name": tool, "arguments": values}, progress)
    except _Refusal as error:
        print(error, file=sys.stderr)
        return 1
    failed = bool(result.get("isError"))
    for block in result["content"]:
        text = block.get("text", f"[{block.get('mimeType', block['type'])}]")
        if sys.stdout.isatty():
            from deskmate.cli.highlighting import highlighted

            text = highlighted(text, tool, failed)
        print(text, flush=True)
    return 1 if failed else 0


def _call(selector: Selector, groups: list[str], params: rpc.Message, progress: Progress) -> Any:
    def overhear(message: rpc.Message) -> None:
        if message["method"] == "notifications/progress":
            progress.text = f"{params['name']}: {message['params'].get('message', 'running')}"

    hello = {"allow": groups, "env": dict(os.environ), "caller": "call"}
    with contextlib.closing(attach(selector, hello)) as link:
        try:
            for message in unawaited_handshake("deskmate call"):
                link.send(message)
            progress.text = params["name"]
            return link.request("tools/call", params | {"_meta": {"progressToken": "call"}}, overhear)
        except RemoteError as error:
            raise _Refusal(error) from None
        except OSError as error:
            raise Unreachable(str(error)) from None


def _parse(tool: str, words: list[str]) -> dict[str, Any]:
    """Values stay text: the server converts each to the type that the tool declares."""
    for word in words:
        if word.encode(errors="replace").decode() != word:
            raise BadInput(
                f"the argument {os.fsencode(word)!r} is not text in this locale ({sys.getfilesystemencoding()})"
            )
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        try:
            return dict(json.loads(words[0]))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"the arguments are not valid JSON: {error}") from None
    values: dict[str, list[str]] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise BadInput(f"expected KEY=VALUE, not {word!r}{_keys_hint(tool)}")
        values.setdefault(key, []).append(value)
    return {key: given if len(given) > 1 else given[0] for key, given in values.items()}


def _keys_hint(tool: str) -> str:
    from deskmate.cli.completion import arguments_of

    keys = dict.fromkeys(offer.partition("=")[0] for offer in arguments_of(tool))
    return f"; the keys of {tool} are {', '.join(keys)}" if keys else ""
