"""What an editor may send. `docs/reference/editor-link.md` describes the protocol."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from deskmate.text.positions import Position, Range, Units

Index = Annotated[int, Meta(ge=0)]
SelectionKind = Literal["character", "line", "block"]


class Message(Struct, frozen=True, kw_only=True, rename="camel"):
    """Fields that we do not know are ignored."""


class WorkspaceFolder(Message, frozen=True):
    """A folder that the editor has open."""

    uri: str
    name: str = ""


class WorkspaceFolders(Message, frozen=True):
    """All of them, after a change."""

    folders: tuple[WorkspaceFolder, ...] = ()


class Hello(WorkspaceFolders, frozen=True, kw_only=True):
    """The first message of `deskmate lsp`."""

    name: str
    units: Units
    plugin: bool
    link: int = 0  # the pid of `deskmate lsp`
    document_changes: bool = False  # whether it says that it takes versioned edits
    review: bool = False  # whether a plugin draws the review


class DocumentItem(Message, frozen=True):
    """Names a buffer, and gives its text when it is opened."""

    uri: str
    version: int | None = None
    language_id: str = ""
    text: str = ""


class Change(Message, frozen=True):
    """New text for a range, or for the whole buffer."""

    text: str
    range: Range | None = None


class Splice(Message, frozen=True):
    """A change in an editor whose buffer is a list of lines."""

    start: Index
    end: Index
    new: list[str]
    count: Index  # of all the lines afterwards, as a check
    ending: Literal["\n", "\r\n", "\r"]
    final: bool  # whether the last line has an ending


class Sync(Message, frozen=True):
    """The params of `didOpen`, `didChange`, `didSave` and `didClose`."""

    text_document: DocumentItem
    content_changes: tuple[Change, ...] = ()
    splice: Splice | None = None
    modified: bool | None = None
    bufnr: int | None = None
    encoding: str | None = None
    undecoded: bool = False
    disk_changed: bool = False
    auto_save: bool = False


class Visible(Message, frozen=True):
    """The part of a buffer that is on the screen."""

    start: Index
    end: Index


class Selected(Message, frozen=True):
    """A selection's kind and ranges."""

    kind: SelectionKind
    ranges: Annotated[tuple[Range, ...], Meta(min_length=1)]


class State(Message, frozen=True):
    """Where the user is."""

    uri: str
    cursor: Position
    visible: Visible | None = None
    selection: Selected | None = None


class Flushed(Message, frozen=True):
    """The answer to a flush."""

    clock: float = 0
    state: State | None = None


class Acknowledgement(Message, frozen=True):
    """Whether a plugin did as it was asked, and why not."""

    done: bool
    reason: str | None = None


class Applied(Message, frozen=True):
    """The answer to `workspace/applyEdit`."""

    applied: bool
    failure_reason: str | None = None


class Shown(Message, frozen=True):
    """The answer to a request to show a file."""

    success: bool
    reason: str | None = None


class ReportedDiagnostic(Message, frozen=True):
    """One diagnostic of the editor's own."""

    range: Range
    message: str
    severity: Literal[1, 2, 3, 4] | None = None
    source: str | None = None
    code: str | int | None = None


class DiagnosticsReport(Message, frozen=True):
    """The editor's own diagnostics for one buffer."""

    uri: str
    diagnostics: tuple[ReportedDiagnostic, ...]


class About(Message, frozen=True):
    """A message that only names a buffer."""

    uri: str


class Trace(Message, frozen=True):
    """The editor's trace setting."""

    trace: str


class Offer(Message, frozen=True):
    """The language servers that the editor is set up with."""

    servers: dict[str, Any]


class HunkChoice(Message, frozen=True):
    """The hunks to accept or reject: all, some by id, or those of a file, perhaps only on some lines."""

    all: bool = False
    ids: tuple[str, ...] = ()
    uri: str | None = None
    start: Index | None = None
    end: Index | None = None


class AmendedFile(Message, frozen=True):
    """A proposed text as the user has left it."""

    uri: str
    after: list[str]


class Decision(Message, frozen=True):
    """The user's answer to a proposal."""

    id: str
    accept: bool
    files: tuple[AmendedFile, ...] = ()
    reason: str | None = None


class ActionRequest(Message, frozen=True):
    """The params of `textDocument/codeAction`."""

    text_document: About
    range: Range


class EditorCommand(Message, frozen=True):
    """The params of `workspace/executeCommand`."""

    arguments: tuple[str, ...] = ()
