"""What may be left of a move in a language whose imports only its server knows, if anything does."""

import os
from collections.abc import Iterator

from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences


class NameReferences(ReferenceFinder):
    """The file's own name in its language. After a server has done its part, only where that is in a path of names."""

    def __init__(self, move: Move, family: str, *, served: bool) -> None:
        super().__init__(move)
        self._family, self._served = family, served
        self._stem, self._new_stem = _stem_of(move.old), _stem_of(move.new)

    def words(self) -> set[str]:
        return set() if self._served and self._stem == self._new_stem else {self._stem}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        text = source.text
        for span in occurrences(text, self._stem) if source.language.family == self._family and self.words() else ():
            is_in_path = text.endswith("::", 0, span.start) and text.startswith("::", span.end)
            if (is_in_path or not self._served) and source.region_at(span.start).kind != "comment":
                yield Reference(span, None, Certainty.POSSIBLE, "may name the old module")


def _stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path.removesuffix(f"{os.sep}mod.rs")))[0]
