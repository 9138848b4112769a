"""opencode."""

import json
from fnmatch import fnmatchcase
from importlib import resources
from typing import Any

from deskmate.bridge.hook_clients import OpencodeHooks
from deskmate.setup.agents import places
from deskmate.setup.allowance import approved_tools, read_only_tools
from deskmate.setup.clients.hooked import HookedSetup
from deskmate.setup.files import UserFile, folder_from
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import look_up, merge, remove
from deskmate.setup.integration import program
from deskmate.setup.plan import Amendment, SetupPlan

_MARK = "// Written by `deskmate setup opencode`."
_OPTIONS = "const options = "


class OpencodeSetup(HookedSetup):
    """Its entry has the program and its arguments in one list, and its hooks are a plugin."""

    def __init__(self) -> None:
        folder = folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"
        plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
        path = commented if commented.exists() and not plain.exists() else plain
        super().__init__("opencode", ("opencode",), path, Jsonc(), "mcp", {"type": "local"})
        self._plugin = folder / "plugin" / "deskmate.js"

    def entry(self) -> dict[str, Any]:
        match entry := super().entry():
            case {"command": [command, *arguments]}:
                return entry | {"command": command, "args": arguments}
        return entry

    def wanted(self, groups: list[str], old: list[str]) -> dict[str, Any]:
        entry = super().wanted(groups, old)
        entry["command"] = [entry["command"], *entry.pop("args")]
        if "env" in entry:
            entry["environment"] = entry.pop("env")
        return entry

    def approve(self, plan: SetupPlan, groups: list[str]) -> None:
        plan.amend(self._approvals(), lambda text: _allowing(text, approved_tools(groups)))

    def revoke(self, plan: SetupPlan) -> None:
        plan.take_back(self._approvals())

    def add_hooks(self, plan: SetupPlan) -> None:
        client = OpencodeHooks()
        tools = {event: client.tools_at(event) for event in client.events if client.tools_at(event)}
        options = json.dumps({"program": program(), "env": places(), "tools": tools})
        code = resources.files(__package__).joinpath("opencode_plugin.js").read_text("utf-8")
        plan.own(self._plugin, _MARK, f"{_MARK}\n{_OPTIONS}{options}\n\n{code}")

    def remove_hooks(self, plan: SetupPlan) -> None:
        plan.own(self._plugin, _MARK, None)

    def hook_programs(self) -> list[str]:
        lines = (UserFile(self._plugin).old or "").splitlines()
        try:
            return [json.loads(line.removeprefix(_OPTIONS))["program"] for line in lines if line.startswith(_OPTIONS)]
        except (ValueError, KeyError):
            return []

    def _approvals(self) -> Amendment:
        return Amendment(self.path, self.syntax, "approvals", lambda text: _allowing(text, []))


def _allowing(text: str, tools: list[str]) -> str:
    """A rule that the user has for one of the tools stays, and so does one word in place of all rules."""
    syntax = Jsonc()
    values = syntax.read(text)
    if not isinstance(values.get("permission", {}), dict):
        return text
    for tool in read_only_tools():
        key = ("permission", f"deskmate_{tool}")
        if tool in tools and not _has_rule(values.get("permission", {}), key[1]):
            text = merge(syntax, text, key, "allow")
        elif tool not in tools and look_up(values, key) == "allow":
            text = remove(syntax, text, key)
    return text


def _has_rule(rules: dict[str, Any], tool: str) -> bool:
    """The last rule that matches wins, so ours would overrule any. It may overrule only "ask about everything"."""
    return any(
        fnmatchcase(tool, pattern) and (pattern != "*" or action not in ("ask", "allow"))
        for pattern, action in rules.items()
    )
