"""Questions about code, put to one language server. The answers have not yet passed the path policy."""

from collections.abc import Callable, Collection
from typing import Any, Literal

from msgspec import UNSET

from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.lsp import protocol
from deskmate.lsp.edits import ProposedEdit
from deskmate.lsp.protocol import HierarchyItem, LspLocation, Markup
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import CallParameter, CallSignature, HoverText, Location, SignatureHelp, SymbolMatch
from deskmate.text.positions import Position, Range, Span, Units, column_at
from deskmate.text.uris import path_of, uri_of

Relation = Literal["definition", "declaration", "typeDefinition", "implementation", "references"]
Direction = Literal["subtypes", "supertypes"]
LOCATIONS = list[LspLocation] | LspLocation | None


async def locations(
    server: LanguageServer, relation: Relation, document: Document, offset: int, *, declaration: bool = True
) -> list[Location]:
    """`declaration` says whether references include it."""
    more = {"context": {"includeDeclaration": declaration}} if relation == "references" else {}
    return locations_in(await server.ask(f"textDocument/{relation}", document, offset, LOCATIONS, **more), server.units)


def locations_in(answer: list[LspLocation] | LspLocation | None, units: Units) -> list[Location]:
    found = [answer] if isinstance(answer, LspLocation) else answer or []
    return [_location(item, units) for item in found]


async def highlights(server: LanguageServer, document: Document, offset: int) -> list[Span]:
    """Where in its file the server sees this same name."""
    shape = list[protocol.DocumentHighlight] | None
    answer = await server.ask("textDocument/documentHighlight", document, offset, shape)
    return [document.span(item.range, server.units) for item in answer or ()]


async def hover(server: LanguageServer, document: Document, offset: int) -> HoverText | None:
    answer: protocol.LspHover | None = await server.ask(
        "textDocument/hover", document, offset, protocol.LspHover | None
    )
    if not answer or not (paragraphs := _paragraphs(answer.contents)):
        return None
    return HoverText(paragraphs, document.span(answer.range, server.units) if answer.range else None)


async def signature_help(server: LanguageServer, document: Document, offset: int) -> SignatureHelp | None:
    answer: protocol.LspSignatureHelp | None
    answer = await server.ask("textDocument/signatureHelp", document, offset, protocol.LspSignatureHelp | None)
    if not answer or not answer.signatures:
        return None
    active = answer.active_signature or 0
    if not 0 <= active < len(answer.signatures):
        active = 0
    parameter = answer.signatures[active].active_parameter
    if parameter is UNSET:
        parameter = answer.active_parameter
    return SignatureHelp([_signature(item, server.units) for item in answer.signatures], active, parameter)


async def symbols(server: LanguageServer, query: str, wanted: Callable[[str], bool] = bool) -> list[SymbolMatch]:
    """The server's loose matches for a name, if `wanted` takes their names."""
    answer: list[protocol.SymbolInformation] | None
    answer = await server.request("workspace/symbol", {"query": query}, shape=list[protocol.SymbolInformation] | None)
    units = server.units
    return [
        SymbolMatch(item.name, kind_name(item.kind), item.container_name or "", _location(item.location, units))
        for item in answer or ()
        if wanted(item.name)
    ]


async def rename(server: LanguageServer, document: Document, offset: int, new_name: str) -> ProposedEdit | None:
    answer = await server.ask("textDocument/rename", document, offset, protocol.WorkspaceEdit | None, newName=new_name)
    return ProposedEdit(answer, server.units) if answer and answer != protocol.WorkspaceEdit() else None


async def follows_moves(server: LanguageServer) -> bool:
    """Whether it can say which imports change when a file moves."""
    workspace = (await server.ready()).capabilities.get("workspace") or {}
    return bool((workspace.get("fileOperations") or {}).get("willRename"))


async def move_file(server: LanguageServer, old: str, new: str, shown: Collection[str]) -> ProposedEdit:
    """The edits that a move calls for. `shown` are held open, since some servers know only such files' projects."""
    params = {"files": [{"oldUri": uri_of(old), "newUri": uri_of(new)}]}
    answer = await server.request(
        "workspace/willRenameFiles",
        params,
        shape=protocol.WorkspaceEdit | None,
        around=lambda session: session.mirror.showing(shown),
    )
    return ProposedEdit(answer or protocol.WorkspaceEdit(), server.units)


