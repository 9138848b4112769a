"""Sets of words as sorted checksums, which can be searched as they are stored."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from zlib import crc32


def checksum(word: str) -> int:
    return crc32(word.encode(errors="replace"))


def by_checksum(words: Iterable[str], prefix: str = "") -> dict[int, str]:
    """Each word, by the checksum that it has after the prefix."""
    return {checksum(prefix + word): word for word in words}


def places_in(packed: bytes, wanted: Iterable[int]) -> dict[int, int]:
    """Of those that are among the 32-bit numbers, which are in rising order."""
    checksums = array("I", packed)
    last = len(checksums) - 1
    if last < 0:
        return {}
    return {each: place for each in wanted if checksums[place := bisect_left(checksums, each, 0, last)] == each}
