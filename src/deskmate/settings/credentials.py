"""Credentials in settings: `${NAME}` and `${file:PATH}`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from deskmate.base.errors import SettingsError
from deskmate.settings.model import Settings
from deskmate.system.paths import resolved
from deskmate.text.encoding import decode

REFERENCE = re.compile(r"\$\{(file:)?([^}]+)\}")


class References(NamedTuple):
    """The variables and files that some settings name."""

    variables: set[str]
    files: set[str]  # with links resolved


def references(settings: Settings) -> References:
    """Where the credentials for hosts and databases are kept."""
    headers = [value for host in settings.fetch.hosts.values() for value in host.headers.values()]
    found = [match for text in (*headers, *settings.sql.databases.values()) for match in REFERENCE.finditer(text)]
    return References(
        {match[2] for match in found if not match[1]},
        {resolved(os.path.expanduser(match[2])) for match in found if match[1]},
    )


def expand(template: str, env: Mapping[str, str]) -> tuple[str, list[str]]:
    """The text with its references filled in, and the secret values that went in, so that they can be redacted."""
    secrets = []

    def fill(found: re.Match[str]) -> str:
        try:
            value = decode(Path(found[2]).expanduser().read_bytes()).text.strip() if found[1] else env[found[2]]
        except KeyError:
            raise SettingsError(
                f"{found[0]} is not set in the client's environment; some clients strip it, so try ${{file:PATH}}"
            ) from None
        except OSError as error:
            raise SettingsError(f"{found[0]}: {error.strerror}") from None
        secrets.append(value)
        return value

    return REFERENCE.sub(fill, template), secrets
