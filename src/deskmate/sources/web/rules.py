"""What `fetch.hosts` allows for one URL, and which headers go with it."""

import base64
import contextlib
import re
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from deskmate.base.errors import BadInput, Denied, SettingsError
from deskmate.settings.credentials import REFERENCE, expand
from deskmate.settings.model import FetchHost
from deskmate.settings.redaction import Redactor

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# These would send the request to another host, split it, or change its method behind the policy's back.
_RESERVED = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|te|expect|accept-encoding|proxy-.*"
    r"|x-forwarded-host|x-(http-)?method(-override)?"
)
_SENSITIVE = re.compile(r"auth|token|key|secret|cookie|pass|session|credential|signature", re.IGNORECASE)


class HostRules:
    """The settings, as they apply to one caller."""

    def __init__(self, hosts: Mapping[str, FetchHost], env: Mapping[str, str]) -> None:
        self._env = env
        self._entries = {_parse_key(key): entry for key, entry in hosts.items()}
        secrets = [secret for entry in hosts.values() for secret in self._secrets(entry)]
        self.redact = Redactor(secrets)
        names = [found[2] for found in REFERENCE.finditer(repr(hosts))]
        # Callers that agree on this can fetch the same things.
        self.identity = repr((hosts, secrets, [env.get(name) for name in names]))

    def entry(self, host: str, port: int) -> FetchHost:
        """An entry with the port wins over one without."""
        return self._entries.get((host, port)) or self._entries.get((host, None)) or FetchHost()

    def headers(self, host: str, port: int, *, method: str, secure: bool) -> dict[str, str]:
        """The configured headers for a request, if it may be made."""
        entry = self.entry(host, port)
        if method not in ("GET", "HEAD", *(name.upper() for name in entry.methods)):
            raise Denied(f'{method} is not allowed for {host}:{port}; the user can add it to "methods" in fetch.hosts')
        if entry.headers and not secure and not entry.private:
            raise Denied(f"fetch.hosts has headers for {host}, which are not sent unencrypted; use https")
        headers = {name.lower(): expand(value, self._env)[0].strip() for name, value in entry.headers.items()}
        for name, value in headers.items():
            if not _TOKEN.fullmatch(name) or _CONTROL.search(value):
                raise SettingsError(f"fetch.hosts: the header {name} for {host} holds a character that HTTP forbids")
        return headers

    def _secrets(self, entry: FetchHost) -> Iterator[str]:
        for name, template in entry.headers.items():
            for reference in REFERENCE.finditer(template):
                with contextlib.suppress(SettingsError):  # it is reported when that host is asked
                    yield expand(reference[0], self._env)[0].strip()
            if _SENSITIVE.search(name):
                with contextlib.suppress(SettingsError):
                    yield from _parts(name, expand(template, self._env)[0].strip())


def given_headers(headers: Mapping[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _TOKEN.fullmatch(name) or _CONTROL.search(value):
            raise BadInput(f"the header {name[:50]!r} holds a line break or another character that HTTP forbids")
        if _RESERVED.fullmatch(name.lower().replace("_", "-")):
            raise BadInput(f"the header {name} cannot be set")
    return {name.lower(): value.strip() for name, value in headers.items()}


def plain_host(host: str) -> str:
    return host.lower().removesuffix(".")


def _parts(name: str, value: str) -> Iterator[str]:
    """What is secret in a header: not the word `Bearer`, but the password inside `Basic`, and each cookie."""
    scheme, _, rest = value.partition(" ")
    yield rest.strip() if rest and name.lower().endswith("authorization") else value
    if name.lower() == "cookie":
        yield from re.findall(r"=([^;]{8,})", value)
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(rest).decode().partition(":")
            yield password or user


def _parse_key(key: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{key}")
        if parts.hostname and not parts.path and "*" not in key:
            return plain_host(parts.hostname).encode("idna").decode(), parts.port
    except ValueError:
        pass
    raise SettingsError(f'fetch.hosts: "{key}" must be one host or host:port, with no scheme, path or wildcard')
