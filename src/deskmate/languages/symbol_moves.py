"""Top-level symbols that go to another file, and a language's part in that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from deskmate.base.errors import Refused
from deskmate.languages.files import FileSet, relative_path
from deskmate.languages.moves import Reference
from deskmate.languages.rewrites import Rewrites
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span, Text
from deskmate.text.wording import some

NOT_RUN_FIRST = "the moved code may depend on this, which need no longer have run"
_NAMES_SHOWN = 20


class NeedsHelpers(Refused):
    """The move would go better with these private symbols, which only the moved code uses."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(", ".join(names))
        self.names = tuple(names)


@dataclass(frozen=True)
class SymbolMove:
    """`old` and `new` are files, and `new` need not exist."""

    files: FileSet
    old: str
    new: str
    names: tuple[str, ...]
    may_ask_for_helpers: bool = False

    def shown(self, path: str) -> str:
        return relative_path(path, self.files.root)

    def label(self, path: str, source: Parsed, offset: int) -> str:
        return f"{self.shown(path)}:{Text(source.text).line_of(offset) + 1}"

    def refusal(self, cause: str, companions: Iterable[str] = ()) -> Refused:
        """`companions` are the other symbols of the old file that would have to move."""
        names = [name for name in dict.fromkeys(companions) if name not in self.names]
        if not names:
            return Refused(f"nothing was changed: {cause}")
        advice = f"{some(names, _NAMES_SHOWN)} would have to move too"
        if len(names) <= _NAMES_SHOWN:
            targets = ", ".join(f'"{self.shown(self.old)}#{name}"' for name in (*self.names[1:], *names))
            advice += f": call again with include=[{targets}]"
        return Refused(f"nothing was changed: {cause}. {advice}")


class SymbolMover(ABC):
    """One move. Its methods are called in the order in which they stand here, and any of them may refuse."""

    def __init__(self, move: SymbolMove) -> None:
        self.move = move
        self.notes: list[str] = []  # on what the caller did not ask for
        self.left: list[str] = []  # what the result may break, each as `path:line (why)`
        self.doubtful_use = ""  # where code may get a moved name from the old file, in a way that cannot be rewritten

    @abstractmethod
    def words(self) -> set[str]:
        """A file that depends on the old one holds one of these or a moved name, or is one of `neighbours`."""

    @abstractmethod
    def neighbours(self) -> Iterable[str]: ...

    @abstractmethod
    def survey(self, source: Parsed, path: str) -> None:
        """Called for each of those files, in any language."""

    @abstractmethod
    def references(self, source: Parsed, path: str) -> Iterable[Reference]:
        """What `rewrite` leaves to the caller: names in strings and documents, and what is in doubt."""

    @abstractmethod
    def follows(self, source: Parsed, path: str, span: Span) -> bool:
        """Whether this occurrence of a moved name is known to be right afterwards, changed or not."""

    @abstractmethod
    async def rewrite(self, rewrites: Rewrites) -> Rewrites:
        """Move the code, and update the imports and the code that uses it."""
