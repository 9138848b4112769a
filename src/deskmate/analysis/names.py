"""Finding declarations by name, anywhere in the project."""

import difflib
import os
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest

from deskmate.analysis.candidates import Candidates
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Outline, Symbol, parsed_outlines
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.index.finder import Finder
from deskmate.languages.registry import rules_for
from deskmate.lsp.pool import Pool
from deskmate.text.positions import Span
from deskmate.text.words import occurrences, word_at

_SAMPLE = 30


def first_in_code(document: Document, name: str, within: Span | None = None) -> Place | None:
    return next(_in_code(document, name, within), None)


def imported_as(document: Document, name: str) -> Place | None:
    """Where a name that the outline lacks becomes the file's own: in an import, or in Python's `global`."""
    parsed, rules = document.syntax, rules_for(document.language)
    if name not in document.text:
        return None
    if not rules.knows_imports:
        return next((p for p in _in_code(document, name) if parsed.region_at(p.span.start).kind == "import"), None)
    imports = rules.imports(parsed)
    spans = [each.binding_span for each in imports if each.binding == name and each.binding_span]
    spans += (each.name_span for each in imports if each.name == name and each.name_span)
    spans += (node.span for node in parsed.captures("globals").get("name", ()) if node.text == name)
    return Place(document, spans[0]) if spans else None


def starred_modules(document: Document) -> list[Place]:
    """The last word of each module whose names it takes over with `*`, the one that wins first."""
    imports = rules_for(document.language).imports(document.syntax)
    spans = (each.module_span for each in reversed(imports) if each.name == "*" and not each.binding)
    words = (word_at(document.text, span.end - 1) for span in spans)
    return [Place(document, word) for word in words if word]


def _in_code(document: Document, name: str, within: Span | None = None) -> Iterator[Place]:
    """The last part of each mention of a dotted name, outside comments and strings."""
    for span in occurrences(document.text, name, within, document.word):
        if not document.syntax.prose_at(span.start):
            yield Place(document, Span(span.end - len(name.rpartition(".")[2]), span.end))


def _telling(document: Document, name: str) -> Iterator[Place]:
    """The mentions that show what a file means by a name."""
    imported = imported_as(document, name)
    return iter([imported]) if imported else _in_code(document, name)


