"""Python's part in a move. Language servers manage a new name within one folder at best."""

import os
import re
import sys
from collections.abc import Iterable, Iterator

from deskmate.base.errors import Refused
from deskmate.languages.files import FileSet, relative_path
from deskmate.languages.imports import Import
from deskmate.languages.moves import (
    DEPENDS_ON_ITS_PLACE,
    Certainty,
    Move,
    Reference,
    ReferenceFinder,
    is_program_text,
    is_quoted,
)
from deskmate.languages.python.frameworks import (
    FIXTURES_FILE,
    fixtures_reason,
    lost_fixtures,
    placing_names,
    sought_module,
)
from deskmate.languages.python.imports import imports_at, read_imports
from deskmate.languages.python.loading import LoadOrder
from deskmate.languages.python.modules import EXTENSIONS, PythonModules, key_of
from deskmate.languages.python.move_imports import ImportRewriter, NamesInFile
from deskmate.languages.python.move_text import TextReferences
from deskmate.languages.python.moved_modules import MovedModules
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences, word_at
from deskmate.wire.roots import within

_ENTRY_LIMIT = 50  # importers that are tried as the start of a program
_SPLITTING = ("split", "rsplit", "partition", "rpartition")
# Only to choose how much to parse.
_DEFINITION = re.compile(r"\n *(?:async def|def|class) ")
_BLANK_LINE = re.compile(r"\n\r?\n")


def companions(files: FileSet, old: str, new: str) -> dict[str, str]:
    """A source and its stub are one module."""
    (stem, extension), (new_stem, new_extension) = os.path.splitext(old), os.path.splitext(new)
    if extension not in EXTENSIONS or extension != new_extension:
        return {}
    others = (other for other in (*EXTENSIONS, ".pxd") if other != extension and stem + other in files.paths)
    return {stem + other: new_stem + other for other in others}


def package_markers(files: FileSet, old: str, new: str) -> list[str]:
    """A new folder in a package needs an `__init__.py`, or packaging tools leave it out."""
    if not any(path.endswith(EXTENSIONS) for path in files.under(old)):
        return []
    markers: list[str] = []
    for folder in files.folders_around(new):
        if files.is_folder(folder):
            return markers if PythonModules(files).is_package(folder) else []
        if folder != key_of(new):
            markers.append(os.path.join(folder, "__init__.py"))
    return []


