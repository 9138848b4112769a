"""A move's imports in the languages that have no rules of their own here, such as Rust."""

import os

from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.documents.draft import Draft
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.languages.moves import Move, ReferenceFinder, is_program
from deskmate.languages.other_moves import NameReferences
from deskmate.languages.registry import rules_for
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import follows_moves, move_file
from deskmate.lsp.server import LanguageServer
from deskmate.syntax.table import language_for


class ServerMoves:
    """Asks language servers what a move changes."""

    def __init__(self, store: Store, tree: Tree, finder: Finder, pool: Pool) -> None:
        self._store, self._tree, self._finder, self._pool = store, tree, finder, pool

    async def add_to(self, draft: Draft, move: Move) -> tuple[list[ReferenceFinder], list[str]]:
        """Returns what looks for the references that the servers leave, and lines on the languages with no server."""
        finders: list[ReferenceFinder] = []
        gaps: list[str] = []
        failures: dict[LanguageServer, str] = {}
        for name in sorted({self._tree.language_of(path) for path in move.files}):
            language, servers = language_for(name), self._pool.for_language(name)
            if rules_for(name).reference_finder(move) or not (is_program(language) or servers):
                continue
            for server in servers:
                if server not in failures:
                    failures[server] = await self._ask(draft, server, move)
            reasons = [failures[server] for server in servers] or [f"there is no language server for {name}"]
            if is_program(language):
                # A server that changes nothing may not have understood the move.
                finders.append(NameReferences(move, language.family, served=not all(reasons) and bool(draft.plan())))
                if all(reasons):
                    gaps.append(f"imports were not updated: {reasons[0]}")
        return finders, gaps

    async def _ask(self, draft: Draft, server: LanguageServer, move: Move) -> str:
        """Why it could not help, if so."""
        try:
            if not await follows_moves(server):
                return f"{server.spec.id} cannot do that"
        except (Unsupported, ServerFailed) as error:
            return str(error)
        stem = os.path.splitext(os.path.basename(move.old))[0]
        importers, _ = await self._finder.mentioning(stem, server.spec.languages)
        inside = sorted(self._tree.files_in(server.spec.languages) & move.files.keys())
        shown = [document.path for document in importers] + [path for path in inside[:1] if self._store.find(path)]
        (await move_file(server, move.old, move.new, shown)).add_to(draft)
        return ""
