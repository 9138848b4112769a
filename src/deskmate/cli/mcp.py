"""`deskmate mcp`."""

import argparse
import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

from deskmate.base.errors import BadInput
from deskmate.bridge.attach import Selector, attach, find
from deskmate.bridge.client_roots import ClientRoots
from deskmate.bridge.playback import playback_for
from deskmate.bridge.relay import Relay
from deskmate.bridge.vacant import refusal, serve_nothing
from deskmate.wire import rpc
from deskmate.wire.bridges import registered
from deskmate.wire.data_files import HAS_TABLES, has_tables
from deskmate.wire.groups import GROUPS, parse_groups
from deskmate.wire.link import KEY_FILE_VARIABLE


def command() -> None:
    """Speak MCP on stdio. This is what an agent's configuration launches."""
    main([])


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="deskmate mcp", description=command.__doc__)
    parser.add_argument(
        "--allow", action="append", default=[], metavar="GROUPS", help=f"comma-separated: {', '.join(GROUPS)}"
    )
    parser.add_argument("--root", metavar="DIR", help="the workspace; default: the repository around this folder")
    parser.add_argument("--project-optional", action="store_true", help="in / or ~, list no tools rather than fail")
    match = parser.add_mutually_exclusive_group()
    match.add_argument("--match-cwd", action="store_true", help="use or start the server for this folder (default)")
    match.add_argument("--match-first", action="store_true", help="use the first running server; start none")
    match.add_argument("--connect", metavar="HOST:PORT", help=f"use a forwarded port; needs {KEY_FILE_VARIABLE}")
    match.add_argument("--generate-key", action="store_true", help="print a key pair for --connect, and exit")
    options = parser.parse_args(argv)
    if options.generate_key:
        _print_keys()
        return
    if options.root and (options.match_first or options.connect is not None):
        parser.error("--root excludes --match-first and --connect")

    groups, playback, take = parse_groups(",".join(options.allow)), None, None
    hello: rpc.Message = {"allow": groups, "env": dict(os.environ)}
    streams = sys.stdin.buffer, sys.stdout.buffer
    registration: AbstractContextManager[None] = nullcontext()
    if options.connect is None:
        selector = Selector(options.root, first=options.match_first)
        if options.project_optional and (reason := refusal(selector)):
            print(f"deskmate: {reason}", file=sys.stderr)
            serve_nothing(reason, *streams)
            return
        with suppress(BadInput):  # attaching reports it
            groups += [HAS_TABLES] if "sql" not in groups and has_tables(selector.root()) else []
        relay = Relay(partial(attach, selector, hello), partial(find, selector, hello), *streams)
        playback, registration = playback_for(selector, groups), registered(groups, selector.folder)
        if not options.root and not options.match_first:
            take = ClientRoots(selector.folder, relay, partial(_move, relay, selector, hello), _path_of).take
    else:
        from deskmate.bridge.remote import RemoteServer

        remote = RemoteServer(options.connect)
        relay = Relay(remote.attach, remote.find, *streams)
    try:
        with registration:
            status = relay.run(playback, take)
    except KeyboardInterrupt:
        status = 130
    sys.stderr.flush()
    os._exit(status)  # a thread may be blocked on stdin, which would abort an orderly exit


def _move(relay: Relay, selector: Selector, hello: rpc.Message, worktree: str) -> None:
    with relay.moving():
        selector.move(worktree)
        hello["reportsRoot"] = True


def _path_of(uri: str) -> str | None:
    from deskmate.text.uris import path_of  # it loads `urllib`, which a client without roots never needs

    return path_of(uri)


def _print_keys() -> None:
    from deskmate.wire.keys import generate

    private, public = generate()
    print(private + public, end="")
    print(
        f"\nKeep the private key in a file that only you can read, and name that file in {KEY_FILE_VARIABLE}.\n"
        f'Add this to the settings of the server:\n\n  "mcp.authClientPublicKey": {json.dumps(public)}',
        file=sys.stderr,
    )
