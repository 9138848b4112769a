"""The `paths` of `git_write` add and commit, which may name symbols and lines."""

import os
from collections.abc import Sequence

from deskmate.analysis.contents import find_content
from deskmate.analysis.symbols import Outline, Symbol, parsed_outlines
from deskmate.analysis.target_syntax import name_parts, spellings, split_overload
from deskmate.base.errors import Ambiguous, BadInput, Unsupported
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.text.positions import check_lines
from deskmate.text.wording import some
from deskmate.vcs.file_parts import Declared, FilePart
from deskmate.vcs.repository import Repositories
from deskmate.vcs.staging import Chosen


class PathChooser:
    """Tells whole paths from parts of files."""

    def __init__(self, policy: PathPolicy, store: Store, repositories: Repositories) -> None:
        self._policy, self._store, self._repositories = policy, store, repositories

    async def choose(self, given: Sequence[str]) -> Chosen:
        parts = {text: part for text in given if (part := await self._part(text))}
        whole = [text for text in given if text not in parts]
        repository = (await self._repositories.select([*whole, *(part.path for part in parts.values())])).repository
        pathspec = await self._repositories.select(whole) if whole else None
        by_path: dict[str, list[FilePart]] = {}
        for part in parts.values():
            path = repository.path_of(part.path)
            if not (pathspec and pathspec.holds(path)):
                by_path.setdefault(path, []).append(part)
        return Chosen(repository, pathspec, by_path, _ParsedSymbols())

    async def _part(self, text: str) -> FilePart | None:
        """A file's own name may hold `#` or `:`, and then it wins."""
        readings = [spelling for spelling in spellings(text) if spelling.first or spelling.name] if text.strip() else []
        if not readings or await self._is_file(text):
            return None
        for spelling in readings:
            if not await self._is_file(spelling.path):
                continue
            path = self._policy.readable(spelling.path)
            if not spelling.first:
                return FilePart(path, spelling.name or "")
            if spelling.last is not None and spelling.last < spelling.first:
                raise BadInput(f"{text} ends before it starts")
            shown, lines = self._store.get(path), range(spelling.first - 1, spelling.last or spelling.first)
            return FilePart(path, "", check_lines(lines, shown.name, shown.line_count), shown)
        return None

    async def _is_file(self, text: str) -> bool:
        """On disk, or deleted there and still in the index."""
        if os.path.lexists(self._policy.absolute(text)):
            return True
        pathspec = await self._repositories.select([text])
        return bool(await pathspec.repository.read("ls-files", "--", *pathspec.pathspec))


class _ParsedSymbols:
    async def declared(self, document: Document) -> list[Declared]:
        return list(map(_declared, await _outline(document)))

    async def named(self, document: Document, name: str) -> Declared | None:
        outline = await _outline(document)
        if document.syntax.language.is_code:
            bare, overload = split_overload(name)
            named = outline.named(name_parts(bare))
            symbols = outline.labelled(name) or [each for each in named if not overload or each.is_overload(overload)]
        else:
            symbols = find_content(outline, name)
        if len(labels := list(dict.fromkeys(symbol.label for symbol in symbols))) > 1:
            raise Ambiguous(f"{name} names several symbols; choose from {some(labels, 12)}")
        return _declared(symbols[0]) if symbols else None


async def _outline(document: Document) -> Outline:
    if not document.syntax.language.grammar:
        raise Unsupported(f"symbols are not known in files like {document.name}; give a range of lines")
    return (await parsed_outlines([document]))[0]


def _declared(symbol: Symbol) -> Declared:
    return Declared(symbol.qualified, symbol.parent.qualified if symbol.parent else "", symbol.lines)
