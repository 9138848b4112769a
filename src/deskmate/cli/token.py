"""`deskmate token`."""

import json
import re
import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from deskmate.base.errors import BadInput
from deskmate.wire.groups import GROUPS, parse_groups
from deskmate.wire.roots import named_root

command = typer.Typer(no_args_is_help=True, help="Manage the tokens of the team gateway.")
Name = Annotated[str, typer.Argument(help="The person, as the audit log will name them.")]
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_ON_THE_FILES = frozenset(("edit", "commit", "shell"))  # they work on the files, so they bring `read`


@command.command()
def add(
    name: Name,
    root: Annotated[str, typer.Option(metavar="DIR", help="The one workspace that the token reaches.")],
    allow: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GROUPS",
            help=f"Its tool groups, comma-separated: {', '.join(GROUPS)}. Edit, commit and shell include read. "
            "Default: read.",
        ),
    ] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A span such as 12h, 30d or 8w, or an ISO date or time.")
    ] = None,
    editor: Annotated[
        bool, typer.Option("--editor", help="Let it see editors attached on the server, and their unsaved text.")
    ] = False,
) -> None:
    """Make a token, and print it. It cannot be shown again."""
    from deskmate.settings.tokens import Tokens

    if not root:
        raise BadInput("--root is empty; name the folder")
    folder, groups = named_root(root), parse_groups(",".join(allow or ["read"]).lower())
    if not groups:
        raise BadInput(f"--allow is empty; the groups are {', '.join(GROUPS)}")
    if _ON_THE_FILES.intersection(groups):
        groups = sorted({"read", *groups})
    print(Tokens().add(name, folder, groups, editor=editor, expires=None if expires is None else _moment(expires)))
    if "read" not in groups:
        print(f"This token lacks the read group; for that, use --allow read,{','.join(groups)}.", file=sys.stderr)


@command.command("list")
def show(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the tokens, without their secrets."""
    from deskmate.settings.tokens import Tokens

    tokens = Tokens().all()
    if as_json:
        fields = ("name", "root", "groups", "editor", "created", "expires", "expired")
        print(json.dumps([{f: getattr(t, f) for f in fields} for t in tokens], indent=2, default=datetime.isoformat))
        return
    if not tokens:
        print("no tokens; make one with `deskmate token add NAME --root DIR`", file=sys.stderr)
        return
    rows = [("NAME", "GROUPS", "EDITOR", "EXPIRES", "ROOT")]
    for token in tokens:
        expiry = f"{token.expires:%Y-%m-%d %H:%M %Z}" if token.expires else "never"
        if token.expired:
            expiry += " (expired)"
        rows.append((token.name, ",".join(token.groups), "yes" if token.editor else "no", expiry, token.root))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


@command.command()
def revoke(name: Name) -> None:
    """End a token, at once and in every worker."""
    from deskmate.settings.tokens import Tokens

    print(f"revoked the token of {Tokens().revoke(name).name}")


def _moment(text: str) -> datetime:
    """A date or time with no zone is local, and a date means its start."""
    now = datetime.now(UTC)
    try:
        if span := re.fullmatch(r"(\d+) ?([smhdw])", text.strip()):
            moment = now + timedelta(**{_UNITS[span[2]]: int(span[1])})
        else:
            moment = datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise BadInput(f"--expires {text}: give a span such as 12h, 30d or 8w, or a date such as 2030-01-31") from None
    if moment <= now:
        raise BadInput(f"--expires {text} is not in the future")
    return moment
