"""`lsp/hover`, `lsp/signature_help` and `lsp/diagnostics`."""

from typing import NotRequired, TypedDict

from msgspec import field

from deskmate.base.activity import remark
from deskmate.base.errors import Unsupported
from deskmate.compat.coc.findings import DiagnosticLists
from deskmate.compat.coc.shapes import AtPosition, Counted, InRange, Json, Limit, Result, counts, query
from deskmate.compat.coc.subjects import Subjects, span_in
from deskmate.lsp import requests
from deskmate.lsp.export import LspExporter
from deskmate.lsp.pool import Pool
from deskmate.lsp.values import SEVERITIES, CallSignature
from deskmate.text.positions import Position, Range
from deskmate.text.uris import uri_of


class Hover(TypedDict):
    """One server's hover."""

    contents: list[str]
    range: NotRequired[Range]


class Hovers(Result):
    """The result of `lsp/hover`."""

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
        if answer := await requests.hover(server, document, place.span.start):
            hovers.append(Hover(contents=answer.paragraphs))
            if answer.span:
                hovers[-1]["range"] = document.lsp_range(answer.span, "utf-16")
    return Hovers(uri_of(document.path), arguments.position, len(hovers), hovers)


class SignatureParameter(TypedDict):
    """One parameter of a signature."""

    label: str
    documentation: str


class Overload(SignatureParameter):
    """One way to call the function."""

    parameters: list[SignatureParameter]


class Signatures(Result):
    """The result of `lsp/signature_help`."""

    uri: str
    position: Position
    active_signature: int | None = None
    active_parameter: int | None = None
    signatures: list[Overload] = field(default_factory=list)


@query("lsp/signature_help", Signatures)
async def signature_help(arguments: AtPosition, subjects: Subjects, pool: Pool) -> Signatures:
    """The signatures of the call around a position, and which parameter is there."""
    place = subjects.place(arguments)
    result = Signatures(uri_of(place.document.path), arguments.position)
    for server in await pool.offering("signatureHelpProvider", place.document):
        if answer := await requests.signature_help(server, place.document, place.span.start):
            result.active_signature, result.active_parameter = answer.active_signature, answer.active_parameter
            result.signatures = list(map(_signature, answer.signatures))
            break
    return result


def _signature(item: CallSignature) -> Overload:
    parameters = [SignatureParameter(label=p.label, documentation=p.documentation) for p in item.parameters]
    return Overload(label=item.label, documentation=item.documentation, parameters=parameters)


class DocumentDiagnosticsArguments(InRange, frozen=True):
    """The arguments of `lsp/diagnostics`."""

    max_results: Limit = 100


class Diagnostics(Counted):
    """The result of `lsp/diagnostics`."""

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
    spans = ((problem, document.span(problem.range, problem.units)) for problem in checkup.problems)
    found = [problem for problem, span in spans if span.start <= end and start <= span.end]
    found.sort(key=lambda problem: SEVERITIES.index(problem.severity))
    limit = arguments.max_results
    return Diagnostics(uri_of(document.path), exporter.diagnostics(found[:limit]), **counts(found, limit))


TOOLS = (hover, signature_help, diagnostics)
