"""Colour and wrapping. They are for a terminal only: what goes to a pipe is plain."""

import os
import shutil
import sys
import textwrap
from typing import Any

import typer

from deskmate.cli.progress import is_terminal, visible


def styled(text: str, **style: Any) -> str:
    """On a terminal, a control character from a file is shown rather than obeyed."""
    if not sys.stdout.isatty():
        return text
    text = visible(text)
    return typer.style(text, **style) if style and is_terminal(sys.stdout) and not os.environ.get("NO_COLOR") else text


def wrapped(text: str, indent: int) -> str:
    """To follow a label that is `indent` wide."""
    lines = text.split("\n")
    if is_terminal(sys.stdout):
        width = max(shutil.get_terminal_size().columns - indent - 1, 20)
        lines = [
            p for line in lines for p in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
        ]
    return ("\n" + " " * indent).join(lines)
