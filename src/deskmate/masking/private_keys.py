"""The lines of private keys, however they are quoted, escaped, numbered or cut."""

import re
from collections.abc import Iterator

_SPACE = "(?:[ +]|%20|%2520)"  # also as in a URL, and in a URL within one
_PUTTY = "Private-Lines: "
_PRIVATE_KEY = re.compile(f"PRIVATE{_SPACE}KEY")
FILE_PATTERN = f"{_PRIVATE_KEY.pattern}|{_PUTTY}"
# Encoded for a URL, a key has no lines, so all from its first escape to its closing dashes is one secret.
_URL_BODY = r"(?=[%+])(?:[A-Za-z0-9%+/=.]|-(?!-)){64,32000}"
_URL_ENCODED = re.compile(rf"BEGIN[ +%A-Z0-9]{{1,60}}PRIVATE{_SPACE}KEY(?:{_SPACE}BLOCK)?-----({_URL_BODY})")
_MARKER = re.compile(r"---- ?(BEGIN|END)[ A-Z0-9]{0,40} PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+")
_ANY_MARKER = re.compile(r"---- ?(?:BEGIN|END) |Private-MAC: ")
# An escape is matched only to be passed over. A leading plus may be a diff's.
_RUN = re.compile(r"\\+(?:[nrt]|u00[0-9a-f]{2})|([A-Za-z0-9/](?:[A-Za-z0-9+/]+|\\+/)*={0,2})")
_ENDS_LINE = re.compile(r"(?:\\+[nrt]|[^\w\n]){0,20}(?:\n|\Z)")
_LONG_RUN = re.compile(r"[A-Za-z0-9+/]{32,}")
_STRETCH = 1 << 20  # one search of more would keep other threads waiting
_HEX = re.compile(r"\+?[0-9a-f]+")
_GAP = 300  # between two lines of one key: quotes, indentation, a file's name, the block's headers
_KEY_LIMIT = 32_000


def mentions_key(text: str) -> bool:
    return _PUTTY in text or ("PRIVATE" in text and bool(_PRIVATE_KEY.search(text)))


def base64_runs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _RUN.finditer(text, start, end) if found[1])


def is_key_line(run: str) -> bool:
    """Whether a run of base64 could be a whole line of a key, and not a name or a path."""
    if len(run) >= 60:
        return True
    return len(run) >= 32 and run not in (run.lower(), run.upper()) and sum(map(str.isdigit, run)) > 1


def may_hold_key_line(text: str) -> bool:
    """For an excerpt, whose source would have to be read to know."""
    runs = (run for at in range(0, len(text), _STRETCH) for run in _LONG_RUN.findall(text, at, at + _STRETCH + _GAP))
    return mentions_key(text) or any(is_key_line(run) and not _HEX.fullmatch(run) for run in runs)


def key_lines(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the base64 that follows a key's first line, or that leads up to its last."""
    if not mentions_key(text):
        return
    yield from (found.span(1) for found in _URL_ENCODED.finditer(text))
    done = 0
    for marker in _MARKER.finditer(text):
        if marker[1] != "END":
            limit = min(len(text), marker.end() + _KEY_LIMIT)
            following = _ANY_MARKER.search(text, marker.end(), limit)
            lines = _after(text, marker.end(), following.start() if following else limit)
            if lines and following and following.start() - lines[-1][1] <= _GAP:
                lines += _short_lines(text, lines[-1][1], following.start())
            yield from lines
        else:
            start = max(done, marker.start() - _KEY_LIMIT)
            start = max((other.end() for other in _ANY_MARKER.finditer(text, start, marker.start())), default=start)
            yield from _before(text, start, marker.start())
        done = marker.end()


def _after(text: str, start: int, end: int) -> list[tuple[int, int]]:
    lines, last = [], start
    for first, stop in base64_runs(text, start, end):
        if first - last > _GAP:
            break
        if is_key_line(text[first:stop]):
            lines.append((first, stop))
            last = stop
    return lines


def _before(text: str, start: int, end: int) -> list[tuple[int, int]]:
    lines, last = [], end
    for first, stop in reversed(list(base64_runs(text, start, end))):
        if last - stop > _GAP:
            break
        if is_key_line(text[first:stop]):
            lines.append((first, stop))
            last = first
    return lines + _short_lines(text, lines[0][1], end) if lines else []


def _short_lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """What is left of a key after its whole lines."""
    return [
        (first, stop)
        for first, stop in base64_runs(text, start, end)
        if stop - first > 1 and not text[first:stop].isdigit() and _ENDS_LINE.match(text, stop, end)
    ]
