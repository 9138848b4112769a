"""File URIs."""

import os
from urllib.parse import quote_from_bytes, unquote_to_bytes

from deskmate.system.paths import URI_SAFE, from_uri, to_uri


def uri_of(path: str) -> str:
    return "file:" + quote_from_bytes(os.fsencode(to_uri(path)), URI_SAFE)


def path_of(uri: str) -> str | None:
    """The path of a file URI. A `#` or `?` that was left unescaped counts as part of the name."""
    if uri.startswith("file:///") and "%" not in uri:  # nearly all, and there can be many
        return from_uri("", uri[len("file://") :])
    scheme, _, rest = uri.partition(":")
    host = ""
    if rest.startswith("//"):
        host, slash, rest = rest[2:].partition("/")
        rest = slash + rest
    if scheme.lower() != "file" or not rest.startswith("/"):
        return None
    host, path = (os.fsdecode(unquote_to_bytes(part)) if "%" in part else part for part in (host, rest))
    return from_uri("" if host == "localhost" else host, path)
