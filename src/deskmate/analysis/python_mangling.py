"""Inside a class, Python reads `__name` as `_Class__name`. Other code can spell that out, unseen by any server."""

import re

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Symbol
from deskmate.documents.document import Document
from deskmate.text.words import WORD, occurrences


def is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def mangled(owner: str, name: str) -> str:
    return f"_{owner.lstrip('_')}{name}"


def private_names(owner: Symbol) -> set[str]:
    body = owner.document.slice(owner.span)
    return set(filter(is_private, WORD.findall(body))) if re.search(r"\b__\w*[^\W_]\b", body) else set()


def spelled_out(document: Document, spelling: str) -> list[Place]:
    """In code, or as the end of a string, as `getattr` and `mock.patch` take it."""
    places = (Place(document, span) for span in occurrences(document.text, spelling))
    return [place for place in places if place.after(1) in ("'", '"') or not document.prose.around(place.span.start)]


def respelled(spelling: str, old: str, new: str) -> str:
    """A mangled name, once its class or its member has been renamed."""
    if is_private(old) and spelling.endswith(old):
        return spelling.removesuffix(old) + new if is_private(new) else new
    return mangled(new, spelling.removeprefix(mangled(old, "")))
