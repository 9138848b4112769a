"""The ways to write a target."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskmate.base.errors import BadInput

_LIMIT = 5000
_PART_LIMIT = 32
_HEADER_TAIL = re.compile(r"(?: rev=[0-9a-f]{8})?(?: \[(?:unsaved|conflict)\])?:?\Z")
_SUFFIX = re.compile(r":(?P<first>\d{1,12})(?:-(?P<last>\d{1,12})|:(?P<column>\d{1,12})|#(?P<word>#?[^#]+))?\Z")
_ANCHOR = re.compile(r"#L(?P<first>\d{1,12})(?:-L?(?P<last>\d{1,12}))?\Z")
# Each language's own way to qualify a name will do: `a.b`, `a::b`, `a:b`, `a->b`, `a\b`, and in a file `a#b`.
_SEPARATOR = re.compile(r"\.|::|->|(?<=\w)[:#\\](?=[^\W\d])")
_RECEIVER = re.compile(r"\(\*?(\w+)\)(?=\.)")  # `(*Till).Total`, as Go's tools print a method
_PARAMETERS = re.compile(r"(?<=[\w$])\([\w$\s.,<>?\[\]]*\)\Z")
_NAME = re.compile(r"#?[\w$]+(?:(?:\.#?|::|:(?!\d))[\w$]+)*[?!=]?")


class Spelling(NamedTuple):
    """Numbers are as typed: 1-based, and `last` is included."""

    path: str
    first: int | None = None
    last: int | None = None
    column: int | None = None
    name: str | None = None
    anchor: str | None = None  # the lines were written as `#L10`, which may also be a name


def spellings(target: str) -> Iterator[Spelling]:
    """Each way to read a target as a file and a part of it. Both may hold `:` or `#`, so there are several."""
    if not target.strip() or len(target) > _LIMIT:
        raise BadInput(f"a target is 1 to {_LIMIT} characters, such as Till.total, shop.py or shop.py:120-160")
    yield Spelling(target)
    text = _HEADER_TAIL.sub("", target.strip())
    if text != target:
        yield Spelling(text)
    if found := _SUFFIX.search(text) or _ANCHOR.search(text):
        parts = found.groupdict()
        first, last, column = (int(parts[key]) if parts.get(key) else None for key in ("first", "last", "column"))
        anchor = found[0][1:] if found.re is _ANCHOR else None
        yield Spelling(text[: found.start()], first, last, column, parts.get("word"), anchor)
    named = target.strip() if target.strip() == text + ":" else text  # a heading may end in a colon
    marks = [mark.start() for mark in re.finditer("#", named)][:_PART_LIMIT]
    yield from (Spelling(named[:at], name=named[at + 1 :]) for at in reversed(marks) if 0 < at < len(named) - 1)
    path, _, name = text.partition("::")
    if path and name:
        yield Spelling(path, name=name)


def split_overload(target: str) -> tuple[str, str]:
    """`Till.add(List<Coin>, int)` is `Till.add` and `(List,int)`. The second is empty if there is no such end."""
    if not (found := _PARAMETERS.search(target[-_LIMIT:].rstrip())):
        return target, ""
    types, more = "".join(found[0].split()), 1
    while more:
        types, more = re.subn("<[^<>]*>", "", types)
    return target.rstrip().removesuffix(found[0]), types


def name_parts(name: str) -> tuple[str, ...]:
    name = _RECEIVER.sub(r"\1", name)
    parts = tuple(_SEPARATOR.split(name.strip().removeprefix("\\").removesuffix(":").removesuffix("()")))
    if len(parts) > _PART_LIMIT:
        raise BadInput(f"a name has at most {_PART_LIMIT} parts, and this one has {len(parts)}")
    return parts


def is_name(target: str) -> bool:
    return bool(_NAME.fullmatch(_RECEIVER.sub(r"\1", target).strip().removesuffix("()")))
