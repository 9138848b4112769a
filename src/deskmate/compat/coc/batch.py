"""`lsp/batch`."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from deskmate.base.errors import DeskmateError, Shifted
from deskmate.base.parts import Parts
from deskmate.base.tasks import gather
from deskmate.compat.coc import locations, queries, symbols
from deskmate.compat.coc.shapes import InDocument, Json, Limit, Point, Result, query, unicode
from deskmate.compat.coc.subjects import Subjects
from deskmate.text.positions import Position
from deskmate.text.uris import uri_of
from deskmate.tools.schema import parse_arguments

Method = Literal[
    "hover",
    "signature_help",
    "document_symbols",
    "definition",
    "declaration",
    "type_definition",
    "implementation",
    "references",
]
_MEMBERS = (queries.hover, queries.signature_help, symbols.document_symbols, *locations.TOOLS)


class BatchArguments(InDocument, frozen=True, kw_only=True):
    """The arguments of `lsp/batch`."""

    position: Point | None = None
    methods: Annotated[tuple[Method, ...], Meta(min_length=1, max_length=100)]
    include_declaration: bool = True
    max_results: Annotated[Limit, Meta(description="For each method")] = 200


class Batch(Result):
    """The result of `lsp/batch`."""

    uri: str
    position: Position | None
    results: Annotated[dict[str, Json], Meta(description="By method: the result of the tool lsp/METHOD, or {error}")]


@query("lsp/batch", Batch)
async def batch(arguments: BatchArguments, subjects: Subjects, parts: Parts) -> Batch:
    """Several questions about one position, in one call. Only document_symbols needs no position."""
    document = subjects.document(arguments.uri)
    if arguments.position:
        document.exact_offset(arguments.position, "utf-16")
    given = msgspec.to_builtins(arguments) | {"uri": uri_of(document.path)}

    async def ask(method: str) -> Json:
        member = next(tool for tool in _MEMBERS if tool.name == f"lsp/{method}")
        own = {name: given[name] for name in member.arguments.__struct_encode_fields__}
        try:
            result = await member.handler(parse_arguments(member.arguments, own), **parts.supply(member.parts))
        except Shifted:
            raise
        except DeskmateError as error:
            return {"error": unicode(str(error))}
        return dict(msgspec.to_builtins(result))

    methods = list[str](dict.fromkeys(arguments.methods))
    return Batch(given["uri"], arguments.position, dict(zip(methods, await gather(map(ask, methods)), strict=True)))


TOOLS = (batch,)
