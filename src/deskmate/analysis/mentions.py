"""What the text around a name says about that mention of it, in languages other than Python."""

import re

from deskmate.documents.document import Document
from deskmate.text.filetypes import syntax_of
from deskmate.text.words import occurrences

_REACH = 4000
_IMPORT_LIST = re.compile(r"\b(?:import|export)\s*(?:type\s*)?(?:[\w$]+\s*,\s*)?\Z")
_REQUIRED = re.compile(r"[\w$]+(?:[\w$\s,:]{0,2000}\})?\s*=\s*require\(")
_MODULE_EXPORTS = re.compile(r"module\.exports\s*=\s*\{(.*[\s,])?\Z", re.DOTALL)
_SHORTHAND = re.compile(r"[\w$]+\s*[,}]")
_RUST_USE = re.compile(r"\buse\s[\w\s:,{}*#]*\Z")
_BEFORE_A_USE = re.compile(r"(?:[-+/|!?.=(<]|=>|[^:]:|\b(?:return|new|await|extends|implements|typeof))[ \t]*\Z")


def in_import(document: Document, offset: int) -> bool:
    """Whether this is in a list of imported or re-exported names, where `as` gives an alias and is no cast."""
    text, start = document.text, max(0, offset - _REACH)
    if document.language == "rust":
        return bool(_RUST_USE.search(text, max(start, text.rfind(";", start, offset)), offset))
    opening = text.rfind("{", start, offset)
    if syntax_of(document.language) != "javascript" or opening <= text.rfind("}", start, offset):
        return False
    return bool(_IMPORT_LIST.search(text, max(0, opening - 80), opening))


def is_required(document: Document, offset: int) -> bool:
    """Whether this name is bound by CommonJS's `require`."""
    return syntax_of(document.language) == "javascript" and bool(_REQUIRED.match(document.text, offset))


def in_module_exports(document: Document, offset: int) -> bool:
    """Whether this name stands alone in `module.exports = { ... }`."""
    text = document.text
    start = text.rfind("module.exports", 0, offset)
    if start < 0 or not _SHORTHAND.match(text, offset) or not (found := _MODULE_EXPORTS.match(text, start, offset)):
        return False
    code = "".join(c for at, c in enumerate(found[1] or "", found.start(1)) if not document.prose.around(at)).strip()
    return code[-1:] in ("", ",") and sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))


def may_declare(document: Document, name: str) -> bool:
    """False if every mention is plainly a use, so that the file's outline need not be asked for."""
    return any(
        not _BEFORE_A_USE.search(document.text, max(0, start - 12), start)
        and not (document.language == "rust" and document.text.endswith("::", 0, start))
        and not in_import(document, start)
        and not document.prose.around(start)
        for start, _ in occurrences(document.text, name, None, document.word)
    )
