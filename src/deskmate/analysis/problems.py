"""Diagnostics for files or the whole project, from every server that applies."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache

from deskmate.analysis.stand_ins import StandInEffects
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.lsp.diagnostics import ServerDiagnostics, check_files, check_project, checks_whole_project, without_hidden
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import Problem
from deskmate.text.uris import path_of
from deskmate.wire.roots import within

_STRAY = "not in a main language of the project; name the files or their folder in `paths`"


@dataclass
class Checkup:
    """The problems that a check found, how many files it covered, and those that it did not."""

    problems: list[Problem] = field(default_factory=list)
    checked: int = 0
    unchecked: dict[str, str] = field(default_factory=dict)  # a path, and why


class Problems:
    """Asks the servers that apply, and keeps back what the policy hides."""

    def __init__(self, pool: Pool, store: Store, project: ProjectFiles, stand_ins: StandInEffects) -> None:
        self._stand_ins = stand_ins
        self._pool, self._store, self._project = pool, store, project
        self._tree, self._policy = project.tree, project.policy

    async def in_project(self) -> Checkup:
        main = self._pool.in_project()
        served = {language for server in main for language in server.spec.languages}
        strays = (path for server in self._pool.for_strays() for path in self._sources(server))
        left_out = {path: _STRAY for path in strays if self._tree.language_of(path) not in served}
        self._remark_uncovered(self._pool.servers)
        checkup = await self._collect(dict.fromkeys(main), Checkup(unchecked=left_out))
        # An edit's check looks at the ignored code beside the project too, as that may use it.
        ignored = {path for path in self._tree.ignored if self._tree.language_of(path) in served}
        ignored.difference_update(self._project.unsaved())
        beside = ignored | set(filter(self._tree.omission, self._tree.asked_about))
        checkup.problems = [problem for problem in checkup.problems if problem.path not in beside]
        checkup.checked -= len(ignored - checkup.unchecked.keys()) if checkup.checked > len(ignored) else 0
        return checkup

    async def by_server(self, work: dict[LanguageServer, set[str] | None]) -> Checkup:
        """For each server, some files or all."""
        self._remark_uncovered(work)
        return await self._collect(work, Checkup())

    async def in_paths(self, paths: Collection[str]) -> Checkup:
        """Files and folders that have passed the policy."""
        checkup = Checkup()
        work: dict[LanguageServer, set[str]] = {}
        for path in paths:
            if os.path.isdir(path):
                self._remark_uncovered(self._pool.servers, path)
                for server in self._pool.in_project() + self._pool.for_strays():
                    work.setdefault(server, set()).update(file for file in self._sources(server) if within(file, path))
            elif self._store.is_blank(path):  # it has nothing to check
                continue
            elif servers := self._pool.for_language(self._store.get(path).language):
                for server in servers:
                    work.setdefault(server, set()).add(path)
            else:
                checkup.unchecked[path] = "no language server for this kind of file"
        return await self._collect({server: files for server, files in work.items() if files}, checkup)

    def _remark_uncovered(self, servers: Iterable[LanguageServer], folder: str = "") -> None:
        languages = {language for server in servers for language in server.spec.languages}

        def wanted(path: str) -> bool:
            return self._tree.language_of(path) in languages and (not folder or within(path, folder))

        self._project.remark_uncovered(wanted)

    def _is_hidden(self, uri: str) -> bool:
        path = path_of(uri)
        return bool(path and not self._policy.can_read(path))

    def _sources(self, server: LanguageServer) -> set[str]:
        unsaved = (path for path in self._project.unsaved() if self._tree.language_of(path) in server.spec.languages)
        files = self._tree.files_in(server.spec.languages) - self._tree.links.keys()
        return {path for path in files if not self._policy.denial(path)}.union(unsaved)

    async def _collect(self, work: dict[LanguageServer, set[str] | None], checkup: Checkup) -> Checkup:
        results = await gather(self._ask(server, files) for server, files in work.items())
        counts: dict[tuple[str, ...], int] = {}
        is_hidden = cache(self._is_hidden)  # thousands of diagnostics point to a few files
        for server, findings in zip(work, results, strict=True):
            self._stand_ins.remove(server, findings)
            counts[server.spec.languages] = max(findings.checked, counts.get(server.spec.languages, 0))
            checkup.unchecked |= findings.unchecked
            for path, items in findings.by_path.items():
                if items and not self._tree.is_foreign(path) and self._policy.can_read(path):
                    checkup.problems += (without_hidden(item, is_hidden) for item in items)
        checkup.checked = sum(counts.values())
        checkup.problems.sort(key=lambda problem: (problem.path, problem.line))
        return checkup

    async def _ask(self, server: LanguageServer, files: set[str] | None) -> ServerDiagnostics:
        try:
            if files is None and await checks_whole_project(server):
                findings = await check_project(server)
                findings.checked = min(findings.checked or 1 << 62, len(self._tree.files_in(server.spec.languages)))
                return findings
            documents = {path: self._store.find(path) for path in sorted(files or self._sources(server))}
            findings = await check_files(server, [document for document in documents.values() if document])
        except (Unsupported, ServerFailed) as error:
            return ServerDiagnostics(unchecked=dict.fromkeys(files or self._sources(server), str(error)))
        findings.unchecked |= {path: "too large, or not text" for path, document in documents.items() if not document}
        return findings
