"""The members between a pair of braces: a JSON object's, or a TOML inline table's."""

import difflib
import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from deskmate.setup.formats.syntax import Key, line_ending


class Member(NamedTuple):
    """Where one key and its value are in the text."""

    key: Key
    start: int
    value: int
    end: int
    comma: int | None


class Block(NamedTuple):
    """The members between two braces."""

    members: list[Member]
    close: int
    first_break: int | None  # the first line end before any member, outside comments


class Braces(ABC):
    """Each method takes the offset of an opening brace."""

    tokens: re.Pattern[str]  # with the groups `space` and `comment`
    separator: str
    spreads: bool  # whether an empty block is opened up, to give a member lines of its own

    @abstractmethod
    def key_of(self, written: str) -> Key: ...

    @abstractmethod
    def member(self, key: Key, value: Any, step: str | None) -> str:
        """On one line, or on several that are indented by `step`."""

    @abstractmethod
    def value(self, value: Any) -> str: ...

    @abstractmethod
    def item_of(self, written: str) -> Any: ...

    def replace(self, text: str, place: range, value: Any) -> str:
        """Put a value in the place of another. A list with comments is changed item by item, so that they stay."""
        old = text[place.start : place.stop]
        commented = any(token["comment"] for token in self.tokens.finditer(old))
        new = self._changed_list(old, value) if commented and isinstance(value, list) else self.value(value)
        return text[: place.start] + new + text[place.stop :]

    def _changed_list(self, old: str, values: list[Any]) -> str:
        tokens = list(self.tokens.finditer(old))[1:-1]
        marks = [token for token in tokens if not token["space"] and not token["comment"]]
        items = [token for token in marks if token[0] != ","]
        if not old.startswith("[") or any(item[0][0] not in "\"'" for item in items):
            raise ValueError("a value with comments is not a list of strings")
        if not items:
            return "[" + ", ".join(map(self.value, values)) + old[1:]
        written = self._successors([item[0] for item in items], values)
        last = max((index for index, words in enumerate(written) if words), default=-1)
        result, index = "[", 0
        for token in tokens:
            if token in items:
                comma = "," if written[index] and (index < last or marks[-1][0] == ",") else ""
                result += ", ".join(written[index]) + comma if written[index] else "\0"
                index += 1
            elif token[0] != ",":
                result += token[0]
        # Where an item went, so does its line if that is empty now, or else the space beside it.
        result = re.sub(r"(?m)^[ \t]*\x00[ \t\x00]*\r?\n|\x00[ \t]+(?=[^\s\x00])|[ \t]*\x00", "", result)
        return result + "]"

    def _successors(self, items: list[str], values: list[Any]) -> list[list[str]]:
        """For each item as written, those that stand in its place in the new list."""
        written: list[list[str]] = [[] for _ in items]
        matcher = difflib.SequenceMatcher(None, list(map(self.item_of, items)), values, autojunk=False)
        for kind, start, end, first, last in matcher.get_opcodes():
            for offset, value in enumerate(values[first:last]):
                index = max(min(start + offset, end - 1), 0)
                written[index].append(items[index] if kind == "equal" else self.value(value))
        return written

    def scan(self, text: str, opening: int) -> Block:
        members: list[Member] = []
        key: Key = ()
        depth, start, value, end, first_break = 0, 0, 0, 0, None
        for token in self.tokens.finditer(text, opening + 1):
            word, at = token[0], token.start()
            if token["space"] or token["comment"]:
                if token["space"] and not start and not members and first_break is None:
                    found = re.search("[\r\n]", word)
                    first_break = at + found.start() if found else None
            elif not depth and word in (",", "}"):
                if start:
                    members.append(Member(key, start, value, end, at if word == "," else None))
                if word == "}":
                    return Block(members, at, first_break)
                key, start, value = (), 0, 0
            elif not key and word == self.separator:
                key = self.key_of(text[start:end])
            else:
                start, value, end = start or at, value or (at if key else 0), token.end()
                depth += (word in ("{", "[")) - (word in ("}", "]"))
        raise ValueError("a brace is not closed")

    def put_inside(self, text: str, opening: int, key: Key, value: Any) -> str:
        """A new member goes first, where no line of the user's needs a comma for it."""
        block = self.scan(text, opening)
        for member in reversed(block.members):
            if member.key == key:
                return self.replace(text, range(member.value, member.end), value)
            if member.key == key[: len(member.key)]:
                return self.put_inside(text, member.value, key[len(member.key) :], value)
        ending, outer = line_ending(text), indent_at(text, opening)
        if block.members and block.first_break is None:
            at, new = block.members[0].start, self.member(key, value, None) + ", "
        elif not self.spreads:
            at, new = opening + 1, self.member(key, value, None)
            if block.members:
                new += ","
        else:
            indent = indent_at(text, block.members[0].start) if block.members else outer + _step(text)
            new = ("\n" + self.member(key, value, _step(text))).replace("\n", ending + indent)
            at = block.close if block.first_break is None else block.first_break
            new += "," if block.members else ending + outer if block.first_break is None else ""
        return text[:at] + new + text[at:]

    def drop_inside(self, text: str, opening: int, key: Key) -> str:
        members = self.scan(text, opening).members
        for index, member in reversed(list(enumerate(members))):
            if member.key[: len(key)] == key:
                return self.drop_inside(cut_member(text, members, index), opening, key)
            if member.key == key[: len(member.key)] and text[member.value] == "{":
                shorter = self.drop_inside(text, member.value, key[len(member.key) :])
                if shorter != text and re.compile(r"\{\s*\}").match(shorter, member.value):
                    return cut_member(text, members, index)
                return shorter
        return text


def cut_member(text: str, members: list[Member], index: int) -> str:
    member = members[index]
    head, tail = text[: member.start], text[member.end if member.comma is None else member.comma + 1 :]
    if member.comma is not None or not index:
        tail = tail.lstrip(" \t")
    if tail[:1] in ("\r", "\n") or (index and member.comma is None):
        head = head.rstrip(" \t")
    if tail[:1] in ("\r", "\n"):
        head = head.removesuffix("\n").removesuffix("\r")
    if index and member.comma is None and (comma := members[index - 1].comma):
        head = head[:comma] + head[comma + 1 :]
    return head + tail


def indent_at(text: str, offset: int) -> str:
    line = text[max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = re.search(r'[\r\n]([ \t]+)"', text)
    return found[1] if found else "  "
