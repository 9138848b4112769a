"""What a language server overlooks when a file moves: `vi.mock("./old")`, a Vue file's import, a macro's body."""

import os
import re
from collections.abc import Iterator

from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_SPECIFIER = re.compile(r"""["'](\.\.?|[@~#$][\w-]*)/([^"'\s]+)["']""")
_EXTENSION = re.compile(r"\.[cm]?[jt]sx?\Z")


def still_naming(document: Document, old: str, new: str) -> Iterator[Place]:
    """In a document that already has the server's edits."""
    if document.language == "rust":
        stem, new_stem = (
            os.path.basename(path.removesuffix(f"{os.sep}mod.rs")).removesuffix(".rs") for path in (old, new)
        )
        spans = occurrences(document.text, stem) if stem != new_stem else ()
        places = (Place(document, span) for span in spans if not document.prose.around(span.start))
        yield from (place for place in places if place.before().endswith("crate::") and place.after(2) == "::")
        return
    was, now = (_EXTENSION.sub("", path) for path in (old, new))
    for found in _SPECIFIER.finditer(document.text):
        rest = _EXTENSION.sub("", found[2])
        if found[1].startswith("."):
            path = os.path.normpath(os.path.join(os.path.dirname(document.path), found[1], rest))
            stale = within(path, was) and not within(path, now) and now != os.path.join(path, "index")
        else:  # an alias, such as `@/lib/money` or `@lib/money`
            rest = os.path.join(found[1][1:], rest)
            stale = was.endswith(os.sep + rest) and not now.endswith((os.sep + rest, f"{rest}{os.sep}index"))
        if stale:
            yield Place(document, Span(*found.span()))
