"""What the user asks of the review from an editor."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from deskmate.base.activity import Activity
from deskmate.base.author import Author
from deskmate.base.errors import BadInput, DeskmateError
from deskmate.base.request_context import RequestContext, in_request
from deskmate.documents.overlays import Overlays
from deskmate.editor_link import messages
from deskmate.editor_link.attached import AttachedEditor
from deskmate.edits.editing import Editing, Outcome
from deskmate.review.entries import ReviewEntry
from deskmate.review.lsp_view import LspView
from deskmate.review.plugin_view import PluginView
from deskmate.review.proposals import Proposal, Proposals, UserVerdict
from deskmate.review.review import Review, flat
from deskmate.review.tracker import USER
from deskmate.review.views import ReviewView
from deskmate.review.wording import diff_lines
from deskmate.server.hooks.late_notes import LateNotes
from deskmate.settings.access import Client
from deskmate.settings.source import Root
from deskmate.text.wording import count, some
from deskmate.tools.change.edit import edit
from deskmate.tools.change.report import new_error_lines
from deskmate.tools.runner import Runner
from deskmate.wire import review as methods
from deskmate.wire import rpc

_GUARDS = replace(edit, name="the rejection")
_NOTE_LINES = 30


class Rejecter:
    """Takes hunks back as an edit of the user's, with the check of any other, and tells their authors."""

    def __init__(
        self, root: Root, review: Review, runner: Runner, editing: Editing, notes: LateNotes, overlays: Overlays
    ) -> None:
        self._root, self._review, self._runner, self._editing, self._notes = root, review, runner, editing, notes
        self._overlays = overlays
        self._rejected: set[str] = set()
        review.listed.connect(self._tell_of_returns)

    async def reject(self, ids: Collection[str], client: Client) -> tuple[list[ReviewEntry], int]:
        """What was rejected, and how many errors that caused."""
        authors = {
            author for entry in flat(self._review.entries.values()) if entry.id in ids for author in entry.authors
        }
        with in_request(RequestContext(author=USER)), self._notes.expecting(authors):
            return await self._runner.through(_GUARDS, partial(self._reject, ids), Activity(client.env))

    async def _reject(self, ids: Collection[str]) -> tuple[list[ReviewEntry], int]:
        entries, rejection = await self._review.plan_rejection(ids)
        if not rejection.plan:
            return await self._review.accept(ids), 0
        unsaved = self._overlays.any_unsaved  # an error in one file can quote any other
        outcome = await self._editing.apply(rejection.plan, by_user=partial(self._review.reject, rejection))
        unsaved |= self._overlays.any_unsaved
        for author, theirs in _by_author(entries).items():
            self._notes.add(author, await asyncio.to_thread(self._note, theirs, outcome), quotes_unsaved=unsaved)
        self._rejected.update(entry.id for entry in entries)
        return entries, len(outcome.verdict.new)

    def _tell_of_returns(self) -> None:
        """The user can undo a rejection in their editor, or drop the buffer that had it."""
        back = [entry for entry in flat(self._review.entries.values()) if entry.id in self._rejected]
        self._rejected.difference_update(entry.id for entry in back)
        for author, theirs in _by_author(back).items():
            self._notes.add(author, f"The rejection was undone, so your change to {self._places(theirs)} is back.")

    def _places(self, entries: Sequence[ReviewEntry]) -> str:
        places = [
            self._root.inside(e.path) + (f":{e.start + 1}" if e.kind == "change" else f" ({e.what(self._root)})")
            for e in entries
        ]
        return some(places, 10)

    def _note(self, entries: Sequence[ReviewEntry], outcome: Outcome) -> str:
        paths = {entry.path for entry in entries}
        files = [file for file in outcome.files if file.old_path in paths and file.new_path and file.hunks]
        lines = [f"The user rejected your change to {self._places(entries)}. Do not make it again unless they ask."]
        lines += ["That changed:", *diff_lines(files, self._root, _NOTE_LINES)] if files else []
        if errors := outcome.verdict.new:
            lines += [f"It caused {count(len(errors), 'new error')}:", *new_error_lines(outcome.verdict, self._root)]
        return "\n".join(lines + [f"not checked: {gap}" for gap in outcome.verdict.unchecked[:5]])


