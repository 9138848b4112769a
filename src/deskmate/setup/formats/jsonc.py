"""JSON with comments and trailing commas."""

import json
import re
from collections.abc import Callable
from typing import Any

import pyjson5

from deskmate.settings.parse import load
from deskmate.setup.formats.braces import Braces, Member, cut_member, indent_at
from deskmate.setup.formats.syntax import Key, line_ending, look_up, merge, remove

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_COMMENT_TO_LINE_END = re.compile(r"[ \t]*//[^\r\n]*")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_EXTRAS = re.compile(rf"{_STRING}|(?P<extra>{_COMMENT}|,(?=(?>\s|{_COMMENT})*+[]}}]))", re.DOTALL)


class Jsonc(Braces):
    """Changes a member of a JSON file, and keeps the rest as written."""

    name = "JSON"
    tokens = re.compile(rf"(?P<space>\s+)|(?P<comment>{_COMMENT})|{_STRING}|'(?:[^'\\]|\\.)*+'|\w+|.", re.DOTALL)
    separator = ":"
    spreads = True

    def read(self, text: str) -> dict[str, Any]:
        """As strictly as clients do, since an entry in a file that they cannot read would not help."""
        plain = _EXTRAS.sub(lambda found: re.sub(".", " ", found[0]) if found["extra"] else found[0], text)
        values = json.loads(plain) if plain.strip() else {}
        if not isinstance(values, dict):
            raise ValueError("it does not hold one object")
        return values

    def put(self, text: str, key: Key, value: Any) -> str:
        if self._opening(text) is None:
            ending = line_ending(text)
            if text[-1:] not in ("", "\r", "\n"):
                text += ending
            text += "{}" + ending
        return self.put_inside(text, self._opening(text) or 0, key, value)

    def drop(self, text: str, key: Key) -> str:
        return self.drop_inside(text, self._opening(text) or 0, key)

    def put_items(self, text: str, key: Key, wanted: list[Any], is_ours: Callable[[Any], bool]) -> str:
        """Make these our items in a list. The others stay as written, and a list that this empties is removed."""
        items = look_up(self.read(text), key)
        if items is None:
            return merge(self, text, key, wanted) if wanted else text
        if not isinstance(items, list):
            raise ValueError(f"{'.'.join(key)} is not a list")
        stale = [index for index, item in enumerate(items) if is_ours(item) and item not in wanted]
        new = [item for item in wanted if item not in items]
        if stale and len(stale) == len(items) and not wanted:
            return remove(self, text, key)
        opening = self._opening(text) or 0
        for name in key:
            opening = [member for member in self.scan(text, opening).members if member.key == (name,)][-1].value
        for item in new:
            text = self._append(text, opening, self.value(item))
        for index in reversed(stale):
            text = cut_member(text, self._items(text, opening), index)
        if look_up(self.read(text), key) != [item for index, item in enumerate(items) if index not in stale] + new:
            raise ValueError(f"{'.'.join(key)} cannot be changed without disturbing the rest")
        return text

    def _append(self, text: str, opening: int, written: str) -> str:
        """At the end, since Codex knows the hooks that it trusts by their places in the list."""
        if not (items := self._items(text, opening)):
            return text[: opening + 1] + written + text[opening + 1 :]
        last = items[-1]
        end = last.end if last.comma is None else last.comma + 1
        gap = " "
        if re.search("[\r\n]", text[opening : items[0].start]):
            gap = line_ending(text) + indent_at(text, last.start)
            if comment := _COMMENT_TO_LINE_END.match(text, end):
                end = comment.end()
        if last.comma is None:
            return f"{text[: last.end]},{text[last.end : end]}{gap}{written}{text[end:]}"
        return f"{text[:end]}{gap}{written},{text[end:]}"

    def _items(self, text: str, opening: int) -> list[Member]:
        items: list[Member] = []
        depth, start, end = 0, 0, 0
        for token in self.tokens.finditer(text, opening + 1):
            word = token[0]
            if not depth and word in (",", "]"):
                if start:
                    items.append(Member((), start, start, end, token.start() if word == "," else None))
                if word == "]":
                    break
                start = 0
            elif not token["space"] and not token["comment"]:
                start, end = start or token.start(), token.end()
                depth += (word in ("{", "[")) - (word in ("}", "]"))
        return items

    def key_of(self, written: str) -> Key:
        return (json.loads(written),)

    def member(self, key: Key, value: Any, step: str | None) -> str:
        if key[1:]:
            return self.member(key[:-1], {key[-1]: value}, step)
        if step is None or not isinstance(value, dict):
            return f"{self.value(key[0])}: {self.value(value)}"
        inner = ",\n".join(self.member((name,), item, step) for name, item in value.items())
        return f"{self.value(key[0])}: {{\n{inner}".replace("\n", "\n" + step) + "\n}"

    def value(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def item_of(self, written: str) -> Any:
        return pyjson5.decode(written)

    def _opening(self, text: str) -> int | None:
        return next((token.start() for token in self.tokens.finditer(text) if token[0] == "{"), None)


class OwnSettings(Jsonc):
    """Our settings file, read as the server reads it."""

    def read(self, text: str) -> dict[str, Any]:
        return load(text.encode(), "it")

    def key_of(self, written: str) -> Key:
        return tuple(pyjson5.decode(f"{{{written}: 0}}"))
