"""From words to the terms that are indexed and looked up."""

import re
from functools import lru_cache
from itertools import chain

from deskmate.text.words import WORD

# A term with one of these before it says more than that a passage has the word.
IN_NAME = "^"  # it is part of the passage's name
IN_PATH = "/"  # it is part of the file's path
DECLARED = "="  # before a whole name, in lower case
FILE_NAME = "@"  # before what code calls the file, in lower case

_LONGEST = 60
_FOLDER_FILES = ("__init__", "index", "init", "mod")
# Capitals, a word, a number; or two characters of a script that puts no spaces between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PART = re.compile(rf"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\d_A-Z{_UNSPACED}]+|\d+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")


def parts_of(word: str) -> list[str]:
    """`http`, `response` and `404` for `HTTPResponse_404`."""
    return [part.lower() for part in _PART.findall(word)]


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The stem of each part, and last that of the whole, so that `bulk_create` finds `bulkCreate` above all."""
    pairs = [] if word.isascii() else _PAIR.findall(word)
    if len(word) > _LONGEST:
        return tuple(pairs)
    parts = parts_of(word)
    whole = ["".join(parts)] if len(parts) > 1 else []
    return (*pairs, *(stem(part) for part in (*parts, *whole) if len(part) > 1))


def stem(word: str) -> str:
    import snowballstemmer  # without PyStemmer, it loads every language

    stemmed: str = snowballstemmer.stemmer("english").stemWord(word)  # a stemmer cannot be shared between threads
    return stemmed


def terms_in(text: str) -> set[str]:
    return set(chain.from_iterable(map(terms_of, WORD.findall(text))))


def file_term(module: str) -> str:
    return FILE_NAME + "".join(WORD.findall(module)).lower()


def module_parts(name: str) -> tuple[str, ...]:
    """A path without its extension, and without a last part that only stands for the folder."""
    *folders, file = name.split("/")
    module = file.partition(".")[0] or file
    return (*folders,) if folders and module in _FOLDER_FILES else (*folders, module)
