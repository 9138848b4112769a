"""Which passages of a file have each term."""

from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain

from msgspec import Struct

from deskmate.index.ranking.checksums import by_checksum, checksum, places_in

Counts = dict[str, dict[int, int]]  # for each term, how often it is in which passage


class Postings(Struct, array_like=True, dict=True):
    """Flat, so that nothing is unpacked to look a term up: a search reads files with thousands, and asks for few."""

    terms: str = ""  # with spaces between them
    checksums: bytes = b""  # of the terms, in rising order
    bounds: bytes = b""  # where each one's numbers start, and where the last one's end
    numbers: bytes = b""  # 16-bit pairs: a passage, and how often the term is in it

    @classmethod
    def of(cls, numbers: Mapping[str, Sequence[int]]) -> "Postings":
        unordered = dict(zip(map(checksum, numbers), numbers.values(), strict=True))
        checksums = sorted(unordered)
        runs = [unordered[each] for each in checksums]
        bounds = array("I", accumulate(map(len, runs), initial=0))
        flat = array("H", chain.from_iterable(runs))
        return cls(" ".join(numbers), array("I", checksums).tobytes(), bounds.tobytes(), flat.tobytes())

    @cached_property
    def every_term(self) -> frozenset[str]:
        return frozenset(self.terms.split())

    def having(self, terms: Mapping[int, str]) -> set[str]:
        """Those that it has of some terms, which are given `by_checksum`."""
        return {terms[each] for each in places_in(self.checksums, terms)}

    def among(self, terms: Mapping[int, str]) -> Counts:
        """The same, with their counts."""
        bounds, numbers = memoryview(self.bounds).cast("I"), memoryview(self.numbers).cast("H")
        found = {}
        for each, place in places_in(self.checksums, terms).items():
            pairs = iter(numbers[bounds[place] : bounds[place + 1]])
            found[terms[each]] = dict(zip(pairs, pairs, strict=True))
        return found

    def counts(self, term: str) -> dict[int, int]:
        return self.among(by_checksum([term])).get(term, {})
