"""`mcp.autoStart`, which is on for as long as any editor is set up."""

from pathlib import Path

from deskmate.setup.formats.jsonc import OwnSettings
from deskmate.setup.formats.syntax import Key, look_up
from deskmate.setup.plan import SetupPlan, values_in
from deskmate.wire.home import settings_file


def turn_on(plan: SetupPlan) -> None:
    plan.put(Path(settings_file()), OwnSettings(), _key(), True)


def release(plan: SetupPlan) -> None:
    plan.release(Path(settings_file()), OwnSettings(), _key())


def _key() -> Key:
    """The spelling that is in force, or else the one that suits the file."""
    values = values_in(Path(settings_file()), OwnSettings())
    spellings: dict[str, Key] = {"mcp": ("mcp", "autoStart"), "mcp.autoStart": ("mcp.autoStart",)}
    written = [spellings[name] for name in values if name in spellings and look_up(values, spellings[name]) is not None]
    return written[-1] if written else spellings["mcp" if isinstance(values.get("mcp"), dict) else "mcp.autoStart"]