class PythonReferences(ReferenceFinder):
    """Imports in every form, the code that goes through them, and dotted names in text."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._moved = MovedModules(move)
        self._simple: dict[str, list[Import]] = {}
        self._names: dict[str, NamesInFile] = {}
        self._lenders: set[str] = set()  # the last names of modules from which others take the moved one's name
        self._circle = ""

    def words(self) -> set[str]:
        if not self._moved.stem.isidentifier():  # a migration, which others name in a string
            return {self._moved.stem} if self._moved.is_telling else set()
        words = {self._moved.stem, "import_module", "__import__"}
        return words if self._moved.keeps_parent else words | {"__package__"}

    def neighbours(self) -> Iterable[str]:
        return self._moved.before.files_of(self._moved.parent)

    async def check(self) -> None:
        self._check_name()
        await self._check_loading()

    async def _check_loading(self) -> None:
        """A module's packages are loaded before it, so other packages mean another order.

        A circle that fails only if a certain module is imported first may never do so, and is only pointed out.
        """
        moved, modules = self._moved, self._moved.before
        before, after = moved.packages_before(moved.old_key), moved.packages_after(moved.old_key)
        if not any(modules.imports_of(path) for key in set(before) ^ set(after) for path in modules.files_of(key)):
            return
        order, usual = LoadOrder(modules), before + after[:1]  # each of its users starts with its old packages
        importers = [path for path, imports in self._simple.items() if imports] + list(self._names)
        for entry in (*usual, moved.old_key, *map(key_of, importers[:_ENTRY_LIMIT])):
            failure = await order.failure(entry, moved.packages_after)
            if not failure or await order.failure(entry, moved.packages_before):
                continue
            importer, module, first = map(self._name_after, (failure.importer, failure.module, entry))
            circle = f"{importer} would need {failure.name} from {module} before that has defined it"
            if entry in usual:
                raise Refused(
                    f"nothing was changed: imports would run in another order, and fail in a circle: {circle}"
                )
            self._circle = f"if {first} is imported first, {circle}"
            return

    def _name_after(self, path: str) -> str:
        return relative_path(
            self._moved.new_key if path == self._moved.old_key else self.move.path_after(path), self.move.before.root
        )

    def _check_name(self) -> None:
        moved, modules = self._moved, self._moved.before
        if moved.new_key == moved.old_key or self.move.new.endswith(".pyi"):
            return
        name = relative_path(moved.new_key, self.move.before.root)
        if any(not path.endswith(".pyi") for path in modules.files_of(moved.new_key)):
            raise Refused(f"nothing was changed: there is a module {name} already, and one would hide the other")
        parent, last = os.path.split(moved.new_key)
        is_taken = modules.has(parent, last) and modules.member(parent, last) not in (moved.old_key, moved.new_key)
        if is_taken and modules.is_package(parent) and parent != moved.old_key and not moved.is_shadowed:
            raise Refused(f"nothing was changed: the package has something else named {last}, which {name} would hide")

    def survey(self, source: Parsed, path: str) -> None:
        moved, text = self._moved, source.text
        spans = list(occurrences(text, moved.stem))
        if source.language.family == "python" and (imports := self._simple_imports(source, path, spans)) is not None:
            self._simple[path] = imports
            return
        owners = (word_at(text, span.start - 1) for span in spans if text.endswith(".", 0, span.start))
        self._lenders.update(text[owner.start : owner.end] for owner in owners if owner)
        if source.language.family != "python":
            return
        names = self._names[path] = NamesInFile(moved, source, path, read_imports(source))
        keys = [chain[-1][1] for chain in map(names.module_chain, names.identifiers(moved.stem)) if chain]
        taking = (imported for imported in names.imports if spans and imported.name in (moved.stem, "*"))
        keys += (found.key for i in taking if (found := moved.before.locate(i.module, path)))
        self._lenders.update(map(os.path.basename, keys))

    def _simple_imports(self, source: Parsed, path: str, spans: list[Span]) -> list[Import] | None:
        """Most files only have `from package.module import ...`, and need little parsing. None for the rest."""
        moved, text = self._moved, source.text
        if path in self.move.files or key_of(path) == moved.parent or "import *" in text:
            return None
        if moved.before.is_package(moved.parent):
            spans = [span for span in spans if _may_be_submodule(text, span)]
        imports = imports_at(_head(source, spans[-1].end), spans) if spans else []
        modules = {imported.module_span for imported in imports if imported.name}
        return imports if all(any(module.holds(span.start) for module in modules) for span in spans) else None

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        moved = self._moved
        is_simple = path in self._simple
        names = NamesInFile(moved, source, path, self._simple[path]) if is_simple else self._names.get(path)
        if names:
            key = key_of(path)
            lends = key != moved.parent and os.path.basename(key) in self._lenders
            edits = ImportRewriter(moved, source, path, names, lends).edits(imports_only=is_simple)
            yield from (Reference(*edit) for edit in edits)
            yield from self._unresolved(names.imports, path)
            yield from () if is_simple else self._undeclared(source, names)
            yield from self._changed_roots(names.imports, path)
        if self._circle and names and path in self.move.files:
            yield Reference(Span(0, 0), None, Certainty.LIKELY, self._circle)
            self._circle = ""
        sought = sought_module(source, moved.stem) if path == self.move.old else ""
        if reason := self._lost_fixtures(path) or self._hidden_standard_module(path) or sought:
            yield Reference(Span(0, 0), None, Certainty.LIKELY, reason)
        yield from self._places_read(source, path) if names else ()
        if moved.old_key != moved.new_key:
            in_text = TextReferences(moved, source, path)
            yield from () if is_simple else in_text.of_name()
            yield from in_text.computed() if names else ()

    def _places_read(self, source: Parsed, path: str) -> Iterator[Reference]:
        """Code that moves and reads where it is, and code that stays and asks what else is in its package."""
        text = source.text
        if self.move.changes_folder(path):
            spans = [span for word in ("__file__", "__package__") for span in occurrences(text, word)]
            spans += (span for span in occurrences(text, "__name__") if _is_taken_apart(source, span))
            spans += placing_names(source, with_loggers=self._moved.leaves_its_top)
            for span in sorted(spans):
                if is_program_text(source, span.start):
                    yield Reference(span, None, Certainty.POSSIBLE, DEPENDS_ON_ITS_PLACE)
        elif os.path.dirname(path) == self._moved.parent and not self._moved.keeps_parent:
            for span in occurrences(text, "__package__"):
                if is_quoted(text, span) or text.endswith(".", 0, span.start):
                    yield Reference(span, None, Certainty.POSSIBLE, "asks which package a module is in")

    def _lost_fixtures(self, path: str) -> str:
        move, name = self.move, os.path.basename(path)
        if not move.changes_folder(path) or not path.endswith(".py"):
            return ""
        if name == FIXTURES_FILE and path == move.old and not within(path, os.path.dirname(move.new)):
            return "the tests of its old folder lose its fixtures"
        lost = (each for each in lost_fixtures(move.before, path, move.new) if each not in move.files)
        return next((fixtures_reason(move.before, each) for each in lost), "")

    def _hidden_standard_module(self, path: str) -> str:
        parent, last = os.path.split(self._moved.new_key)
        is_named_so = path == self.move.old and path.endswith(".py") and last in sys.stdlib_module_names
        is_hiding = is_named_so and not self._moved.before.is_package(parent) and not self.move.created
        return f"it may hide the standard library's {last}" if is_hiding else ""

    def _undeclared(self, source: Parsed, names: NamesInFile) -> Iterator[Reference]:
        """`other.till`, where the project's module `other` gets that member at run time, or `other` may be the
        outermost package, which is what `__import__` gives."""
        moved = self._moved
        for member in names.identifiers(moved.stem) if moved.old_key != moved.new_key else ():
            chain = names.module_chain(member)
            if chain and not moved.before.has(chain[-1][1], moved.stem) and moved.before.is_package(chain[-1][1]):
                yield Reference(member.span, None, Certainty.LIKELY, "may reach it under another name")
            elif not chain and source.text.endswith(".", 0, member.start) and "__import__(" in source.text:
                yield Reference(member.span, None, Certainty.LIKELY, "may reach it from what __import__ gives")

    def _changed_roots(self, imports: list[Import], path: str) -> Iterator[Reference]:
        """Where the new names work only if another folder than before is on `sys.path`."""
        moved = self._moved
        for imported in imports:
            key, root = moved.before.locate(imported.module, path) or ("", "")
            if root and moved.leaves_script(key, path, root):
                start = Span(imported.statement.start, imported.statement.start)
                yield Reference(
                    start, None, Certainty.LIKELY, "no longer beside this script, so sys.path must lead to it"
                )
        if self.move.is_folder and path == os.path.join(moved.old_key, "__init__.py"):
            before, after = moved.before.home(moved.old_key), moved.after.home(moved.new_key)
            if before == moved.parent and before != after and "src" in map(os.path.basename, (before, after)):
                reason = "the package is imported from another folder now, which packaging and installs must know"
                yield Reference(Span(0, 0), None, Certainty.LIKELY, reason)

    def _unresolved(self, imports: list[Import], path: str) -> Iterator[Reference]:
        """An import that leads to no file, and may reach the module through `sys.path` or an import hook."""
        moved = self._moved
        for imported in imports if moved.old_key != moved.new_key else ():
            parts = [*imported.module.split("."), imported.name]
            if moved.stem not in parts:
                continue
            ending = os.path.join("", *parts[: parts.index(moved.stem) + 1])
            if located := moved.before.locate(imported.module, path):
                last_two = os.path.join(os.path.basename(moved.parent), moved.stem)
                is_alike = ending.endswith(os.sep + last_two) and not moved.before.exists(located.key)
                if is_alike and not within(located.key, moved.old_key):
                    yield Reference(imported.module_span, None, Certainty.LIKELY, "may reach it under another name")
                continue
            folder = moved.old_key.removesuffix(os.sep + ending)
            if folder != moved.old_key and not moved.before.is_package(folder):
                yield Reference(imported.module_span, None, Certainty.LIKELY, "may import it through sys.path")


def _may_be_submodule(text: str, span: Span) -> bool:
    """False for a word that is surely in no import, and neither part of a dotted name nor in quotes."""
    if text.endswith((".", "'", '"'), 0, span.start) or text.startswith(" import", span.end):
        return not text.endswith((" self.", "(self."), 0, span.start)
    keyword = text.rfind("import", 0, span.start)
    return keyword >= 0 and not _DEFINITION.search(text, keyword, span.start)


def _is_taken_apart(source: Parsed, name: Span) -> bool:
    """Whether a variable is sliced or split."""
    node = source.node_at(name)
    around = node.parent if node else None
    if not around or around.kind not in ("subscript", "attribute") or around.children[0].span != name:
        return False
    return around.kind == "subscript" or around.children[-1].text in _SPLITTING


def _head(source: Parsed, offset: int) -> Parsed:
    """The file up to the first blank line after an offset, if that parses."""
    if blank := _BLANK_LINE.search(source.text, offset):
        head = Parsed(source.text[: blank.end()], source.language.id)
        if head.root and not head.root.has_error:
            return head
    return source
