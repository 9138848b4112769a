"""The words of a text, and which of them a file must have to hold some other text.

A word is a run of ASCII letters, digits and underscores, in lower case. That is the same however a search treats case.
"""

import string
from collections.abc import Callable, Iterable
from functools import cache

_LETTERS = (string.ascii_letters + string.digits + "_").encode()
_FOLDED = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256)).lower()
_PIECE = 64  # a word of over twice this length is kept in pieces that overlap by as much
_SHORTEST_PART = 3
_ALTERNATIVES = 1000  # part of a word that more words than this have says little about a file
_FURTHER_ALTERNATIVES = 30  # past these, a further part costs the query more than it spares the search
_RUNS = 5


def words_in(text: str) -> set[bytes]:
    words = set(_folded(text).split())
    if max(map(len, words), default=0) > 2 * _PIECE:
        for word in [word for word in words if len(word) > 2 * _PIECE]:
            words.remove(word)
            words.update(word[at : at + 2 * _PIECE] for at in range(0, len(word) - _PIECE, _PIECE))
    return words


def _folded(text: str) -> bytes:
    """Two letters outside ASCII match ASCII ones when case is ignored."""
    text = text.replace("\N{KELVIN SIGN}", "k").replace("\N{LATIN SMALL LETTER LONG S}", "s")
    return text.encode(errors="replace").translate(_FOLDED)


class Vocabulary:
    """Every word of the index, in one string, so that finding those with a given part is one scan."""

    def __init__(self) -> None:
        self._words = bytearray(b"\n")

    def __len__(self) -> int:
        return len(self._words)

    def add(self, lines: bytes) -> None:
        if lines:
            self._words += lines + b"\n"

    def query_for(self, clues: Iterable[Iterable[str]]) -> str | None:
        """An FTS5 query for the files that may hold all the texts of a clue. Empty if none can; None if any may."""
        with_part = cache(self._with_part)
        queries = dict.fromkeys(_query_for(texts, with_part) for texts in clues)
        return None if None in queries else " OR ".join(f"({query})" for query in queries if query)

    def _with_part(self, part: bytes, limit: int) -> list[str] | None:
        if part.count(b"\n") == 2:
            return [part.strip().decode()]
        if len(part.strip()) < _SHORTEST_PART:
            return None
        words, end = list[str](), 0
        while (at := self._words.find(part, end)) >= 0:
            end = self._words.index(b"\n", at + 1)
            words.append(self._words[self._words.rindex(b"\n", 0, at + 1) + 1 : end].decode())
            if len(words) > limit:
                return None
        return words


def _query_for(texts: Iterable[str], with_part: Callable[[bytes, int], list[str] | None]) -> str | None:
    parts = {part for text in texts for part in _parts(text)}
    groups, fewest = [], _ALTERNATIVES
    for part in sorted(parts, key=len, reverse=True)[:_RUNS]:
        words = with_part(part, max(fewest, _FURTHER_ALTERNATIVES))
        if words == []:
            return ""
        if words:
            groups.append("(" + " OR ".join(f'"{word}"' for word in words) + ")")
            fewest = min(fewest, len(words))
    return " AND ".join(groups) or None


def _parts(text: str) -> list[bytes]:
    """The text's runs of letters, each with a line end on any side where its word must end too."""
    runs = _folded(text).replace(b" ", b"\n \n").split(b" ")
    return [run.strip()[:_PIECE] if len(run.strip()) > _PIECE else run for run in runs if run.strip()]
