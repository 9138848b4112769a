"""The files to which an edit can give an error, or from which it can take one.

Such a file mentions a name whose meaning the edit changed, or a name that rests on one. In some languages it must also
import the edited file, at some remove. Each test alone lets through all such files, and the second is used only where
the first lets through too many.
"""

import asyncio
import os
import re
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.languages.surfaces.outline import ImportClue
from deskmate.languages.surfaces.parts import ANY_NAME, Surface, changed_names, dependent_names
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.lsp.spec import Spec
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_PATTERN_LENGTH = 3000
_FEW_FILES, _QUICK_TO_READ = 20, 100


@dataclass
class ReachedFiles:
    """The other files, the nearest first. If it is not complete, any file may be reached."""

    paths: list[str] = field(default_factory=list)
    is_complete: bool = True


class ReachFinder:
    """It looks at the project as it is before the edit."""

    def __init__(self, store: Store, tree: Tree, finder: Finder) -> None:
        self._store, self._tree, self._finder = store, tree, finder
        self._surfaces: WeakKeyDictionary[Document, dict[bool, Surface]] = WeakKeyDictionary()

    async def find(self, spec: Spec, files: Sequence[FileChange], limit: int) -> ReachedFiles:
        """For one server. It gives up when it would have to read more than `limit` files."""
        settings = (*spec.root_patterns, *surface_reader(spec.languages[0]).settings_files)
        kinds = (*spec.languages, *spec.sync.imports, "")
        sources = [file for file in files if any(self._tree.language_of(path) in kinds for path in _paths(file))]
        if len(sources) > limit or any(os.path.basename(file.path) in settings for file in files):
            return ReachedFiles(is_complete=False)
        search = _ReachSearch(self, spec, sources, limit)
        return await search.run(await asyncio.to_thread(search.read_edit))

    async def holding(self, words: Collection[str], languages: Collection[str]) -> set[str]:
        """At least the files that have one of the words."""
        patterns = [""]
        for word in sorted(words):
            if len(patterns[-1]) > _PATTERN_LENGTH:
                patterns.append("")
            patterns[-1] += f"|{re.escape(word)}"
        found: set[str] = set()
        for pattern in filter(None, patterns):
            found |= await self._finder.containing(rf"\b(?:{pattern[1:]})\b", languages, regex=True)
        return found

    def below(self, folder: str, languages: Collection[str]) -> set[str]:
        prefix = folder + os.sep
        return {path for path in self._tree.files_in(languages) if path.startswith(prefix)}

    async def load(self, paths: Iterable[str]) -> list[Document]:
        documents = []
        for path in sorted(paths):
            if document := self._store.find(path):
                documents.append(document)
            await asyncio.sleep(0)
        return documents

    def surface(self, document: Document, *, infers_returns: bool) -> Surface:
        """It blocks. The syntax tree is not kept, since it takes thirty times the memory of its text."""
        known = self._surfaces.setdefault(document, {})
        if infers_returns not in known:
            source = Parsed(document.text, document.language)
            known[infers_returns] = surface_reader(document.language).read(
                source, document.path, infers_returns=infers_returns
            )
        return known[infers_returns]

    def language_of(self, path: str) -> str:
        return self._tree.language_of(path)


