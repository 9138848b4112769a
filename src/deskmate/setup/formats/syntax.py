"""What every format offers, and the changes that are made from it."""

import copy
import re
from typing import Any, Protocol

Key = tuple[str, ...]


class Syntax(Protocol):
    """Reads a file, and puts or drops one key in its text."""

    @property
    def name(self) -> str: ...

    def read(self, text: str) -> dict[str, Any]:
        """Raises `ValueError` for a broken file. The other methods need one that is not."""

    def put(self, text: str, key: Key, value: Any) -> str: ...

    def drop(self, text: str, key: Key) -> str:
        """Also removes the parents that this leaves empty."""


def line_ending(text: str) -> str:
    found = re.search(r"\r\n|\n|\r", text)
    return found[0] if found else "\n"


def look_up(values: Any, key: Key) -> Any:
    for name in key:
        values = values.get(name) if isinstance(values, dict) else None
    return values


def merge(syntax: Syntax, text: str, key: Key, value: Any) -> str:
    """Set a key. A map is merged into the one that is there. The result is read back, to see that it is right."""
    expected = syntax.read(text)
    parent = expected
    for depth, name in enumerate(key[:-1], 1):
        parent = parent.setdefault(name, {})
        if not isinstance(parent, dict):
            raise ValueError(f"{'.'.join(key[:depth])} is not a map")
    old = parent.get(key[-1])
    if isinstance(value, dict) and isinstance(old, dict):
        for name, item in value.items():
            text = merge(syntax, text, (*key, name), item)
        return text
    if old == value:
        return text
    parent[key[-1]] = copy.deepcopy(value)
    text = syntax.put(text, key, value)
    if syntax.read(text) != expected:
        raise ValueError(f"{'.'.join(key)} cannot be set without disturbing the rest")
    return text


def remove(syntax: Syntax, text: str, key: Key) -> str:
    before = syntax.read(text)
    if look_up(before, key) is None:
        return text
    text = syntax.drop(text, key)
    after = syntax.read(text)
    if look_up(after, key) is not None or _without(before, key) != _without(after, key):
        raise ValueError(f"{'.'.join(key)} cannot be removed without disturbing the rest")
    return text


def _without(values: dict[str, Any], key: Key) -> dict[str, Any]:
    inner = _without(values.get(key[0], {}), key[1:]) if key[1:] else {}
    return {name: item for name, item in values.items() if name != key[0]} | ({key[0]: inner} if inner else {})
