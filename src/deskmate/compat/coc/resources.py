"""The contents of the `coc://` resources. They are tools in form, so that they pass the same guards."""

import msgspec

from deskmate import __version__
from deskmate.base.activity import remark
from deskmate.compat.coc.findings import DiagnosticLists
from deskmate.compat.coc.overview import Overview, service_of
from deskmate.compat.coc.shapes import Json, unicode
from deskmate.compat.coc.subjects import Subjects
from deskmate.lsp.export import LspExporter
from deskmate.lsp.values import Problem
from deskmate.settings.source import Root
from deskmate.text.uris import uri_of
from deskmate.tools.source import unchecked_lines
from deskmate.tools.tool import Arguments, tool


class Named(Arguments, frozen=True):
    """The resource to read, by its topic."""

    topic: str


@tool("", name="coc://documents")
async def document(arguments: Named, subjects: Subjects) -> str:
    return subjects.document(arguments.topic).text


@tool("", name="coc://diagnostics")
async def diagnostics(arguments: Named, root: Root, findings: DiagnosticLists, exporter: LspExporter) -> str:
    checkup = await findings.in_project()
    for gap in unchecked_lines(checkup, root):
        remark(gap)
    return _json(list(map(_item, checkup.problems, exporter.diagnostics(checkup.problems))))


@tool("", name="coc://services")
async def services(arguments: Named, overview: Overview) -> str:
    running = ((server, server.session) for server in overview.servers())
    return _json([{**service_of(server), "capabilities": s.capabilities if s else None} for server, s in running])


@tool("", name="coc://workspace")
async def workspace(arguments: Named, root: Root, overview: Overview) -> str:
    return _json({"version": __version__, "cwd": root.path, "root": root.path, "folders": overview.folder_paths()})


def _item(problem: Problem, lsp: Json) -> Json:
    start, end = lsp["range"]["start"], lsp["range"]["end"]
    return {
        "file": unicode(problem.path),
        "lnum": start["line"] + 1,
        "end_lnum": end["line"] + 1,
        "col": start["character"] + 1,
        "end_col": end["character"] + 1,
        "code": lsp.get("code"),
        "source": problem.source,
        "message": lsp["message"],
        "severity": problem.severity.title(),
        "level": lsp.get("severity") or 1,
        "location": {"uri": uri_of(problem.path), "range": lsp["range"]},
    }


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
