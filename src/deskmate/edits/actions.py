"""Formatting, code actions and commands. Whatever a server proposes goes through a draft, and so the policy."""

import asyncio
from dataclasses import dataclass
from typing import Any

from deskmate.base.errors import Denied, DeskmateError, Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft
from deskmate.edits.editing import Editing, Outcome
from deskmate.edits.lsp_edits import add_text_edits, add_workspace_edit
from deskmate.lsp.diagnostics import check_files
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.session import Session
from deskmate.text.positions import Span
from deskmate.text.reindent import indent_of

_APPLY_EDIT = "workspace/applyEdit"


@dataclass(frozen=True)
class Action:
    server: LanguageServer
    document: Document
    lsp: dict[str, Any]  # a CodeAction, or a bare Command

    @property
    def title(self) -> str:
        return str(self.lsp["title"])

    @property
    def kind(self) -> str:
        return str(self.lsp.get("kind") or "")

    @property
    def disabled(self) -> str:
        """Why it cannot be applied, if it cannot."""
        return str(self.lsp["disabled"].get("reason") or "disabled") if self.lsp.get("disabled") else ""

    @property
    def line(self) -> int | None:
        """Of the problem that it fixes, 0-based."""
        return next((int(item["range"]["start"]["line"]) for item in self.lsp.get("diagnostics") or ()), None)


