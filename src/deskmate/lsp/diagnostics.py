"""Getting settled diagnostics out of one language server."""

import asyncio
import contextlib
import math
import re
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Any

import msgspec

from deskmate.base.activity import remark, waiting
from deskmate.base.errors import Rejected, ServerFailed
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.lsp.protocol import DiagnosticReport, LspDiagnostic, WorkspaceReport
from deskmate.lsp.reports import Report
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.session import OUR_TOKEN, Session
from deskmate.lsp.values import Problem
from deskmate.text.uris import path_of, uri_of

# `workspace/diagnostic` is a long poll. A result that the server cannot know makes it answer at once.
_UNKNOWN_RESULT = "file:///deskmate-no-such-file"
_PULL = "textDocument/diagnostic"
_PUSH_SECONDS, _QUIET_SECONDS = 5, 0.5
_BATCH = 200


@dataclass
class ServerDiagnostics:
    """Problems by path. They have not yet passed the path policy."""

    by_path: dict[str, list[Problem]] = field(default_factory=dict)
    checked: int = 0
    unchecked: dict[str, str] = field(default_factory=dict)  # a path, and why
    outside_build: set[str] = field(default_factory=set)  # files with problems that the compiler is never given
    advanced_at: float = -math.inf  # when a check that is going on last got further

    def add(self, other: "ServerDiagnostics") -> None:
        """Those of other files."""
        self.advanced_at = time.monotonic()
        self.by_path |= other.by_path
        self.checked += other.checked
        self.unchecked |= other.unchecked
        self.outside_build |= other.outside_build


async def checks_whole_project(server: LanguageServer) -> bool:
    session = await server.ready()
    provider = session.capabilities.get("diagnosticProvider")
    return session.spec.checking.pulls_project and bool(
        isinstance(provider, dict) and provider.get("workspaceDiagnostics")
    )


async def check_project(server: LanguageServer, so_far: ServerDiagnostics | None = None) -> ServerDiagnostics:
    """For a server that `checks_whole_project`. `checked` is 0 if it does not say how many files that is.

    `so_far` is filled in as the server goes.
    """
    session, token, findings = await server.ready(), OUR_TOKEN + uuid.uuid4().hex, ServerDiagnostics()
    reports: dict[str, Report] = {}
    progress = so_far or ServerDiagnostics()

    @contextlib.contextmanager
    def listening(asked: Session) -> Iterator[None]:
        nonlocal session
        session, disconnect = asked, asked.progressed.connect(note)
        try:
            yield
        finally:
            disconnect()

    def take(items: list[DiagnosticReport]) -> None:
        for item in items:
            if path := path_of(item.uri):
                reports[path] = known[path] if item.kind == "unchanged" else Report(item.items or [], item.result_id)
                progress.by_path[path] = problems_of(session, path, reports[path].items)

    def note(source: str, value: dict[str, Any]) -> None:
        if source == f"{token}-results":
            take(msgspec.convert(value, WorkspaceReport, strict=False).items)
        elif source == token:
            progress.advanced_at = time.monotonic()
            if value.get("kind") == "begin":  # also when a change to a file has made it start again
                reports.clear()
                progress.by_path.clear()
            if found := re.search(r"(?:(\d+)/)?(\d+) files?", value.get("message") or ""):
                progress.checked, findings.checked = int(found[1] or found[2]), int(found[2])

    known = {path: report for path, report in session.reports.last.items() if report.result_id}
    previous = [{"uri": uri_of(path), "value": report.result_id} for path, report in known.items()]
    params = {"previousResultIds": [*previous, {"uri": _UNKNOWN_RESULT, "value": "0"}], "workDoneToken": token}
    params["partialResultToken"] = f"{token}-results"  # in one message, a large project's would take 100 MB
    with waiting(f"{server.spec.id} to check the project"):
        result = await server.request("workspace/diagnostic", params, shape=WorkspaceReport, around=listening)
    take(result.items)
    session.reports.last = {path: report for path, report in reports.items() if report.items}
    findings.by_path = {path: problems for path, problems in progress.by_path.items() if problems}
    return findings


async def check_files(server: LanguageServer, documents: Collection[Document]) -> ServerDiagnostics:
    session, findings = await server.ready(), ServerDiagnostics()
    if (must_readmit := session.spec.checking.must_readmit) and must_readmit([d.path for d in documents]):
        server.stop()
        session = await server.ready()
    spec, excluded = session.spec, session.spec.checking.exclusions(session.root)
    findings.unchecked = {d.path: f"excluded by {spec.id}'s configuration" for d in documents if excluded(d.path)}
    aside = {document.path for document in server.set_aside}
    findings.unchecked |= {d.path: f"it crashes {spec.id}" for d in documents if d.path in aside}
    wanted = [document for document in documents if document.path not in findings.unchecked]
    results: list[list[LspDiagnostic] | str] = []
    if spec.sync.parses_on_open:
        results += await server.consult(partial(_parsed, wanted))
    elif spec.checking.pushes_on_save:
        results += [await server.consult(partial(_saved, document)) for document in wanted]
    elif spec.checking.diagnose or spec.checking.push_request or session.offers("diagnosticProvider"):
        turns = asyncio.Semaphore(16)
        results += await gather(_pulled(server, document, turns) for document in wanted)
    else:
        for start in range(0, len(wanted), _BATCH):
            results += await server.consult(partial(_pushed, wanted[start : start + _BATCH]))
    for document, result in zip(wanted, results, strict=True):
        if not isinstance(result, str):
            result = next(filter(None, (spec.checking.unchecked_codes.get(str(item.code)) for item in result)), result)
        if not isinstance(result, str) and spec.checking.sift:
            result = spec.checking.sift(document, result)
        if isinstance(result, str):
            findings.unchecked[document.path] = result
        else:
            findings.by_path[document.path] = problems_of(session, document.path, result)
            findings.checked += 1
    if is_outside := spec.checking.is_outside_build:
        faulty = [document for document in wanted if findings.by_path.get(document.path)]
        verdicts = await gather(is_outside(server.request, document) for document in faulty)
        findings.outside_build = {document.path for document in compress(faulty, verdicts)}
    if findings.checked and spec.checking.caveat:
        remark(spec.checking.caveat)
    return findings


