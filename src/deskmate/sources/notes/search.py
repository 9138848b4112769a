"""Questions about the notes of some vaults, on an index that is current."""

import difflib
import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskmate.base.errors import Ambiguous, BadInput, NotFound
from deskmate.sources.notes.index import FILE, HEADING, Index, Name, Note, key_of
from deskmate.sources.notes.syntax import EXTENSION, Heading, NoteLink, fold, split_link
from deskmate.sources.notes.vault import UNSAVED
from deskmate.sources.notes.words import NoteQuery
from deskmate.system.paths import native
from deskmate.text.wording import some
from deskmate.wire.roots import within

_PRINTED_TAIL = re.compile(r"(?: \(lines? [\d-]+\))?(?: \[unsaved\])?\Z")
_NAME_LIMIT = 2000


class NoteHit(NamedTuple):
    """The best place in one matching note."""

    note: Note
    heading: str
    line: int
    column: int
    text: str


class Results(NamedTuple):
    """A page of hits. `loose` says that no note had all of the query."""

    hits: list[NoteHit]
    total: int
    loose: bool  # no note has all of the query, and these have some


class NoteSearch:
    """Searches notes, and follows their links."""

    def __init__(self, index: Index, folders: Mapping[str, str], root: str, *, among_others: bool) -> None:
        self.index, self.vaults = index, list(folders)
        self._folders, self._root, self._among_others = folders, root, among_others

    def label(self, note: Note) -> str:
        return f"{note.vault}:{note.path}" if self._among_others else note.path

    def mark(self, note: Note) -> str:
        return " [unsaved]" if note.stamp.startswith(UNSAVED) else ""

    def search(self, query: NoteQuery, offset: int, limit: int) -> Results:
        if not query.terms:
            notes = self.index.tagged(query.tags, self.vaults)
            query = query._replace(terms=query.tags)
            return Results([self._hit(note, query) for note in notes[offset : offset + limit]], len(notes), False)
        vaults = self.vaults if self._among_others else None
        notes, total = self.index.search(query, "AND", vaults, offset, limit)
        if loose := not total and len(query.loosened().terms) > 1:
            query = query.loosened()
            notes, total = self.index.search(query, "OR", vaults, offset, limit)
        return Results([self._hit(note, query) for note in notes], total, loose)

    def find(self, given: str) -> tuple[Note, str]:
        """The note and the heading that an agent means: by path, name, title or alias, or as a link is written."""
        name, vaults = self._unwrapped(given)
        # A file's name may hold `#`, as in `C#.md`.
        cuts = [(name[: mark.start()], name[mark.end() :]) for mark in re.finditer("#", name)]
        for path, heading in [(name, ""), *reversed(cuts), split_link(name)]:
            exact = [note for vault in vaults if (note := self.index.at(vault, path))]
            if notes := exact or _meant(path := EXTENSION.sub("", path), self.index.named(key_of(path), vaults)):
                if len(notes) > 1:
                    raise Ambiguous(f"{name} is ambiguous; choose from {some(sorted(map(self.label, notes)), 20)}")
                return notes[0], heading
        by_key = {key_of(EXTENSION.sub("", note.path)): note for note in self.index.every(vaults)}
        close = difflib.get_close_matches(key_of(EXTENSION.sub("", split_link(name)[0])), by_key, 5)
        hint = f"Did you mean {', '.join(self.label(by_key[key]) for key in close)}?" if close else "Try op=search."
        raise NotFound(f"no note is named {name}. {hint}")

    def resolve(self, link: NoteLink, source: Note) -> Note | None:
        """As Obsidian does: an exact path wins, then a note in the same folder, then the shortest path."""
        names = [name for name in self.index.named(key_of(link.target), [source.vault]) if name.kind != HEADING]
        folder = posixpath.dirname(source.path)
        if link.relative or link.target.startswith(("./", "../")):
            path = fold(posixpath.normpath(posixpath.join(folder, link.target)))
            if beside := [name.note for name in names if name.kind == FILE and fold(name.name) == path]:
                return beside[0]
        notes = _meant(link.target, names)
        return min(notes, key=lambda n: (posixpath.dirname(n.path) != folder, len(n.path), n.path), default=None)

    def backlinks(self, given: str) -> tuple[str, list[tuple[Note, int]]]:
        """What the links lead to, and the lines that hold them. In Logseq, many pages have links and no file."""
        try:
            note = self.find(given)[0]
        except NotFound:
            name, vaults = self._unwrapped(given)
            name = split_link(name.removeprefix("#"))[0]
            links = self.index.links_with(key_of(name), vaults)
            if not (found := {(source, link.line) for source, link in links if fold(link.target) == fold(name)}):
                raise
            label = f"{name} (which has no note)"
        else:
            keys = {key_of(name.name) for name in self.index.names_of(note)}
            links = [pair for key in keys for pair in self.index.links_with(key, [note.vault]) if pair[0] != note]
            found = {(source, link.line) for source, link in links if self.resolve(link, source) == note}
            label = self.label(note)
        return label, sorted(found, key=lambda pair: (pair[0].vault, pair[0].path, pair[1]))

    def _unwrapped(self, given: str) -> tuple[str, Sequence[str]]:
        name = _PRINTED_TAIL.sub("", given[: _NAME_LIMIT + 1].encode(errors="replace").decode().strip())
        if not name or len(given) > _NAME_LIMIT:
            raise BadInput("give `note`: a name, an alias or a path, with #Heading for one part of it")
        if link := re.fullmatch(r"[!#]?\[\[(.*?)(?:\\?\|.*)?\]\]", name):
            name = link[1]
        for vault, folder in self._folders.items():
            if name.startswith(f"{vault}:") and self._among_others:
                return name.removeprefix(f"{vault}:"), [vault]
            if os.path.isabs(name) and within(name, folder):
                return name[len(folder) + 1 :], [vault]
        if not any(self.index.at(vault, name.partition("#")[0]) for vault in self.vaults):
            path = os.path.join(self._root, native(name))  # as the other tools print it
            for vault, folder in self._folders.items():
                if within(path, folder) and self.index.at(vault, path[len(folder) + 1 :].partition("#")[0]):
                    return path[len(folder) + 1 :], [vault]
        return name, self.vaults

    def _hit(self, note: Note, query: NoteQuery) -> NoteHit:
        text, headings = self.index.text(note)
        lines = text.split("\n")
        line, column = query.best_place(text)
        if line < 0:  # it matched by its name
            line = next((number for number, text in enumerate(lines) if re.match(r"[^#]*\w", text)), 0)
        above = [heading for heading in headings if heading.line <= line]
        return NoteHit(note, heading_path(headings, above[-1]) if above else "", line, column, lines[line])


