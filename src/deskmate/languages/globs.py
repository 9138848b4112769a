"""Globs in scripts, settings and strings that take in what moves, and will not afterwards."""

import os
import re
from collections.abc import Iterator

from wcmatch import glob

from deskmate.languages.files import relative_path
from deskmate.languages.moves import Certainty, Reference, ReferenceFinder, is_program_text
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.wire.roots import within

_GLOB = re.compile(r"(?<![\w./@+*-])(?:\./)?((?:[\w.@+-]+/)+[\w.@+-]*\*[\w./@+*-]*(?:\{[\w,]+\})?)")
_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
_LONGEST = 200


class GlobReferences(ReferenceFinder):
    """Such as `src/shop/*.py` in a build script. Only its author knows whether it should follow, so it stays."""

    def words(self) -> set[str]:
        """A star after the old folder or one that is left, or after the first word of the old name."""
        move = self.move
        folder, name = os.path.split(move.old)
        left = [each for each in move.before.folders_around(move.old) if each == folder or not within(move.new, each)]
        starts = {f"{os.path.basename(each)}/" for each in left if each != move.before.root}
        if starts and (first_word := re.match(r"[^\W_]+[_-]", name)):
            starts.add(f"{os.path.basename(folder)}/{first_word[0]}")
        return {f"{start}*" for start in starts}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        if not any(word in source.text for word in self.words()):
            return
        for found in _GLOB.finditer(source.text):
            if len(found[1]) > _LONGEST or found[1].count("*") > 4 or is_program_text(source, found.start()):
                continue
            bases = () if _is_an_alias(source, found.start()) else self.move.before.folders_around(path)
            if any(self._loses(found[1], base) for base in bases):
                yield Reference(Span(*found.span(1)), found[1], Certainty.POSSIBLE, "a glob that no longer matches it")

    def _loses(self, pattern: str, base: str) -> bool:
        """A glob whose fixed start moves too is a path, and is rewritten as one."""
        move, start = self.move, os.path.join(base, os.path.dirname(pattern.partition("*")[0]))
        if within(os.path.normpath(start), move.old) or not within(move.old, os.path.normpath(start)):
            return False
        matches = glob.compile(pattern, flags=_FLAGS).match
        pairs = ((move.old, move.new), *move.files.items())
        return any(matches(relative_path(old, base)) and not matches(relative_path(new, base)) for old, new in pairs)


def _is_an_alias(source: Parsed, offset: int) -> bool:
    """In `"@/*": ["./src/*"]` the star stands for the rest of an import, and those are rewritten one by one."""
    node = source.node_at(offset)
    pair = node.closest("pair") if node else None
    key = pair.field("key") if pair else None
    return bool(key and "*" in key.text and not key.text.startswith('"./'))  # that one is a package's public path
