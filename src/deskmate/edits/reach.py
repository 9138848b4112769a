"""The files to which an edit can give an error, or from which it can take one.

Such a file mentions a name whose meaning the edit changed, or a name that rests on one. In some languages it also
imports the edited file at some remove, and gets each such name by an import or as a member. Each of the three tests
lets through all such files, so the later ones are tried only where the first lets through many.
"""

import asyncio
import os
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field

from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange
from deskmate.edits.reach_files import ReachFiles
from deskmate.edits.reach_refactors import RefactorReach
from deskmate.languages.surfaces.outline import ImportClue
from deskmate.languages.surfaces.parts import ANY_NAME, Surface, changed_names, dependent_names
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.lsp.spec import Spec
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_FEW_FILES, _QUICK_TO_READ, _QUICK_TO_PARSE = 20, 100, 200
_FEW_CHANGES = 5


@dataclass
class ReachedFiles:
    """The other files, the nearest first. If it is not complete, any file may be reached."""

    paths: list[str] = field(default_factory=list)
    is_complete: bool = True


class ReachFinder:
    """It looks at the project as it is before the edit."""

    def __init__(self, files: ReachFiles) -> None:
        self._files = files

    async def find(self, spec: Spec, files: Sequence[FileChange], limit: int) -> ReachedFiles:
        """For one server. It gives up when it would have to read more than `limit` files."""
        settings = (*spec.root_patterns, *surface_reader(spec.languages[0]).settings_files)
        kinds = (*spec.languages, *spec.sync.imports, "")
        sources = [file for file in files if any(self._files.language_of(path) in kinds for path in _paths(file))]
        if any(os.path.basename(file.path) in settings for file in files):
            return ReachedFiles(is_complete=False)
        if (paths := await RefactorReach(self._files, spec, limit).find(sources)) is not None:
            return ReachedFiles(paths)
        if len(sources) > limit:
            return ReachedFiles(is_complete=False)
        if len(sources) > _FEW_CHANGES and spec.checking.pulls_project:  # if a part reaches too far, so does all
            busiest = max(sources, key=lambda file: len(file.hunks))
            if not (part := await _ReachSearch(self._files, spec, [busiest], limit).run()).is_complete:
                return part
        return await _ReachSearch(self._files, spec, sources, limit).run()


class _ReachSearch:
    def __init__(self, files: ReachFiles, spec: Spec, changes: list[FileChange], limit: int) -> None:
        self._files, self._changes, self._limit = files, changes, limit
        self._languages, self._infers_returns = spec.languages, spec.checking.infers_returns
        self._reader = surface_reader(spec.languages[0])
        self._edited: dict[str, Surface] = {}  # each with its parts from both before and after
        self._shifted: set[str] = set()  # those of them that look different from outside

    def _read_edit(self) -> set[str]:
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

    async def run(self) -> ReachedFiles:
        """Many files with a name suggest a common one, which the imports can rule out for less than their check."""
        names = await asyncio.to_thread(self._read_edit)
        reach = await self._by_names(names, None, min(self._limit, _FEW_FILES))
        if reach.is_complete:
            return reach
        importers = await self._importers()
        if importers is None:
            return await self._by_imported_names(names) or await self._by_names(names, None, self._limit)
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
            patterns = self._reader.mention_patterns(known)
            found = (await self._holding(known, patterns) if among is None else among) - surfaces.keys()
            if ANY_NAME in latest or len(found) + len(reached) > limit:
                return ReachedFiles([*reached, *sorted(found)], is_complete=False)
            mentioning = await asyncio.to_thread(_mentioning, await self._files.load(found), known, patterns)
            surfaces |= await self._files.surfaces(mentioning, infers_returns=self._infers_returns)
            reached = [path for path in surfaces if path not in self._edited]
            latest = await asyncio.to_thread(_passed_on, list(surfaces.values()), names)
            names |= latest
        return ReachedFiles(reached)

    async def _holding(self, names: Set[str], patterns: list[str]) -> set[str]:
        words = [name for name in names if not self._reader.mention_patterns({name})]
        return await self._files.holding(words, self._languages) | await self._files.matching(patterns, self._languages)

    async def _by_imported_names(self, names: set[str]) -> ReachedFiles | None:
        """For a common name in a file that many import, such as one that the file only imports itself.

        None where the language or the index does not allow it.
        """
        if not all(map(self._reader.gives_names_by_import, self._shifted)):
            return None
        coming_or_going = (path for each in self._changes if each.old_path != each.new_path for path in _paths(each))
        words = {word for path in coming_or_going for word in self._reader.file_words(path)}
        naming = await self._files.holding(words, self._languages)
        surfaces, searched = dict(self._edited), set[str]()
        names = names | await asyncio.to_thread(_passed_on, list(surfaces.values()), names)
        while ANY_NAME not in names:
            imports = await self._files.importing(names, self._languages)
            if not imports or len(imports.unknown) > _FEW_FILES:
                return None
            found = imports.unknown | await self._files.holding(names - searched, self._languages, after=r"\.\s*")
            searched |= names
            modules = {word for path in surfaces for word in self._reader.file_words(path)}
            found.update(path for path, module in imports.known if self._reader.module_word(module, path) in modules)
            found = (found | naming) - surfaces.keys()
            if len(found) + len(surfaces) > self._limit:
                break
            if not (documents := await self._files.load(found)):
                return ReachedFiles([path for path in surfaces if path not in self._edited])
            surfaces |= await self._files.surfaces(documents, infers_returns=self._infers_returns)
            names |= await asyncio.to_thread(_passed_on, list(surfaces.values()), names)
        return ReachedFiles([path for path in surfaces if path not in self._edited], is_complete=False)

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
            if len(candidates) > self._limit:
                return None
            likely = [document for document in await self._files.load(candidates) if _fits(document, clues)]
            if len(imports.keys() | {each.path for each in likely}) > min(self._limit, _QUICK_TO_PARSE):
                return None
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


def _paths(change: FileChange) -> list[str]:
    return [path for path in (change.old_path, change.new_path) if path]


def _mentioning(documents: list[Document], names: Set[str], patterns: list[str]) -> list[Document]:
    return [
        document
        for document in documents
        if any(any(occurrences(document.text, name)) for name in names)
        or any(re.search(pattern, document.text, re.MULTILINE) for pattern in patterns)
    ]


def _passed_on(surfaces: list[Surface], names: set[str]) -> set[str]:
    return {name for surface in surfaces for name in dependent_names(surface, names)} - names


def _import_keys(documents: list[Document]) -> dict[str, Set[str] | None]:
    return {
        each.path: surface_reader(each.language).import_keys(Parsed(each.text, each.language), each.path)
        for each in documents
    }


def _fits(document: Document, clues: Iterable[ImportClue]) -> bool:
    return all(word in document.text or (folder and within(document.path, folder)) for word, folder in clues)
