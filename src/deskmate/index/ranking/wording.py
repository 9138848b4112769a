"""What a bag of terms loses: how a text spells its words, and which terms it has side by side. Each is a checksum."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from operator import xor

from deskmate.index.ranking.checksums import checksum
from deskmate.index.ranking.filler import FILLER
from deskmate.index.ranking.terms import terms_of

_RECEIVERS = ("self", "this")


def packed_wording(words: Sequence[str]) -> bytes:
    """Of a file, in order, for `places_in`."""
    terms = list(chain.from_iterable(map(_checksums_of_parts, words)))
    return array("I", sorted({*map(xor, terms, terms[1:]), *map(checksum, set(words))})).tobytes()


def weighted_pairs(words: Iterable[str], weights: Mapping[str, float]) -> dict[int, float]:
    """Of the neighbours that both have a weight. Their order does not count: `size of a batch` is `batch_size`."""
    pairs = pairwise(chain.from_iterable(map(_telling_parts, words)))
    return {
        _scrambled(first) ^ _scrambled(second): (weights[first] * weights[second]) ** 0.5
        for first, second in pairs
        if first != second and first in weights and second in weights
    }


def weighted_spellings(words: Iterable[str], weights: Mapping[str, float]) -> dict[int, float]:
    """Of the words whose term has a weight."""
    terms = {word: term for word in words for term in terms_of(word)[-1:]}
    return {checksum(word): weights[term] for word, term in terms.items() if term in weights}


def _telling_parts(word: str) -> tuple[str, ...]:
    if word.lower() in FILLER or word in _RECEIVERS:
        return ()
    terms = terms_of(word)
    return terms[:-1] if len(terms) > 2 else terms[:1]  # without that of the whole


@lru_cache(maxsize=50_000)
def _checksums_of_parts(word: str) -> tuple[int, ...]:
    return tuple(map(_scrambled, _telling_parts(word)))


def _scrambled(term: str) -> int:
    """CRCs are linear, so those of like pairs would cancel out alike, were they not multiplied."""
    return checksum(term) * 0x9E3779B1 >> 16 & 0xFFFFFFFF
