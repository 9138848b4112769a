"""The review in an editor with one of our plugins. `docs/reference/editor-link.md` describes the messages."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from deskmate.documents.plan import FileChange
from deskmate.editor_link.messages import Decision, HunkChoice
from deskmate.editor_link.shared import Shared
from deskmate.review.entries import ReviewEntry
from deskmate.review.proposals import FILES_SHOWN, Proposal, UserVerdict, kind_of
from deskmate.review.review import flat
from deskmate.review.views import ReviewView, touching
from deskmate.system.paths import resolved
from deskmate.text.positions import Text, split_lines
from deskmate.text.uris import path_of, uri_of
from deskmate.wire import rpc

_REMOVED_IN_BUFFER, _REMOVED_IN_LIST = 200, 20


class PluginView(ReviewView):
    """Sends hunks and proposals as data, for the plugin to draw."""

    _counts = (0, 0)
    _versions: Mapping[str, object] = {}  # of each buffer, at the last look

    @cached_property
    def _sent(self) -> dict[str, list[rpc.Message]]:
        """By URI, the hunks that the plugin has."""
        return {}

    def draw(self) -> None:
        counts = sum(map(len, self._review.entries.values())), len(self._review.entries)
        drawn, self._drawn = self._drawn, {}
        versions = self._versions
        self._versions = {uri: shared.buffer.version for uri, shared in self._editor.buffers.by_uri.items()}
        for uri, shared in self._editor.buffers.by_uri.items():
            now, last = (
                (shared.content, shared.buffer.version, self._review.entries.get(shared.buffer.path)),
                drawn.get(uri),
            )
            if last:
                self._drawn[uri] = last
            if now == last or not (last or now[2]) or (entries := self._entries_in(shared)) is None:
                continue
            hunks = [self._hunk(entry, _REMOVED_IN_BUFFER) for entry in _in_lines_of(shared, entries)]
            news = _news(hunks, self._sent.get(uri) if last else None)
            if "hunks" not in news and versions.get(uri) != shared.buffer.version:
                continue  # the user is typing, and the marks follow by themselves; the rest waits for the next look
            self._channel.notify("deskmate/hunks", {"uri": uri, "version": shared.buffer.version} | news)
            self._sent[uri] = hunks
            self._drawn[uri] = now if hunks else None
        if counts != self._counts:
            self._counts = counts
            self._channel.notify("deskmate/reviewCount", {"hunks": counts[0], "files": counts[1]})

    def listing(self) -> list[rpc.Message]:
        hunks = []
        for path, entries in self._review.entries.items():
            shared, uri = self._editor.buffers.of(path), self._uri(path)
            placed = _in_lines_of(shared, entries) if shared else entries
            for entry in placed:  # a summary changes with typing, so `draw` would resend every hunk for it
                summary = self._lines(path, entry.summary(self._root))[0]
                hunks.append(self._hunk(entry, _REMOVED_IN_LIST) | {"uri": uri, "summary": summary})
        return hunks

    def chosen(self, choice: HunkChoice) -> set[str]:
        entries = flat(self._review.entries.values()) if choice.all else []
        if choice.uri:
            shared = self._editor.buffers.by_uri.get(choice.uri)
            entries = self._review.entries.get(shared.buffer.path if shared else _resolved(choice.uri), [])
            if choice.start is not None:
                placed = _in_lines_of(shared, self._entries_in(shared) or []) if shared else entries
                entries = touching(placed, choice.start, choice.end or choice.start + 1)
        return {*choice.ids, *(entry.id for entry in entries)}

    def open(self, proposal: Proposal) -> None:
        files, more = proposal.plan.files[:FILES_SHOWN], len(proposal.plan.files) - FILES_SHOWN
        params: rpc.Message = {"id": proposal.id, "author": proposal.author.name, "title": proposal.title(self._root)}
        params["files"] = [self._proposed(file) | {"editable": proposal.can_change(file)} for file in files]
        self._channel.notify("deskmate/proposal", params | ({"more": more} if more > 0 else {}))

    def close(self, proposal: Proposal) -> None:
        reason = proposal.ending and f"The edit by {proposal.author.name} was not made: {proposal.ending}"
        self._channel.notify("deskmate/proposalEnded", {"id": proposal.id, "reason": reason})

    def verdict(self, proposal: Proposal, decision: Decision) -> UserVerdict:
        given, texts = {file.uri: file.after for file in decision.files}, {}
        for file in proposal.plan.files[:FILES_SHOWN]:
            lines = given.get(self._uri(file.path), given.get(uri_of(file.path)))
            if lines is None or not proposal.can_change(file):
                continue
            shared = self._editor.buffers.of(file.path)
            lines = shared.content.as_read(lines) if shared else lines
            known = [text for text in (file.after, file.before) if text is not None and split_lines(text) == lines]
            is_ended = bool(lines) and (not file.after or file.after.endswith(("\n", "\r")))
            texts[file.path] = known[0] if known else "\n".join(lines) + ("\n" if is_ended else "")
        return UserVerdict(decision.accept, decision.reason or "", texts)

    def _proposed(self, file: FileChange) -> rpc.Message:
        shown = {"uri": self._uri(file.path), "name": self._root.inside(file.path), "kind": kind_of(file)}
        if file.old_path and file.old_path != file.path:
            shown["from"] = self._root.inside(file.old_path)
        sides = {"before": file.before, "after": file.after}
        return {**shown, **{side: self._lines(file.path, text or "") for side, text in sides.items()}}

    def _hunk(self, entry: ReviewEntry, limit: int) -> rpc.Message:
        hunk = {"id": entry.id, "kind": entry.kind, "start": entry.start, "end": entry.end, "authors": entry.names}
        hunk |= {"removed": self._lines(entry.path, "".join(entry.removed[:limit])), "removedCount": len(entry.removed)}
        return hunk | ({"from": self._root.inside(entry.origin)} if entry.origin else {})

    def _lines(self, path: str, text: str) -> list[str]:
        shared = self._editor.buffers.of(path)
        return shared.content.as_held(split_lines(text)) if shared else split_lines(text)

    def _uri(self, path: str) -> str:
        shared = self._editor.buffers.of(path)
        return shared.uri if shared else uri_of(path)


def _news(hunks: list[rpc.Message], sent: list[rpc.Message] | None) -> rpc.Message:
    """What a rejection would leave changes with each key typed in a hunk, and is no reason to draw them all again."""
    if sent is None or len(sent) != len(hunks):
        return {"hunks": hunks}
    changed = [index for index, hunk in enumerate(hunks) if hunk != sent[index]]
    if any(hunks[index] != sent[index] | {"removed": hunks[index]["removed"]} for index in changed):
        return {"hunks": hunks}
    return {"removed": [[index, hunks[index]["removed"]] for index in changed]} if changed else {}


def _resolved(uri: str) -> str:
    path = path_of(uri)
    return resolved(path) if path else ""


def _in_lines_of(shared: Shared, entries: Sequence[ReviewEntry]) -> Sequence[ReviewEntry]:
    """In Vim a lone CR does not end a line."""
    content = shared.content
    if content.text.count("\r") == content.text.count("\r\n"):
        return entries
    text = Text(content.text)

    def line_at(offset: int) -> int:
        return content.position(offset)["line"]

    spans = ((entry, text.span_of(range(entry.start, entry.end))) for entry in entries)
    return [
        entry._replace(start=line_at(start), end=line_at(end - 1) + 1 if end > start else line_at(start))
        for entry, (start, end) in spans
    ]
