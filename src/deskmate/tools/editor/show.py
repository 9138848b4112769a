"""`show`."""

from typing import Annotated

from msgspec import Meta

from deskmate.analysis.targets import Target, Targets
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.editor_link.roster import Editors
from deskmate.text.positions import Span, check_lines
from deskmate.tools.tool import Arguments, tool


class ShowArguments(Arguments, frozen=True):
    """The arguments of `show`."""

    targets: Annotated[tuple[str, ...], Meta(min_length=1, max_length=20)]


@tool("read")
async def show(arguments: ShowArguments, targets: Targets, store: Store, editors: Editors) -> str:
    """Open files, lines or symbols in the user's editor. The first is left in view."""
    found = [await targets.with_overloads(text) for text in arguments.targets]
    places = [_place(store.get(target.path), target) for target in found]
    editor = await editors.show(places)
    names = (document.name + (f":{document.line_of(span.start) + 1}" if span else "") for document, span in places)
    return f"opened in {editor}: {', '.join(names)}"


def _place(document: Document, target: Target) -> tuple[Document, Span | None]:
    if place := target.place:  # a declaration is shown from its name to its end
        return place.document, Span(place.span.start, (target.symbols[0] if target.symbols else place).span.end)
    if target.lines is None:
        return document, None
    return document, document.span_of(check_lines(target.lines, document.name, document.line_count))
