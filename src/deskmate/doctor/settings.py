"""The settings files, and what they name."""

import os
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from deskmate.base.errors import SettingsError
from deskmate.doctor.findings import Finding
from deskmate.settings.credentials import references
from deskmate.settings.model import Project, Section, Settings
from deskmate.settings.parse import ignored_keys, load, nest
from deskmate.settings.source import PROJECT_FILE, SettingsFile
from deskmate.setup.files import shown
from deskmate.text.wording import some
from deskmate.wire.home import settings_file

S = TypeVar("S", bound=Section)
_LISTED = 30


class CheckedSettings(NamedTuple):
    """The user's settings, and whether they could be read."""

    user: Settings | None  # None if the file is broken
    sound: bool  # the repository's file too


def check(root: str | None) -> Generator[Finding, None, CheckedSettings]:
    settings = yield from _file(settings_file(), Settings)
    if not os.path.exists(settings_file()):
        yield Finding("ok", f"the defaults, since there is no {shown(settings_file())}")
    project = (yield from _file(os.path.join(root, PROJECT_FILE), Project)) if root else Project()
    if settings:
        yield from _named_things(settings)
    return CheckedSettings(settings, bool(settings and project))


def edit(path: str = "") -> str:
    return f"${{EDITOR:-vi}} {shlex.quote(path or settings_file())}"


def _file(path: str, kind: type[S]) -> Generator[Finding, None, S | None]:
    try:
        value = SettingsFile(path, kind).value
    except SettingsError as error:
        yield Finding("fail", str(error), edit(path))
        return None
    if os.path.isfile(path):
        yield Finding("ok", shown(path))
        values = nest(load(Path(path).read_bytes(), path), kind)
        ignored = dict(ignored_keys(values, kind))
        for key, near in ignored.items():
            if near:
                yield Finding("warn", f"{key} is ignored; did you mean {near}?", edit(path))
        if others := [key for key, near in ignored.items() if not near]:
            yield Finding("warn", f"ignored, which is right if they are for coc.nvim: {some(others, _LISTED)}")
        if kind is Project and (barred := [key for key in values if key not in Project.__struct_fields__]):
            yield Finding("warn", f"ignored, since a repository cannot set them: {some(barred, _LISTED)}", edit(path))
    return value


def _named_things(settings: Settings) -> Iterator[Finding]:
    variables, files = references(settings)
    for name in sorted(variables - os.environ.keys()):
        yield Finding(
            "warn", f"the credential ${{{name}}} is not set here", f"export {name}=..., or use ${{file:PATH}}"
        )
    for path in sorted(files):
        if not os.access(path, os.R_OK):
            yield Finding("fail", f"the credential file {shown(path)} cannot be read", edit())
    for name, folder in settings.notes.vaults.items():
        if os.path.isabs(path := os.path.expanduser(folder)) and not os.path.isdir(path):
            yield Finding("fail", f"notes.vaults.{name}: there is no folder {folder}", edit())
    if settings.mcp.allowed_tools == ():
        yield Finding("warn", "mcp.allowedTools is empty, so agents get no tools", edit())
