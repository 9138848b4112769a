"""TOML. A table may be written under a header, with dotted keys or inline, and each is changed in its own style."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomli  # `tomllib` reads TOML 1.1 only from Python 3.15

from deskmate.setup.formats.braces import Braces
from deskmate.setup.formats.syntax import Key, line_ending

_STRING = r'"""(?:[^\\]|\\.)*?"{3,5}|' + r"'''.*?'{3,5}|" + r'"(?:[^"\\]|\\.)*+"|' + r"'[^']*'"


class TomlStatement(NamedTuple):
    """One header or assignment, and its lines."""

    table: Key
    key: Key  # from the top of the file
    value: range | None  # a header has none
    lines: range  # with the last line's end


class Toml(Braces):
    """Reads and changes a TOML file."""

    name = "TOML"
    tokens = re.compile(rf"(?P<space>\n|[ \t\r]+)|(?P<comment>#[^\n]*)|{_STRING}|\w+|.", re.DOTALL)
    separator = "="
    spreads = False

    def read(self, text: str) -> dict[str, Any]:
        return tomli.loads(text)

    def put(self, text: str, key: Key, value: Any) -> str:
        statements = list(self._statements(text))
        for found in statements:
            if found.value and found.key == key:
                return self.replace(text, found.value, value)
            if found.value and found.key == key[: len(found.key)]:
                return self.put_inside(text, found.value.start, key[len(found.key) :], value)
        ending, parent = line_ending(text), key[:-1]
        if isinstance(value, dict) and len(key) <= 2:
            at = len(text)
            lines = [self.member((name,), item, None) for name, item in value.items()]
            lines.insert(0, f"[{_dotted(key)}]")
            if text:
                lines.insert(0, "")
        elif beside := [s for s in statements if s.key[: len(parent)] == parent and len(s.table) <= len(parent)]:
            at, lines = beside[-1].lines.stop, [self.member(key[len(beside[-1].table) :], value, None)]
        else:
            at, lines = len(text), ["", f"[{_dotted(parent)}]", self.member(key[-1:], value, None)]
        if text[at - 1 : at] not in ("", "\n"):  # the last line has no end
            lines.insert(0, "")
        return text[:at] + ending.join(lines) + ending + text[at:]

    def drop(self, text: str, key: Key) -> str:
        """A table goes with the comments among its lines, and the blank line above it."""
        table_end = 0
        for found in reversed(list(self._statements(text))):
            if found.table[: len(key)] == key:
                table_end = table_end or found.lines.stop
                if not found.value:
                    head = re.sub(r"(?<=\n)\r?\n\Z", "", text[: found.lines.start])
                    text, table_end = head + text[table_end:], 0
            elif found.key[: len(key)] == key:
                text = text[: found.lines.start] + text[found.lines.stop :]
            elif found.value and found.key == key[: len(found.key)]:
                text = self.drop_inside(text, found.value.start, key[len(found.key) :])
        return text

    def key_of(self, written: str) -> Key:
        names, inner = [], tomli.loads(f"{written} = 0")
        while inner:
            [(name, inner)] = inner.items()
            names.append(name)
        return tuple(names)

    def member(self, key: Key, value: Any, step: str | None) -> str:
        return f"{_dotted(key)} = {self.value(value)}"

    def value(self, value: Any) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(self.member((name,), item, None) for name, item in value.items()) + " }"
        return json.dumps(value, ensure_ascii=False)

    def item_of(self, written: str) -> Any:
        return tomli.loads(f"item = {written}")["item"]

    def _statements(self, text: str) -> Iterator[TomlStatement]:
        table: Key = ()
        words: list[re.Match[str]] = []
        start = depth = 0
        for token in self.tokens.finditer(text + "\n"):
            if not token["space"] and not token["comment"]:
                words.append(token)
                depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            elif token[0] == "\n" and not depth:
                lines = range(start, min(token.end(), len(text)))
                if words and words[0][0] == "[":
                    table = self.key_of(text[words[0].start() : words[-1].end()].strip("[]"))
                    yield TomlStatement(table, table, None, lines)
                elif words:
                    equals = [word[0] for word in words].index("=")
                    key = self.key_of(text[start : words[equals].start()])
                    yield TomlStatement(table, table + key, range(words[equals + 1].start(), words[-1].end()), lines)
                words, start = [], token.end()


def _dotted(key: Key) -> str:
    return ".".join(name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name) for name in key)
