"""From an entry of `sql.databases` to where the database is."""

import os
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from deskmate.base.errors import Ambiguous, SettingsError
from deskmate.settings.credentials import REFERENCE, expand

_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")
_MYSQL = re.compile(r"(?:mysql2?|mariadb)(?:\+\w+)?://")
_SQLITE = re.compile(r"sqlite3?(?:\+\w+)?://")


class DatabaseServer(NamedTuple):
    """A server's URL, and the credentials to keep out of answers."""

    engine: Literal["postgresql", "mysql"]
    url: str
    secrets: list[str]


def locate(template: str, env: Mapping[str, str], root: str) -> DatabaseServer | str:
    """A server, or the path of an SQLite file."""
    url = REFERENCE.sub(lambda found: _filled(found, env), template).strip()
    if scheme := _SQLITE.match(url):
        return _file(url[scheme.end() :], root)
    if not (scheme := _POSTGRES.match(url) or _MYSQL.match(url)):
        raise SettingsError("sql.databases: a URL must start with sqlite:///, postgresql://, mysql:// or mariadb://")
    rest = url[scheme.end() :]
    login = rest.partition("?")[0].rpartition("@")[0] if "@" in rest.partition("?")[0] else ""
    if "@" in login or "/" in login or (not login and re.match(r"[^/?]*:[^/]*\?[^=]*@", rest)):
        # Part of the password would be taken for the host, and be shown in an error.
        raise SettingsError("sql.databases: percent-encode each @, / and ? in the URL's password")
    passwords = [login.partition(":")[2], *re.findall(r"[?&](?:ssl)?password=([^&]*)", rest)]
    secrets = [*map(unquote, passwords), env.get("PGPASSWORD", ""), env.get("MYSQL_PWD", "")]
    engine: Literal["postgresql", "mysql"] = "mysql" if scheme.re is _MYSQL else "postgresql"
    return DatabaseServer(engine, f"{engine}://{rest}", secrets)


def _filled(reference: re.Match[str], env: Mapping[str, str]) -> str:
    """A password may hold any character, and stays a password."""
    value, before = expand(reference[0], env)[0], reference.string[: reference.start()]
    is_password = before.endswith("password=") or (
        before.endswith(":") and reference.string[reference.end() :][:1] == "@"
    )
    return quote(value, safe="") if is_password else value


def _file(rest: str, root: str) -> str:
    """After `sqlite:///`, some tools read a path from the project and others from `/`. We take the one that exists."""
    readings = [rest] if rest.startswith("//") else [rest.removeprefix("/"), rest]
    readings += [unquote(reading.partition("?")[0]) for reading in readings]
    paths = [os.path.normpath(os.path.join(root, os.path.expanduser(re.sub("^/+", "/", text)))) for text in readings]
    found = list(dict.fromkeys(filter(os.path.isfile, paths)))
    if len(found) > 1:
        raise Ambiguous(f"sql.databases: the URL may mean {' or '.join(found)}; write sqlite://// and the whole path")
    return (found or paths)[0]
