"""The files whose outlines may hold a name."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable

from deskmate.analysis.declaring_words import DeclaringWords
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.settings.source import Root
from deskmate.syntax.table import all_languages, language_for
from deskmate.text.wording import some
from deskmate.text.words import WORD, occurrences

_LARGE = 50  # files in one language, from which on a language with a fifth as many is a stray
_SAMPLE = 100
_LOADED_AT_ONCE = 50


class Candidates:
    """Chooses files by a text search, so that few have to be parsed."""

    def __init__(
        self, project: ProjectFiles, store: Store, pool: Pool, finder: Finder, words: DeclaringWords, root: Root
    ) -> None:
        self._tree, self._policy, self._store = project.tree, project.policy, store
        self._pool, self._finder, self._words, self._root = pool, finder, words, root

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
        return [document for document in documents if any(occurrences(document.text, name))]

    async def with_fragment(
        self, fragment: str, languages: Collection[str], wanted: Callable[[str], bool]
    ) -> tuple[list[Document], list[str]]:
        """At least the files that declare a name with a fragment in any case, and what could not be looked in."""
        longest = max(fragment.split(), key=len, default=fragment)  # a name's blanks may differ from the text's
        documents, unread = await self._load(filter(wanted, await self._search(longest, languages, whole=False)))
        documents = [document for document in documents if longest in document.text.lower()]
        names = [self._root.relative(path) for path in unread]
        return documents, [f"{some(names, 3)}: too large, or not text"] if names else []

    async def words_with(self, fragment: str, languages: Collection[str]) -> set[str]:
        """For suggestions: some of the words that hold a fragment in any case, and may be declared."""
        words: set[str] = set()
        for language in map(language_for, languages):
            if language.may_declare and self._tree.count_in([language.id]) > _SAMPLE:
                words |= await self._words.words_with(fragment, language)
                continue
            paths = await self._search(fragment, [language.id], whole=False)
            for document in (await self._load(sorted(paths)[:_SAMPLE]))[0]:
                words.update(word for word in set(document.word.findall(document.text)) if fragment in word.lower())
                await asyncio.sleep(0)
        return words

    async def _search(self, text: str, languages: Collection[str], *, whole: bool) -> set[str]:
        is_plain = text.isascii() and WORD.fullmatch(text)
        hinted = [name for name in languages if is_plain and language_for(name).may_declare]
        searches = [self._finder.containing(text, set(languages).difference(hinted), ignore_case=not whole)]
        searches += (self._words.files_with(text, language_for(name), whole=whole) for name in hinted)
        return set[str]().union(*await gather(searches))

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
