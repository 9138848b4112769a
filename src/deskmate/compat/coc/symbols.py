"""`lsp/document_symbols` and `lsp/workspace_symbols`."""

from typing import Annotated, TypedDict

from msgspec import Meta

from deskmate.analysis.navigation import Navigator
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, ServerFailed, Unsupported
from deskmate.compat.coc.shapes import Counted, Given, InDocument, Limit, counts, query
from deskmate.compat.coc.subjects import Subjects
from deskmate.lsp.export import ExportedLocation, LspExporter
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import SymbolMatch
from deskmate.text.positions import Range
from deskmate.text.uris import uri_of


class OutlineArguments(InDocument, frozen=True):
    """The arguments of `lsp/document_symbols`."""

    max_results: Limit = 500


class DocumentSymbol(TypedDict):
    """One declaration of a document."""

    name: str
    kind: str
    range: Range
    selectionRange: Range
    depth: int


class DocumentSymbols(Counted):
    """The result of `lsp/document_symbols`."""

    uri: str
    symbols: list[DocumentSymbol]


@query("lsp/document_symbols", DocumentSymbols)
async def document_symbols(arguments: OutlineArguments, subjects: Subjects, navigator: Navigator) -> DocumentSymbols:
    """A document's declarations in order, as a flat list. depth is 0 at the top level."""
    document = subjects.document(arguments.uri)
    found = list(await navigator.outline(document))
    shown = [
        DocumentSymbol(
            name=symbol.name,
            kind=symbol.kind,
            range=document.lsp_range(symbol.span, "utf-16"),
            selectionRange=document.lsp_range(symbol.place.span, "utf-16"),
            depth=len(symbol.path) - 1,
        )
        for symbol in found[: arguments.max_results]
    ]
    return DocumentSymbols(uri_of(document.path), shown, **counts(found, arguments.max_results))


class SymbolArguments(Given, frozen=True):
    """The arguments of `lsp/workspace_symbols`."""

    query: Annotated[str, Meta(max_length=1000)] = ""
    max_results: Limit = 500


class WorkspaceSymbol(TypedDict):
    """One declaration that matches."""

    name: str
    kind: str
    containerName: str
    location: ExportedLocation


class WorkspaceSymbols(Counted):
    """The result of `lsp/workspace_symbols`."""

    query: str
    symbols: list[WorkspaceSymbol]


@query("lsp/workspace_symbols", WorkspaceSymbols)
async def workspace_symbols(
    arguments: SymbolArguments, pool: Pool, navigator: Navigator, exporter: LspExporter
) -> WorkspaceSymbols:
    """The project's declarations whose names loosely match a query, the closest first."""
    servers, listed, gaps = [*pool.in_project(), *pool.for_strays()], list[SymbolMatch](), []
    for server in servers:
        if listed and server not in pool.in_project():
            remark(f"not searched, since there are matches without them: the few files of {server.spec.id}")
            continue
        try:
            listed += await _listed(server, navigator, arguments.query)
        except (Unsupported, ServerFailed) as error:
            gaps.append(str(error))
            remark(f"not searched: {error}")
    if len(gaps) == len(servers):
        raise Unsupported("nothing was searched" if gaps else "no file in this workspace has a language server")
    if not listed and not arguments.query:
        raise BadInput("the language servers list nothing for an empty query; give a part of a name")
    wanted = arguments.query.lower()
    listed.sort(key=lambda item: (item.name.lower() != wanted, wanted not in item.name.lower()))
    placed = zip(listed, exporter.each([item.location for item in listed]), strict=True)
    found = [
        WorkspaceSymbol(name=i.name, kind=i.kind, containerName=i.container, location=at) for i, at in placed if at
    ]
    return WorkspaceSymbols(arguments.query, found[: arguments.max_results], **counts(found, arguments.max_results))


async def _listed(server: LanguageServer, navigator: Navigator, text: str) -> list[SymbolMatch]:
    if not await server.offers("workspaceSymbolProvider"):
        raise Unsupported(f"{server.spec.id} does not support workspaceSymbol")
    if not server.spec.navigation.lists_all_symbols:
        remark(f"{server.spec.id} may cap its list, so count is a lower bound")
    return await navigator.listed(server, text)


TOOLS = (document_symbols, workspace_symbols)
