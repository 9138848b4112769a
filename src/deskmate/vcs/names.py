"""File names in git's quoting, which answers also use for a name that cannot stand on a line as it is."""

import codecs
import os
import re
from collections.abc import Iterable

_LETTERS = {"\a": "a", "\b": "b", "\t": "t", "\n": "n", "\v": "v", "\f": "f", "\r": "r", '"': '"', "\\": "\\"}
_SPECIAL = re.compile(r'[\x00-\x1f\x7f"\\]')
_NOT_UNICODE = re.compile("[\udc80-\udcff]")
_UNPRINTABLE = re.compile('[\x00-\x08\x0a-\x1f\x7f\udc80-\udcff]|^[\\s"]|\\s$')
QUOTED = re.compile(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"')


def quoted(name: str) -> str:
    """As git writes it in a patch, with `core.quotePath` off."""
    escaped = _SPECIAL.sub(lambda found: "\\" + _LETTERS.get(found[0], f"{ord(found[0]):03o}"), name)
    return name if escaped == name else f'"{escaped}"'


def printable(name: str) -> str:
    if not _UNPRINTABLE.search(name):
        return name
    text = quoted(name) if _SPECIAL.search(name) else f'"{name}"'
    return _NOT_UNICODE.sub(lambda found: f"\\{ord(found[0]) & 0xFF:03o}", text)


def unquoted(text: str) -> str:
    if not QUOTED.fullmatch(text):
        return text
    return os.fsdecode(codecs.decode(os.fsencode(text[1:-1]), "unicode_escape").encode("latin-1"))


def fields(output: bytes) -> list[str]:
    """The records of a command run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def null_separated(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)
