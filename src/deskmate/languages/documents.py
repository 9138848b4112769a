"""The role of a name in a file that is not code: prose, a template, or configuration in any format."""

import os
import re

from deskmate.languages.mentions import Flow, Mention, Role, word_set
from deskmate.syntax.table import extension_of
from deskmate.text.positions import Span

_PROSE = word_set(
    "md mdx markdown rst txt adoc org tex typ po pot lock sum map svg csv tsv log patch diff puml mmd dot cff orig rej"
)
_MARKUP = word_set("html htm css scss jinja jinja2 j2 tmpl tpl gotmpl gohtml gotpl hbs mustache erb ejs twig mako")
_FOR_TOOLS = word_set("pyproject.toml setup.cfg tox.ini package.json tsconfig.json Cargo.toml Makefile Dockerfile")
_RECORDED = word_set("testdata __snapshots__ snapshots snap golden expected ambr")  # folders and extensions
_SCRIPTS = word_set("sh bash bat cmd ps1")
_PROSE_STEMS = ("readme", "license", "licence", "change", "news", "authors", "notice", "pkg-info", "metadata")
_REACH = 300
_DIRECTIVE = re.compile(r"\s*(?:\.\. (?:auto\w+|currentmodule|module)::|:::) +[\w.]*\Z")
_OPEN_TAG = re.compile(r"(?:\{\{|\{%|<%|\$\{)(?:(?!\}|%>).)*\Z")
_OF_THE_DOT = re.compile(r"\{\{(?:(?!\}\}).)*(?<![\w)\]])(?:\.\w+)*\.\Z", re.DOTALL)  # Go's `{{ if .Order.Paid }}`
_BEFORE_A_KEY = re.compile(r"""(?:\A\s*(?:- )?|[{,]\s*)["']?\Z""")
_AFTER_A_KEY = re.compile(r"""["']?\s*(?:=|:(?!:))""")
_BEFORE_A_VALUE = re.compile(r"""(?:[:=\[]|\A\s*<[^<]*>|[\["'].*,|\A\s*-?)\s*["']?(?:[\w.]+[.:])?\Z""")
_AFTER_A_VALUE = re.compile(r"""(?:\.[\w.]+)?["']?\s*(?:[,\]}<#]|\Z)""")


def is_script(path: str) -> bool:
    """A shell's words are other programs' arguments, so they count as configuration."""
    return extension_of(path) in _SCRIPTS


def document_mention(name: str, text: str, span: Span) -> Mention:
    """`name` is the file's path from the root."""
    before = text[max(0, span.start - _REACH) : span.start].rpartition("\n")[2]
    after = text[span.end : span.end + _REACH].partition("\n")[0]
    extension = extension_of(name)
    if extension in _RECORDED or not _RECORDED.isdisjoint(name.split("/")[:-1]):
        return Mention(span, Role.PHRASE, expected=True)
    is_prose = extension in _PROSE or extension.isdecimal()  # a manual page
    is_prose |= not extension and os.path.basename(name).lower().startswith(_PROSE_STEMS)
    may_be_a_template = text[span.start].isupper() and (extension == "txt" or not (is_prose or _is_a_tools(name)))
    if may_be_a_template and _OF_THE_DOT.search(text, max(0, span.start - _REACH), span.start):
        return Mention(span, Role.MEMBER, quoted=True)
    if is_prose and not ("/templates/" in f"/{name}" and _OPEN_TAG.search(before)):
        return Mention(span, Role.PHRASE if _DIRECTIVE.match(before) else Role.COMMENT)
    if _OPEN_TAG.search(before):
        is_evaluated = extension in _MARKUP or extension in _PROSE
        return Mention(span, Role.MEMBER if is_evaluated and before.endswith(".") else Role.PHRASE, quoted=True)
    is_quoted_code = before.count("`") % 2 and not _is_a_tools(name)
    if extension in _MARKUP or before.lstrip().startswith(("#", ";", "//")) or " # " in before or is_quoted_code:
        return Mention(span, Role.COMMENT)
    if _BEFORE_A_KEY.search(before) and _AFTER_A_KEY.match(after):
        return Mention(span, Role.STRING_KEY, flow=Flow(escapes=not _is_a_tools(name)))
    is_whole = _BEFORE_A_VALUE.search(before) and _AFTER_A_VALUE.match(after)
    return Mention(span, Role.STRING if is_whole else Role.PHRASE, looked_up=not _is_a_tools(name))


def _is_a_tools(name: str) -> bool:
    """Whether a file configures development tools, which know the project's symbols only by their full paths."""
    parts = name.split("/")
    return parts[-1] in _FOR_TOOLS or is_script(name) or any(part.startswith(".") and part != ".." for part in parts)
