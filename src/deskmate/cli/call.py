"""`deskmate call`: its help, completion and usage errors."""

from typing import Annotated

import typer

from deskmate.cli import calling, completion
from deskmate.cli.options import Allow, Root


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
    raise typer.Exit(calling.run(tool, arguments or [], root, allow or []))
