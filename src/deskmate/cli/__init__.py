"""The `deskmate` command: one module a command, imported only when chosen."""

import importlib
import io
import os
import sys

from deskmate.base.errors import DeskmateError
from deskmate.system.processes import prepare_command_line

# Programs launch these and wait for them, so they parse their own arguments and load no CLI library.
STDIO_COMMANDS = ("mcp", "lsp", "hook")


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        prepare_command_line()
        if name in STDIO_COMMANDS:
            importlib.import_module(f"deskmate.cli.{name}").main(sys.argv[2:])
        else:
            _run_typed(name)
    except DeskmateError as error:
        _fail(str(error))
    except OSError as error:
        _fail(_cause(error))


def _run_typed(name: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the locale's encoding may not hold a file's text
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if name == "call":
            from deskmate.cli.calling import run_plain

            if (status := run_plain(sys.argv[2:])) is not None:
                sys.exit(status)
        importlib.import_module("deskmate.cli.app").build(name)(prog_name="deskmate")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UnicodeError as error:
        if name != "--install-completion":
            raise
        remedy = "add what `deskmate --show-completion` prints to it by hand"
        _fail(f"your shell's start-up file, or its path, is not valid text ({error}); {remedy}")


def _cause(error: OSError) -> str:
    if error.filename:
        return f"cannot use {error.filename}: {error.strerror}"
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the working folder no longer exists; cd to one that does"
    return error.strerror or str(error)


def _fail(message: str) -> None:
    print(f"deskmate: {message}", file=sys.stderr)
    sys.exit(2)
