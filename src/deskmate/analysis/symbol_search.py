"""Declarations by part of their name."""

from collections.abc import Callable

from deskmate.analysis.candidates import Candidates
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.symbols import Outline, Symbol, parsed_outlines
from deskmate.analysis.target_syntax import name_parts
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.syntax.declarations import CONTENT


class SymbolSearch:
    """Reads the outline of each file that may declare the name, which gives a true total."""

    def __init__(self, candidates: Candidates, navigator: Navigator) -> None:
        self._candidates, self._navigator = candidates, navigator

    async def containing(self, pattern: str, wanted: Callable[[str], bool]) -> tuple[list[Symbol], list[str]]:
        """Best matches first, code before sections and keys; and why any file could not be searched."""
        parts = name_parts(pattern)
        last, whole, typed = parts[-1].lower(), ".".join(parts).lower(), pattern.strip().lower()
        last = last.rpartition("/")[2] or last  # `Install/Linux`
        fragment = last or whole.rstrip(".").rpartition(".")[2] or whole  # `Till.` asks for all its members
        outlines, gaps = await self._outlines(fragment, wanted)
        symbols = [
            symbol
            for outline in outlines
            for symbol in outline.containing(last)
            if last == whole or whole in symbol.qualified.lower() or typed in symbol.qualified.lower()
        ]

        def rank(symbol: Symbol) -> tuple[bool, ...]:
            name = symbol.name.lower()
            is_stray = symbol.document.language not in main
            return symbol.kind in CONTENT, symbol.name != parts[-1], name != last, not name.startswith(last), is_stray

        main = self._candidates.code_languages()[0]
        return sorted(symbols, key=rank), gaps

    async def _outlines(self, fragment: str, wanted: Callable[[str], bool]) -> tuple[list[Outline], list[str]]:
        parsed, served = self._candidates.by_source(self._candidates.all_languages())
        documents, gaps = await self._candidates.with_fragment(fragment, parsed, wanted)
        outlines = await parsed_outlines(documents)
        for language in served:
            documents, unread = await self._candidates.with_fragment(fragment, [language], wanted)
            gaps += unread
            try:
                outlines += await gather(map(self._navigator.outline, documents))
            except (Unsupported, ServerFailed) as error:
                gaps.append(str(error))
        return outlines, list(dict.fromkeys(gaps))
