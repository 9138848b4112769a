"""Which passages of a file have each term."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain

from msgspec import Struct

from deskmate.index.ranking.terms import checksum


class Postings(Struct, array_like=True, dict=True):
    """Flat, so that nothing is unpacked to look a term up: a search reads files with thousands, and asks for few."""

    terms: str = ""  # with spaces between them
    checksums: bytes = b""  # of the terms, in rising order
    bounds: bytes = b""  # where each one's numbers start, and where the last one's end
    numbers: bytes = b""  # 16-bit pairs: a passage, and how often the term is in it

    @classmethod
    def of(cls, numbers: Mapping[str, Sequence[int]]) -> "Postings":
        by_checksum = dict(zip(map(checksum, numbers), numbers.values(), strict=True))
        checksums = sorted(by_checksum)
        runs = [by_checksum[each] for each in checksums]
        bounds = array("I", accumulate(map(len, runs), initial=0))
        flat = array("H", chain.from_iterable(runs))
        return cls(" ".join(numbers), array("I", checksums).tobytes(), bounds.tobytes(), flat.tobytes())

    @cached_property
    def every_term(self) -> frozenset[str]:
        return frozenset(self.terms.split())

    def counts(self, term: str) -> list[tuple[int, int]]:
        """Each passage that has it, and how often."""
        checksums, bounds, numbers = self._arrays
        place = bisect_left(checksums, wanted := checksum(term))
        if place == len(checksums) or checksums[place] != wanted:
            return []
        pairs = iter(numbers[bounds[place] : bounds[place + 1]])
        return list(zip(pairs, pairs, strict=True))

    @cached_property
    def _arrays(self) -> tuple[Sequence[int], Sequence[int], Sequence[int]]:
        return array("I", self.checksums), array("I", self.bounds), array("H", self.numbers)
