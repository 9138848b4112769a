"""What a plain request has in common with the others, and its answer."""

import re
from typing import Annotated, Any

from msgspec import Meta

from deskmate.tools.tool import Answer, Arguments

Text = Annotated[str, Meta(min_length=1)]
_PREFIX = re.compile(r"^(?:git|filesystem|shell|knowledge|database)://|^file://(?!/|localhost/)")


class PlainRequest(Arguments, frozen=True, forbid_unknown_fields=False):
    """A script may send fields of its own, such as an id."""


def place(uri: str) -> str:
    """The path or name in a `uri`, which people also write after the type's name, or as `file://./src`."""
    return _PREFIX.sub("", uri)


def reply(data: Any, error: str | None = None) -> Answer:
    return Answer("", structured={"data": data, "error": error}, failed=error is not None)
