"""The lines above a declaration that belong to it, though a language server leaves them out of its range."""

import re

from deskmate.documents.document import Document
from deskmate.text.filetypes import syntax_of

_REACH = 30
_C_HEAD = re.compile(r"(?:export\s+)?template\b|\[\[|__attribute__")
_KEYWORDS = re.compile(r"(?:(?:export|default|declare|const|let|var)\b\s*)+")
_ABOUT_THE_FILE = re.compile(r"copyright|licen[cs]e|[@\\](?:file|module|package)|<reference", re.IGNORECASE)


def code_start(document: Document, line: int) -> int:
    """The first line of the declaration, with its decorators, attributes and template parameters."""
    while (above := _head_ending_before(document, line)) is not None:
        line = above
    return line


def documentation_start(document: Document, line: int) -> int:
    """The first line of the documentation comment that ends right above a line, else that line."""
    marks = ("//", "/*") if document.language == "go" else ("/**", "/*!", "///")
    start = line
    while start and (text := document.line(start - 1).rstrip()):
        comment = document.prose.around(document.start_of(start - 1) + len(text) - 1)
        if not comment or not document.text.startswith(marks, comment.start):
            break
        first = document.line_of(comment.start)
        if document.text[document.start_of(first) : comment.start].strip():
            break
        start = first
        if document.text.startswith("/*", comment.start):
            break
    of_the_file = not start and _ABOUT_THE_FILE.search(document.text, 0, document.start_of(line))
    return line if of_the_file else start


def _head_ending_before(document: Document, line: int) -> int | None:
    syntax = syntax_of(document.language)
    if syntax == "c":
        return _template_ending_before(document, line)
    if syntax == "javascript" and line and _KEYWORDS.fullmatch(document.line(line - 1).strip()):
        return line - 1
    return _decorator_ending_before(document, line)


def _template_ending_before(document: Document, line: int) -> int | None:
    for number in range(line - 1, max(-1, line - 1 - _REACH), -1):
        text = document.line(number).partition("//")[0].strip()
        if not text or text.startswith("#") or text.endswith((";", "{", "}", "/")):
            return None
        if _C_HEAD.match(text):
            return number
    return None


def _decorator_ending_before(document: Document, line: int) -> int | None:
    """Its first line. It may run over several, if they are inside its brackets."""
    depth = 0
    for number in range(line - 1, max(-1, line - 1 - _REACH), -1):
        text = document.line(number).strip()
        depth += sum(map(text.count, ")]")) - sum(map(text.count, "(["))
        if depth <= 0:
            whole = number == line - 1 and text.endswith((";", "}", ","))  # a declaration, with its own decorator
            return number if text.startswith(("@", "#[")) and not whole else None
    return None
