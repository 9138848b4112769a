"""Declarations by part of their name."""

from collections.abc import Callable

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Symbol
from deskmate.analysis.target_syntax import name_parts
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.text.wording import some


class SymbolSearch:
    """Most servers cap `workspace/symbol`, so it only picks files, whose outlines then give a true total."""

    def __init__(self, pool: Pool, navigator: Navigator, finder: Finder, store: Store) -> None:
        self._pool, self._navigator, self._finder, self._store = pool, navigator, finder, store

    async def containing(self, pattern: str, wanted: Callable[[str], bool]) -> tuple[list[Symbol], list[str]]:
        """Best matches first, and why any language could not be searched."""
        parts = name_parts(pattern)
        last, whole = parts[-1].lower(), ".".join(parts).lower()
        fragment = last or whole.rstrip(".").rpartition(".")[2] or whole  # `Till.` asks for all its members
        symbols, gaps = dict[Place, Symbol](), []
        main = self._pool.in_project()
        for server in main + self._pool.for_strays():
            try:
                paths = sorted(filter(wanted, await self._files(server, fragment)))
                documents = [document for path in paths if (document := self._store.find(path))]
                if symbols and documents and server not in main:
                    names = some([document.name for document in documents], 3)
                    gaps.append(f"{names}: not in a main language of the project; choose such files with `glob`")
                    continue
                for outline in await gather(map(self._navigator.outline, documents)):
                    matching = (s for s in outline if last in s.name.lower() and whole in s.qualified.lower())
                    symbols |= {symbol.place: symbol for symbol in matching if not symbol.local and not symbol.extends}
            except (Unsupported, ServerFailed) as error:
                gaps.append(str(error))

        def rank(symbol: Symbol) -> tuple[bool, ...]:
            return symbol.name != parts[-1], symbol.name.lower() != last, not symbol.name.lower().startswith(last)

        return sorted(symbols.values(), key=rank), gaps

    async def _files(self, server: LanguageServer, fragment: str) -> set[str]:
        if server.spec.navigation.lists_all_symbols:
            items = await self._navigator.listed(server, fragment, lambda name: fragment in name.lower())
            return {item.location.path for item in items}
        return await self._finder.containing(fragment, server.spec.languages, ignore_case=True)
