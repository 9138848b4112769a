"""Diagnostics for files or the whole project, from every server that applies."""

import os
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache

from deskmate.analysis.stand_ins import StandInEffects
from deskmate.base.activity import remark
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.lsp.diagnostics import ServerDiagnostics, check_files, check_project, checks_whole_project, without_hidden
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import Problem
from deskmate.text.uris import path_of
from deskmate.text.wording import some
from deskmate.wire.roots import within

_BATCH = 200  # files
_STALLED_SECONDS = 30
_NOT_TEXT = "too large, or not text"
_STRAY = "not in a main language of the project; name the files or their folder in `paths`"
_OUTSIDE_BUILD = "in no tsconfig.json, so `tsc` leaves it out too; name a file in `paths` to check it all the same"


@dataclass
class Checkup:
    """The problems that a check found, how many files it covered, and those that it did not."""

    problems: list[Problem] = field(default_factory=list)
    checked: int = 0
    unchecked: dict[str, str] = field(default_factory=dict)  # a path, and why
    outside_build: set[str] = field(default_factory=set)  # files with problems that the compiler is never given

    def add(self, other: "Checkup") -> None:
        """That of other files."""
        self.problems += other.problems
        self.checked += other.checked
        self.unchecked |= other.unchecked


@dataclass
class CheckProgress:
    """What each server has found so far in a check of the project."""

    by_server: dict[LanguageServer, ServerDiagnostics] = field(default_factory=dict)

    def is_advancing(self) -> bool:
        """False before a server has begun, and once none has got further for a while."""
        return any(time.monotonic() - each.advanced_at < _STALLED_SECONDS for each in self.by_server.values())


class Problems:
    """Asks the servers that apply, and keeps back what the policy hides."""

    def __init__(self, pool: Pool, store: Store, project: ProjectFiles, stand_ins: StandInEffects) -> None:
        self._stand_ins = stand_ins
        self._pool, self._store, self._project = pool, store, project
        self._tree, self._policy = project.tree, project.policy

    async def in_project(self, progress: CheckProgress | None = None) -> Checkup:
        main = self._pool.in_project()
        served = {language for server in main for language in server.spec.languages}
        strays = (path for server in self._pool.for_strays() for path in self._sources(server))
        left_out = {path: _STRAY for path in strays if self._tree.language_of(path) not in served}
        self._remark_uncovered(self._pool.servers)
        checkup = await self._collect(dict.fromkeys(main), Checkup(unchecked=left_out), progress)
        return self._without_ignored(_as_the_compiler(checkup), served)

    def so_far(self, progress: CheckProgress) -> tuple[Checkup, int]:
        """What a check of the project has found until now, and how many files it has in all."""
        results = {server: ServerDiagnostics() for server in progress.by_server}
        for server, findings in progress.by_server.items():
            results[server].add(findings)
        served = {language for server in results for language in server.spec.languages}
        checkup = _as_the_compiler(self._merge(results, Checkup()))
        return self._without_ignored(checkup, served), self._tree.count_in(served)

    def _without_ignored(self, checkup: Checkup, served: set[str]) -> Checkup:
        """An edit's check looks at the ignored code beside the project too, as that may use it."""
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
        await self._collect({server: files for server, files in work.items() if files}, checkup)
        if named := sorted(self._store.get(path).name for path in checkup.outside_build.intersection(paths)):
            remark(f"{some(named, 3)}: in no tsconfig.json, so checked with default options; `tsc` does not check it")
        return _as_the_compiler(checkup, kept=paths)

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

    async def _collect(
        self, work: dict[LanguageServer, set[str] | None], checkup: Checkup, progress: CheckProgress | None = None
    ) -> Checkup:
        so_far = {server: ServerDiagnostics() for server in work} if progress else {}
        if progress:
            progress.by_server = so_far
        results = await gather(self._ask(server, files, so_far.get(server)) for server, files in work.items())
        return self._merge(dict(zip(work, results, strict=True)), checkup)

    def _merge(self, results: dict[LanguageServer, ServerDiagnostics], checkup: Checkup) -> Checkup:
        counts: dict[tuple[str, ...], int] = {}
        is_hidden = cache(self._is_hidden)  # thousands of diagnostics point to a few files
        for server, findings in results.items():
            self._stand_ins.remove(server, findings)
            counts[server.spec.languages] = max(findings.checked, counts.get(server.spec.languages, 0))
            checkup.unchecked |= findings.unchecked
            checkup.outside_build |= findings.outside_build
            for path, items in findings.by_path.items():
                if items and not self._tree.is_foreign(path) and self._policy.can_read(path):
                    checkup.problems += (without_hidden(item, is_hidden) for item in items)
        checkup.checked = sum(counts.values())
        checkup.problems.sort(key=lambda problem: (problem.path, problem.line))
        return checkup

    async def _ask(
        self, server: LanguageServer, files: set[str] | None, so_far: ServerDiagnostics | None
    ) -> ServerDiagnostics:
        try:
            server = await self._pool.checker_for(server)
            if files is None and await checks_whole_project(server):
                findings = await check_project(server, so_far)
                findings.checked = min(findings.checked or 1 << 62, self._tree.count_in(server.spec.languages))
                if so_far:
                    so_far.checked = findings.checked
                return findings
            findings, paths = so_far or ServerDiagnostics(), sorted(files or self._sources(server))
            for start in range(0, len(paths), _BATCH):
                documents = {path: self._store.find(path) for path in paths[start : start + _BATCH]}
                findings.add(await check_files(server, [document for document in documents.values() if document]))
                findings.unchecked |= {path: _NOT_TEXT for path, document in documents.items() if not document}
            return findings
        except (Unsupported, ServerFailed) as error:
            return ServerDiagnostics(unchecked=dict.fromkeys(files or self._sources(server), str(error)))


def _as_the_compiler(checkup: Checkup, kept: Collection[str] = ()) -> Checkup:
    """An edit's check does look at the files outside the build, as it reports only what the edit adds."""
    outside = checkup.outside_build.difference(kept)
    checkup.problems = [problem for problem in checkup.problems if problem.path not in outside]
    checkup.checked -= len(outside)
    checkup.unchecked |= dict.fromkeys(outside, _OUTSIDE_BUILD)
    return checkup
