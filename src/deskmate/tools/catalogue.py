"""Every tool, and which of them a client gets."""

from functools import cached_property

from deskmate.base.errors import UnknownTool
from deskmate.settings.access import Client
from deskmate.settings.model import Settings
from deskmate.settings.source import Config
from deskmate.tools import change, editor, explore, git, knowledge, outside
from deskmate.tools.tool import ExtraTools, Tool
from deskmate.wire.data_files import HAS_TABLES

TOOLS: tuple[Tool, ...] = (
    *explore.TOOLS,
    *git.TOOLS,
    *editor.TOOLS,
    *change.TOOLS,
    *outside.TOOLS,
    *knowledge.TOOLS,
)


class Catalogue:
    """The coc tools and extensions are loaded only when `mcp.allowedTools` names a tool that is not yet here."""

    def __init__(self, config: Config, extra: ExtraTools) -> None:
        self._config, self._extra = config, extra
        self._tools = {tool.name: tool for tool in TOOLS}
        self._sought: tuple[str, ...] = ()
        self._broken: list[str] | None = None

    def listed(self, client: Client) -> list[Tool]:
        settings = self._refresh()
        extra = "sql" if HAS_TABLES in client.groups and client.may_query_files(settings) else None
        tools = self._tools.values()
        return [t for t in tools if t.name == extra or client.may_use(t.name, t.group, settings, read_only=t.read_only)]

    def get(self, name: str, client: Client) -> Tool:
        settings = self._refresh()
        tool = self._tools.get(name) or self._built_in.get(name)
        if tool and client.may_use(name, tool.group, settings, read_only=tool.read_only):
            return tool
        if tool and name == "sql" and client.may_query_files(settings):
            return tool
        if not tool:
            raise UnknownTool(
                f"Unknown tool {name[:100]}. The tools are: {', '.join(t.name for t in self.listed(client))}"
            )
        if lack := client.token_lacks(name, tool.group, read_only=tool.read_only):
            raise UnknownTool(f"The tool {name} is not allowed. {lack}.")
        by_flag = tool.group and settings.mcp.allowed_tools is None and not client.by_key
        remedy = f"start deskmate with --allow {tool.group}" if by_flag else "name it in mcp.allowedTools"
        raise UnknownTool(f"The tool {name} is not allowed. The user can {remedy}.")

    def problems(self) -> list[str]:
        """Extensions that are broken, and names in the allow-list that no tool has."""
        named = self._refresh().mcp.allowed_tools or ()
        broken = self._load_extensions() if self._broken is None else self._broken
        return broken + [f"mcp.allowedTools: there is no tool named {n}" for n in named if n not in self._tools]

    def open_to_extensions(self) -> bool:
        """Whether the allow-list names a tool that is not our own."""
        named = set(self._config.current.mcp.allowed_tools or ())
        return bool(named - {tool.name for tool in TOOLS} and named - self._built_in.keys())

    @cached_property
    def _built_in(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in (*TOOLS, *self._extra.load())}

    def _refresh(self) -> Settings:
        settings = self._config.refresh()
        named = settings.mcp.allowed_tools or ()
        if named != self._sought:
            self._sought = named
            if set(named) - self._tools.keys():
                self._tools |= self._built_in
            if set(named) - self._tools.keys():
                self._load_extensions()
        return settings

    def _load_extensions(self) -> list[str]:
        from deskmate.tools.extensions import load_extensions

        tools, self._broken = load_extensions(self._built_in)
        self._tools = self._built_in | tools
        return self._broken
