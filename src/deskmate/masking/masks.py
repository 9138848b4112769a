"""Finding the secrets in a text, and putting masks in their place."""

import hashlib
import re
import string
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from deskmate.masking import private_keys, tokens

MASK = re.compile(r"\[masked:[0-9a-f]{8}\**\]?")
SHORT_MASK = "▒"  # repeated, for a key's last line if the other form does not fit
FILE_PATTERN = f"{tokens.FILE_PATTERN}|{private_keys.FILE_PATTERN}"

_SHORTEST = 20
_LONGEST = 20_000  # a longer run is encoded data, such as an image
_MARGIN = 8192  # holds the rest of any token or one-line key that a cut goes through
_REMEMBERED = 50_000
_DIGITS = frozenset(string.digits)
_ALPHABET = (string.ascii_letters + string.digits + "_-+/.=").encode()
_CLASSES = bytes(ord("a") if byte in _ALPHABET else ord(" ") for byte in range(256))
_LONG_RUN = re.compile(b"a" * _SHORTEST + b"a*")

# The lines of the keys that this process has read. Without its block, nothing else tells such a line from other data.
_known_lines: dict[str, None] = {}


def find_secrets(text: str) -> list[tuple[int, int]]:
    """The spans of the secrets that the text itself shows to be such, in order."""
    return _find(text, ())


def remember_keys(text: str) -> None:
    """From now on, mask each line of this text's private keys wherever it appears."""
    for start, end in private_keys.key_lines(text):
        if end - start >= _SHORTEST:
            _known_lines[text[start:end]] = None
    if len(_known_lines) > 2 * _REMEMBERED:
        for line in list(_known_lines)[:-_REMEMBERED]:
            _known_lines.pop(line, None)


def mask(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    return with_masks(text, _find(text, _known_lines))


def masked_slice(text: str, start: int, end: int) -> str:
    """`text[start:end]`, with no part of a secret that the cuts go through."""
    before = min(start, _MARGIN)
    return mask(text[start - before : end + _MARGIN])[before : before + end - start]


def may_hold_secret(encoded: bytes) -> bool:
    """A quick look at a whole JSON message, which spares walking nearly all of them."""
    text = encoded.decode("latin-1")
    return private_keys.mentions_key(text) or "Q~" in text or bool(_find(text, _known_lines))


def mask_json(value: Any) -> Any:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {mask_json(key): mask_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return value


def with_masks(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, done = list[str](), 0
    for start, end in spans:
        pieces += (text[done:start], mask_of(text[start:end]))
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def mask_of(secret: str) -> str:
    """The digest tells two secrets apart, so that an edit can name one and a diff shows that one changed."""
    if len(secret) < _SHORTEST:
        return SHORT_MASK * len(secret)
    digest = hashlib.blake2s(secret.encode(), digest_size=4).hexdigest()
    return f"[masked:{digest}".ljust(len(secret) - 1, "*") + "]"


def _find(text: str, known: Collection[str]) -> list[tuple[int, int]]:
    spans = [*private_keys.key_lines(text), *tokens.entra_secrets(text)]
    for start, end in _long_runs(text):
        run = text[start:end]
        if run.islower() and _DIGITS.isdisjoint(run):  # a name or a path, as most are
            continue
        if tokens.may_hold_token(text, start, end):
            spans += tokens.tokens_in(text, start, end)
        if known:
            runs = private_keys.base64_runs(text, max(0, start - 1), end)  # from the backslash of any escape
            spans += (span for span in runs if text[span[0] : span[1]] in known)
    return _merged(spans)


def _long_runs(text: str) -> Iterator[tuple[int, int]]:
    """Where a secret could be. This passes over ordinary text many times faster than a character class does."""
    for run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_CLASSES)):
        if run.end() - run.start() <= _LONGEST:
            yield run.span()


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