def problems_of(session: Session, path: str, items: list[LspDiagnostic]) -> list[Problem]:
    units, name = session.units, session.spec.id
    return [Problem(path, item, units, item.source or name) for item in items]


def without_hidden(problem: Problem, is_hidden: Callable[[str], bool]) -> Problem:
    """A diagnostic can quote another file: in its related information, and clangd's in the message itself.

    `is_hidden` takes a URI.
    """
    related = problem.diagnostic.related_information or []
    shown = [entry for entry in related if not is_hidden(entry.location.uri)]
    if len(shown) == len(related):
        return problem
    message = problem.full_message
    if message.startswith("In included file"):
        message = "In an included file that may not be shown"
    diagnostic = msgspec.structs.replace(problem.diagnostic, message=message, related_information=shown)
    return Problem(problem.path, diagnostic, problem.units, problem.source)


async def _pulled(server: LanguageServer, document: Document, turns: asyncio.Semaphore) -> list[LspDiagnostic] | str:
    """The diagnostics, or why there are none to be had."""
    async with turns:
        checking = (await server.ready()).spec.checking
        # A file that git ignores is checked only while it is open.
        request = partial(server.request, around=lambda session: session.mirror.showing([document.path]))
        try:
            if checking.diagnose:
                return await checking.diagnose(request, document)
            if checking.push_request:
                return await server.consult(partial(_requested, document))
            params = {"textDocument": {"uri": uri_of(document.path)}}
            report: DiagnosticReport | None = await request(_PULL, params, document, shape=DiagnosticReport | None)
        except Rejected as error:
            return re.sub(
                rf"(?:file )?(?:{re.escape(uri_of(document.path))}|{re.escape(document.path)})", "it", str(error)
            )
    if report is None or report.items is None:
        return f"{server.spec.id} did not report on it"
    return report.items


async def _requested(document: Document, session: Session) -> list[LspDiagnostic] | str:
    checking = session.spec.checking
    assert checking.push_request
    with session.mirror.showing([document.path]), waiting(f"{session.spec.id}, which has not answered"):
        if not checking.pushes_only_changes:
            session.reports.last.pop(document.path, None)
        await session.connection.request(*checking.push_request(uri_of(document.path)))
        if report := session.reports.last.get(document.path):
            return report.items
    return [] if checking.pushes_only_changes else f"{session.spec.id} did not report on it"


async def _saved(document: Document, session: Session) -> list[LspDiagnostic] | str:
    """One file at a time, as a notice ends the work on the one before."""
    path, reports, connection = document.path, session.reports, session.connection
    params = {"textDocument": {"uri": uri_of(path)}}
    async with reports.turn:
        with session.mirror.showing([path]), waiting(f"{session.spec.id} to publish diagnostics"):
            session.mirror.resend(path, reopen=False)
            # By its answer, all that it has said of an older text has come.
            if await connection.request("textDocument/documentSymbol", params) is None:
                return f"excluded by {session.spec.id}'s configuration"
            reports.last.pop(path, None)
            connection.notify("textDocument/didSave", params)
            while path not in reports.last:
                if connection.failure:
                    raise ServerFailed(connection.failure)
                reports.changed.clear()
                await reports.changed.wait()
            return reports.last[path].items


async def _parsed(documents: list[Document], session: Session) -> list[list[LspDiagnostic]]:
    assert session.parsed_files
    await session.parsed_files.index([document.path for document in documents])
    return [session.reports.last[document.path].items for document in documents]


async def _pushed(documents: list[Document], session: Session) -> list[list[LspDiagnostic] | str]:
    """LSP has no sign that a push is the last. So each file is sent again, as any other may have changed its
    meaning, and its report counts once the server has named that version and then fallen quiet."""

    def report(path: str) -> Report | None:
        found = session.reports.last.get(path)
        return found if found and (found.version or 0) >= versions[path] else None

    paths, was_open = [document.path for document in documents], set(session.mirror.opened)
    sync = session.capabilities.get("textDocumentSync")
    saves = isinstance(sync, dict) and sync.get("save") not in (None, False)
    with session.mirror.showing(paths), waiting(f"{session.spec.id} to publish diagnostics"):
        versions = {}
        for path, document in zip(paths, documents, strict=True):
            if path not in was_open:
                session.reports.prompted[path] = session.mirror.opened[path].version
            elif path not in session.reports.prompted:
                session.reports.prompted[path] = session.mirror.resend(path, reopen=False)
                if saves and not document.mark:  # some servers check a file only when it is opened or saved
                    saved = {"textDocument": {"uri": uri_of(path)}, "text": session.mirror.opened[path].text}
                    session.connection.notify("textDocument/didSave", saved)
            versions[path] = session.reports.prompted[path]
        with contextlib.suppress(TimeoutError):
            while not session.connection.failure:
                session.reports.changed.clear()
                async with asyncio.timeout(_QUIET_SECONDS if all(map(report, versions)) else _PUSH_SECONDS):
                    await session.reports.changed.wait()
    if session.connection.failure:
        raise ServerFailed(session.connection.failure)
    return [found.items if (found := report(path)) else f"{session.spec.id} did not report on it" for path in versions]
