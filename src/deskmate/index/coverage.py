"""Which files the index is current for."""

from collections.abc import Iterable, Mapping

from deskmate.index.builder import IndexedFile


class Coverage:
    """Each file of the tree is in one of `ids`, `outdated` and `left_out`. Paths are absolute."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.paths: dict[int, str] = {}
        self.outdated: set[str] = set()
        self.left_out: set[str] = set()  # denied, or ignored and not source
        self.unparsed: dict[str, int] = {}  # of `ids`, those that have only their words so far
        self._unlisted: set[str] = set()  # of `ids`, those that may hold any word
        self._in_job: set[str] = set()  # of `outdated`, those that have not changed since the running job began

    def paths_of(self, files: Iterable[int]) -> set[str]:
        return set(filter(None, map(self.paths.get, files)))

    def without_words(self) -> set[str]:
        return self.outdated | self.left_out | self._unlisted

    def outdate(self, paths: set[str]) -> None:
        self.outdated |= paths
        self.left_out -= paths
        self._in_job -= paths
        self._unlisted -= paths
        for path in paths if self.ids else ():
            self.paths.pop(self.ids.pop(path, 0), None)
            self.unparsed.pop(path, None)

    def begin_job(self) -> list[str]:
        """A job reads each file after this, so what it finds holds until the barrier reports another change."""
        self._in_job = set(self.outdated)
        return sorted(self._in_job)

    def enter(self, path: str, entry: IndexedFile) -> None:
        if self._settle(path):
            self.ids[path], self.paths[entry.id] = entry.id, path
            if not entry.listed:
                self._unlisted.add(path)
            if not entry.parsed:
                self.unparsed[path] = entry.id

    def leave_out(self, path: str, *, exists: bool) -> None:
        if self._settle(path) and exists:
            self.left_out.add(path)

    def note_parsed(self, outcomes: Mapping[int, bool]) -> None:
        self.outdate(self.paths_of(file for file, is_parsed in outcomes.items() if not is_parsed))
        for path in self.paths_of(outcomes):
            self.unparsed.pop(path, None)

    def compact(self) -> None:
        """A set or a dictionary keeps the room of all that it once held."""
        self.outdated, self._in_job, self.unparsed = {*self.outdated}, {*self._in_job}, dict(self.unparsed.items())

    def _settle(self, path: str) -> bool:
        if path not in self._in_job:
            return False
        self._in_job.remove(path)
        self.outdated.remove(path)
        return True
