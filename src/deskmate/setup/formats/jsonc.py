"""JSON with comments and trailing commas."""

import json
import re
from typing import Any

import pyjson5

from deskmate.settings.parse import load
from deskmate.setup.formats.braces import Braces
from deskmate.setup.formats.syntax import Key, line_ending

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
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
