"""The files that a server must have seen before a question that spans the project."""

import re
from typing import Any

from deskmate.documents.document import Document
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.protocol import HierarchyItem
from deskmate.lsp.session import Session
from deskmate.text.words import word_at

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
    paths = []
    for clue in (name, *(spec.sync.other_clues(about) if spec.sync.other_clues and about else ())):
        wanted = _pattern(clue, defining)
        for path in sorted(await files.finder.containing(clue, spec.languages)):
            known = session.parsed_files.has(path) if session.parsed_files else path in session.mirror.opened
            if known or ((document := files.store.find(path)) and re.search(wanted, document.text)):
                paths.append(path)
    return paths


def _pattern(name: str, defining: bool) -> str:
    """Where a header declares a name, its definition elsewhere starts at the margin or is qualified."""
    word = re.escape(name)
    if defining:
        return rf"(?m)^(?:\w[^\n;=(]*)?\b{word}\b|::{word}\([^;{{]*\{{"
    return rf"{word}(?!\w)(?<!\w{word})"


def _name(session: Session, params: Any, about: Document | None) -> str:
    match params:
        case {"item": HierarchyItem(name=name) | {"name": str(name)}}:
            return "".join(re.findall(r"[\w$]+", name.partition("<")[0])[-1:])
        case {"position": position} if about:
            span = word_at(about.text, about.offset(position, session.units), about.word)
            return about.slice(span) if span else ""
    return ""
