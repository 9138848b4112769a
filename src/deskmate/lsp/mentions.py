"""The files that a server must have seen before a question that spans the project."""

import re
from typing import Any

from deskmate.documents.document import Document
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.protocol import HierarchyItem
from deskmate.lsp.session import Session
from deskmate.syntax.declarations import walk
from deskmate.syntax.parsed import prepare
from deskmate.text.words import occurrences, word_at

_SPANNING = (
    "textDocument/references",
    "textDocument/implementation",
    "textDocument/rename",
    "callHierarchy/incomingCalls",
    "typeHierarchy/subtypes",
)


async def mentions(
    session: Session, files: WorkspaceFiles, method: str, params: Any, about: Document | None
) -> list[str]:
    """Their paths. There are none for a question about one place."""
    spec = session.spec
    defining = spec.sync.parses_on_open and method == "textDocument/definition"
    if not spec.sync.opens_mentions or not (method in _SPANNING or defining):
        return []
    if not (name := _name(session, params, about)):
        return []
    paths: list[str] = []
    for clue in (name, *(spec.sync.other_clues(about) if spec.sync.other_clues and about else ())):
        holders = sorted(await files.finder.containing(clue, spec.languages))
        is_known = session.parsed_files.has if session.parsed_files else session.mirror.opened.__contains__
        unknown = (files.store.find(path) for path in holders if not is_known(path))
        documents = [document for document in unknown if document and any(occurrences(document.text, clue))]
        if defining:  # where a header declares a name, its definition is in a file that declares it too
            await prepare((document.syntax for document in documents), declarations=True)
            documents = [each for each in documents if any(d.name == clue for d in walk(each.syntax.declarations))]
        wanted = {document.path for document in documents}
        paths += (path for path in holders if path in wanted or is_known(path))
    return paths


def _name(session: Session, params: Any, about: Document | None) -> str:
    match params:
        case {"item": HierarchyItem(name=name) | {"name": str(name)}}:
            return "".join(re.findall(r"[\w$]+", name.partition("<")[0])[-1:])
        case {"position": position} if about:
            span = word_at(about.text, about.offset(position, session.units), about.word)
            return about.slice(span) if span else ""
    return ""
