"""Claude Code."""

from collections.abc import Iterator
from pathlib import Path

from deskmate.bridge.hook_clients import ClaudeCodeHooks
from deskmate.setup.allowance import approved_tools, read_only_tools
from deskmate.setup.clients.hooked import JsonHooksSetup
from deskmate.setup.files import folder_from
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import look_up
from deskmate.setup.integration import Limit
from deskmate.setup.plan import Amendment, SetupPlan, values_in

_PREFIX = "mcp__deskmate__"


class ClaudeSetup(JsonHooksSetup):
    """Its servers are in one file, and its permissions and hooks in another."""

    def __init__(self) -> None:
        path = folder_from("CLAUDE_CONFIG_DIR", "~") / ".claude.json"
        super().__init__("Claude Code", ("claude",), path, Jsonc(), "mcpServers", {"type": "stdio"})
        self.client = ClaudeCodeHooks()
        self.hooks_path = folder_from("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"

    def approve(self, plan: SetupPlan, groups: list[str]) -> None:
        plan.amend(self._approvals(), lambda text: _allowing(text, approved_tools(groups)))

    def revoke(self, plan: SetupPlan) -> None:
        plan.take_back(self._approvals())

    def switched_off(self, root: str | None, *, has_hooks: bool) -> Iterator[Limit]:
        disabled = look_up(values_in(self.path, self.syntax), ("projects", root or "", "disabledMcpServers"))
        if isinstance(disabled, list) and "deskmate" in disabled:
            yield Limit("warn", "it has disabled deskmate in this project", "enable it with /mcp in Claude Code")
        own = [Path(root, ".claude", name) for name in ("settings.local.json", "settings.json")] if root else []
        for path in [*own, self.hooks_path] if has_hooks else []:
            if (is_off := values_in(path, Jsonc()).get("disableAllHooks")) is not None:
                yield from [self.hooks_off("disableAllHooks", path)] if is_off else []
                break

    def _approvals(self) -> Amendment:
        return Amendment(self.hooks_path, Jsonc(), "approvals", lambda text: _allowing(text, []))


def _allowing(text: str, tools: list[str]) -> str:
    ours = [_PREFIX + name for name in read_only_tools()]
    return Jsonc().put_items(text, ("permissions", "allow"), [_PREFIX + name for name in tools], ours.__contains__)
