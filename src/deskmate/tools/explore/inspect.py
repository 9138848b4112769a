"""`inspect`."""

import os
from typing import Annotated

from msgspec import Meta

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.targets import Targets
from deskmate.base.errors import BadInput, NotFound, NotOffered, Unsupported
from deskmate.documents.store import Store
from deskmate.text.wording import count, some
from deskmate.tools.budget import excerpt, paged
from deskmate.tools.source import outline_lines
from deskmate.tools.tool import Arguments, Offset, tool


class InspectArguments(Arguments, frozen=True):
    """The arguments of `inspect`."""

    target: Annotated[
        str, Meta(description="Class.method, pkg.mod.func, path#Symbol, path:line#name or path:line:column")
    ]
    offset: Offset = 0


@tool("read")
async def inspect(arguments: InspectArguments, targets: Targets, navigator: Navigator, store: Store) -> str:
    """Where a symbol is defined, with its signature or type and its docs. Follows imports into libraries."""
    asked = await targets.identifier(arguments.target)
    target = await targets.declaration(asked)
    if not asked.place or not target.place:
        if os.path.isdir(target.path):
            raise BadInput(f"{arguments.target} is a folder; `read` lists it")
        document = store.get(target.path)
        head = f"{document.name}{document.mark} module, {count(document.line_count, 'line')}"
        return paged("\n".join([head, *outline_lines((await navigator.outline(document)).top)]), arguments.offset)

    lines = []
    for symbol in target.symbols:
        where = f"{symbol.document.name}:{symbol.lines.start + 1}-{symbol.lines.stop}{symbol.document.mark}"
        lines += [f"{symbol.kind.lower()} {symbol.qualified}, defined at {where}", symbol.signature]
    definitions = [] if asked.symbols else await navigator.related("definition", asked.place)
    if definitions and not lines:
        place = target.place
        lines += [
            f"{place.text}, defined at {place.label}{place.document.mark}",
            excerpt(place.document.line(place.line)),
        ]
    if len(definitions) > 1:
        lines.append(f"also defined at {some([place.label for place in definitions[1:]], 8)}")
    hover: list[str] = []
    try:
        hover = await navigator.hover(asked.place)
    except Unsupported as error:
        if lines and not isinstance(error, NotOffered):
            lines.append(f"no types or docs: {error}")
    if not lines:
        lines = [f"the language server could not resolve {asked.place.text} at {asked.place.label}"]
        if not any(text != "Unknown" for text in hover):
            raise NotFound(f"{lines[0]}; `search` with mode=symbol lists declarations of that name")
    return paged("\n".join(lines + [text.removeprefix("Unknown\n").strip("-\n") for text in hover]), arguments.offset)
