"""The commands that people type."""

import importlib
from typing import Annotated

import typer

from deskmate import __version__

# Each module has `command`: a typed function, or a `typer.Typer` of subcommands.
COMMANDS = (
    "setup",
    "doctor",
    "call",
    "review",
    "status",
    "start",
    "stop",
    "restart",
    "trust",
    "mcp",
    "lsp",
    "hook",
    "serve",
    "token",
)
_FIRST_STEPS = """\b
To begin:
  deskmate setup codex --allow edit     or claude, gemini, opencode, cursor, vscode
  deskmate setup nvim                   to share unsaved text; or vim, helix, emacs
  deskmate doctor                       in a repository
  deskmate call usages target=NAME      what an agent would be told
"""


def build(chosen: str) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help, which appears in half the time
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog=_FIRST_STEPS,
    )
    app.callback()(_top)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        command = importlib.import_module(f"deskmate.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deskmate {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Give coding agents the workspace that you are really in."""
