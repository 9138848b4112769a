"""A move of whole Go packages."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from deskmate.base.errors import Refused
from deskmate.languages.files import joined, relative_path
from deskmate.languages.go_modules import GoModules, package_clause, read_imports
from deskmate.languages.mentions import word_set
from deskmate.languages.moves import DEPENDS_ON_ITS_PLACE, Certainty, Move, Reference, ReferenceFinder
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_LONGER_PATH = re.compile(r"[/-]\w")
_FROM_ITS_FOLDER = re.compile(r'"(\.\.(?=")|testdata\b)')
_EMBED = "//go:embed "
_EMBEDDING = re.compile(rf"{_EMBED}([^\r\n]+)")
_SYSTEMS = word_set(
    "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 "
    "windows zos"
)
_PROCESSORS = word_set(
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm"
)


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
        yield from changes_by_place(self.move, source, path)
        for old, new in self._renamed.items():
            for span in occurrences(text, old):
                if is_whole_path(text, span):
                    certainty = Certainty.CERTAIN if new else Certainty.LIKELY
                    yield Reference(span, new or None, certainty, "no go.mod gives it an import path")
        if source.language.family == "go":
            yield from self._runtime_names(source, path)
            importer = self._after.name_of(self.move.path_after(path))
            for imported in read_imports(source):
                if imported.module in self._renamed or path in self.move.files:
                    check_internal(importer, self._renamed.get(imported.module, imported.module))

    def _runtime_names(self, source: Parsed, path: str) -> Iterator[Reference]:
        """A stack trace says `till.Open` by the folder's name, and not by the package's."""
        old, new = (os.path.basename(os.path.dirname(each)) for each in (path, self.move.path_after(path)))
        for span in occurrences(source.text, old) if old != new else ():
            if source.text.startswith(".", span.end) and source.region_at(span.start).kind == "string":
                yield Reference(span, new, Certainty.POSSIBLE, "may be a function's name as the runtime gives it")


class EmbeddedFiles(ReferenceFinder):
    """For a move of other files. A pattern of `//go:embed` that names what moves is a path, and is rewritten as one."""

    def words(self) -> set[str]:
        return {_EMBED}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        move, folder = self.move, os.path.dirname(path)
        for directive in _EMBEDDING.finditer(source.text) if path.endswith(".go") else ():
            patterns = [each.strip('"`').removeprefix("all:") for each in directive[1].split()]
            globs = [each + inside for each in patterns for inside in ("", "/*")]
            was, now = (any(fnmatchcase(relative_path(at, folder), g) for g in globs) for at in (move.old, move.new))
            if was and not now and not any(within(joined(folder, each), move.old) for each in patterns):
                yield Reference(Span(*directive.span(1)), None, Certainty.LIKELY, "it is no longer embedded")


def is_whole_path(text: str, span: Span) -> bool:
    return not _LONGER_PATH.match(text, span.end) and not text.endswith(("-", "."), 0, span.start)


def changes_by_place(move: Move, source: Parsed, path: str) -> Iterator[Reference]:
    """Go decides by a file's name which builds have it, and runs a test in the folder of its package."""
    if move.changes_folder(path) and path.endswith("_test.go"):
        for found in _FROM_ITS_FOLDER.finditer(source.text):
            if found[1] == ".." or not move.is_folder:
                yield Reference(Span(*found.span(1)), None, Certainty.POSSIBLE, DEPENDS_ON_ITS_PLACE)
    if path in move.files and path.endswith(".go") and (clause := package_clause(source)):
        was, now = _builds_of(path), _builds_of(move.files[path])
        if was != now:
            reason = f"by its name it is now in {now}, and was in {was}"
            yield Reference(clause.all_children[0].span, None, Certainty.LIKELY, reason)


def _builds_of(path: str) -> str:
    name = os.path.basename(path)
    if name.startswith(("_", ".")) or not name.endswith(".go"):
        return "no build"
    parts, platform = name.partition(".")[0].removesuffix("_test").split("_")[1:], list[str]()
    for known in (_PROCESSORS, _SYSTEMS):
        if parts and parts[-1] in known:
            platform.insert(0, parts.pop())
    builds = "the tests" if name.endswith("_test.go") else "the builds"
    return f"{builds} for {'/'.join(platform) or 'all platforms'}"


def check_internal(importer: str, imported: str) -> None:
    owner, is_internal, _ = f"{imported}/".rpartition("/internal/")
    if importer and is_internal and not f"{importer}/".startswith(f"{owner}/"):
        raise Refused(f"nothing was changed: {importer} imports {imported}, which would be internal to {owner}")
