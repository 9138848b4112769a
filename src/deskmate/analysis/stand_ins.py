"""A language server sees a denied file as empty. What it then finds wrong in the importers is no error of theirs."""

import os
from collections.abc import Collection

from deskmate.base.activity import remark
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.languages.files import FileSet
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.languages.registry import rules_for
from deskmate.lsp.diagnostics import ServerDiagnostics
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import Problem
from deskmate.settings.source import Root
from deskmate.syntax.parsed import Parsed
from deskmate.text.wording import count, some

_TAKES_UNKNOWN_NAMES = "it takes names from a denied file, so the server cannot tell which are defined"


class StandInEffects:
    """Takes those findings back. It never reads a denied file."""

    def __init__(self, root: Root, store: Store, tree: Tree) -> None:
        self._root, self._store, self._tree = root, store, tree

    def remove(self, server: LanguageServer, findings: ServerDiagnostics) -> None:
        if not any(findings.by_path.values()) or not (hidden := server.stand_ins()):
            return
        clues = {_clue(path) for path in hidden} | {os.path.basename(os.path.dirname(path)) for path in hidden}
        folders = set(map(os.path.dirname, hidden))
        files = FileSet(self._root.path, set(self._tree.files()) | hidden, self._parsed)
        modules: dict[str, Modules] = {}
        importers = []
        for path in [path for path, problems in findings.by_path.items() if problems]:
            document = self._store.find(path)
            if not document or not (os.path.dirname(path) in folders or any(clue in document.text for clue in clues)):
                continue
            rules = rules_for(document.language)
            known = modules[document.language] = modules.get(document.language) or rules.modules(files)
            imports, others = list[Import](), list[Import]()
            for item in rules.imports(document.syntax):
                (imports if hidden & set(known.targets(item, path)) else others).append(item)
            if hidden & set(known.neighbours(path)) or any(map(_takes_unnamed, imports)):
                del findings.by_path[path]
                findings.unchecked[path] = _TAKES_UNKNOWN_NAMES
                findings.checked = max(0, findings.checked - 1)
                continue
            findings.by_path[path] = [p for p in findings.by_path[path] if not _is_in(imports, others, document, p)]
            if findings.by_path[path] and (imports or not rules.knows_imports):
                importers.append(self._root.relative(path))
        if importers and not server.spec.sync.stand_in:  # one with a text of its own answers to any name
            empty = count(len(hidden), "denied file")
            remark(
                f"{server.spec.id} sees {empty} as empty, so errors about their names are false: {some(importers, 3)}"
            )

    def _parsed(self, path: str) -> Parsed | None:
        document = self._store.find(path)
        return document.syntax if document else None


def _clue(path: str) -> str:
    """An importer names the file or its folder."""
    return os.path.basename(path).lstrip(".").partition(".")[0]


def _takes_unnamed(item: Import) -> bool:
    return item.name == "*" and not item.binding and not item.exported


def _is_in(imports: Collection[Import], others: Collection[Import], document: Document, problem: Problem) -> bool:
    """One statement may import other modules too, and their errors are true."""
    offset = document.offset(problem.range["start"], problem.units)
    if any(item.span.holds(offset) for item in others):
        return False
    return any(item.statement.holds(offset) for item in imports)
