"""Which tools an agent really gets, since the settings can overrule the `--allow` in its entry."""

from collections.abc import Sequence

from deskmate.base.errors import SettingsError
from deskmate.settings.access import Client
from deskmate.settings.model import Settings
from deskmate.settings.source import SettingsFile
from deskmate.text.wording import some
from deskmate.wire.home import settings_file

_LISTED = 12


def tools_note(agent: str, groups: Sequence[str]) -> str:
    """What to tell the user after a set-up."""
    try:
        settings = SettingsFile(settings_file(), Settings).value
    except SettingsError as error:
        return f"{agent} gets no tools until the settings are mended: {error}"
    ignored = why_ignored(groups, settings)
    if settings.mcp.allowed_tools is not None:
        tools = f"only the tools that mcp.allowedTools names ({named_tools(settings)})"
    elif groups and not ignored:
        tools = f"the groups {', '.join(['read', *groups])}"
    else:
        tools = "read-only tools" if why_ignored(["edit"], settings) else "read-only tools (--allow edit adds more)"
    note = f"{agent} gets {tools} from its next start."
    return f"{note} {ignored}." if ignored else note


def read_only_tools() -> dict[str, str]:
    """Each with its group."""
    from deskmate.tools.catalogue import TOOLS

    return {tool.name: tool.group for tool in TOOLS if tool.read_only}


def approved_tools(groups: Sequence[str]) -> list[str]:
    """The read-only tools among those that an agent gets."""
    try:
        settings = SettingsFile(settings_file(), Settings).value
    except SettingsError:
        settings = Settings()
    client = Client(frozenset(groups))
    return [name for name, group in read_only_tools().items() if client.may_use(name, group, settings)]


def why_ignored(groups: Sequence[str], settings: Settings) -> str | None:
    """Why these groups add nothing, if that is so."""
    flag = f"--allow {','.join(map(str, groups))}"
    if groups and settings.mcp.allowed_tools is not None:
        return f"{flag} has no effect while mcp.allowedTools is set; name the tools there, or remove that setting"
    if groups and settings.mcp.auth_client_public_key:
        return f"{flag} has no effect while mcp.authClientPublicKey is set; name the tools in mcp.allowedTools"
    return None


def named_tools(settings: Settings) -> str:
    return some(list(settings.mcp.allowed_tools or ()), _LISTED) or "none"
