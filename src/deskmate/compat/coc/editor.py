"""`editor/state` and `document/open`."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from deskmate.analysis.navigation import Navigator
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Rejected, ServerFailed, Unsupported
from deskmate.compat.coc.findings import DiagnosticLists
from deskmate.compat.coc.shapes import Given, Json, Path, Result, query, unicode
from deskmate.compat.coc.subjects import Subjects
from deskmate.documents.document import Document
from deskmate.editor_link.focus import Selection
from deskmate.editor_link.roster import Editors
from deskmate.lsp.export import LspExporter
from deskmate.settings.source import Root
from deskmate.text.positions import Position, Range, Span, Text
from deskmate.text.uris import uri_of

OneBased = Annotated[int, Meta(ge=1, description="1-based")]
_OPEN_LIMIT = 50


class Active(TypedDict):
    """The document that the user is in."""

    uri: str
    language: str
    version: int


class SelectedText(TypedDict):
    """The user's selection."""

    range: Range
    text: str
    active: Annotated[bool, Meta(description="False if the user has left it, and it is the last one that they made")]


class VisibleLines(TypedDict):
    """The lines on the user's screen."""

    start: int
    end: Annotated[int, Meta(description="Inclusive")]
    lines: list[str]


class Surroundings(TypedDict):
    """The cursor's line and its two neighbours."""

    before: str
    current: str
    after: str


class Enclosing(TypedDict):
    """The symbol around the cursor."""

    name: str
    kind: str


class EditorSnapshot(Result):
    """The result of `editor/state`."""

    workspace: str
    document: Active
    cursor: Position
    selection: SelectedText | None
    visible_range: VisibleLines | None
    surrounding_code: Surroundings
    symbol: Enclosing | None
    diagnostics: list[Json]


@query("editor/state", EditorSnapshot)
async def state(
    arguments: Given,
    root: Root,
    editors: Editors,
    subjects: Subjects,
    navigator: Navigator,
    findings: DiagnosticLists,
    exporter: LspExporter,
) -> EditorSnapshot:
    """Where the user is: the active document, cursor, selection, visible lines, enclosing symbol and diagnostics.
    Positions are 0-based."""
    if not (focus := editors.focus()):
        raise Unsupported(
            "no document is active: the editor shows none that may be read, or it has no deskmate plugin to say"
            if editors.visible()
            else "no editor is attached; the user can run :Deskmate start in theirs"
        )
    document, text = subjects.document(focus.buffer.path), Text(focus.buffer.text).masked
    line, selection = text.line_of(focus.cursor), editors.selection()
    shown = text.lines_of(focus.visible) if focus.visible else None
    result = EditorSnapshot(
        root.path,
        Active(
            uri=uri_of(document.path), language=subjects.language(document), version=subjects.version(document.path)
        ),
        text.position(focus.cursor, "utf-16"),
        _selected(selection) if selection and selection.path == document.path and selection.intact else None,
        VisibleLines(start=shown[0], end=shown[-1], lines=list(map(text.line, shown))) if shown else None,
        Surroundings(before=text.line(line - 1) if line else "", current=text.line(line), after=text.line(line + 1)),
        None,
        [],
    )
    if not document.text:
        return result
    if not focus.current:
        remark("the file changed on disk, and the editor still shows the old text")
    try:
        if focus.current and (symbol := (await navigator.outline(document)).enclosing(focus.cursor)):
            result.symbol = Enclosing(name=symbol.name, kind=symbol.kind.lower())
    except (Unsupported, ServerFailed, Rejected) as error:
        remark(f"the symbol is unknown: {error}")
    checkup = await findings.in_file(document.path)
    for reason in checkup.unchecked.values():
        remark(f"not checked: {reason}")
    result.diagnostics = exporter.diagnostics(checkup.problems)
    return result


def _selected(selection: Selection) -> SelectedText:
    where = Text(selection.source).lsp_range(selection.span, "utf-16")
    return SelectedText(range=where, text=selection.text, active=selection.active)


class Spot(Struct, frozen=True, forbid_unknown_fields=True):
    """A file to open, and where to put the cursor."""

    uri: Path
    line: OneBased | None = None
    col: OneBased | None = None


class OpenArguments(Given, frozen=True):
    """The arguments of `document/open`."""

    uri: Path | None = None
    line: OneBased | None = None
    col: OneBased | None = None
    files: Annotated[tuple[str | Spot, ...], Meta(max_length=_OPEN_LIMIT, description="In place of uri")] = ()


class OpenFile(Struct, omit_defaults=True):
    """A file that was opened."""

    uri: str
    filepath: str
    line: int | None = None
    col: int | None = None


class OpenedFiles(Result):
    """The result of `document/open`."""

    count: int
    files: list[OpenFile]


@query("document/open", OpenedFiles)
async def open_documents(arguments: OpenArguments, subjects: Subjects, editors: Editors) -> OpenedFiles:
    """Open files in the user's editor, each at a line and column if given. The first is left in view."""
    spots = [Spot(file) if isinstance(file, str) else file for file in arguments.files]
    if arguments.uri or not spots:
        spots.insert(0, Spot(arguments.uri or "", arguments.line, arguments.col))
    documents = [subjects.document(spot.uri) for spot in spots]
    await editors.show([(document, _span(document, spot)) for document, spot in zip(documents, spots, strict=True)])
    files = [OpenFile(uri_of(d.path), unicode(d.path), s.line, s.col) for d, s in zip(documents, spots, strict=True)]
    return OpenedFiles(len(files), files)


def _span(document: Document, spot: Spot) -> Span | None:
    if not spot.line:
        if spot.col:
            raise BadInput("col needs a line")
        return None
    offset = document.exact_offset(Position(line=spot.line - 1, character=(spot.col or 1) - 1), "utf-16")
    return Span(offset, offset)


TOOLS = (state, open_documents)
