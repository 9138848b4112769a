"""The review in an editor with standard LSP alone: hints to see it, and code actions to decide."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property

from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange
from deskmate.editor_link.messages import ActionRequest
from deskmate.review.entries import ReviewEntry
from deskmate.review.proposals import FILES_SHOWN, Proposal, UserVerdict, kind_of
from deskmate.review.review import flat
from deskmate.review.views import ReviewView, touching
from deskmate.text.diffs import whole_lines
from deskmate.text.encoding import Decoded, decode
from deskmate.text.positions import Range
from deskmate.text.uris import uri_of
from deskmate.text.wording import count
from deskmate.wire import rpc
from deskmate.wire.review import REVIEW_COMMAND

_INFORMATION, _HINT = 3, 4
_CLOSED_FILES_SHOWN = 200
_LINES_SHOWN, _WIDTH = 20, 500


class LspView(ReviewView):
    """A proposal is changed in a temporary copy of its text, since LSP has no diff to edit."""

    @cached_property
    def _copies(self) -> dict[str, dict[str, str]]:
        """By proposal and path."""
        return {}

    def draw(self) -> None:
        drawn, due = self._drawn, dict[str, list[rpc.Message]]()
        buffers, waiting = self._editor.buffers, set[str]()
        for path in list(self._review.entries)[:_CLOSED_FILES_SHOWN]:
            if not buffers.of(path):
                due[uri_of(path)] = [self._hint(entry) for entry in self._review.entries[path]]
        for uri, each in buffers.by_uri.items():
            if (entries := self._entries_in(each)) is None:
                waiting.add(uri)
            else:
                due[uri] = [self._hint(entry) for entry in entries]
        for proposal in self._proposals.open.values():
            for file in proposal.plan.files[:FILES_SHOWN]:
                shared = buffers.of(path := file.old_path or file.path)
                due.setdefault(shared.uri if shared else uri_of(path), []).extend(self._proposed(proposal, file))
        self._drawn = {uri: drawn[uri] for uri in waiting if uri in drawn}
        for uri in (due.keys() | drawn.keys()) - waiting:
            hints, shared = due.get(uri, []), buffers.by_uri.get(uri)
            if hints:  # an editor moves them as the user types, and may drop them when it opens the file
                self._drawn[uri] = (hints, shared and shared.content)
            if self._drawn.get(uri) != drawn.get(uri):
                self._channel.notify("textDocument/publishDiagnostics", {"uri": uri, "diagnostics": hints})

    def open(self, proposal: Proposal) -> None:
        self.draw()
        self._editor.tell(f"{proposal.title(self._root)}; accept, change or reject it with a code action")

    def close(self, proposal: Proposal) -> None:
        self.draw()
        self._discard_copies(proposal.id)
        if proposal.ending:
            self._editor.tell(f"the edit by {proposal.author.name} was not made: {proposal.ending}")

    def leave(self) -> None:
        for ident in list(self._copies):
            self._discard_copies(ident)

    def actions(self, request: ActionRequest) -> list[rpc.Message]:
        """The open proposals in any file, then the hunks here, in this file and everywhere."""
        actions = []
        for proposal in self._proposals.open.values():
            subject = f"the edit that {proposal.title(self._root)}"
            actions += [
                _action(f"{verb.title()} {subject}", verb + " proposal", proposal.id) for verb in ("accept", "reject")
            ]
            for file in filter(proposal.can_change, proposal.plan.files[:FILES_SHOWN]):
                title = f"Change the text that {proposal.author.name} proposes for {self._root.inside(file.path)}"
                actions.append(_action(title, "change proposal", proposal.id, file.path))
        shared = self._editor.buffers.by_uri.get(request.text_document.uri)
        in_file = (self._entries_in(shared) if shared else None) or []
        start, end = request.range["start"], request.range["end"]
        here = touching(in_file, start["line"], max(start["line"] + 1, end["line"] + bool(end["character"])))
        everywhere = flat(self._review.entries.values())
        scopes = [(self._subject(here), here)] if here else []
        if len(in_file) > len(here):
            scopes.append((f"{count(len(in_file), 'hunk')} in this file", in_file))
        scopes += ((f"the deletion of {self._root.inside(e.path)}", [e]) for e in _deletions(everywhere))
        if len(everywhere) > len(in_file):
            files = self._review.entries
            where = count(len(files), "file") if len(files) > 1 else self._root.inside(everywhere[0].path)
            hunks = f"all {len(everywhere)} hunks" if len(everywhere) > 1 else "the hunk"
            scopes.append((f"{hunks} in {where}", everywhere))
        for subject, entries in scopes:
            ids = [entry.id for entry in entries]
            actions += [_action(f"{verb.title()} {subject}", verb, *ids) for verb in ("accept", "reject")]
        return actions

    async def show_copy(self, proposal: Proposal, path: str) -> None:
        copies = self._copies.setdefault(proposal.id, {})
        file = next(file for file in proposal.plan.files if file.path == path)
        if path not in copies:
            copies[path] = os.path.join(os.path.realpath(tempfile.mkdtemp(prefix="proposed-")), os.path.basename(path))
            with open(copies[path], "wb") as copy:
                copy.write((file.after or "").encode())
        copied = Document(copies[path], os.path.basename(path), Decoded("", "utf-8", b""))
        await self._editor.show(copied, None, focus=True)
        self._editor.tell("change this copy, then accept the edit with a code action")

    def verdict(self, proposal: Proposal, *, accepted: bool) -> UserVerdict:
        """With each copy as the editor has it, saved or not."""
        texts = {}
        for path, copy in self._copies.get(proposal.id, {}).items():
            if shared := self._editor.buffers.of(copy):
                texts[path] = shared.content.text
            else:
                with contextlib.suppress(FileNotFoundError), open(copy, "rb") as file:
                    texts[path] = decode(file.read()).text
        return UserVerdict(accepted, "", texts)

    def _discard_copies(self, ident: str) -> None:
        for copy in self._copies.pop(ident, {}).values():
            if shared := self._editor.buffers.of(copy):
                self._editor.buffers.close(shared.uri)
            shutil.rmtree(os.path.dirname(copy), ignore_errors=True)

    def _subject(self, entries: Sequence[ReviewEntry]) -> str:
        if len(entries) > 1:
            return f"these {len(entries)} hunks"
        return f"this {'hunk' if entries[0].kind == 'change' else 'file'} ({entries[0].summary(self._root)})"

    def _hint(self, entry: ReviewEntry) -> rpc.Message:
        lines = [f"{', '.join(entry.names)}: {entry.what(self._root)}", *_signed("-", entry.removed)]
        return _diagnostic(entry.start, entry.end if entry.kind == "change" else 0, _HINT, lines)

    def _proposed(self, proposal: Proposal, file: FileChange) -> list[rpc.Message]:
        head, kind, new = f"{proposal.author.name} proposes", kind_of(file), whole_lines(file.after or "")
        hints = []
        if kind != "change":
            what = {"created": "to create this file", "deleted": "to delete this file"}
            line = f"{head} {what.get(kind, f'to move this file to {self._root.inside(file.path)}')}"
            hints.append(_diagnostic(0, 0, _INFORMATION, [line, *_signed("+", new if kind == "created" else ())]))
        for gone, come in file.hunks if kind in ("change", "moved") else ():
            lines = [f"{head} +{len(come)} -{len(gone)}", *_signed("+", new[come.start : come.stop])]
            hints.append(_diagnostic(gone.start, gone.stop, _INFORMATION, lines))
        return hints


def _deletions(entries: Sequence[ReviewEntry]) -> list[ReviewEntry]:
    """A deleted file has no buffer to ask in."""
    return [entry for entry in entries if entry.kind == "deleted"][:_LINES_SHOWN]


def _signed(sign: str, lines: Sequence[str]) -> list[str]:
    more = [f"({count(len(lines) - _LINES_SHOWN, 'more line')})"] if len(lines) > _LINES_SHOWN else []
    return [sign + line[:_WIDTH].rstrip("\r\n") for line in lines[:_LINES_SHOWN]] + more


def _diagnostic(start: int, end: int, severity: int, lines: Sequence[str]) -> rpc.Message:
    """LSP takes a column past the end of a line for its end. No lines give an empty range, which underlines none."""
    where: Range = {
        "start": {"line": start, "character": 0},
        "end": {"line": max(start, end - 1), "character": 1 << 20 if end > start else 0},
    }
    return {"range": where, "severity": severity, "source": "deskmate", "message": "\n".join(lines)}


def _action(title: str, *arguments: str) -> rpc.Message:
    return {"title": title, "command": REVIEW_COMMAND, "arguments": list(arguments)}
