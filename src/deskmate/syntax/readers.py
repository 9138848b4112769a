"""The readers that programs load data files with. They are stricter than a grammar, and know the exact place."""

import json
import re
import tomllib
from collections.abc import Callable

from deskmate.syntax.errors import ParseError
from deskmate.text.positions import Span, Text


def reader_error(text: str, reader: str) -> ParseError | None:
    """The first error that a reader finds. It has no say on a text that is too deep for it."""
    try:
        return _READERS[reader](text) if reader and text.strip() else None
    except RecursionError:
        return None


def _json(text: str) -> ParseError | None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*"), error.pos):
            return _at(error.pos, "plain JSON has no comments")
        before = text[: error.pos].rstrip()
        if before.endswith(",") and text.startswith(("}", "]"), error.pos):
            return _at(len(before) - 1, "a comma after the last item")
        return _at(error.pos, error.msg.removesuffix(" at"))
    return None


def _toml(text: str) -> ParseError | None:
    try:
        tomllib.loads(text)
    except ValueError as error:
        message, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        return _on_line(text, int(line[1]) - 1, message) if line else _at(len(text.rstrip()), message)
    return None


def _yaml(text: str) -> ParseError | None:
    """By its events alone, so that no tag is run and no alias is expanded."""
    import yaml

    anchors: set[str | None] = set()
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.DocumentStartEvent):
                anchors.clear()
            elif isinstance(event, yaml.AliasEvent) and event.anchor not in anchors and event.start_mark:
                return _on_line(text, event.start_mark.line, f"the alias `*{event.anchor}` has no anchor")
            elif isinstance(event, yaml.NodeEvent):
                anchors.add(event.anchor)
    except yaml.MarkedYAMLError as error:
        is_unclosed = error.context in ("while scanning a quoted scalar", "while scanning a simple key")
        mark = error.context_mark if is_unclosed else error.problem_mark
        return _on_line(text, mark.line if mark else 0, error.problem or "not YAML")
    except yaml.YAMLError:  # a control character
        return None
    return None


def _on_line(text: str, line: int, message: str) -> ParseError:
    lines = Text(text)
    return _at(lines.start_of(min(line, lines.line_count - 1)), message)


def _at(offset: int, message: str) -> ParseError:
    return ParseError(Span(offset, offset), message[:1].lower() + message[1:])


_READERS: dict[str, Callable[[str], ParseError | None]] = {"json": _json, "toml": _toml, "yaml": _yaml}
