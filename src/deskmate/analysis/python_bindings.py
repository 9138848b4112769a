"""Names that Python source binds, and that no outline lists."""

import re

from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.text.positions import Span

_STARRED = re.compile(r"\bfrom[ \t]+\.*(?:\w+\.)*(\w+)[ \t]+import[ \t]*\*")


def twin_of(path: str) -> str:
    """A source file's stub, or a stub's source."""
    return path[:-1] if path.endswith(".pyi") else path + "i" if path.endswith(".py") else ""


def starred_modules(document: Document) -> list[Place]:
    """The last name of each module that it imports `*` from, the one that wins first."""
    found = _STARRED.finditer(document.text) if document.language == "python" else ()
    return [Place(document, Span(*star.span(1))) for star in found if not document.prose.around(star.start(1))][::-1]
