"""Clients that list their MCP servers in a file."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from deskmate.base.errors import Refused
from deskmate.setup.allowance import tools_note
from deskmate.setup.files import folder_from, shown
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import Syntax, look_up
from deskmate.setup.integration import ExistingSetup, Integration, program
from deskmate.setup.plan import SetupPlan, values_in
from deskmate.wire.groups import GROUPS
from deskmate.wire.link import KEY_FILE_VARIABLE

# Clients strip these, or never had them, and would then look for another server than the terminal does.
_PLACES = ("DESKMATE_HOME", "COC_MCP_DIR", KEY_FILE_VARIABLE)
_CHOOSING_A_SERVER = {"--root": 1, "--connect": 1, "--match-first": 0, "--match-cwd": 0}  # and how many values follow


@dataclass
class AgentSetup(Integration):
    """One client, and where and how it lists its servers."""

    title: str
    programs: tuple[str, ...]
    path: Path
    syntax: Syntax
    section: str
    fixed: Mapping[str, Any] = field(default_factory=dict)
    starts_in_project: bool = True
    is_agent = True

    def install(self, plan: SetupPlan, groups: list[str]) -> None:
        old = self.entry()
        if route := self.other_route():
            raise Refused(f"the deskmate entry in {shown(self.path)} {route}; edit it by hand, or --remove it first")
        plan.put(self.path, self.syntax, (self.section, "deskmate"), self.wanted(groups, _arguments(old)))
        if _is_off(old):
            plan.notes.append(f"The entry is switched off in {shown(self.path)}, and stays so.")
        if root := self._missing_root():
            plan.notes.append(f"Its --root {root} does not exist; correct that in {shown(self.path)}.")
        plan.notes.append(tools_note(self.title, groups))

    def remove(self, plan: SetupPlan) -> None:
        plan.drop(self.path, self.syntax, (self.section, "deskmate"))

    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        return shown(self.path), self.syntax.put("", (self.section, "deskmate"), self.wanted(groups, []))

    def found(self) -> ExistingSetup | None:
        if not (entry := self.entry()):
            return None
        command, fault = entry.get("command"), ""
        if command and not shutil.which(str(command)):
            fault = f"its command {command} does not exist"
        elif command and self.fixed.get("required") and "required" not in entry:
            fault = "without `required = true`, it goes on without deskmate's tools when they take a second to start"
        words = [part for word in _arguments(entry) for part in word.split("=", 1)]
        named = [name.strip() for flag, value in pairwise(words) if flag == "--allow" for name in value.split(",")]
        if unknown := [name for name in named if name and name not in GROUPS]:
            fault = f"it cannot start deskmate, since --allow has no group {unknown[0]!r}"
        groups = [name for name in named if name in GROUPS]
        where = f"{shown(self.path)} (switched off)" if _is_off(entry) else shown(self.path)
        if not fault and (root := self._missing_root()):
            return ExistingSetup(
                where, groups, f"its --root {root} does not exist", f"correct or remove --root in {where}"
            )
        return ExistingSetup(where, groups, fault)

    def other_route(self) -> str:
        """How the entry reaches deskmate, if that is a way which set-up does not write, and must not replace."""
        entry = self.entry()
        if entry.keys() & {"url", "httpUrl"}:
            return "names a gateway"
        words = _arguments(entry)
        is_wrapped = words[:1] != ["mcp"] and any("deskmate" in word for word in words)
        return f"starts it through {entry.get('command')}" if is_wrapped else ""

    def _missing_root(self) -> str | None:
        """The entry's `--root`, if it names a folder of this machine that is not there."""
        given = _values(_arguments(self.entry()), "--root", 1)
        if not given or self.other_route():
            return None
        root = given[-1].removeprefix("--root=")
        folder = os.path.expanduser(root)
        return root if os.path.isabs(folder) and "${" not in root and not os.path.isdir(folder) else None

    def entry(self) -> dict[str, Any]:
        entry = look_up(values_in(self.path, self.syntax), (self.section, "deskmate"))
        return entry if isinstance(entry, dict) else {}

    def wanted(self, groups: list[str], old: list[str]) -> dict[str, Any]:
        choice = [word for flag, values in _CHOOSING_A_SERVER.items() for word in _values(old, flag, values)]
        if not choice and not self.starts_in_project:
            choice = ["--root", "${workspaceFolder}"]
        # A client that requires the server could otherwise no longer start outside a project.
        if self.fixed.get("required") or "--project-optional" in old:
            choice.append("--project-optional")
        allow = ["--allow", ",".join(groups)] if groups else []
        env = places()
        return {"command": program(), "args": ["mcp", *choice, *allow], **self.fixed, **({"env": env} if env else {})}


def _arguments(entry: dict[str, Any]) -> list[str]:
    given = entry.get("args")
    return list(map(str, given)) if isinstance(given, list) else []


def _values(words: list[str], flag: str, count: int) -> list[str]:
    """A flag and what belongs to it, as written."""
    if flag in words:
        return words[words.index(flag) :][: count + 1]
    return [word for word in words if word.startswith(flag + "=")]


def _is_off(entry: dict[str, Any]) -> bool:
    return entry.get("enabled") is False or entry.get("disabled") is True


def places() -> dict[str, str]:
    """The variables that lead a client's bridge and hooks to the same server as this terminal's."""
    return {name: str(folder_from(name, "")) for name in _PLACES if os.environ.get(name)}


def cursor() -> AgentSetup:
    path, programs = Path.home() / ".cursor" / "mcp.json", ("cursor", "cursor-agent")
    return AgentSetup("Cursor", programs, path, Jsonc(), "mcpServers", {"type": "stdio"}, starts_in_project=False)
