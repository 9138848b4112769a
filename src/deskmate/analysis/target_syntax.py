"""The ways to write a target."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskmate.base.errors import BadInput

_LIMIT = 5000
_HEADER_TAIL = re.compile(r"(?: rev=[0-9a-f]{8})?(?: \[(?:unsaved|conflict)\])?:?\Z")
_SUFFIX = re.compile(r":(?P<first>\d{1,12})(?:-(?P<last>\d{1,12})|:(?P<column>\d{1,12})|#(?P<word>[^#]+))?\Z")
_ANCHOR = re.compile(r"#L(?P<first>\d{1,12})(?:-L?(?P<last>\d{1,12}))?\Z")
_NAME = re.compile(r"[\w$]+(?:(?:\.|::)[\w$]+)*")


class Spelling(NamedTuple):
    """Numbers are as typed: 1-based, and `last` is included."""

    path: str
    first: int | None = None
    last: int | None = None
    column: int | None = None
    name: str | None = None


def spellings(target: str) -> Iterator[Spelling]:
    """Each way to read a target as a file and a part of it. A file's name may hold `:` or `#`, so there are several."""
    if not target.strip() or len(target) > _LIMIT:
        raise BadInput(f"a target is 1 to {_LIMIT} characters, such as Till.total, shop.py or shop.py:120-160")
    yield Spelling(target)
    text = _HEADER_TAIL.sub("", target.strip())
    if text != target:
        yield Spelling(text)
    if found := _SUFFIX.search(text) or _ANCHOR.search(text):
        parts = found.groupdict()
        first, last, column = (int(parts[key]) if parts.get(key) else None for key in ("first", "last", "column"))
        yield Spelling(text[: found.start()], first, last, column, parts.get("word"))
        return
    for separator in ("#", "::"):
        path, _, name = text.rpartition(separator) if separator == "#" else text.partition(separator)
        if path and name:
            yield Spelling(path, name=name)


def name_parts(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"\.|::", name.strip().removesuffix("()")))


def is_name(target: str) -> bool:
    return bool(_NAME.fullmatch(target.strip().removesuffix("()")))
