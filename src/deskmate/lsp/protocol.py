"""The shapes of LSP's messages, as far as we read them. Answers are decoded straight into these.

Nothing outside this package imports them. One that goes back to its server, such as a hierarchy item, has every
field of the specification, so that nothing is lost on the way.
"""

from functools import lru_cache
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from deskmate.text.positions import Position, Range

CREATED, CHANGED, DELETED = 1, 2, 3  # what happened to a watched file
REQUEST_CANCELLED, CONTENT_MODIFIED, SERVER_CANCELLED = -32800, -32801, -32802
SYMBOL_KINDS = (
    *("Symbol", "File", "Module", "Namespace", "Package", "Class", "Method", "Property", "Field", "Constructor"),
    *("Enum", "Interface", "Function", "Variable", "Constant", "String", "Number", "Boolean", "Array", "Object"),
    *("Key", "Null", "EnumMember", "Struct", "Event", "Operator", "TypeParameter"),
)
_LARGEST = 2**31 - 1
_shared = lru_cache(4096)(str)  # a large project has tens of thousands of diagnostics, which repeat their strings


class Shape(Struct, rename="camel", omit_defaults=True):
    """A JSON object of LSP. Fields that we do not name are ignored."""


class CompactPosition(Shape, gc=False):
    """A `Position`."""

    line: int | float
    character: int | float

    def plain(self) -> Position:
        return {"line": int(self.line), "character": int(self.character)}

    def __post_init__(self) -> None:
        """Servers in JavaScript write the largest float for "the end of the line"."""
        if isinstance(self.character, float):
            self.character = int(min(self.character, _LARGEST))


class CompactRange(Shape, gc=False):
    """A `Range` in a fifth of the memory, for the shapes that are kept in great numbers."""

    start: CompactPosition
    end: CompactPosition

    def plain(self) -> Range:
        return {"start": self.start.plain(), "end": self.end.plain()}


class LspLocation(Shape):
    """A Location or a LocationLink. A workspace symbol's may have no range."""

    uri: str = ""
    range: Range | None = None
    target_uri: str = ""
    target_selection_range: Range | None = None


class DocumentHighlight(Shape):
    """One use of a name in the document that was asked about."""

    range: Range


class SymbolInformation(Shape):
    """A result of `workspace/symbol`."""

    name: str
    kind: int
    location: LspLocation
    container_name: str | None = None


class HierarchyItem(Shape):
    """A CallHierarchyItem or a TypeHierarchyItem."""

    name: str
    kind: int
    uri: str
    range: CompactRange
    selection_range: CompactRange
    tags: list[int] | None = None
    detail: str | None = None
    data: Any = None


class IncomingCall(Shape, rename={"caller": "from", "from_ranges": "fromRanges"}):
    """A function that calls the item, and the places in it that do."""

    caller: HierarchyItem
    from_ranges: list[Range]


class OutgoingCall(Shape):
    """A function that the item calls, and the places in the item that do."""

    to: HierarchyItem
    from_ranges: list[Range]


class Markup(Shape):
    """A MarkupContent, or a MarkedString with a language."""

    value: str


class LspHover(Shape):
    """The answer to `textDocument/hover`."""

    contents: str | Markup | list[str | Markup] | None = None
    range: Range | None = None


class ParameterInformation(Shape):
    """Its label is text, or two offsets in the signature's."""

    label: str | tuple[int, int]
    documentation: str | Markup | None = None


class SignatureInformation(Shape):
    """One overload."""

    label: str
    documentation: str | Markup | None = None
    parameters: list[ParameterInformation] | None = None
    active_parameter: int | UnsetType | None = UNSET


class LspSignatureHelp(Shape):
    """The answer to `textDocument/signatureHelp`."""

    signatures: list[SignatureInformation] | None = None
    active_signature: int | None = None
    active_parameter: int | None = None


class RelatedLocation(Shape, gc=False):
    """A Location in a diagnostic."""

    uri: str = ""
    range: CompactRange | None = None

    def __post_init__(self) -> None:
        self.uri = _shared(self.uri)


class RelatedInformation(Shape, gc=False):
    """Another place that a diagnostic points to."""

    location: RelatedLocation
    message: str

    def __post_init__(self) -> None:
        self.message = _shared(self.message)


class CodeDescription(Shape, gc=False):
    """Where a diagnostic's code is explained."""

    href: str = ""

    def __post_init__(self) -> None:
        self.href = _shared(self.href)


class LspDiagnostic(Shape, gc=False):
    """Its columns are in its server's units."""

    range: CompactRange
    message: str
    severity: int | None = None
    code: int | str | None = None
    code_description: CodeDescription | None = None
    source: str | None = None
    tags: list[int] | None = None
    related_information: list[RelatedInformation] | None = None
    data: Any = None

    def __post_init__(self) -> None:
        self.message, self.source = _shared(self.message), self.source and _shared(self.source)
        if isinstance(self.code, str):
            self.code = _shared(self.code)


class PublishedDiagnostics(Shape):
    """The params of `textDocument/publishDiagnostics`."""

    uri: str
    diagnostics: list[LspDiagnostic]
    version: int | None = None


class DiagnosticReport(Shape):
    """A file's pulled diagnostics. An unchanged report has no items."""

    kind: str = "full"
    uri: str = ""
    result_id: str | None = None
    items: list[LspDiagnostic] | None = None


class WorkspaceReport(Shape):
    """The answer to `workspace/diagnostic`."""

    items: list[DiagnosticReport]


class LspTextEdit(Shape):
    """New text for a range."""

    range: Range
    new_text: str


class VersionedDocument(Shape):
    """The file that edits are for, and the version that they were made for."""

    uri: str
    version: int | None = None


class FileOptions(Shape):
    """The options of creating, renaming and deleting a file."""

    overwrite: bool = False
    ignore_if_exists: bool = False
    recursive: bool = False
    ignore_if_not_exists: bool = False


class DocumentChange(Shape):
    """A file operation, or with no `kind` the edits of one file."""

    kind: Literal["create", "rename", "delete", None] = None
    text_document: VersionedDocument | None = None
    edits: list[LspTextEdit] = []
    uri: str = ""
    old_uri: str = ""
    new_uri: str = ""
    options: FileOptions | None = None


class WorkspaceEdit(Shape):
    """Changes to several files. If it has `document_changes`, LSP ignores `changes`."""

    changes: dict[str, list[LspTextEdit]] | None = None
    document_changes: list[DocumentChange] | None = None


class LspCommand(Shape):
    """Something for the server, or for an editor, to run."""

    command: str
    title: str = ""
    arguments: list[Any] | None = None


class LspCodeAction(Shape):
    """A CodeAction, or a bare Command, whose `command` is its name. Its edit is checked only if it is applied."""

    title: str
    kind: str | None = None
    diagnostics: list[LspDiagnostic] | None = None
    is_preferred: bool | None = None
    disabled: dict[str, str] | None = None
    edit: dict[str, Any] | None = None
    command: LspCommand | str | None = None
    arguments: list[Any] | None = None
    data: Any = None
