"""Helix takes a language's list of servers whole, so each list that we print has to repeat the present one."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from deskmate.base.errors import BadInput
from deskmate.setup.files import folder_from, shown
from deskmate.setup.lines import ManualSetup
from deskmate.text.encoding import decode

_PROGRAMS = ("hx", "helix")
_USUAL = ("python", "typescript", "tsx", "javascript", "jsx", "go", "rust", "c", "cpp", "markdown")
_SERVER = """\
[language-server.deskmate]
command = {program}
args = ["lsp"]

# Where the file already has a table for a language, put only the list in it.
# For any other language, add "deskmate" to the servers that `hx --health LANGUAGE` names.
"""


class HelixSetup(ManualSetup):
    """Prints the user's own lists with deskmate added, and Helix's for the usual languages."""

    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        where, lines = super().by_hand(groups)
        own = _configured()
        for language in dict.fromkeys([*own, *_USUAL]):
            servers = _built_in(language) if own.get(language) is None else own[language]
            if servers is not None:
                names = [each.get("name") if isinstance(each, dict) else each for each in servers]
                listed = _inline(servers if "deskmate" in names else [*servers, "deskmate"])
                lines += f"\n[[language]]\nname = {_inline(language)}\nlanguage-servers = {listed}\n"
        return where, lines


def helix() -> HelixSetup:
    return HelixSetup("Helix", _PROGRAMS, shown(_file()), _SERVER)


def _file() -> Path:
    return folder_from("XDG_CONFIG_HOME", "~/.config") / "helix" / "languages.toml"


def _configured() -> dict[str, list[Any] | None]:
    """The languages in the user's file, each with its list if it has one."""
    try:
        tables = tomllib.loads(decode(_file().read_bytes()).text).get("language", [])
    except FileNotFoundError:
        return {}
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise BadInput(f"{shown(_file())} cannot be read, so your language servers are unknown: {error}") from None
    return {table["name"]: table.get("language-servers") for table in tables if "name" in table}


def _built_in(language: str) -> list[Any] | None:
    """None unless Helix names them. It runs in an empty home, since it makes folders and adds a project's lists."""
    if not (program := next(filter(None, map(shutil.which, _PROGRAMS)), None)):
        return None
    with contextlib.suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryDirectory() as home:
        env = os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), home)
        done = subprocess.run([program, "--health", language], cwd=home, env=env, capture_output=True, timeout=10)
        report = re.sub(r"\x1b\[[\d;]*m", "", done.stdout.decode(errors="replace"))
        if found := re.search(r"(?m)^Configured language servers:( None)?\r?\n((?: .*\n)*)", report):
            names = re.findall(r"(?m)^ +\S (\S+): ", found[2])
            return names if len(names) == found[2].count("\n") else None
    return None


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + " }"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