_ItemKey = tuple[str, float, float]
# The direct subtypes or supertypes of the classes that walks have passed, by method and class.
TypeSteps = dict[tuple[str, _ItemKey], list[HierarchyItem]]


class HierarchyRoot:
    """The function or class at a position, as the start of a walk along calls or along inheritance."""

    def __init__(self, server: LanguageServer, items: list[HierarchyItem]) -> None:
        self.server, self._items = server, items

    @classmethod
    async def at(
        cls, server: LanguageServer, kind: Literal["Call", "Type"], document: Document, offset: int
    ) -> "HierarchyRoot | None":
        items = await server.ask(f"textDocument/prepare{kind}Hierarchy", document, offset, list[HierarchyItem] | None)
        return cls(server, items) if items else None

    async def call_sites(self) -> list[Location]:
        calls = await self._expand("callHierarchy/incomingCalls", self._items, list[protocol.IncomingCall] | None)
        units = self.server.units
        return [Location(_path(call.caller.uri), where, units) for call in calls for where in call.from_ranges]

    async def callees(self, path: str) -> tuple[list[Location], list[Location]]:
        """The declarations that it calls, and the places in its file, which is `path`, where it does."""
        calls = await self._expand("callHierarchy/outgoingCalls", self._items, list[protocol.OutgoingCall] | None)
        sites = [Location(path, where, self.server.units) for call in calls for where in call.from_ranges]
        return [self._name_of(call.to) for call in calls], sites

    async def types(self, direction: Direction, steps: TypeSteps) -> list[Location]:
        """Direct and indirect, nearest first. It adds to `steps`, and asks for none of those again."""
        method = f"typeHierarchy/{direction}"
        seen: dict[_ItemKey, HierarchyItem] = {}
        level = self._items
        while level:
            items = {(method, _key_of(item)): item for item in level}
            unknown = [key for key in items if key not in steps]
            answers = await gather(self._expand(method, [items[key]], list[HierarchyItem] | None) for key in unknown)
            steps.update(zip(unknown, answers, strict=True))
            found = {_key_of(item): item for key in items for item in steps[key]}
            level = [seen.setdefault(key, item) for key, item in found.items() if key not in seen]
        return [self._name_of(item) for item in seen.values()]

    async def _expand(self, method: str, items: list[HierarchyItem], shape: object) -> list[Any]:
        answers = await gather(self.server.request(method, {"item": item}, shape=shape) for item in items)
        return [found for answer in answers for found in answer or ()]

    def _name_of(self, item: HierarchyItem) -> Location:
        return Location(_path(item.uri), item.selection_range.plain(), self.server.units)


def kind_name(number: int) -> str:
    return protocol.SYMBOL_KINDS[number if 0 < number < len(protocol.SYMBOL_KINDS) else 0]


def _key_of(item: HierarchyItem) -> _ItemKey:
    return _path(item.uri), item.selection_range.start.line, item.selection_range.start.character


def _path(uri: str) -> str:
    return path_of(uri) or uri


def _location(item: LspLocation, units: Units) -> Location:
    """For a link it is the name that counts."""
    where = item.target_selection_range or item.range
    if not where:
        where = Range(start=Position(line=0, character=0), end=Position(line=0, character=0))
    return Location(_path(item.uri or item.target_uri), where, units)


def _paragraphs(contents: str | Markup | list[str | Markup] | None) -> list[str]:
    parts = contents if isinstance(contents, list) else [contents or ""]
    texts = (part if isinstance(part, str) else part.value for part in parts)
    return [text.strip() for text in texts if text.strip()]


def _signature(item: protocol.SignatureInformation, units: Units) -> CallSignature:
    parameters = []
    for parameter in item.parameters or ():
        label = parameter.label
        if not isinstance(label, str):
            label = item.label[column_at(item.label, label[0], units) : column_at(item.label, label[1], units)]
        parameters.append(CallParameter(label, "\n".join(_paragraphs(parameter.documentation))))
    return CallSignature(item.label, "\n".join(_paragraphs(item.documentation)), parameters)
