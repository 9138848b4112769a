"""The digests that one search reads: those in the index, and those of files that it is not current for."""

import math
from collections.abc import Callable, Iterable, Mapping
from sqlite3 import Connection

from deskmate.index.ranking.digest import EVERY_FILE, Digest
from deskmate.index.ranking.table import KEY_BASE, is_data, key_of, stored_digest, stored_ids, stored_keys


class Corpus:
    """A file is known by its key. `name_of` gives the path from the root for an id in the index.

    The stored rows of the `stale` files do not count. Files that are not `wanted` count, but are never found.
    """

    def __init__(
        self,
        database: Connection | None,
        name_of: Callable[[int], str | None],
        at_hand: Mapping[str, Digest],
        stale: Iterable[str] = (),
        wanted: Callable[[str], bool] = bool,
    ) -> None:
        self._database, self._name_of, self._wanted = database, name_of, wanted
        self._stale = stored_ids(database, stale) if database else []
        self._at_hand = {key_of(-n, digest): (name, digest) for n, (name, digest) in enumerate(at_hand.items(), 1)}
        self._keys: dict[tuple[str, bool], list[int]] = {}
        self.look_up([EVERY_FILE])
        self._size = len(self.having(EVERY_FILE))

    def look_up(self, terms: Iterable[str], *, data: bool = False) -> None:
        """Ahead, since that is faster than one by one."""
        terms = [term for term in terms if (term, data) not in self._keys]
        stored = stored_keys(self._database, terms, self._stale, data=data) if self._database and terms else {}
        ours = [
            (key, digest.postings.every_term) for key, (_, digest) in self._at_hand.items() if is_data(digest) == data
        ]
        for term in terms:
            self._keys[term, data] = stored.get(term, []) + [key for key, theirs in ours if term in theirs]

    def having(self, term: str, *, data: bool = False) -> list[int]:
        """The keys of the files of code and prose, or else of data, that have a term."""
        if (term, data) not in self._keys:
            self.look_up([term], data=data)
        return self._keys[term, data]

    def rarity(self, term: str) -> float:
        """Its inverse document frequency."""
        files = len(self.having(term))
        return math.log(1 + (self._size - files + 0.5) / (files + 0.5))

    def name(self, key: int) -> str | None:
        name = self._at_hand[key][0] if key < 0 else self._name_of(key // KEY_BASE)
        return name if name and self._wanted(name) else None

    def digest(self, key: int) -> Digest | None:
        if key < 0:
            return self._at_hand[key][1]
        return stored_digest(self._database, key // KEY_BASE) if self._database else None
