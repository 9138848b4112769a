"""Where `from module import *` would carry a new name, in files that a rename need not touch."""

import os
import re
import symtable
from typing import Literal

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.documents.plan import Plan
from deskmate.documents.store import Store
from deskmate.edits.python_imports import Statement, statements
from deskmate.index.finder import Finder
from deskmate.text.positions import Span
from deskmate.text.words import occurrences


class StarImporters:
    def __init__(self, store: Store, finder: Finder, navigator: Navigator) -> None:
        self._store, self._finder, self._navigator = store, finder, navigator

    async def clash(self, plan: Plan, new: str) -> Place | None:
        """A mention of the name in a module that has it already, and that would now import it too."""
        after = {file.path: file.after or "" for file in plan.files}
        documents, _ = await self._finder.mentioning(new, ["python"])
        for document in documents:
            if _stars(document) and _standing(document.text, new) and await self._gets(document, new, after):
                places = (Place(document, span) for span in occurrences(document.text, new))
                return min(places, key=lambda p: bool(document.prose.around(p.span.start) or p.before().endswith(".")))
        return None

    async def _gets(self, importer: Document, name: str, after: dict[str, str]) -> bool:
        """Whether its `import *`, or a chain of them, leads to a module that gains the name."""
        pending, seen = [importer], {importer.path}
        for document in pending:
            for statement in _stars(document):
                for module in await self._modules(document, statement):
                    text = after.get(module.path, module.text)
                    if module.path in seen or not module.in_project or not _passes_on(text, name):
                        continue
                    if text != module.text and _standing(text, name) == "bound" != _standing(module.text, name):
                        return True
                    seen.add(module.path)
                    pending.append(module)
        return False

    async def _modules(self, document: Document, statement: Statement) -> list[Document]:
        module, end = statement.module or "", statement.module_span.end
        if last := module.rpartition(".")[2]:
            found = await self._navigator.related("definition", Place(document, Span(end - len(last), end)))
            return [place.document for place in found]
        package = self._store.find(os.path.join(document.path, *[os.pardir] * len(module), "__init__.py"))
        return [package] if package else []


def _stars(document: Document) -> list[Statement]:
    return [statement for statement in statements(document) if document.slice(statement.span).endswith("*")]


def _passes_on(text: str, name: str) -> bool:
    """An `__all__` that is put together from others, or computed, may hold any name."""
    if not re.search(r"^\s*__all__\b", text, re.MULTILINE):
        return not name.startswith("_")
    return bool(re.search(rf"""['"]{name}['"]|\.__all__|\b(?:dir|globals)\(""", text))


def _standing(text: str, name: str) -> Literal["bound", "used", ""]:
    """What a module does with a name at its top level. Where it cannot be parsed, any mention counts as binding."""
    try:
        top = symtable.symtable(text, "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "bound" if any(occurrences(text, name)) else ""
    if name in top.get_identifiers():
        return "bound" if top.lookup(name).is_local() else "used"
    scopes = top.get_children()
    for scope in scopes:
        if name in scope.get_identifiers() and scope.lookup(name).is_global():
            return "used"
        scopes += scope.get_children()
    return ""
