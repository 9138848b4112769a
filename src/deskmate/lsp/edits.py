"""LSP's edits, added to a draft. They are input like any other: the draft checks every path."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from deskmate.base.errors import BadInput, Refused
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft
from deskmate.lsp.protocol import DocumentChange, FileOptions, LspTextEdit, VersionedDocument, WorkspaceEdit
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Units
from deskmate.text.uris import path_of

VersionOf = Callable[[str], int | None]


@dataclass(frozen=True)
class ProposedEdit:
    """A WorkspaceEdit of a server's or a client's. With `strict`, a position past the end is an error; LSP itself
    takes it to mean the end."""

    edit: WorkspaceEdit
    units: Units = "utf-16"
    strict: bool = False

    @classmethod
    def parse(cls, given: object, units: Units = "utf-16", *, strict: bool = False) -> "ProposedEdit":
        try:
            edit = msgspec.convert(given or {}, WorkspaceEdit)
        except msgspec.ValidationError as error:
            raise BadInput(f"the edit is malformed: {error}") from None
        if strict and edit.document_changes and any((edit.changes or {}).values()):  # LSP would drop `changes`
            raise BadInput("give changes or documentChanges, but not both; documentChanges takes text edits too")
        return cls(edit, units, strict)

    def text_edits(self, find: Callable[[str], Document | None]) -> dict[str, list[TextEdit]]:
        """By path, for the files that `find` gives. File operations are left out."""
        found: dict[str, list[TextEdit]] = {}
        for change in self._changes():
            if change.text_document and (document := find(change.text_document.uri)):
                edits = (TextEdit(document.span(edit.range, self.units), edit.new_text) for edit in change.edits)
                found.setdefault(document.path, []).extend(edits)
        return found

    def without_text_of(self, unwanted: Callable[[str], bool]) -> "ProposedEdit":
        """Less the text edits of the files whose URIs `unwanted` takes."""
        kept = [c for c in self._changes() if not c.text_document or not unwanted(c.text_document.uri)]
        return ProposedEdit(WorkspaceEdit(document_changes=kept), self.units, self.strict)

    def add_to(self, draft: Draft, version_of: VersionOf | None = None) -> None:
        """`version_of` gives a file's current version, or None if any will do."""
        first: dict[str, tuple[str, list[LspTextEdit]]] = {}
        for change in self._changes():
            if change.kind:
                _add_operation(draft, change)
                continue
            if not change.text_document:
                raise BadInput("each of documentChanges needs a textDocument, or a kind")
            path, version = local_path(change.text_document.uri), change.text_document.version
            draft.check_writable(path)
            document = draft.document(path)
            if version is not None and version_of and (current := version_of(document.path)) not in (None, version):
                raise Refused(f"conflict: the edit is for version {version} of {document.name}, now at {current}")
            # A server that reaches a file through a link too proposes its edits twice.
            name, same = first.setdefault(document.path, (path, change.edits))
            if name == path:
                add_text_edits(draft, path, change.edits, self.units, strict=self.strict)
            elif same != change.edits:
                raise Refused(f"{name} and {path} are one file, and the edit changes it in two ways")

    def _changes(self) -> Iterator[DocumentChange]:
        """Both of LSP's forms, as the newer one."""
        if self.edit.document_changes:
            yield from self.edit.document_changes
            return
        for uri, edits in (self.edit.changes or {}).items():
            if edits:
                yield DocumentChange(text_document=VersionedDocument(uri), edits=edits)


def add_text_edits(draft: Draft, path: str, edits: list[LspTextEdit], units: Units, *, strict: bool = False) -> None:
    if not edits:
        return
    document = draft.document(path)
    draft.check_still(document.path)
    ends = (end for edit in edits for end in (edit.range["start"], edit.range["end"]))
    if any(end["line"] < 0 or end["character"] < 0 for end in ends):
        raise BadInput("a position cannot be negative")
    span_of = document.exact_span if strict else document.span
    draft.edit(path, [TextEdit(span_of(edit.range, units), edit.new_text) for edit in edits])


def _add_operation(draft: Draft, change: DocumentChange) -> None:
    options = change.options or FileOptions()
    skip_existing = options.ignore_if_exists and not options.overwrite
    if change.kind == "create":
        if not (skip_existing and draft.exists(local_path(change.uri))):
            draft.create(local_path(change.uri), overwrite=options.overwrite)
    elif change.kind == "rename":
        if not (skip_existing and draft.exists(local_path(change.new_uri))):
            draft.move(local_path(change.old_uri), local_path(change.new_uri), overwrite=options.overwrite)
    elif not options.ignore_if_not_exists or draft.exists(local_path(change.uri)):
        draft.delete(local_path(change.uri), recursive=options.recursive)


def local_path(uri: str) -> str:
    if not uri or (not path_of(uri) and ("://" in uri or uri.startswith("untitled:"))):
        raise BadInput(f"only local files can be edited, not {uri[:200]!r}")
    return path_of(uri) or uri
