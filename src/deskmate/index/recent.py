"""A name is often searched for again after an edit, so only the files that have changed since are looked at."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from deskmate.documents.changes import Changes

Search = Callable[[set[str] | None], Awaitable[set[str]]]  # among some files, or all
_SEARCHES, _CHANGES = 32, 50


@dataclass
class _Result:
    found: asyncio.Future[set[str]]
    changed: set[str] = field(default_factory=set)  # since it began
    before: set[str] = field(default_factory=set)  # those that changed between the whole search and this one

    @property
    def has_failed(self) -> bool:
        return self.found.done() and bool(self.found.cancelled() or self.found.exception())


class RecentSearches:
    """The files that each of the latest searches has found."""

    def __init__(self) -> None:
        self._results: dict[Hashable, _Result] = {}

    def clear(self) -> None:
        self._results.clear()

    def notice(self, changes: Changes) -> None:
        is_regrouped = changes.regrouped or changes.ignore_rules or changes.omissions or changes.behind_links
        for key, result in list(self._results.items()):
            result.changed |= changes.paths
            if is_regrouped or len(result.changed) + len(result.before) > _CHANGES:
                del self._results[key]

    async def found(self, key: Hashable, search: Search) -> set[str]:
        """Callers who ask at once share one search."""
        result = self._results.pop(key, None)
        if not result or result.has_failed:
            result = _Result(asyncio.ensure_future(search(None)))
        elif result.changed:
            updating = asyncio.ensure_future(_brought_up_to_date(result, search))
            result = _Result(updating, before=result.before | result.changed)
        self._results[key] = result
        if len(self._results) > _SEARCHES:
            del self._results[next(iter(self._results))]
        return set(await asyncio.shield(result.found))


async def _brought_up_to_date(result: _Result, search: Search) -> set[str]:
    return await result.found - result.changed | await search(result.changed)
