"""A tool's answer, for a person at a terminal."""

import contextlib
import json
import re

from deskmate.cli import terminal

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_SHOW_DIFFS = ("edit", "refactor", "undo", "git", "changes")
_LINE_NUMBER = re.compile(r" *\d+(?:-\d+)?(?:\t|: )")
_PATH = re.compile(r"[^\s:]*[\w/]\.[A-Za-z]\w*(?::[\d:-]*|$|(?= rev=| \[))")


def highlighted(text: str, tool: str, failed: bool) -> str:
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
