"""From a `mysql://` URL to the options of a connection."""

import os
import ssl
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_to_bytes, urlsplit

from deskmate.base.errors import SettingsError

_PARAMETERS = ("password", "socket", "unix-socket", "charset", "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key")
_TLS_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")


def connection_options(url: str) -> dict[str, Any]:
    """`charset` is accepted and not used: the server converts all text to UTF-8 for us."""
    try:
        parts = urlsplit(url, allow_fragments=False)
        port = parts.port
    except ValueError:  # its text may quote the password
        raise SettingsError("sql.databases: the URL is malformed; percent-encode any special character") from None
    given = {name.lower().replace("_", "-"): value for name, value in parse_qsl(parts.query)}
    if unknown := sorted(given.keys() - _PARAMETERS):  # it may be a demand for encryption
        raise SettingsError(f"sql.databases: a MySQL URL takes no {unknown[0][:40]}, only {', '.join(_PARAMETERS)}")
    password = given.get("password", os.environ.get("MYSQL_PWD", "")).encode()
    return {
        "host": parts.hostname,
        "port": port,
        "unix_socket": given.get("socket") or given.get("unix-socket"),
        "user": unquote(parts.username or ""),
        "password": unquote_to_bytes(parts.password or "") or password,
        "database": unquote(parts.path[1:]) or None,
        **_tls_options(given),
    }


def _tls_options(given: dict[str, str]) -> dict[str, Any]:
    """As the `mysql` client reads them."""
    implied = "VERIFY_CA" if "ssl-ca" in given else "REQUIRED" if "ssl-cert" in given else "PREFERRED"
    mode = given.get("ssl-mode", implied).upper()
    if mode not in _TLS_MODES:
        raise SettingsError(f"sql.databases: ssl-mode is one of {', '.join(_TLS_MODES)}")
    if mode in ("DISABLED", "PREFERRED"):
        return {"ssl_disabled": mode == "DISABLED"}
    for name in ("ssl-ca", "ssl-cert", "ssl-key"):
        if name in given and not os.path.isfile(given[name]):
            raise SettingsError(f"sql.databases: {name} names no file; give its absolute path")
    context = ssl.create_default_context(cafile=given.get("ssl-ca"))
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the certificates that MySQL makes for itself would fail
    context.check_hostname = mode == "VERIFY_IDENTITY"
    context.verify_mode = ssl.CERT_NONE if mode == "REQUIRED" else ssl.CERT_REQUIRED
    if "ssl-cert" in given:
        context.load_cert_chain(given["ssl-cert"], given.get("ssl-key"))
    return {"ssl": context}
