"""Whether a new name is already taken where a rename would put it."""

import contextlib
from bisect import bisect_left
from collections.abc import Collection
from typing import NoReturn

from deskmate.analysis.families import Families
from deskmate.analysis.names import first_in_code
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.python_bindings import is_attribute, parameters
from deskmate.analysis.python_mangling import is_private
from deskmate.analysis.symbols import CALLABLES, TYPES
from deskmate.base.errors import Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange, Plan
from deskmate.documents.store import Store
from deskmate.edits.editing import Editing
from deskmate.edits.python_stars import StarImporters
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import highlights
from deskmate.text.positions import Span, Text
from deskmate.text.words import WORD, occurrences


class Collisions:
    def __init__(
        self, store: Store, pool: Pool, navigator: Navigator, families: Families, editing: Editing, stars: StarImporters
    ) -> None:
        self._store, self._pool, self._navigator = store, pool, navigator
        self._families, self._editing, self._stars = families, editing, stars

    async def check(self, plan: Plan, declarations: list[Place], renamed: Collection[Place], new: str) -> None:
        python = declarations[0].document.language == "python"
        if python and is_private(new):
            await self._check_mangling(renamed, new)
        with contextlib.suppress(Unsupported):
            await self._check_declarations(declarations, new)
        with contextlib.suppress(Unsupported):
            await self._check_captures(plan, new)
        with contextlib.suppress(Unsupported):
            if python and (taken := await self._stars.clash(plan, new)):
                _refuse(new, taken)

    async def _check_declarations(self, declarations: list[Place], new: str) -> None:
        """Beside each declaration, and for a member up and down its class tree too."""
        owners = []
        for place, outline in zip(
            declarations, await gather(self._navigator.outline(p.document) for p in declarations), strict=True
        ):
            symbol = outline.declared_at(place.span.start)
            for sibling in (symbol.parent.children if symbol.parent else outline.top) if symbol else ():
                if sibling.name == new:
                    _refuse(new, sibling.place)
            if symbol and symbol.parent and symbol.parent.kind in TYPES:
                owners.append(symbol.parent)
            elif is_attribute(place) and (owner := outline.enclosing(place.span.start, TYPES)):
                owners.append(owner)
            elif not symbol and place.document.language == "python":
                function = outline.enclosing(place.span.start, CALLABLES)
                if function and (taken := parameters(function).get(new)):  # even one that nothing uses
                    _refuse(new, taken[0])
        for owner in await self._families.sharing(owners, new):
            member = next((child.place for child in owner.children if child.name == new), None)
            if member := member or first_in_code(owner.document, f"self.{new}", owner.span):
                _refuse(new, member)

    async def _check_mangling(self, places: Collection[Place], new: str) -> None:
        """Inside a class, Python reads `__name` as `_Class__name`."""
        documents = {place.document.path: place.document for place in places}
        outlines = dict(zip(documents, await gather(map(self._navigator.outline, documents.values())), strict=True))
        owners = (outlines[place.document.path].enclosing(place.span.start, TYPES) for place in places)
        if len({owner and owner.name for owner in owners}) > 1:
            raise Refused(f"nothing was changed: Python keeps {new} private to one class, and it is used outside it")

    async def _check_captures(self, plan: Plan, new: str) -> None:
        """Show the server the result. It must not take a renamed place and an older use of the name for one thing."""
        files = [file for file in plan.files if file.old_path == file.new_path and file.after is not None]
        suspects = [file for file in files if first_in_code(self._store.get(file.path), new)]
        if not suspects:
            return
        originals = {file.path: self._store.get(file.path) for file in suspects}
        async with self._editing.pretending({file.path: file.after or "" for file in files}):
            await gather(self._check_file(file, originals[file.path], new) for file in suspects)

    async def _check_file(self, file: FileChange, before: Document, new: str) -> None:
        after = self._store.get(file.path)
        older = _older_uses(before, after, new)
        fresh = {span.start for span in occurrences(after.text, new)} - older.keys()
        pending = sorted(start for start in fresh if not after.prose.around(start))
        while pending:
            same = await self._same_name(Place(after, Span(pending[0], pending[0] + len(new))))
            if met := same & older.keys():
                _refuse(new, older[min(met)])
            pending = [start for start in pending[1:] if start not in same]

    async def _same_name(self, place: Place) -> set[int]:
        """Where in its file the server sees this same name."""
        document = place.document
        try:
            server = (await self._pool.offering("documentHighlightProvider", document))[0]
        except Unsupported:
            found = await self._navigator.related("references", place)
            return {other.span.start for other in found if other.document.path == document.path}
        return {span.start for span in await highlights(server, document, place.span.start)}


def _older_uses(before: Document, after: Text, name: str) -> dict[int, Place]:
    """The uses that a name had before the rename, by their offset after it. A rename keeps each line's number."""
    older = {}
    for span in occurrences(before.text, name):
        line = before.line_of(span.start)
        now = [found.start for found in occurrences(after.text, name, after.span_of(range(line, line + 1)))]
        if now and not before.prose.around(span.start):
            words = _words_before(before, span.start)
            index = bisect_left(now, words, key=lambda start: _words_before(after, start))
            older[now[min(index, len(now) - 1)]] = Place(before, span)
    return older


def _words_before(text: Text, offset: int) -> int:
    return len(WORD.findall(text.text, text.start_of(text.line_of(offset)), offset))


def _refuse(name: str, place: Place) -> NoReturn:
    line = place.document.line(place.line).strip()[:160]
    raise Refused(f"nothing was changed: the name {name} is already taken in that scope, at {place.label}: {line}")
