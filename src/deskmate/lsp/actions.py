"""Asking a server to format, to list its code actions, and to run a command."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from deskmate.base.errors import Denied, DeskmateError
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft
from deskmate.lsp.diagnostics import check_files
from deskmate.lsp.edits import ProposedEdit, add_text_edits
from deskmate.lsp.protocol import LspCodeAction, LspCommand, LspTextEdit
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.session import Session
from deskmate.text.positions import Span
from deskmate.text.reindent import indent_of

_APPLY_EDIT = "workspace/applyEdit"


@dataclass(frozen=True)
class Action:
    """A quick fix or a refactor that a server offers."""

    server: LanguageServer
    document: Document
    offer: LspCodeAction  # for this package; the properties are for the others

    @property
    def title(self) -> str:
        return self.offer.title

    @property
    def kind(self) -> str:
        return self.offer.kind or ""

    @property
    def preferred(self) -> bool:
        return bool(self.offer.is_preferred)

    @property
    def disabled(self) -> str:
        """Why it cannot be applied, if it cannot."""
        return (self.offer.disabled.get("reason") or "disabled") if self.offer.disabled else ""

    @property
    def line(self) -> int | None:
        """Of the problem that it fixes, 0-based."""
        return int(self.offer.diagnostics[0].range.start.line) if self.offer.diagnostics else None

    @property
    def has_edit(self) -> bool:
        """Many servers work one out only in `resolved`."""
        return bool(self.offer.edit)

    @property
    def command(self) -> str | None:
        command = self.offer.command
        return command.command if isinstance(command, LspCommand) else command

    @property
    def arguments(self) -> list[Any]:
        """Of its command."""
        command = self.offer.command
        return (command.arguments if isinstance(command, LspCommand) else self.offer.arguments) or []

    async def resolved(self) -> "Action":
        """With its edit, if the server has held that back."""
        provider = (await self.server.ready()).capabilities.get("codeActionProvider")
        resolves = isinstance(provider, dict) and provider.get("resolveProvider")
        if self.has_edit or isinstance(self.offer.command, str) or not resolves:
            return self
        offer = await self.server.request("codeAction/resolve", self.offer, self.document, shape=LspCodeAction | None)
        return Action(self.server, self.document, offer or self.offer)

    async def add_edit_to(self, draft: Draft) -> None:
        _add(draft, await self.server.ready(), self.offer.edit)


async def format_into(draft: Draft, server: LanguageServer, document: Document, span: Span | None) -> int | None:
    """Add a formatter's edits to a draft. Returns their number, or None if it gave no list at all."""
    method = "textDocument/rangeFormatting" if span else "textDocument/formatting"
    more: dict[str, Any] = {"options": _format_options(document)}
    if span:
        more["range"] = document.lsp_range(span, server.units)
    edits = await server.ask(method, document, None, list[LspTextEdit] | None, **more)
    if edits is None:
        return None
    add_text_edits(draft, document.path, edits, server.units)
    return len(edits)


async def code_actions(server: LanguageServer, document: Document, span: Span, kind: str | None) -> list[Action]:
    lines = document.lines_of(span)
    problems = (await check_files(server, [document])).by_path.get(document.path, ())
    touched = [p.diagnostic for p in problems if p.line < lines.stop and p.range["end"]["line"] >= lines.start]
    context: dict[str, object] = {"diagnostics": touched, "triggerKind": 1}
    if kind:
        context["only"] = [kind]
    more = {"range": document.lsp_range(span, server.units), "context": context}
    offers = await server.ask("textDocument/codeAction", document, None, list[LspCodeAction] | None, **more)
    return [Action(server, document, offer) for offer in offers or ()]


async def has_command(server: LanguageServer, command: str) -> bool:
    provider = (await server.ready()).capabilities.get("executeCommandProvider")
    return provider is not None and command in provider.get("commands", [command])


async def run_command(
    draft: Draft, server: LanguageServer, command: str, arguments: list[Any], about: Document | None
) -> Any:
    """The only time at which a server may ask for an edit. One that is refused fails the whole command."""
    session, refusals = await server.ready(), list[DeskmateError]()
    if not session.trusted and command not in (server.spec.commands.harmless or [command]):
        raise Denied(f"{command} may run this repository's programs; the user can allow that with `deskmate trust`")
    requests: asyncio.Queue[tuple[Session, Any, asyncio.Future[Any]]] = asyncio.Queue()

    def enqueue(asker: Session, params: Any) -> Any:
        """At once, since ruff answers the command without waiting to hear what became of its edit."""
        requests.put_nowait((asker, params.get("edit"), answer := asyncio.get_running_loop().create_future()))
        return asyncio.wait_for(answer, None)

    async def take() -> None:
        """A task of the caller's, so that the caller's rights apply, and not those of the server's reader."""
        while True:
            asker, edit, answer = await requests.get()
            try:
                _add(draft, asker, edit)  # not `ready`: gopls reports the command itself as work in progress
                answer.set_result({"applied": True})
            except DeskmateError as error:
                refusals.append(error)
                answer.set_result({"applied": False, "failureReason": str(error)})
            finally:
                requests.task_done()

    @contextmanager
    def taking_edits(asker: Session) -> Iterator[None]:
        handlers = asker.connection.handlers
        usual, handlers[_APPLY_EDIT] = handlers[_APPLY_EDIT], partial(enqueue, asker)
        try:
            yield
        finally:
            handlers[_APPLY_EDIT] = usual

    taking = asyncio.create_task(take())
    try:
        params = {"command": command, "arguments": arguments}
        result = await server.request("workspace/executeCommand", params, about, around=taking_edits)
        await requests.join()
    except DeskmateError:
        if not refusals:
            raise
    finally:
        taking.cancel()
    if refusals:
        raise refusals[0]
    return result


def _add(draft: Draft, session: Session, edit: object) -> None:
    opened = session.mirror.opened
    ProposedEdit.parse(edit, session.units).add_to(draft, lambda path: opened[path].version if path in opened else None)


def _format_options(document: Document) -> dict[str, Any]:
    """For formatters that have no settings of their own: indent as the file does."""
    lines = (document.line(number) for number in range(min(document.line_count, 500)))
    indents = [indent for line in lines if (indent := indent_of(line)) and not line.lstrip().startswith("*")]
    tabs = sum(indent.startswith("\t") for indent in indents) * 2 > len(indents)
    return {"tabSize": 4 if tabs else max(2, min(map(len, indents), default=4)), "insertSpaces": not tabs}