class _ReachSearch:
    def __init__(self, files: ReachFinder, spec: Spec, changes: list[FileChange], limit: int) -> None:
        self._files, self._changes, self._limit = files, changes, limit
        self._languages, self._infers_returns = spec.languages, spec.checking.infers_returns
        self._reader = surface_reader(spec.languages[0])
        self._edited: dict[str, Surface] = {}  # each with its parts from both before and after
        self._shifted: set[str] = set()  # those of them that look different from outside

    def read_edit(self) -> set[str]:
        """The names that the edit itself changes. It blocks."""
        names: set[str] = set()
        for change in self._changes:
            before, after = self._read(change.old_path, change.before), self._read(change.new_path, change.after)
            self._edited |= dict.fromkeys(_paths(change), (*before, *after))
            if change.old_path == change.new_path and self._files.language_of(change.path) in (*self._languages, ""):
                changed = changed_names(before, after)
            else:
                changed = changed_names(before, []) | changed_names([], after)
                changed.update(word for path in _paths(change) for word in self._reader.file_words(path))
            if changed:
                self._shifted.update(_paths(change))
            names |= changed
        return names

    async def run(self, names: set[str]) -> ReachedFiles:
        """Many files with a name suggest a common one, which the imports can rule out for less than their check."""
        reach = await self._by_names(names, None, min(self._limit, _FEW_FILES))
        if reach.is_complete:
            return reach
        importers = await self._importers()
        if importers is None:
            return await self._by_names(names, None, self._limit)
        narrower = await self._by_names(names, importers, self._limit)
        return narrower if narrower.is_complete else ReachedFiles(sorted(importers))

    async def _by_names(self, names: set[str], among: Set[str] | None, limit: int) -> ReachedFiles:
        """`among` are all the files that can be reached, if that is known."""
        surfaces, reached = dict(self._edited), list[str]()
        names, latest = set(names), set(names)
        while latest:
            known = latest - {ANY_NAME}
            if ANY_NAME in latest:  # so that the likeliest files come first
                known.update(word for path in self._shifted for word in self._reader.file_words(path))
            found = (await self._files.holding(known, self._languages) if among is None else among) - surfaces.keys()
            if ANY_NAME in latest or len(found) + len(reached) > limit:
                return ReachedFiles([*reached, *sorted(found)], is_complete=False)
            surfaces |= await asyncio.to_thread(self._read_mentioning, await self._files.load(found), known)
            reached = [path for path in surfaces if path not in self._edited]
            latest = await asyncio.to_thread(_passed_on, list(surfaces.values()), names)
            names |= latest
        return ReachedFiles(reached)

    async def _importers(self) -> set[str] | None:
        """The files that may import a shifted one, at any remove. None if they are many, or need no import."""
        found, imports = set(self._shifted), dict[str, Set[str] | None]()
        pending = sorted(found)
        followed: set[tuple[ImportClue, ...]] = set()
        for path in pending:
            if not (clues := tuple(self._reader.import_clues(path))):
                return None
            if clues in followed:
                continue
            followed.add(clues)
            candidates = await self._fitting(clues) - found
            if len(candidates | imports.keys()) > self._limit:
                return None
            likely = [document for document in await self._files.load(candidates) if _fits(document, clues)]
            imports |= await asyncio.to_thread(_import_keys, [each for each in likely if each.path not in imports])
            ours = self._reader.module_keys(path)
            importers = {each.path for each in likely if (keys := imports[each.path]) is None or ours & keys}
            importers |= self._edited.keys() - found  # their new imports are not in the files yet
            found |= importers
            pending += sorted(importers)
        return found - self._edited.keys()

    async def _fitting(self, clues: Iterable[ImportClue]) -> set[str]:
        """At least the files whose text fits the clues. A few are quicker to read than to search for again."""
        candidates: set[str] | None = None
        for word, folder in clues:
            if candidates is not None and len(candidates) <= min(self._limit, _QUICK_TO_READ):
                break
            fitting = await self._files.holding([word], self._languages)
            if folder:
                fitting |= self._files.below(folder, self._languages)
            candidates = fitting if candidates is None else candidates & fitting
        return candidates or set()

    def _read(self, path: str | None, text: str | None) -> Surface:
        if not path or text is None:
            return []
        language = self._files.language_of(path) or self._languages[0]
        if language not in self._languages:
            return []
        return self._reader.read(Parsed(text, language), path, infers_returns=self._infers_returns)

    def _read_mentioning(self, documents: list[Document], names: Set[str]) -> dict[str, Surface]:
        return {
            document.path: self._files.surface(document, infers_returns=self._infers_returns)
            for document in documents
            if any(any(occurrences(document.text, name)) for name in names)
        }


def _paths(change: FileChange) -> list[str]:
    return [path for path in (change.old_path, change.new_path) if path]


def _passed_on(surfaces: list[Surface], names: set[str]) -> set[str]:
    return {name for surface in surfaces for name in dependent_names(surface, names)} - names


def _import_keys(documents: list[Document]) -> dict[str, Set[str] | None]:
    return {
        each.path: surface_reader(each.language).import_keys(Parsed(each.text, each.language), each.path)
        for each in documents
    }


def _fits(document: Document, clues: Iterable[ImportClue]) -> bool:
    return all(word in document.text or (folder and within(document.path, folder)) for word, folder in clues)