class Names:
    """Looks names up in outlines, and asks a language server only for those that none has."""

    def __init__(self, candidates: Candidates, pool: Pool, finder: Finder, navigator: Navigator) -> None:
        self._candidates = candidates
        self._pool, self._finder, self._navigator = pool, finder, navigator

    async def declarations(self, parts: tuple[str, ...]) -> tuple[list[Symbol], list[str]]:
        """The symbols whose qualified name ends with `parts`, and why any language could not be looked in."""
        main, strays = self._candidates.code_languages()
        symbols, gaps = await self._declared_in(main, parts)
        if strays and not symbols:
            symbols, more_gaps = await self._declared_in(strays, parts)
            if (symbols or more_gaps) and await self._used_in(main, parts):
                return [], gaps
            gaps += more_gaps
        return _primary(symbols), gaps

    async def mentions(self, parts: tuple[str, ...]) -> list[Place]:
        """For a name that no outline has, such as a library's or an attribute's."""
        running = (server for server in self._pool.in_project() if server.session)
        languages = {language for server in running for language in server.spec.languages}
        documents, _ = await self._finder.mentioning(parts[-1], languages)
        return await self.meanings(".".join(parts), documents)

    async def meanings(self, name: str, documents: list[Document]) -> list[Place]:
        """One mention for each thing that a sample of a name's mentions resolve to."""
        in_turns = zip_longest(*(_telling(document, name) for document in documents))
        places = list(islice((place for turn in in_turns for place in turn if place), _SAMPLE))
        answers = await gather(self._navigator.related("definition", place) for place in places)
        distinct, seen = [], set[Place]()
        for place, found in zip(places, answers, strict=True):
            if found and seen.isdisjoint(found):
                distinct.append(place)
            seen.update(found)
        return sorted(distinct)

    async def near(self, parts: tuple[str, ...]) -> list[str]:
        """Targets that may have been meant."""
        symbols = (await self.declarations(parts[-1:]))[0] if len(parts) > 1 else []
        for owner in (await self.declarations(parts[-2:-1]))[0] if len(parts) > 1 else []:
            symbols += (each for each in await self._navigator.outline(owner.document) if each.path[:-1] == owner.path)
        labels = {symbol.label: symbol.qualified for symbol in symbols}
        main, _ = self._candidates.code_languages()
        for word in await self._near_words(parts[-1]):
            for symbol in (await self._declared_in(main, (word,)))[0]:
                labels.setdefault(symbol.label, symbol.name)
        close = difflib.get_close_matches(".".join(parts[-2:]), set(labels.values()), 6, 0.6)
        return [label for name in close for label, qualified in labels.items() if qualified == name][:8]

    async def _near_words(self, name: str) -> list[str]:
        """Words of the code that are like a name. One slip of the finger leaves half of it as it should be."""
        parsed, _ = self._candidates.by_source(self._candidates.code_languages()[0])
        words: set[str] = set()
        for half in {name[: max(3, len(name) // 2)].lower(), name[-max(3, len(name) // 2) :].lower()}:
            words |= await self._candidates.words_with(half, parsed)
        return difflib.get_close_matches(name, words - {name}, 6, 0.6)

    async def _declared_in(self, languages: set[str], parts: tuple[str, ...]) -> tuple[list[Symbol], list[str]]:
        parsed, served = self._candidates.by_source(languages)
        outlines, gaps = await parsed_outlines(await self._likely(parsed, parts)), []
        for language in served:
            try:
                outlines += await gather(map(self._navigator.outline_if_any, await self._likely([language], parts)))
            except (Unsupported, ServerFailed) as error:
                gaps.append(str(error))
        return _named_in(outlines, parts), list(dict.fromkeys(gaps))

    async def _likely(self, languages: Collection[str], parts: tuple[str, ...]) -> list[Document]:
        documents = await self._candidates.with_name(parts[-1], languages)
        return [d for d in documents if all(part in d.text or part in _path_parts(d) for part in parts[:-1])]

    async def _used_in(self, languages: Collection[str], parts: tuple[str, ...]) -> bool:
        """A name that the project's own code uses means that, and not something in a stray file."""
        documents, _ = await self._finder.mentioning(parts[-1], languages)
        return any(all(first_in_code(document, part) for part in parts) for document in documents)


def _named_in(outlines: list[Outline], parts: tuple[str, ...]) -> list[Symbol]:
    symbols = [symbol for outline in outlines for symbol in outline.named(parts)]
    if not symbols and len(parts) > 1:
        named = (symbol for outline in outlines for symbol in outline.named(parts[-1:]))
        symbols = [s for s in named if any((*way, *s.path)[-len(parts) :] == parts for way in _qualifiers(s.document))]
    return [symbol for symbol in symbols if not symbol.local] or symbols


def _path_parts(document: Document) -> tuple[str, ...]:
    *folders, stem = os.path.splitext(document.name)[0].split("/")
    renamed = document.syntax.language.folder_names
    return *(renamed.get(folder, folder) for folder in folders), stem


def _qualifiers(document: Document) -> list[tuple[str, ...]]:
    """How other files qualify this one's names: `store.Open` in Go, `crate::store::open` in Rust."""
    parts = _path_parts(document)
    if package := document.syntax.package:
        return [package, parts[:-1]]
    return [parts[:-1] if parts[-1] in document.syntax.language.index_files else parts]


def _primary(symbols: list[Symbol]) -> list[Symbol]:
    stubs = {(stub, s.path) for s in symbols for stub in rules_for(s.document.language).stubs_beside(s.document.path)}
    symbols = [symbol for symbol in symbols if (symbol.document.path, symbol.path) not in stubs]
    defined = {symbol.path for symbol in symbols if not symbol.is_secondary}
    return [s for s in symbols if not (s.is_secondary and any(s.path[-len(path) :] == path for path in defined))]