class ReviewRequests:
    """Answers an editor's requests, whichever kind of view it has."""

    def __init__(self, root: Root, review: Review, proposals: Proposals, rejecter: Rejecter) -> None:
        self._root, self._review, self._proposals, self._rejecter = root, review, proposals, rejecter

    async def answer(
        self, editor: AttachedEditor, view: ReviewView, method: str, params: Any, client: Client
    ) -> object:
        await self._review.refresh()
        match view, method:
            case PluginView(), methods.LIST:
                return {"hunks": view.listing()}
            case PluginView(), methods.ACCEPT | methods.REJECT:
                ids = view.chosen(msgspec.convert(params, messages.HunkChoice))
                return await self._decide(ids, client, accept=method == methods.ACCEPT)
            case PluginView(), methods.DECIDE:
                decision = msgspec.convert(params, messages.Decision)
                proposal = self._open(decision.id)
                return proposal and {"text": _settle(proposal, view.verdict(proposal, decision))}
            case LspView(), methods.ACTIONS:
                return view.actions(msgspec.convert(params, messages.ActionRequest))
            case LspView(), methods.COMMAND:
                try:
                    await self._run(editor, view, msgspec.convert(params, messages.EditorCommand).arguments, client)
                except DeskmateError as error:  # editors only log a command's failure
                    editor.tell(str(error), warning=True)
                return None
        raise BadInput(f"this editor cannot ask for {method}")

    async def _run(self, editor: AttachedEditor, view: LspView, arguments: Sequence[str], client: Client) -> None:
        match arguments:
            case ["accept" | "reject" as verb, *ids]:
                if (result := await self._decide(set(ids), client, accept=verb == "accept"))["count"]:
                    editor.tell(result["text"])
            case ["change proposal", ident, path] if proposal := self._open(ident):
                await view.show_copy(proposal, path)
            case ["accept proposal" | "reject proposal" as verb, ident] if proposal := self._open(ident):
                editor.tell(_settle(proposal, view.verdict(proposal, accepted=verb == "accept proposal")))

    def _open(self, ident: str) -> Proposal | None:
        """None also for a proposal of another root, since the link asks all its servers."""
        proposal = self._proposals.open.get(ident)
        return proposal if proposal and not proposal.verdict.done() else None

    async def _decide(self, ids: set[str], client: Client, *, accept: bool) -> rpc.Message:
        entries, errors = [entry for entry in flat(self._review.entries.values()) if entry.id in ids], 0
        if not entries:
            return {"count": 0, "text": "No hunk here" if self._review.entries else "Nothing to review"}
        if accept:
            entries = await self._review.accept(ids)
        else:
            entries, errors = await self._rejecter.reject(ids, client)
        names = some(list(dict.fromkeys(self._root.inside(entry.path) for entry in entries)), 3)
        text = f"{'Accepted' if accept else 'Rejected'} {count(len(entries), 'hunk')} in {names}"
        text += f", which caused {count(errors, 'new error')}" if errors else ""
        return {"count": len(entries), "text": f"{text}; {sum(map(len, self._review.entries.values())) or 'none'} left"}


def _by_author(entries: Sequence[ReviewEntry]) -> dict[Author, list[ReviewEntry]]:
    authors = {author for entry in entries for author in entry.authors}
    return {author: [entry for entry in entries if author in entry.authors] for author in authors}


def _settle(proposal: Proposal, verdict: UserVerdict) -> str:
    proposal.verdict.set_result(verdict)
    return f"{'Accepted' if verdict.accepted else 'Rejected'} the edit by {proposal.author.name}"
