"""The API for extensions: packages that add tools through the entry point group `deskmate.tools`.

This module is the only public one. See `docs/reference/extensions.md`.
"""

import inspect
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_type_hints

from msgspec import Struct

from deskmate.analysis.problems import Problems
from deskmate.base.activity import remark
from deskmate.base.errors import DeskmateError, Refused, Unsupported
from deskmate.base.parts import Parts
from deskmate.documents.draft import Draft
from deskmate.documents.store import Store
from deskmate.edits.editing import Editing
from deskmate.index.finder import Finder, Query
from deskmate.masking import mask
from deskmate.settings.globs import FileFilter
from deskmate.settings.source import Root
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span, split_lines, with_line_ends
from deskmate.tools.change.report import report
from deskmate.tools.tool import Arguments, CallKind, Tool, tool

__all__ = ["Arguments", "Diagnostic", "File", "Hit", "Hits", "Reader", "ToolError", "Writer", "reads", "writes"]

A = TypeVar("A", bound=Arguments)
ToolError = DeskmateError  # raise it with a message for the agent; `Reader` and `Writer` raise it too
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class File:
    """A file's text, as the user sees it."""

    path: str  # from the root, if it is inside
    text: str
    language: str
    unsaved: bool

    @property
    def lines(self) -> list[str]:
        """Without their ends. Unlike `str.splitlines`, this counts as editors do."""
        return split_lines(self.text)


@dataclass(frozen=True)
class Hit:
    """One matching line."""

    path: str
    line: int  # 1-based
    text: str


@dataclass(frozen=True)
class Hits:
    """The first matching lines, and how many there are in all."""

    first: list[Hit]
    total: int


@dataclass(frozen=True)
class Diagnostic:
    """One problem in a file."""

    line: int  # 1-based
    severity: str  # error, warning, information or hint
    message: str


class Reader:
    """The workspace as the user sees it, unsaved text included, within the path policy. Good for one call."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._root = parts, parts.get(Root)

    @property
    def root(self) -> str:
        return self._root.path

    def read(self, path: str) -> File:
        document = self._parts.get(Store).get(path)
        return File(document.name, document.text, document.language, document.state != "saved")

    async def files(self, glob: str = "**") -> list[str]:
        """Those that are not ignored."""
        chosen, name = FileFilter(glob), self._root.relative
        return [name(path) for path in await self._parts.get(Finder).files(lambda p: chosen.match(name(p)))]

    async def search(self, pattern: str, *, regex: bool = False, glob: str = "**", limit: int = 200) -> Hits:
        """Matching lines. A regular expression is in ripgrep's dialect."""
        chosen, name = FileFilter(glob), self._root.relative
        found = await self._parts.get(Finder).lines(Query(pattern, regex), lambda p: chosen.match(name(p)), 0, limit)
        return Hits([Hit(name(hit.path), hit.line + 1, hit.text) for hit in found.page], found.total)

    async def diagnostics(self, path: str) -> list[Diagnostic]:
        """An empty list means that the file was checked and is clean."""
        checkup = await self._parts.get(Problems).in_paths([self._parts.get(Store).get(path).path])
        for reason in checkup.unchecked.values():
            raise Unsupported(f"{path} was not checked: {reason}")
        return [Diagnostic(problem.line + 1, problem.severity, problem.message) for problem in checkup.problems]


class Writer(Reader):
    """Collects changes. They are made when the tool returns, as one edit that `undo` can revert; none if it raises.

    `read` sees the changes so far. The other questions see the workspace as it was.
    """

    def __init__(self, parts: Parts, draft: Draft) -> None:
        super().__init__(parts)
        self._draft = draft

    def read(self, path: str) -> File:
        document = self._draft.document(path)
        return File(document.name, document.text, document.language, document.state != "saved")

    def replace(self, path: str, old: str, new: str) -> None:
        """Replace text that occurs exactly once."""
        document = self._draft.document(path)
        text, old = document.masked.text, mask(old)
        old = old if old in text else with_line_ends(old, document.line_ending)
        start = text.find(old)
        if not old or start < 0 or text.find(old, start + 1) >= 0:
            raise Refused(f"the text to replace must occur exactly once in {document.name}")
        self._draft.edit(path, [TextEdit(Span(start, start + len(old)), new)])

    def write(self, path: str, text: str) -> None:
        """Create a file, or replace its text. Its encoding and line ends stay."""
        self._draft.create(path, text, overwrite=True)

    def move(self, old: str, new: str) -> None:
        self._draft.move(old, new)

    def delete(self, path: str) -> None:
        self._draft.delete(path)


def reads(name: str) -> Callable[[Callable[[A, Reader], Awaitable[str | Struct]]], Tool]:
    """Make a read-only tool of an async function. Its docstring is the description.

    It returns text, or a `msgspec.Struct`, whose declared type becomes the tool's output schema.
    """

    def define(function: Callable[[A, Reader], Awaitable[str | Struct]]) -> Tool:
        async def handler(arguments: Arguments, parts: Parts) -> str | Struct:
            return await _guarded(name, function, arguments, Reader(parts))

        return _described(tool("", name=name)(handler), function)

    return define


def writes(name: str) -> Callable[[Callable[[A, Writer], Awaitable[str | Struct]]], Tool]:
    """As `reads`, for a tool that changes files. The report of its edit follows its answer."""

    def define(function: Callable[[A, Writer], Awaitable[str | Struct]]) -> Tool:
        async def handler(arguments: Arguments, parts: Parts, editing: Editing, root: Root) -> str | Struct:
            draft = editing.draft()
            answer = await _guarded(name, function, arguments, Writer(parts, draft))
            summary = report(await editing.apply(draft.plan()), root)
            if isinstance(answer, str):
                return f"{answer}\n{summary}".lstrip("\n")
            remark(summary)
            return answer

        return _described(
            tool("", name=name, kind=CallKind.CHANGE, read_only=False, destructive=True)(handler), function
        )

    return define


def _described(blank: Tool, function: Callable[..., Any]) -> Tool:
    hints, parameters = get_type_hints(function), list(inspect.signature(function).parameters)
    arguments, returned = hints.get(parameters[0]) if len(parameters) == 2 else None, hints.get("return")
    if not (inspect.iscoroutinefunction(function) and isinstance(arguments, type) and issubclass(arguments, Arguments)):
        raise TypeError(f"{blank.name} must be `async def f(arguments: A, workspace)`, where A derives from Arguments")
    output = returned if isinstance(returned, type) and issubclass(returned, Struct) else None
    description = " ".join((inspect.getdoc(function) or blank.name).split())
    return replace(blank, description=description, arguments=arguments, output=output)


async def _guarded(name: str, function: Callable[..., Any], arguments: Arguments, workspace: Reader) -> str | Struct:
    try:
        answer = await function(arguments, workspace)
        if not isinstance(answer, str | Struct):
            raise TypeError(f"it returned {type(answer).__name__}, not text or a Struct")
    except DeskmateError:
        raise
    except (Exception, SystemExit) as error:
        _log.exception("the extension's tool %s failed", name)
        raise DeskmateError(f"the extension's tool {name} failed: {type(error).__name__}: {error}") from None
    return answer
