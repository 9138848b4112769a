"""`document/apply_edits`, `document/write` and `workspace/apply_edit`."""

from typing import Annotated, Literal, TypedDict

from msgspec import UNSET, Meta

from deskmate.base.errors import BadInput, Refused
from deskmate.compat.coc.shapes import ChangeResult, Given, InDocument, Json, Result, change, saving
from deskmate.compat.coc.subjects import Subjects, span_in
from deskmate.documents.overlays import Overlays
from deskmate.edits.editing import Editing, Outcome
from deskmate.lsp.edits import ProposedEdit
from deskmate.settings.source import Root
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Range
from deskmate.text.uris import uri_of

Target = Literal["both", "buffer"]


class GivenEdit(TypedDict):
    """An LSP TextEdit from a client."""

    range: Range
    newText: str


class EditsArguments(InDocument, frozen=True, kw_only=True):
    """The arguments of `document/apply_edits`."""

    edits: Annotated[tuple[GivenEdit, ...], Meta(min_length=1, description="0-based, in UTF-16 units")]
    version: Annotated[int, Meta(description="From document/read. If the text has changed since, it fails.")] | None = (
        None
    )
    target: Annotated[Target, Meta(description="buffer: change the editor's buffer, and leave the disk")] = "both"
    join_undo: Annotated[bool, Meta(description="Make it one undo step with the buffer's last change")] = False


class Edited(ChangeResult):
    """The result of `document/apply_edits`."""

    uri: str
    applied: bool
    target: Target
    edit_count: int
    version: int
    changedtick: int


@change("document/apply_edits", Edited)
async def apply_edits(
    arguments: EditsArguments, root: Root, subjects: Subjects, editing: Editing, overlays: Overlays
) -> Edited:
    """Apply LSP text edits to one document, all or none. A buffer with the user's unsaved text stays unsaved."""
    document, buffer_only = subjects.document(arguments.uri), arguments.target == "buffer"
    path = document.path
    if buffer_only and not overlays.editors:
        raise Refused('target "buffer" needs an attached editor, and there is none; use "both" to write the file')
    if arguments.version not in (None, version := subjects.version(path)):
        raise Refused(f"version conflict: {document.name} is at {version}, not {arguments.version}; read it again")
    draft = editing.draft(buffer_only=buffer_only)
    edits = [TextEdit(span_in(document, edit["range"]), edit["newText"]) for edit in arguments.edits]
    draft.edit(arguments.uri or path, edits)
    outcome = await editing.apply(draft.plan(), join_undo=arguments.join_undo, check=False)
    counts = len(edits), subjects.version(path), subjects.changedtick(path)
    result = Edited(uri_of(path), True, arguments.target, *counts, **saving(outcome, root))
    if buffer_only:
        result.saved, result.save_error = False, UNSET
    return result


class Written(Result):
    """The result of `document/write`."""

    uri: str
    saved: bool
    version: int


@change("document/write", Written)
async def write(arguments: InDocument, subjects: Subjects, editing: Editing) -> Written:
    """Save a document's buffer, with all that the user has typed in it. One with nothing unsaved is left alone."""
    path = subjects.document(arguments.uri).path
    await editing.save(path)
    return Written(uri_of(path), True, subjects.version(path))


class WorkspaceEditArguments(Given, frozen=True):
    """The arguments of `workspace/apply_edit`."""

    edit: Annotated[Json, Meta(description="An LSP WorkspaceEdit: changes, or documentChanges with file operations")]
    metadata: Annotated[Json, Meta(description="Given back unchanged")] | None = None


class WorkspaceEdited(ChangeResult):
    """The result of `workspace/apply_edit`."""

    applied: bool
    files: list[str]
    pending_save: Annotated[bool, Meta(description="Whether some of it is in unsaved buffers only")]
    metadata: Json | None


@change("workspace/apply_edit", WorkspaceEdited)
async def apply_edit(
    arguments: WorkspaceEditArguments, root: Root, subjects: Subjects, editing: Editing, overlays: Overlays
) -> WorkspaceEdited:
    """Edit, create, rename and delete files, all or none. A buffer with the user's unsaved text stays unsaved."""
    if not arguments.edit.keys() & {"changes", "documentChanges"}:
        raise BadInput("edit needs changes or documentChanges")

    def version_of(path: str) -> int | None:
        return subjects.version(path) if overlays.exists(path) else None

    draft = editing.draft()
    ProposedEdit.parse(arguments.edit, strict=True).add_to(draft, version_of)
    outcome = await editing.apply(draft.plan(), check=False)
    return WorkspaceEdited(True, uris_in(outcome), bool(outcome.unsaved), arguments.metadata, **saving(outcome, root))


def uris_in(outcome: Outcome) -> list[str]:
    paths = (path for file in outcome.files for path in (file.old_path, file.new_path) if path)
    return [uri_of(path) for path in dict.fromkeys(paths)]


TOOLS = (apply_edits, write, apply_edit)