class Actions:
    def __init__(self, pool: Pool, editing: Editing) -> None:
        self._pool, self._editing = pool, editing

    async def format(self, draft: Draft, document: Document, span: Span | None = None) -> int:
        """Add a formatter's edits to a draft, and return how many there are."""
        capability = "documentRangeFormattingProvider" if span else "documentFormattingProvider"
        server = (await self._offering(capability, document))[0]
        more: dict[str, Any] = {"options": _format_options(document)}
        if span:
            more["range"] = document.lsp_range(span, server.units)
        edits = await server.ask(
            "textDocument/rangeFormatting" if span else "textDocument/formatting", document, **more
        )
        if edits is None and (broken := await self._syntax_error(server, document)):
            raise Refused(f"{document.name} cannot be formatted: {broken}")
        add_text_edits(draft, document.path, edits, server.units)
        return len(edits or ())

    async def offered(self, document: Document, span: Span, kind: str | None = None) -> list[Action]:
        async def ask(server: LanguageServer) -> list[Action]:
            lines = document.lines_of(span)
            problems = [
                item
                for item in (await check_files(server, [document])).by_path.get(document.path, ())
                if item["range"]["start"]["line"] < lines.stop and item["range"]["end"]["line"] >= lines.start
            ]
            context = {"diagnostics": problems, "triggerKind": 1} | ({"only": [kind]} if kind else {})
            where = document.lsp_range(span, server.units)
            answer = await server.ask("textDocument/codeAction", document, range=where, context=context)
            return [Action(server, document, item) for item in answer or ()]

        found = await gather(map(ask, await self._offering("codeActionProvider", document)))
        return [a for actions in found for a in actions if not kind or f"{a.kind}.".startswith(f"{kind}.")]

    async def apply(self, action: Action, *, dry_run: bool = False) -> Outcome:
        """Its edit, and those that its command asks for, as one change."""
        if action.disabled:
            raise Refused(f"{action.title} cannot be applied: {action.disabled}")
        server, lsp = action.server, action.lsp
        provider = (await server.ready()).capabilities.get("codeActionProvider")
        bare = isinstance(lsp.get("command"), str)
        if not bare and not lsp.get("edit") and isinstance(provider, dict) and provider.get("resolveProvider"):
            lsp = await server.request("codeAction/resolve", lsp, action.document) or lsp
        command = lsp if bare else lsp.get("command")
        draft = self._editing.draft()
        _add(draft, await server.ready(), lsp.get("edit"))
        if command and not await _runs(server, command["command"]):
            if not lsp.get("edit"):
                raise Unsupported(f"{action.title} is a command for an editor, which {server.spec.id} cannot run")
            command = None
        if command and dry_run:
            raise Unsupported(f"{action.title} runs a command in {server.spec.id}, so it has no dry run; `undo` works")
        if command:
            await self._run(draft, server, command["command"], command.get("arguments"), action.document)
        return await self._editing.apply(draft.plan(), dry_run=dry_run)

    async def execute(
        self, server: LanguageServer, command: str, arguments: Any = None, about: Document | None = None
    ) -> tuple[Any, Outcome]:
        """A command's result, and what became of the edits that it asked for. `about` is held open for it."""
        draft = self._editing.draft()
        result = await self._run(draft, server, command, arguments, about)
        return result, await self._editing.apply(draft.plan())

    async def _run(
        self, draft: Draft, server: LanguageServer, command: str, arguments: Any, about: Document | None
    ) -> Any:
        """The only time at which a server may ask for an edit. One that is refused fails the whole command."""
        session, refusals = await server.ready(), list[DeskmateError]()
        if not session.trusted and command not in (server.spec.commands.harmless or [command]):
            raise Denied(f"{command} may run this repository's programs; the user can allow that with `deskmate trust`")
        requests: asyncio.Queue[tuple[Any, asyncio.Future[Any]]] = asyncio.Queue()

        def enqueue(params: Any) -> Any:
            """At once, since ruff answers the command without waiting to hear what became of its edit."""
            requests.put_nowait((params.get("edit"), answer := asyncio.get_running_loop().create_future()))
            return asyncio.wait_for(answer, None)

        async def take() -> None:
            """A task of the caller's, so that the caller's rights apply, and not those of the server's reader."""
            while True:
                edit, answer = await requests.get()
                try:
                    _add(draft, session, edit)  # not `ready`: gopls reports the command itself as work in progress
                    answer.set_result({"applied": True})
                except DeskmateError as error:
                    refusals.append(error)
                    answer.set_result({"applied": False, "failureReason": str(error)})
                finally:
                    requests.task_done()

        usual, session.connection.handlers[_APPLY_EDIT] = session.connection.handlers[_APPLY_EDIT], enqueue
        taking = asyncio.create_task(take())
        try:
            params = {"command": command, "arguments": arguments or []}
            result = await server.request("workspace/executeCommand", params, about)
            await requests.join()
        except DeskmateError:
            if not refusals:
                raise
        finally:
            session.connection.handlers[_APPLY_EDIT] = usual
            taking.cancel()
        if refusals:
            raise refusals[0]
        return result

    async def _offering(self, capability: str, document: Document) -> list[LanguageServer]:
        """The servers for the language, and then the formatters and fixers that start only for this."""
        fixers = [server for server in self._pool.fixers(document) if (await server.ready()).offers(capability)]
        try:
            return await self._pool.offering(capability, document) + fixers
        except Unsupported:
            if not fixers:
                raise
            return fixers

    async def _syntax_error(self, server: LanguageServer, document: Document) -> str:
        """ruff answers alike for a file that is in order, and for one that it cannot parse."""
        for item in (await check_files(server, [document])).by_path.get(document.path, ()):
            if "syntax" in str(item.get("code")).lower():
                return f"line {item['range']['start']['line'] + 1} has a syntax error ({item['message'][:200]})"
        return ""


def _add(draft: Draft, session: Session, edit: Any) -> None:
    opened = session.mirror.opened
    add_workspace_edit(draft, edit, session.units, lambda path: opened[path].version if path in opened else None)


async def _runs(server: LanguageServer, command: str) -> bool:
    provider = (await server.ready()).capabilities.get("executeCommandProvider")
    return provider is not None and command in provider.get("commands", [command])


def _format_options(document: Document) -> dict[str, Any]:
    """For formatters that have no settings of their own: indent as the file does."""
    lines = (document.line(number) for number in range(min(document.line_count, 500)))
    indents = [indent for line in lines if (indent := indent_of(line)) and not line.lstrip().startswith("*")]
    tabs = sum(indent.startswith("\t") for indent in indents) * 2 > len(indents)
    return {"tabSize": 4 if tabs else max(2, min(map(len, indents), default=4)), "insertSpaces": not tabs}
