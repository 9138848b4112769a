"""A move of whole Go packages."""

import re
from collections.abc import Iterator

from deskmate.base.errors import Refused
from deskmate.languages.go_modules import GoModules, read_imports
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences

_LONGER_PATH = re.compile(r"[/-]\w")


class GoReferences(ReferenceFinder):
    """Import paths, in code and in any other text. A package keeps its name, so no use of it changes."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._before, self._after = GoModules(move.before), GoModules(move.after)
        self._renamed: dict[str, str] = {}
        for path, new in move.files.items():
            if path.endswith(".go") and all(other in move.files for other in self._before.neighbours(path)):
                self._renamed[self._before.name_of(path)] = self._after.name_of(new)
        self._renamed = {old: new for old, new in self._renamed.items() if old and old != new}

    def words(self) -> set[str]:
        return {name for name in self._renamed if not any(name.startswith(f"{other}/") for other in self._renamed)}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        text = source.text
        for old, new in self._renamed.items():
            for span in occurrences(text, old):
                if not _LONGER_PATH.match(text, span.end) and not text.endswith(("-", "."), 0, span.start):
                    certainty = Certainty.CERTAIN if new else Certainty.LIKELY
                    yield Reference(span, new or None, certainty, "no go.mod gives it an import path")
        if source.language.family == "go":
            importer = self._after.name_of(self.move.path_after(path))
            for imported in read_imports(source):
                if imported.module in self._renamed or path in self.move.files:
                    check_internal(importer, self._renamed.get(imported.module, imported.module))


def check_internal(importer: str, imported: str) -> None:
    owner, is_internal, _ = f"{imported}/".rpartition("/internal/")
    if importer and is_internal and not f"{importer}/".startswith(f"{owner}/"):
        raise Refused(f"nothing was changed: {importer} imports {imported}, which would be internal to {owner}")
