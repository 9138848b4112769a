"""Finding declarations by name, anywhere in the project."""

import difflib
import os
import re
from collections.abc import Iterator
from itertools import islice, zip_longest

from deskmate.analysis.mentions import in_import, is_required, may_declare
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.python_bindings import twin_of
from deskmate.analysis.symbols import Symbol
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_MODULE_FILES = (".py", os.sep + "__init__.py", ".pyi", os.sep + "__init__.pyi")
_SAMPLE = 30
_BOUND_NAMES = re.compile(r"\b(?:import|global)\b[ \t]*(\((?:#[^\r\n]*+|[^)#])*+\)|(?:\\\r?\n|[^\r\n;])*)")


def first_in_code(document: Document, name: str, within: Span | None = None) -> Place | None:
    return next(_in_code(document, name, within), None)


def imported_as(document: Document, name: str) -> Place | None:
    """Where a name that the outline lacks becomes the file's own: in an import, or in Python's `global`."""
    if document.language != "python":
        places = _in_code(document, name)
        return next(
            (p for p in places if in_import(document, p.span.start) or is_required(document, p.span.start)), None
        )
    lists = (found for found in _BOUND_NAMES.finditer(document.text) if name in found[1])
    spans = (Span(*found.span(1)) for found in lists if not document.prose.around(found.start()))
    return next((p for span in spans for p in _in_code(document, name, span) if not p.before().endswith(".")), None)


def _in_code(document: Document, name: str, within: Span | None = None) -> Iterator[Place]:
    """The last part of each mention of a dotted name, outside comments and strings."""
    for span in occurrences(document.text, name, within, document.word):
        if not document.prose.around(span.start):
            yield Place(document, Span(span.end - len(name.rpartition(".")[2]), span.end))


def _telling(document: Document, name: str) -> Iterator[Place]:
    """The mentions that show what a file means by a name."""
    imported = imported_as(document, name)
    return iter([imported]) if imported else _in_code(document, name)


class Names:
    def __init__(
        self,
        root: Root,
        tree: Tree,
        overlays: Overlays,
        store: Store,
        policy: PathPolicy,
        pool: Pool,
        finder: Finder,
        navigator: Navigator,
    ) -> None:
        self._root, self._tree, self._overlays, self._store, self._policy = root, tree, overlays, store, policy
        self._pool, self._finder, self._navigator = pool, finder, navigator

    def modules(self, parts: tuple[str, ...]) -> list[str]:
        """The Python files that a dotted name could be. One that is importable from the root wins."""
        endings = tuple(os.sep + os.sep.join(parts) + ending for ending in _MODULE_FILES)
        for top in (self._root.path, os.path.join(self._root.path, "src")):
            if exact := [top + ending for ending in endings if self._overlays.exists(top + ending)]:
                return [path for path in exact[:1] if self._policy.can_read(path)]
        found = (path for path in self._tree.files_in(["python"]) if path.endswith(endings))
        return sorted(
            path
            for path in found
            if self._root.relative(path).count(os.sep) >= len(parts) and self._policy.can_read(path)
        )

    async def declarations(self, parts: tuple[str, ...]) -> tuple[list[Symbol], list[str]]:
        """The symbols whose qualified name ends with `parts`, and why any language could not be looked in."""
        symbols, gaps = list[Symbol](), []
        main = self._pool.in_project()
        for server in main + self._pool.for_strays():
            if server not in main and (symbols or await self._used_in(main, parts)):
                break
            try:
                symbols += await self._declared_by(server, parts)
            except (Unsupported, ServerFailed) as error:
                gaps.append(str(error))
        return _primary(list({symbol.place: symbol for symbol in symbols}.values())), gaps

    async def mentions(self, parts: tuple[str, ...]) -> list[Place]:
        """For a name that no outline has, such as a library's or an attribute's."""
        languages = {
            language for server in self._pool.in_project() if server.session for language in server.spec.languages
        }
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
            symbols += owner.children
        labels = {symbol.label: symbol.qualified for symbol in symbols}
        for server in self._pool.in_project():
            if server.session and server.session.offers("workspaceSymbolProvider"):
                for query in {parts[-1][:3], parts[-1][-3:]}:
                    for item in await self._navigator.listed(server, query):
                        labels.setdefault(f"{self._root.relative(item.location.path)}#{item.name}", item.name)
        close = difflib.get_close_matches(".".join(parts[-2:]), set(labels.values()), 6, 0.6)
        return [label for name in close for label, qualified in labels.items() if qualified == name][:8]

    async def _declared_by(self, server: LanguageServer, parts: tuple[str, ...]) -> list[Symbol]:
        if server.spec.navigation.lists_all_symbols:
            outermost = parts[0]
            paths = {
                item.location.path for item in await self._navigator.listed(server, outermost) if item.name == outermost
            }
            if symbols := await self._named_in([d for path in sorted(paths) if (d := self._store.find(path))], parts):
                return symbols
        documents, _ = await self._finder.mentioning(parts[-1], server.spec.languages)
        if server.spec.navigation.lists_all_symbols:
            return await self._named_in(documents, parts)
        likely = [document for document in documents if may_declare(document, parts[-1])]
        return await self._named_in(likely, parts) or await self._named_in(documents, parts)

    async def _used_in(self, servers: list[LanguageServer], parts: tuple[str, ...]) -> bool:
        """A name that the project's own code uses means that, and not something in a stray file."""
        languages = {language for server in servers for language in server.spec.languages}
        documents, _ = await self._finder.mentioning(parts[-1], languages)
        return any(first_in_code(document, parts[-1]) for document in documents)

    async def _named_in(self, documents: list[Document], parts: tuple[str, ...]) -> list[Symbol]:
        likely = [d for d in documents if all(part in d.text or part in _module_path(d) for part in parts)]
        outlines = await gather(map(self._navigator.outline_if_any, likely))
        symbols = [symbol for outline in outlines for symbol in outline.named(parts)]
        if not symbols and len(parts) > 1:
            named = (symbol for outline in outlines for symbol in outline.named(parts[-1:]))
            symbols = [s for s in named if (*_module_path(s.document), *s.path)[-len(parts) :] == parts]
        return [symbol for symbol in symbols if not symbol.local] or symbols


def _module_path(document: Document) -> tuple[str, ...]:
    """How other files qualify this one's names: `store.Open` in Go, `crate::store::open` in Rust."""
    *folders, stem = os.path.splitext(document.name)[0].split(os.sep)
    if document.language == "python":  # `modules` knows the rules
        return ()
    if document.language == "rust":
        folders = ["crate" if folder == "src" else folder for folder in folders]
    return tuple(folders) if document.language == "go" or stem in ("mod", "lib", "main", "index") else (*folders, stem)


def _primary(symbols: list[Symbol]) -> list[Symbol]:
    stubs = {(twin_of(s.document.path), s.path) for s in symbols if s.document.path.endswith(".py")}
    symbols = [symbol for symbol in symbols if (symbol.document.path, symbol.path) not in stubs]
    defined = [symbol.path for symbol in symbols if not symbol.is_secondary]
    return [s for s in symbols if not (s.is_secondary and any(s.path[-len(path) :] == path for path in defined))]
