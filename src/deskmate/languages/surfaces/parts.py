"""A file's surface: its top-level statements, without what no other file can tell."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from deskmate.syntax.parsed import Parsed
from deskmate.text.diffs import hunks
from deskmate.text.words import WORD

ANY_NAME = "*"  # stands for names that the text does not show, such as those of a star import


class SurfacePart(NamedTuple):
    """One declaration or statement. Its names keep their meaning while its text and the meaning of its words stay."""

    text: str
    names: frozenset[str]  # what it declares
    words: frozenset[str]  # what it mentions
    is_shared: bool = True  # whether other files can use its names
    steers: bool = False  # whether a change to it can change any name of its file, as a `raise` can


Surface = Sequence[SurfacePart]
UNKNOWN_PART = SurfacePart("", frozenset([ANY_NAME]), frozenset())


class EditedSource(NamedTuple):
    """A file that stays where it is, or is new."""

    path: str
    before: Parsed | None
    after: Parsed


class PureMove(ABC):
    """An edit that moves definitions. It reaches only the files that still use a name where it has come or gone."""

    @property
    @abstractmethod
    def words(self) -> set[str]:
        """An import that matters has one of them as its name or at the end of its module, or is of a star."""

    @abstractmethod
    def use_patterns(self, imports: Iterable[tuple[str, str, str]]) -> list[tuple[str, ...]] | None:
        """No file uses such a name unless all the patterns of one group match, each somewhere in the project.

        The imports are a file, a module and a name each. None if one of them takes such a name.
        """


def words_in(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text))


def longest_word(name: str) -> str:
    """Enough to find the mentions of a name such as `date-utils`."""
    return max(WORD.findall(name), key=len, default=name)


def changed_names(before: Surface, after: Surface) -> set[str]:
    """The names that may mean something else to other files after an edit."""
    changed: list[SurfacePart] = []
    for hunk in hunks([part.text for part in before], [part.text for part in after]):
        changed += (*before[hunk.old.start : hunk.old.stop], *after[hunk.new.start : hunk.new.stop])
    both = [*before, *after]
    if any(part.steers for part in changed):
        changed = both
    shared = {name for part in changed if part.is_shared for name in part.names}
    return shared | dependent_names(both, {name for part in changed for name in part.names})


def dependent_names(surface: Surface, names: Set[str]) -> set[str]:
    """The names that a file shares, and whose meaning rests on these, at any remove."""
    shared: set[str] = set()
    pending, latest = list(surface), names
    while touched := [part for part in pending if not part.words.isdisjoint(latest)]:
        pending = [part for part in pending if part.words.isdisjoint(latest)]
        latest = {name for part in touched for name in part.names}
        shared.update(name for part in touched if part.is_shared for name in part.names)
    return shared
