"""`lsp/hover`, `lsp/signature_help` and `lsp/diagnostics`."""

from typing import Any, NotRequired, TypedDict

from msgspec import field

from deskmate.analysis.lsp_export import LspExporter
from deskmate.analysis.navigation import hover_texts
from deskmate.analysis.problems import SEVERITIES
from deskmate.base.activity import remark
from deskmate.base.errors import Unsupported
from deskmate.compat.coc.findings import DiagnosticLists
from deskmate.compat.coc.shapes import AtPosition, Counted, InRange, Json, Limit, Result, counts, query
from deskmate.compat.coc.subjects import Subjects, span_in
from deskmate.lsp.pool import Pool
from deskmate.text.positions import Position, Range, Units, column_at
from deskmate.text.uris import uri_of


class Hover(TypedDict):
    contents: list[str]
    range: NotRequired[Range]


class Hovers(Result):
    uri: str
    position: Position
    count: int
    hovers: list[Hover]


@query("lsp/hover", Hovers)
async def hover(arguments: AtPosition, subjects: Subjects, pool: Pool) -> Hovers:
    """The type and documentation of what is at a position."""
    place, hovers = subjects.place(arguments), []
    document = place.document
    for server in await pool.offering("hoverProvider", document):
        answer = await server.ask("textDocument/hover", document, place.span.start)
        if answer and (texts := hover_texts(answer["contents"])):
            hovers.append(Hover(contents=texts))
            if answer.get("range"):
                hovers[-1]["range"] = document.lsp_range(document.span(answer["range"], server.units), "utf-16")
    return Hovers(uri_of(document.path), arguments.position, len(hovers), hovers)


class SignatureParameter(TypedDict):
    label: str
    documentation: str


class Signature(SignatureParameter):
    parameters: list[SignatureParameter]


class Signatures(Result):
    uri: str
    position: Position
    active_signature: int | None = None
    active_parameter: int | None = None
    signatures: list[Signature] = field(default_factory=list)


@query("lsp/signature_help", Signatures)
async def signature_help(arguments: AtPosition, subjects: Subjects, pool: Pool) -> Signatures:
    """The signatures of the call around a position, and which parameter is there."""
    place = subjects.place(arguments)
    result = Signatures(uri_of(place.document.path), arguments.position)
    for server in await pool.offering("signatureHelpProvider", place.document):
        answer = await server.ask("textDocument/signatureHelp", place.document, place.span.start)
        if answer and (found := answer.get("signatures")):
            index = answer.get("activeSignature") or 0
            result.active_signature = index if 0 <= index < len(found) else 0
            result.active_parameter = found[result.active_signature].get(
                "activeParameter", answer.get("activeParameter")
            )
            result.signatures = [_signature(item, server.units) for item in found]
            break
    return result


def _signature(item: Json, units: Units) -> Signature:
    label = item["label"]

    def name(given: Any) -> Any:
        """A parameter's label is text, or two offsets in the signature's."""
        return given if isinstance(given, str) else label[slice(*(column_at(label, end, units) for end in given))]

    parameters = [
        SignatureParameter(label=name(p["label"]), documentation=_docs(p)) for p in item.get("parameters") or ()
    ]
    return Signature(label=label, documentation=_docs(item), parameters=parameters)


def _docs(item: Json) -> str:
    return "\n".join(hover_texts(item.get("documentation") or ""))


class DocumentDiagnosticsArguments(InRange, frozen=True):
    max_results: Limit = 100


class Diagnostics(Counted):
    uri: str
    diagnostics: list[Json]


@query("lsp/diagnostics", Diagnostics)
async def diagnostics(
    arguments: DocumentDiagnosticsArguments, subjects: Subjects, findings: DiagnosticLists, exporter: LspExporter
) -> Diagnostics:
    """A document's current diagnostics, as LSP objects. The worst come first. It need not be open or saved."""
    document = subjects.document(arguments.uri)
    start, end = span_in(document, arguments.range)
    checkup = await findings.in_file(document.path)
    for reason in checkup.unchecked.values():
        if not checkup.checked and not checkup.problems:
            raise Unsupported(f"{document.name} was not checked: {reason}")
        remark(f"there may be more: {reason}")
    spans = ((problem, document.span(problem.lsp["range"], problem.units)) for problem in checkup.problems)
    found = [problem for problem, span in spans if span.start <= end and start <= span.end]
    found.sort(key=lambda problem: SEVERITIES.index(problem.severity))
    limit = arguments.max_results
    return Diagnostics(uri_of(document.path), exporter.diagnostics(found[:limit]), **counts(found, limit))


TOOLS = (hover, signature_help, diagnostics)
