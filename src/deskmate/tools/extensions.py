"""Finding the tools that installed packages add. Whatever goes wrong in one package costs only its own tools."""

import importlib
import logging
import re
from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from deskmate.tools.schema import schema_of
from deskmate.tools.tool import Tool

GROUP = "deskmate.tools"
_NAME = re.compile(r"[A-Za-z][\w./-]{0,63}", re.ASCII)
log = logging.getLogger(__name__)


class Extensions(NamedTuple):
    """The tools that were loaded, and what went wrong with the others."""

    tools: dict[str, Tool]
    problems: list[str]


def load_extensions(taken: Collection[str]) -> Extensions:
    """`taken` holds the names of our own tools, which no extension may replace."""
    found = Extensions({}, [])
    importlib.invalidate_caches()
    try:
        points = sorted(entry_points(group=GROUP), key=lambda point: point.name)
    except Exception as error:  # the metadata of any installed package can be malformed
        return Extensions({}, [f"no extension is loaded, since the installed packages cannot be listed: {error}"])
    for point in points:
        try:
            found.tools.update(_tools_of(point, {*taken, *found.tools}))
        except (Exception, SystemExit) as error:
            problem = f"the extension {point.name} ({point.value}) is not loaded: {type(error).__name__}: {error}"
            log.warning("%s", problem, exc_info=error)
            found.problems.append(problem)
    return found


def _tools_of(point: EntryPoint, taken: set[str]) -> dict[str, Tool]:
    loaded = point.load()
    tools = {}
    for tool in loaded if isinstance(loaded, list | tuple) else [loaded]:
        if not isinstance(tool, Tool) or tool.group:
            raise TypeError("it must be a tool made with deskmate.extension, or a list of them")
        if not _NAME.fullmatch(tool.name):
            raise ValueError(f"{tool.name!r} cannot be a tool's name")
        if tool.name in taken or tool.name in tools:
            raise ValueError(f"there is already a tool named {tool.name}")
        for kind in filter(None, (tool.arguments, tool.output)):
            schema_of(kind)  # a type that has none must fail here, and not in everyone's `tools/list`
        tools[tool.name] = tool
    return tools
