"""Codex."""

import re
from collections.abc import Iterator
from typing import Any

from deskmate.bridge.hook_clients import CodexHooks
from deskmate.setup.clients.hooked import JsonHooksSetup
from deskmate.setup.files import folder_from
from deskmate.setup.formats.syntax import look_up
from deskmate.setup.formats.toml import Toml
from deskmate.setup.integration import Limit
from deskmate.setup.plan import SetupPlan, values_in

_SIGNING = ("SSH_AUTH_SOCK", "GNUPGHOME", "GPG_TTY", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_PASSED_ON = (*_SIGNING, *_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR")
_TRUST_THEM = "open /hooks in Codex, and trust deskmate's"


class CodexSetup(JsonHooksSetup):
    """It runs read-only tools unasked, and a hook only once the user has trusted it, which set-up leaves to them."""

    def __init__(self) -> None:
        folder = folder_from("CODEX_HOME", "~/.codex")
        super().__init__("Codex", ("codex",), folder / "config.toml", Toml(), "mcp_servers", {"required": True})
        self.client, self.hooks_path = CodexHooks(), folder / "hooks.json"

    def add_hooks(self, plan: SetupPlan) -> None:
        super().add_hooks(plan)
        if not self._trusts_hooks():
            plan.notes.append(f"Codex skips new hooks until you {_TRUST_THEM}.")

    def switched_off(self, root: str | None, *, has_hooks: bool) -> Iterator[Limit]:
        if has_hooks and look_up(values_in(self.path, self.syntax), ("features", "hooks")) is False:
            yield self.hooks_off("features.hooks", self.path)
        elif has_hooks and not self._trusts_hooks():
            yield Limit("note", "it skips our hooks until you trust them", _TRUST_THEM)

    def wanted(self, groups: list[str], old: list[str]) -> dict[str, Any]:
        """Codex passes a server only a few variables, and those that `env_vars` names."""
        named = self.entry().get("env_vars")
        named = named if isinstance(named, list) else []
        return super().wanted(groups, old) | {"env_vars": [*named, *(n for n in _PASSED_ON if n not in named)]}

    def _trusts_hooks(self) -> bool:
        values = values_in(self.path, self.syntax)
        keys = [f"{self.hooks_path}:{_snake_case(event)}:{index}:0" for event, index in self.hook_commands()]
        states = [look_up(values, ("hooks", "state", key)) for key in keys]
        return bool(states) and all(
            look_up(state, ("trusted_hash",)) and look_up(state, ("enabled",)) is not False for state in states
        )


def _snake_case(name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
