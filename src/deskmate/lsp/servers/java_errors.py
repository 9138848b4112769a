"""Telling which of Java's errors only say that a project's libraries are not loaded."""

import os
from collections.abc import Collection

from deskmate.documents.document import Document
from deskmate.languages.java.packages import imports_of
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.protocol import LspDiagnostic
from deskmate.text.words import WORD
from deskmate.wire.roots import within

# Eclipse's numbers for its errors.
_IMPORT_NOT_FOUND = "268435846"
_UNDEFINED_TYPE = ("16777218", "570425394")
_UNDEFINED_MEMBER = ("67108964", "33554515")
_BROKEN_HIERARCHY = "16777543"
_FROM_A_MISSING_TYPE = ("16777540", "16777563", "67108984", "134217857")
_NO_BASE = "a base of its class is from a library that is not loaded"


class MissingLibraries:
    """An import is a library's if its package is none that the project has had since the server started."""

    def __init__(self, context: LaunchContext, folders: Collection[str]) -> None:
        self._tree, self._folders = context.files.tree, folders
        self._packages: set[str] = set()
        self._seen: set[str] = set()
        self._learn_packages()

    def sift(self, document: Document, items: list[LspDiagnostic]) -> list[LspDiagnostic] | str:
        if not any(item.severity == 1 for item in items):
            return items
        placed = [(item, document.span(item.range.plain(), "utf-16")) for item in items]
        failed = [span.start for item, span in placed if str(item.code) == _IMPORT_NOT_FOUND]
        imports = [each for each in imports_of(document.syntax) if any(map(each.statement.holds, failed))]
        if any(not self._is_own(each.name) for each in imports):
            self._learn_packages()
        imports = [each for each in imports if not self._is_own(each.name)]
        names = {each.parts[-1].text for each in imports if not each.is_wildcard}
        starred = {each.is_static for each in imports if each.is_wildcard}
        undefined = {*(_UNDEFINED_TYPE if starred else ()), *(_UNDEFINED_MEMBER if True in starred else ())}
        kept = []
        for item, span in placed:
            start, code = span.start, str(item.code)
            is_named = not names.isdisjoint(WORD.findall(document.slice(span))[:1])
            is_bare = not document.text.endswith(".", 0, start)
            if code == _BROKEN_HIERARCHY:
                return _NO_BASE
            if is_bare and (is_named or code in undefined) and _is_base(document, start):
                return _NO_BASE
            is_import = any(each.statement.holds(start) for each in imports)
            if not (is_import or code in _FROM_A_MISSING_TYPE or (is_bare and (is_named or code in undefined))):
                kept.append(item)
        return kept

    def _is_own(self, name: str) -> bool:
        parts = name.split(".")
        return any(".".join(parts[:length]) in self._packages for length in range(1, len(parts) + 1))

    def _learn_packages(self) -> None:
        for folder in set(map(os.path.dirname, self._tree.files_in(["java"]))) - self._seen:
            self._seen.add(folder)
            homes = (home for home in self._folders if within(folder, home))
            self._packages.update(os.path.relpath(folder, home).replace(os.sep, ".") for home in homes)


def _is_base(document: Document, offset: int) -> bool:
    return any(base.start == offset for base in document.syntax.captures("bases").get("base", ()))
