"""Each language of the workspace, and trust."""

import re
from collections.abc import Iterator
from typing import Any

from deskmate.base.errors import DeskmateError
from deskmate.doctor.findings import Finding
from deskmate.doctor.server import ServerCheck
from deskmate.doctor.settings import edit
from deskmate.settings.source import Root
from deskmate.settings.trust import Trust
from deskmate.setup.files import shown
from deskmate.text.wording import count


def check(server: ServerCheck, flags: str) -> Iterator[Finding]:
    try:
        report = server.try_languages()
    except (DeskmateError, OSError) as error:
        yield Finding("fail", f"the server did not finish the check: {error}", f"deskmate restart{flags}")
        return
    if report is None:
        yield Finding("note", "not checked, since that takes a working server")
    elif report["problem"]:
        yield Finding("fail", report["problem"], edit())
    elif not report["servers"]:
        yield Finding("note", "no file here is in a language that has a server; reading and searching work")
    else:
        for tried in report["servers"]:
            yield from _outcome(tried, flags)


def trust(root: str, flags: str) -> Iterator[Finding]:
    try:
        granted = Trust(Root(root)).granted
    except OSError as error:
        yield Finding("fail", f"cannot use {error.filename}: {error.strerror}", "export DESKMATE_HOME=FOLDER")
        return
    if granted:
        text = "language servers may run this repository's programs and build steps"
        yield Finding("ok", f"{text}; `deskmate trust --remove{flags}` ends that")
    else:
        yield Finding("ok", f"language servers run nothing from this repository; `deskmate trust{flags}` lets them")


def _outcome(tried: dict[str, Any], flags: str) -> Iterator[Finding]:
    what = ", ".join(f"{language} ({count(number, 'file')})" for language, number in tried["files"].items())
    if tried["error"]:
        cause, fix = _split(tried["error"], flags)
        yield Finding("warn" if tried["minor"] else "fail", f"{what}: {cause}", fix or _choose_another(tried["id"]))
    elif tried["state"] == "starting":
        yield Finding("warn", f"{what}: {tried['id']} has not finished starting", f"deskmate status{flags}")
    else:
        indexing = ", still indexing" if tried["state"] == "indexing" else ""
        yield Finding("ok", f"{what}: {tried['id']} ({shown(tried['command'] or '')}){indexing}")
    if tried.get("untested"):
        yield Finding("note", f"{tried['id']} is untested: nobody has run it with deskmate")
    if environment := tried.get("environment"):
        if environment["found"]:
            yield Finding("ok", environment["text"])
        else:
            yield Finding("note", environment["text"], "python3 -m venv .venv  # or: uv sync")
    for caveat in tried["caveats"]:
        yield Finding("warn", *_split(caveat, flags))


def _split(message: str, flags: str) -> tuple[str, str]:
    """These messages are written for an agent: the cause, then a clause with each command that mends it."""
    found = re.fullmatch(r"(.*); ([^;]*`[^;]*)", message, re.DOTALL)
    commands = re.findall("`([^`]+)`", found[2]) if found else []
    fix = "  # or: ".join(command + (flags if command == "deskmate trust" else "") for command in commands)
    return found[1] if found else message, fix


def _choose_another(ident: str) -> str:
    return f"{edit()}  # languageserver.{ident.removeprefix('languageserver.')}.command"
