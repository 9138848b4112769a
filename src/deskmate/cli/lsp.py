"""`deskmate lsp`."""

import argparse
import contextlib
import os
import sys

from deskmate.bridge.lsp.router import LspRouter
from deskmate.bridge.lsp.streams import Stdio
from deskmate.text.uris import path_of
from deskmate.wire.home import home

_NOT_AUTOMATIC = 3


def command() -> None:
    """Speak LSP on stdio, to share an editor's unsaved text. This is what an editor launches."""
    main([])


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="deskmate lsp", description=command.__doc__)
    parser.add_argument("--auto", action="store_true", help="exit with status 3 unless mcp.autoStart is true")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # some LSP clients always add it
    if parser.parse_args(argv).auto and not _starts_automatically():
        sys.exit(_NOT_AUTOMATIC)

    stdio = Stdio()
    with contextlib.suppress(KeyboardInterrupt):
        stdio.serve(LspRouter(stdio, path_of).from_editor)
    os._exit(0)  # a thread may be blocked on stdout, which would abort an orderly exit


def _starts_automatically() -> bool:
    """No repository has a say in it, so none's file is read."""
    from deskmate.settings.source import Config, Root  # the settings libraries, which the link itself does without

    return Config(Root(home())).current.mcp.auto_start
