"""`context.rules`: the calls whose answers go with a kind of file."""

import os
import re
from typing import Any

from deskmate.base.errors import DeskmateError, Shifted, UnknownTool
from deskmate.documents.document import Document
from deskmate.settings.access import Client
from deskmate.settings.globs import FileFilter
from deskmate.settings.model import Inclusion
from deskmate.settings.source import Config
from deskmate.text.wording import clip
from deskmate.tools.caller import ToolCaller
from deskmate.tools.schema import parse_arguments

_CALL_LIMIT = 20
_PLACEHOLDER = re.compile(r"\$\{(file|dir|name|stem)\}")
_EXCLUDED = ("context", "show")  # the first would never end, and the second acts on the editor


class Rules:
    """A repository may bring rules of its own, so a rule gets only what the calling client could ask for itself."""

    def __init__(self, config: Config) -> None:
        self._config = config

    async def additions(self, document: Document, client: Client, caller: ToolCaller) -> list[str]:
        lines, calls = list[str](), dict[str, Inclusion]()
        for rule in self._config.current.context.rules:
            try:
                if FileFilter(rule.when).match(document.name):
                    filled = (_filled(inclusion, document.name) for inclusion in rule.include)
                    calls |= {_spelled(inclusion): inclusion for inclusion in filled}
            except DeskmateError as error:
                lines += ["", f"the rule for {clip(rule.when, 100)} is broken: {error}"]
        for title, inclusion in list(calls.items())[:_CALL_LIMIT]:
            lines += ["", f"from context.rules: {clip(title, 300)}", await _answer(inclusion, client, caller)]
        if len(calls) > _CALL_LIMIT:
            lines += ["", f"(cut short: rules ask for {len(calls)} calls, and the limit is {_CALL_LIMIT})"]
        return lines


async def _answer(inclusion: Inclusion, client: Client, caller: ToolCaller) -> str:
    try:
        tool = caller.find(inclusion.tool, client)
        if tool.group != "read" or not tool.read_only or tool.name in _EXCLUDED:
            return f"skipped: a rule can use only the tools of the read group, but for {' and '.join(_EXCLUDED)}"
        answer = await caller.invoke(tool, parse_arguments(tool.arguments, inclusion.arguments), client)
    except Shifted:
        raise
    except UnknownTool:
        return "skipped: this client has no such tool"
    except DeskmateError as error:
        return f"failed: {error}"
    return f"failed: {answer.text}" if answer.failed else answer.text


def _filled(inclusion: Inclusion, file: str) -> Inclusion:
    folder, name = os.path.split(file)
    values = {"file": file, "dir": folder or ".", "name": name, "stem": os.path.splitext(name)[0]}

    def fill(value: Any, in_regex: bool) -> Any:
        if isinstance(value, list):
            return [fill(item, in_regex) if isinstance(item, str) else item for item in value]
        if not isinstance(value, str):
            return value
        return _PLACEHOLDER.sub(lambda found: re.escape(values[found[1]]) if in_regex else values[found[1]], value)

    regex = inclusion.arguments.get("mode") == "regex"
    arguments = {key: fill(value, regex and key == "pattern") for key, value in inclusion.arguments.items()}
    return Inclusion(tool=inclusion.tool, arguments=arguments)


def _spelled(inclusion: Inclusion) -> str:
    return " ".join([inclusion.tool, *(f"{key}={value}" for key, value in inclusion.arguments.items())])
