"""The plain text that a regular expression cannot match without."""

import string
from functools import lru_cache

# A line that matches has all the texts of one of the inner lists.
Clues = list[list[str]]

_CLASSES_AND_ANCHORS = frozenset("AzbBdDsSwWt<>")
_PUNCTUATION = frozenset(string.punctuation + " ")
_REPETITIONS = ("*", "+", "?", "{")
_ALTERNATIVES = 64


class _UnknownSyntax(Exception):
    pass


@lru_cache(64)
def clues_of(pattern: str) -> Clues:
    """For a pattern with syntax that it does not follow, the one clue is empty. Do not change the lists."""
    try:
        return _Scanner(pattern).alternatives()
    except (_UnknownSyntax, IndexError, ValueError, RecursionError):
        return [[]]


class _Scanner:
    """Reads ripgrep's dialect from left to right."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self._at = pattern, 0

    def alternatives(self) -> Clues:
        """Up to the end of the pattern, or of the group that is open."""
        clues = self._sequence()
        while self._comes("|"):
            self._next()
            clues += self._sequence()
        return clues if len(clues) <= _ALTERNATIVES else [[]]

    def _sequence(self) -> Clues:
        texts, clues = [""], [list[str]()]
        while self._at < len(self._pattern) and not self._comes("|", ")"):
            sign = self._next()
            group = self._group() if sign == "(" else None
            literal = "" if group else self._literal(sign)
            is_repeated = self._comes(*_REPETITIONS)  # and so perhaps absent
            if literal and not is_repeated:
                texts[-1] += literal
            else:
                texts.append("")
            if group and not is_repeated and len(clues) * len(group) <= _ALTERNATIVES:
                clues = [before + inner for before in clues for inner in group]
        return [[*clue, *filter(None, texts)] for clue in clues]

    def _comes(self, *texts: str) -> bool:
        return self._pattern.startswith(texts, self._at)

    def _next(self) -> str:
        self._at += 1
        return self._pattern[self._at - 1]

    def _literal(self, sign: str) -> str:
        """The character that must be here, if only one can."""
        if sign == "{":
            self._at = self._pattern.index("}", self._at) + 1
        elif sign == "[":
            self._pass_over_class()
        elif sign == "\\":
            escaped = self._next()
            if escaped not in _CLASSES_AND_ANCHORS | _PUNCTUATION:
                raise _UnknownSyntax
            return "" if escaped in _CLASSES_AND_ANCHORS else escaped
        return "" if sign in ".^$*+?{[" else sign

    def _group(self) -> Clues:
        if self._comes("?"):
            self._next()
            while self._comes(*"imsUuR-"):
                self._next()
            if self._comes(":"):
                self._next()
            elif not self._comes(")"):  # a name, or the flag after which blanks are not text
                raise _UnknownSyntax
        clues = self.alternatives()
        self._next()
        return clues

    def _pass_over_class(self) -> None:
        if self._comes("]", "^]"):
            raise _UnknownSyntax
        while (sign := self._next()) != "]":
            if sign == "[":
                raise _UnknownSyntax
            if sign == "\\":
                self._next()
