"""Bytes to text."""

import codecs
import contextlib
import re
from typing import NamedTuple

# Short Western text is often mistaken for one of these, and files are rarely saved in them.
_UNLIKELY = (
    *(f"{prefix}8859-{number}" for prefix in ("iso", "iso-") for number in (3, 4, 5, 6, 8, 10, 13, 14, 15, 16)),
    *(f"{prefix}{number}" for prefix in ("cp", "ibm") for number in (437, 720, 737, 775, 850, 852, *range(855, 866))),
    *("cp037", "cp273", "cp424", "cp500", "cp875", "cp1006", "cp1026", "cp1125", "cp1140", "windows-1257", "cp1257"),
    *("macroman", "maciceland", "maclatin2", "macturkish", "macgreek", "hp-roman8", "johab", "windows-1258", "cp1258"),
    *("maccyrillic", "koi8-t", "kz1048", "ptcp154"),
)
# As Python, Ruby and Emacs read it: a comment on the first line, or on the second after another comment or a blank.
_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")


class Decoded(NamedTuple):
    """A text, and how to write it back."""

    text: str
    encoding: str
    bom: bytes


def decode(data: bytes) -> Decoded:
    """A byte order mark wins, then a `coding` line, valid UTF-8 and the library's guess. The mark is not text."""
    declared = _declared(data)
    if declared in ([], ["utf-8"]) and not data.startswith(codecs.BOM_UTF8):
        with contextlib.suppress(UnicodeDecodeError):
            return Decoded(data.decode(), "utf-8", b"")
    from bs4.dammit import EncodingDetector, UnicodeDammit  # a tenth of the server's start, and few projects need it

    unlikely = [name for name in _UNLIKELY if name not in declared]
    result = UnicodeDammit(data, user_encodings=[*declared, "utf-8"], exclude_encodings=unlikely)
    body, _ = EncodingDetector.strip_byte_order_mark(data)
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8", data[: len(data) - len(body)])


def _declared(data: bytes) -> list[str]:
    """The encoding that a `coding` line names, if that line can be read in it."""
    if found := _CODING_LINE.match(data[:1000]):
        with contextlib.suppress(LookupError, UnicodeError):
            name = codecs.lookup(found[1].decode()).name
            return [name] if b"# coding: \\n".decode(name) == "# coding: \\n" else []
    return []
