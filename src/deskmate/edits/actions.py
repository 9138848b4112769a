"""Formatting, code actions and commands. Whatever a server proposes goes through a draft, and so the policy."""

from collections.abc import Sequence
from typing import Any

from deskmate.base.errors import Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft
from deskmate.edits.editing import Editing, Outcome
from deskmate.lsp.actions import Action, code_actions, format_into, has_command, run_command
from deskmate.lsp.diagnostics import check_files
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.text.positions import Span


class Actions:
    """Finds the servers that can format or fix a file, and carries out what they propose."""

    def __init__(self, pool: Pool, editing: Editing) -> None:
        self._pool, self._editing = pool, editing

    async def format(self, draft: Draft, document: Document, span: Span | None = None) -> int:
        """Add a formatter's edits to a draft, and return how many there are."""
        capability = "documentRangeFormattingProvider" if span else "documentFormattingProvider"
        server = (await self._offering(capability, document))[0]
        edits = await format_into(draft, server, document, span)
        if edits is None and (broken := await self._syntax_error(server, document)):
            raise Refused(f"{document.name} cannot be formatted: {broken}")
        return edits or 0

    async def offered(self, document: Document, span: Span, kind: str | None = None) -> list[Action]:
        servers = await self._offering("codeActionProvider", document)
        found = await gather(code_actions(server, document, span, kind) for server in servers)
        return [a for actions in found for a in actions if not kind or f"{a.kind}.".startswith(f"{kind}.")]

    async def organize_imports(self, draft: Draft, paths: Sequence[str]) -> None:
        """Of files as the draft has them."""
        async with self._editing.pretending({path: draft.document(path).text for path in paths}):
            for path in paths:
                for action in (await self.offered(draft.document(path), Span(0, 0), "source.organizeImports"))[:1]:
                    await (await action.resolved()).add_edit_to(draft)

    async def apply(self, action: Action, *, dry_run: bool = False) -> Outcome:
        """Its edit, and those that its command asks for, as one change."""
        if action.disabled:
            raise Refused(f"{action.title} cannot be applied: {action.disabled}")
        action = await action.resolved()
        server, command, draft = action.server, action.command, self._editing.draft()
        await action.add_edit_to(draft)
        if command and not await has_command(server, command):
            if not action.has_edit:
                raise Unsupported(f"{action.title} is a command for an editor, which {server.spec.id} cannot run")
            command = None
        if command and dry_run:
            raise Unsupported(f"{action.title} runs a command in {server.spec.id}, so it has no dry run; `undo` works")
        if command:
            await self._run(draft, server, command, action.arguments, action.document)
        return await self._editing.apply(draft.plan(), dry_run=dry_run)

    async def execute(
        self, server: LanguageServer, command: str, arguments: list[Any], about: Document | None = None
    ) -> tuple[Any, Outcome]:
        """A command's result, and what became of the edits that it asked for. `about` is held open for it."""
        draft = self._editing.draft()
        result = await self._run(draft, server, command, arguments, about)
        return result, await self._editing.apply(draft.plan())

    async def _run(
        self, draft: Draft, server: LanguageServer, command: str, arguments: list[Any], about: Document | None
    ) -> Any:
        """With the servers to itself, so that any edit that one asks for is the command's."""
        async with self._editing.pretending({}):
            return await run_command(draft, server, command, arguments, about)

    async def _offering(self, capability: str, document: Document) -> list[LanguageServer]:
        """The servers for the language, and then the formatters and fixers that start only for this."""
        fixers = [server for server in self._pool.fixers(document) if (await server.ready()).offers(capability)]
        try:
            servers = await gather(map(self._pool.checker_for, await self._pool.offering(capability, document)))
            return list(dict.fromkeys([*servers, *fixers]))
        except Unsupported:
            if not fixers:
                raise
            return fixers

    async def _syntax_error(self, server: LanguageServer, document: Document) -> str:
        """ruff answers alike for a file that is in order, and for one that it cannot parse."""
        for problem in (await check_files(server, [document])).by_path.get(document.path, ()):
            if "syntax" in problem.code.lower():
                return f"line {problem.line + 1} has a syntax error ({problem.full_message[:200]})"
        return ""
