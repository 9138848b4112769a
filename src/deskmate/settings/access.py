"""The tool policy: who is calling, and which tools they get."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from deskmate.settings.model import Settings
from deskmate.settings.tokens import Token

_EDITOR_TOOLS = ("show", "editor/state", "document/open", "document/write")
_UNCONFINED_TOOLS = ("lsp/request", "lsp/execute_command")  # a language server can read and run anything


@dataclass(frozen=True)
class Client:
    """One connection's rights and environment."""

    groups: frozenset[str] = frozenset()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    token: Token | None = None  # for a call through the team gateway
    by_key: bool = False  # it authenticated by key, so `--allow` does not count
    reports_root: bool = False  # it came here by naming this worktree in its MCP roots
    caller_root: str | None = None  # the root that it works in, if that one's server handed us the call

    @property
    def sees_editor(self) -> bool:
        return self.token is None or self.token.editor

    def may_use(self, name: str, group: str, settings: Settings, *, read_only: bool = False) -> bool:
        """A tool in no group is available only to those who name it in `mcp.allowedTools`."""
        if self.token:
            allowed = settings.mcp.allowed_tools
            named = bool(group) if allowed is None else name in allowed
            return named and not self.token_lacks(name, group, read_only=read_only)
        if settings.mcp.allowed_tools is not None:
            return name in settings.mcp.allowed_tools
        configured = {"read": True, "notes": settings.notes.vaults, "sql": settings.sql.databases}
        return group in self.groups or bool(configured.get(group))

    def may_query_files(self, settings: Settings) -> bool:
        """Without its group, `sql` still takes the data files that `read` takes. Named rights are never widened."""
        return self.token is None and settings.mcp.allowed_tools is None

    def may_browse(self, settings: Settings) -> bool:
        """Whether it gets resources and events."""
        return settings.mcp.allowed_tools != () and (self.token is None or "read" in self.token.groups)

    def token_lacks(self, name: str, group: str, *, read_only: bool) -> str | None:
        """Why a team token rules a tool out. One in no group counts as `read`, or as `edit` if it changes anything."""
        if not self.token:
            return None
        if name in _UNCONFINED_TOOLS:
            return "No team token can use it"
        if name in _EDITOR_TOOLS and not self.token.editor:
            return "It needs a token made with --editor"
        needed = group or ("read" if read_only else "edit")
        return None if needed in self.token.groups else f"It needs a token made with --allow {needed}"
