"""The files whose outlines may hold a name."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable

from deskmate.documents.disk import size_of
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder, Query
from deskmate.index.survey import FEW_BYTES, FEW_FILES
from deskmate.index.tables import DeclarationTable
from deskmate.lsp.pool import Pool
from deskmate.settings.source import Root
from deskmate.syntax.table import LanguageEntry, all_languages, language_for
from deskmate.text.wording import some
from deskmate.text.words import WORD, occurrences

_LARGE = 50  # files in one language, from which on a language with a fifth as many is a stray
_SAMPLE = 2000  # lines
_LETTERS = r"[\w\x80-\xff]*"
_LOADED_AT_ONCE = 50


class Candidates:
    """Chooses files by the index or a text search, so that few have to be parsed."""

    def __init__(self, project: ProjectFiles, store: Store, pool: Pool, finder: Finder, root: Root) -> None:
        self._tree, self._policy, self._store = project.tree, project.policy, store
        self._pool, self._finder, self._project, self._root = pool, finder, project, root

    def all_languages(self) -> set[str]:
        """Those that have outlines, from a grammar or from a server."""
        servers = self._pool.in_project() + self._pool.for_strays()
        served = {language for server in servers for language in server.spec.languages}
        return served | {entry.id for entry in all_languages().values() if entry.grammar}

    def code_languages(self) -> tuple[set[str], set[str]]:
        """Those that the project is written in, and those that a large one has only stray files in."""
        code = {name for name in self.all_languages() if language_for(name).is_code or not language_for(name).grammar}
        sizes = {name: self._tree.count_in([name]) for name in code}
        largest = max(sizes.values(), default=0)
        main = {name for name in code if largest < _LARGE or sizes[name] > largest / 5}
        main |= {language for server in self._pool.in_project() for language in server.spec.languages} & code
        return main, code - main

    @staticmethod
    def by_source(languages: Iterable[str]) -> tuple[list[str], list[str]]:
        """Those whose outlines come from the parser, and those that need a server."""
        parsed = sorted(name for name in languages if language_for(name).grammar)
        return parsed, sorted(set(languages).difference(parsed))

    async def with_name(self, name: str, languages: Collection[str]) -> list[Document]:
        """At least the files that declare a name."""
        name = name.rstrip("=")  # a Ruby setter
        documents, _ = await self._load(await self._search(name, languages, whole=True))
        documents = [document for document in documents if any(occurrences(document.text, name))]
        await self._finder.index.spare_parsing(documents)
        return documents

    async def with_fragment(
        self, fragment: str, languages: Collection[str], wanted: Callable[[str], bool]
    ) -> tuple[list[Document], list[str]]:
        """At least the files that declare a name with a fragment in any case, and what could not be looked in."""
        longest = max(fragment.split(), key=len, default=fragment)  # a name's blanks may differ from the text's
        documents, unread = await self._load(filter(wanted, await self._search(longest, languages, whole=False)))
        documents = [document for document in documents if longest in document.text.lower()]
        await self._finder.index.spare_parsing(documents)
        names = [self._root.relative(path) for path in unread]
        return documents, [f"{some(names, 3)}: too large, or not text"] if names else []

    async def words_with(self, fragment: str, languages: Collection[str]) -> set[str]:
        """For suggestions: some of the words that hold a fragment in any case, and may be declared."""
        words: set[str] = set()
        for language in map(language_for, languages):
            if paths := self._tree.files_in([language.id]):
                query = _declaring_lines(fragment, language, whole=False)
                lines = (await self._finder.lines(query, paths.__contains__, 0, _SAMPLE)).page
                words.update(language.word.findall("\n".join(line.text for line in lines)))
        return {word for word in words if fragment in word.lower()}

    async def _search(self, text: str, languages: Collection[str], *, whole: bool) -> set[str]:
        is_plain = text.isascii() and WORD.fullmatch(text)
        code = {name for name in languages if is_plain and DeclarationTable().covers(language_for(name))}
        found, unknown = await self._indexed(text, code, whole) if code else (set[str](), set[str]())
        unindexed = {name for name in code if not unknown.isdisjoint(self._tree.files_in([name]))}
        holding = await self._finder.containing(text, set(languages) - code | unindexed, ignore_case=not whole)
        found |= {path for path in holding if self._tree.language_of(path) not in code}
        for language in map(language_for, unindexed):
            paths = unknown & holding & self._tree.files_in([language.id])
            if language.may_declare and len(paths) > FEW_FILES and sum(map(size_of, paths)) > FEW_BYTES:
                paths = await self._finder.matching(_declaring_lines(text, language, whole=whole), paths)
            found |= paths
        return found

    async def _indexed(self, word: str, languages: set[str], whole: bool) -> tuple[set[str], set[str]]:
        """The files to read without a search, and those that the index cannot judge and are worth one."""
        paths = self._tree.files_in(languages) - self._tree.links.keys()
        found, unknown = await self._finder.index.declaring(word, paths, whole=whole)
        found.update(path for path in self._project.unsaved() if self._tree.language_of(path) in languages)
        if len(unknown) <= FEW_FILES and all(self._policy.denial(path) or self._store.find(path) for path in unknown):
            return found | unknown, set()
        return found, unknown

    async def _load(self, paths: Iterable[str]) -> tuple[list[Document], list[str]]:
        documents, unread = [], []
        for number, path in enumerate(sorted(paths), 1):
            if document := self._store.find(path):
                documents.append(document)
            elif self._policy.can_read(path) and os.path.exists(path):
                unread.append(path)
            if number % _LOADED_AT_ONCE == 0:
                await asyncio.sleep(0)
        return documents, unread


def _declaring_lines(text: str, language: LanguageEntry, *, whole: bool) -> Query:
    """It matches at least the lines that declare a name, or one that holds a fragment in any case."""
    if not (language.may_declare and text.isascii() and WORD.fullmatch(text)):
        return Query(text, ignore_case=not whole)
    name = text if whole else f"{_LETTERS}(?i:{text}){_LETTERS}"
    return Query("(?-u)" + language.may_declare.replace("NAME", name), regex=True)
