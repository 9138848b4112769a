"""`deskmate review`."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from deskmate.base.errors import Unreachable
from deskmate.bridge.attach import Selector, attach
from deskmate.cli import terminal
from deskmate.cli.options import Root
from deskmate.cli.progress import Progress
from deskmate.text.wording import count

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def command(root: Root = None, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Print the agents' changes that you have not yet accepted, rejected or committed."""
    with (
        Progress("asking the workspace server"),
        contextlib.closing(attach(Selector(root), {"role": "control"})) as link,
    ):
        try:
            report = link.request("deskmate/review")
        except OSError as error:
            raise Unreachable(str(error)) from None
    print(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    hunks = report["hunks"]
    for hunk in hunks:
        place = f"{hunk['path']}:{hunk['line']}" if hunk["kind"] == "change" else hunk["path"]
        yield terminal.styled(_safe(place), bold=True) + _safe(f"  {hunk['change']}  by {', '.join(hunk['authors'])}")
        yield from (terminal.styled(_safe(f"-{line}"), fg="red") for line in hunk["removed"])
        yield from (terminal.styled(_safe(f"+{line}"), fg="green") for line in hunk["added"])
        yield ""
    if hunks:
        yield f"{count(len(hunks), 'hunk')} in {count(len({hunk['path'] for hunk in hunks}), 'file')} to review"
    else:
        yield 'review.mode is "off"' if report["mode"] == "off" else "nothing to review"


def _safe(text: str) -> str:
    """An agent's text must not steer the terminal, or it could hide a line."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