def section(text: str, headings: Sequence[Heading], wanted: str) -> range:
    """The lines of `Heading`, of `Outer#Inner`, or of the block `^id`."""
    lines = text.split("\n")
    if wanted.startswith("^"):
        for last, line in enumerate(lines):
            if line.rstrip().endswith(wanted):
                first = last
                while first and lines[first - 1].strip() and not re.match(r"\s*(?:[-*+]|\d+\.) ", lines[first]):
                    first -= 1
                return range(first, last + 1)
    found = [heading for heading in headings if fold(heading.text) == fold(wanted)] or _matching(headings, wanted)
    if not found:
        raise NotFound(f"the note has no heading {wanted}; it has: {some([h.text for h in headings], 30) or 'none'}")
    options = list(dict.fromkeys(heading_path(headings, heading) for heading in found[:30]))
    if len(options) > 1 and wanted not in options:
        raise Ambiguous(f"{len(found)} headings are named {wanted}; choose from {some(options, 20)}")
    # Headings that nothing tells apart are given together, with what lies between them.
    chosen = found if len(options) == 1 else [h for h in found[:30] if heading_path(headings, h) == wanted]
    ends = (
        heading.line for heading in headings if heading.line > chosen[-1].line and heading.level <= chosen[-1].level
    )
    return range(chosen[0].line, next(ends, len(lines)))


def heading_path(headings: Sequence[Heading], heading: Heading) -> str:
    """Its text, after its parent's if another heading has the same."""
    if sum(fold(other.text) == fold(heading.text) for other in headings) == 1:
        return heading.text
    parents = [other for other in headings if other.line < heading.line and other.level < heading.level]
    return f"{parents[-1].text}#{heading.text}" if parents else heading.text


def _matching(headings: Sequence[Heading], wanted: str) -> list[Heading]:
    """Markup and punctuation do not count, so an anchor such as `hot-heaps` works too."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", fold(text))

    *outer, inner = parts = list(filter(None, map(letters, wanted.split("#")))) or [""]
    found, parents = [], list[Heading]()
    for heading in headings:
        parents = [parent for parent in parents if parent.level < heading.level]
        nested = letters(heading.text) == inner and set(outer) <= {letters(parent.text) for parent in parents}
        found += [heading] if nested or letters(heading.text) == "".join(parts) else []
        parents.append(heading)
    return found


def _meant(target: str, names: Sequence[Name]) -> list[Note]:
    """The notes with the strongest claim to a name: its whole path, the end of its path, a title, an alias."""
    target = fold(target).removeprefix("./").lstrip("/")
    claims: dict[int, list[Note]] = {}
    for note, name, kind in names:
        if fold(name) == target:
            claims.setdefault(kind - (kind == FILE), []).append(note)
        elif kind == FILE and fold(name).endswith(f"/{target}"):
            claims.setdefault(FILE, []).append(note)
    return list(dict.fromkeys(claims[min(claims)])) if claims else []
