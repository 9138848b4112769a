"""Text as the index takes it, and a query as the index is asked it.

Chinese, Japanese and Thai have no spaces, so each character is a word there, and a query is a phrase of them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from deskmate.base.errors import BadInput

_UNSPACED = (
    "\u0e00-\u0eff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_PAUSE = re.compile(rf"(?<=[{_UNSPACED}])[^\w\s{_UNSPACED}]++\s*+(?=[{_UNSPACED}])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PART = re.compile(r'(?:#|tag:#?)(?P<tag>[^\s"]*[^\s"\d][^\s"]*)|"(?P<phrase>[^"]+)"|(?P<word>\S+)')
_SIGN = re.compile(r"(?:\+(?<=[^\W_]\+)\+|#(?<=[^\W_]#)(?![^\W\d]))")  # of a name such as C++ or F#
_SIGN_WORDS = {"++": " 0plusplus0 ", "#": " 0sharp0 "}
_LIMIT = 1000


class NoteQuery(NamedTuple):
    """A query's words, phrases and tags."""

    terms: list[str]  # words and phrases; one that ends in `*` is the start of a word
    tags: list[str]

    @classmethod
    def parse(cls, text: str) -> "NoteQuery":
        if len(text) > _LIMIT:
            raise BadInput(f"a query has at most {_LIMIT} characters")
        parts = list(_PART.finditer(text.replace("\0", " ").encode(errors="replace").decode()))
        terms = [term for part in parts if re.search(r"[^\W_]", term := part["phrase"] or part["word"] or "")]
        query = cls(list(dict.fromkeys(terms)), [part["tag"] for part in parts if part["tag"]])
        if not query.terms and not query.tags:
            raise BadInput('give `query`: words, a "phrase", a prefix* or a #tag')
        return query

    def loosened(self) -> "NoteQuery":
        """For when no note has it all: a sentence without spaces becomes its pairs of characters."""
        pairs = ["".join(pair) for term in self.terms for run in _RUN.findall(term) for pair in pairwise(run)]
        return self._replace(terms=list(dict.fromkeys(self.terms + pairs))[:100])

    def expression(self, joint: str) -> str:
        """In FTS5's language. All is quoted, so nothing that was typed is an operator."""
        quoted = (spaced(term).replace('"', " ") for term in self.terms)
        return f" {joint} ".join(f'"{text}"' + ("*" if text.endswith("*") else "") for text in quoted)

    def best_place(self, text: str) -> tuple[int, int]:
        """The line with most of the terms, and about where in it one starts. Stems count, as in the index."""
        plain, lines, columns = _plain(text), Counter[int](), dict[int, int]()
        for term in self.terms:
            words = re.findall(rf"[^\W_]+(?:{_SIGN.pattern})?", _plain(term))
            for forms in (words, [word[: max(3, len(word) - 3)] for word in words]):
                pattern = re.compile(r"[\W_]{0,20}".join(map(re.escape, forms)))
                line, position, seen = 0, 0, set()
                for found in islice(_at_word_starts(pattern, plain), 100):
                    line, position = line + plain.count("\n", position, found), found
                    columns.setdefault(line, position - plain.rfind("\n", 0, position) - 1)
                    seen.add(line)
                lines.update(sorted(seen))
                if seen:
                    break
        # A heading is shown beside the snippet in any case.
        source = text.split("\n")
        best = max(lines, key=lambda line: (lines[line], not source[line].startswith("#"), -line), default=-1)
        return best, columns.get(best, 0)


def spaced(text: str) -> str:
    text = _SIGN.sub(lambda sign: _SIGN_WORDS[sign[0]], text)
    if text.isascii():
        return text
    text = _PAUSE.sub(" ǂ ", unicodedata.normalize("NFKC", text).casefold())  # no phrase runs on past punctuation
    return _RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def _at_word_starts(pattern: re.Pattern[str], text: str) -> Iterator[int]:
    for found in pattern.finditer(text):
        edge = text[found.start() - 1 : found.start() + 1] if found.start() else ""
        if not edge.isalnum() or _RUN.search(edge):
            yield found.start()


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()
