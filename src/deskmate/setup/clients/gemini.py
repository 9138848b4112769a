"""Gemini CLI."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from deskmate.bridge.hook_clients import GeminiHooks
from deskmate.setup.allowance import approved_tools
from deskmate.setup.clients.hooked import JsonHooksSetup
from deskmate.setup.files import folder_from, shown
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import look_up
from deskmate.setup.integration import Limit
from deskmate.setup.plan import SetupPlan, values_in
from deskmate.wire.roots import within

_MARK = "# Written by `deskmate setup gemini`."
_RULE = """
[[rule]]
mcpName = "deskmate"
toolName = {tool}
decision = "allow"
priority = 0
"""


class GeminiSetup(JsonHooksSetup):
    """Its approvals are a policy file of ours, at the lowest priority, so that the user's own rules win."""

    def __init__(self) -> None:
        self._folder = folder_from("GEMINI_CLI_HOME", "~") / ".gemini"
        super().__init__("Gemini CLI", ("gemini",), self._folder / "settings.json", Jsonc(), "mcpServers")
        self.client, self.hooks_path = GeminiHooks(), self.path
        self._policy = self._folder / "policies" / "deskmate.toml"

    def approve(self, plan: SetupPlan, groups: list[str]) -> None:
        rules = "".join(_RULE.format(tool=json.dumps(tool)) for tool in approved_tools(groups))
        plan.own(self._policy, _MARK, f"{_MARK}\n{rules}" if rules else None)

    def revoke(self, plan: SetupPlan) -> None:
        plan.own(self._policy, _MARK, None)

    def switched_off(self, root: str | None, *, has_hooks: bool) -> Iterator[Limit]:
        values = values_in(self.path, self.syntax)
        asks_for_trust = look_up(values, ("security", "folderTrust", "enabled")) is not False
        if root and asks_for_trust and not self._trusts(root):
            text = "it does not trust this folder, and so has disabled deskmate here"
            yield Limit("warn", text, "start gemini here, and trust the folder")
        excluded, allowed = (look_up(values, ("mcp", name)) for name in ("excluded", "allowed"))
        switch = look_up(values_in(self._folder / "mcp-server-enablement.json", Jsonc()), ("deskmate", "enabled"))
        if _lists(excluded, "deskmate") or (allowed and not _lists(allowed, "deskmate")):
            yield Limit("warn", "mcp.excluded or mcp.allowed disables deskmate", f"change that in {shown(self.path)}")
        elif switch is False:
            yield Limit("warn", "it has disabled deskmate", "gemini mcp enable deskmate")
        disabled = look_up(values, ("hooksConfig", "disabled"))
        if has_hooks and look_up(values, ("hooksConfig", "enabled")) is False:
            yield self.hooks_off("hooksConfig.enabled", self.path)
        elif any(_lists(disabled, command) for command in self.hook_commands().values()):
            yield self.hooks_off("hooksConfig.disabled", self.path)

    def _trusts(self, root: str) -> bool:
        """The rule for the longest path that covers the root decides."""
        if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return True
        file = Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or self._folder / "trustedFolders.json")
        for path, level in sorted(values_in(file, Jsonc()).items(), key=lambda rule: -len(rule[0])):
            if within(root, os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path)):
                return bool(level != "DO_NOT_TRUST")
        return False


def _lists(names: object, name: str) -> bool:
    return isinstance(names, list) and name in names
