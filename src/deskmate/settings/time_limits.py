"""A time limit that the user has set is kept to. A default one only ends a call that has stopped getting on."""

from deskmate.settings.model import Mcp

OVERTIME_SECONDS = 240  # how long past a default limit a call may work
_DEFAULTS = Mcp()


def default_limits(mcp: Mcp) -> set[str]:
    """Of `timeout` and `readTimeout`, those that have their default values."""
    same = {"timeout": mcp.timeout == _DEFAULTS.timeout, "readTimeout": mcp.read_timeout == _DEFAULTS.read_timeout}
    return {name for name, is_default in same.items() if is_default}


def longest_call(mcp: Mcp) -> float:
    """The seconds that a change and the check after it can take. 0 if there is no limit."""
    if not mcp.read_timeout or not mcp.timeout:
        return 0
    overtime = OVERTIME_SECONDS if default_limits(mcp) else 0
    return (2 * mcp.read_timeout + mcp.timeout) / 1000 + overtime
