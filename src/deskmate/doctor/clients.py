"""The agents and editors that are set up, and those that could be."""

import shutil
from collections.abc import Generator, Iterator

from deskmate.base.errors import DeskmateError
from deskmate.doctor.findings import Finding
from deskmate.doctor.settings import edit
from deskmate.settings.model import Settings
from deskmate.setup.allowance import named_tools, why_ignored
from deskmate.setup.integration import ExistingSetup, Integration
from deskmate.setup.integrations import integrations
from deskmate.setup.lines import ManualSetup


def agents(settings: Settings | None, root: str | None) -> Generator[Finding, None, set[str]]:
    """Returns the groups that any of them is given."""
    known = {name: each for name, each in integrations().items() if each.is_agent}
    found = yield from _survey(known, root)
    if not found:
        yield Finding("warn", "no agent is set up", f"deskmate setup NAME ({', '.join(known)})")
    for name, each in found.items():
        if settings and (reason := why_ignored(each.groups, settings)):
            yield Finding("warn", f"{known[name].title}: {reason}", edit())
    if settings and settings.mcp.allowed_tools:
        yield Finding("note", f"agents get only what mcp.allowedTools names: {named_tools(settings)}")
    return {group for each in found.values() for group in each.groups}


def editors(settings: Settings | None, attached: list[str] | None) -> Iterator[Finding]:
    """`attached` is None if no server could be asked."""
    found = yield from _survey({name: each for name, each in integrations().items() if not each.is_agent})
    if found and settings and not settings.mcp.auto_start:
        text = "mcp.autoStart is off, so an editor shares nothing until :Deskmate start"
        yield Finding("note", text, f"deskmate setup {next(iter(found))}")
    if attached:
        yield Finding("ok", f"attached here: {', '.join(attached)}")
    elif attached is not None:
        yield Finding("note", "none is attached here, so agents see saved files only")


def _survey(
    known: dict[str, Integration], root: str | None = None
) -> Generator[Finding, None, dict[str, ExistingSetup]]:
    in_place = {}
    for name, integration in known.items():
        title, command = integration.title, f"deskmate setup {name}"
        try:
            found = integration.found()
            limits = list(integration.limits(root)) if found and not found.fault else []
        except DeskmateError as error:
            yield Finding("warn", f"{title}: {error}", f"mend that file, then run {command}")
            continue
        if found:
            in_place[name] = found
            allow = f" --allow {','.join(map(str, found.groups))}" if found.groups else ""
            if found.fault:
                yield Finding("fail", f"{title}: {found.fault}", found.remedy or command + allow)
            else:
                yield Finding("ok", f"{title}: {found.where}{allow and ', with' + allow}")
            for level, text, remedy in limits:
                yield Finding(level, f"{title}: {text}", remedy or command + allow)
        elif any(map(shutil.which, integration.programs)):
            state = "is configured by hand" if isinstance(integration, ManualSetup) else "is not set up"
            yield Finding("note", f"{title} is installed, and {state}", command)
    return in_place
