"""The index of all vaults of one workspace: a cache in SQLite, which is thrown away whenever it is in doubt."""

import contextlib
import json
import os
import posixpath
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskmate.sources.notes.syntax import EXTENSION, Facts, Heading, NoteLink, fold
from deskmate.sources.notes.words import NoteQuery, spaced

VERSION = 2
FILE, TITLE, ALIAS, HEADING = range(4)  # the kinds of name, strongest first
_SCHEMA = f"""
CREATE TABLE notes (id INTEGER PRIMARY KEY, vault TEXT, path TEXT, stamp TEXT, problem TEXT, UNIQUE (vault, path));
CREATE INDEX notes_problem ON notes (problem) WHERE problem != '';
CREATE TABLE texts (note INTEGER PRIMARY KEY, text TEXT, headings TEXT);
CREATE TABLE names (note INTEGER, key TEXT, name TEXT, kind INTEGER);
CREATE TABLE links (note INTEGER, key TEXT, line INTEGER, target TEXT, relative INTEGER);
CREATE TABLE tags (note INTEGER, key TEXT, tag TEXT);
{"".join(f"CREATE INDEX {t}_{c} ON {t} ({c});" for t in ("names", "links", "tags") for c in ("note", "key"))}
CREATE VIRTUAL TABLE words USING fts5(
    names, headings, text, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'");
PRAGMA user_version = {VERSION};
"""
_NOTE = "notes.id, vault, path, stamp"
_TAGGED = "SELECT note FROM tags WHERE key = ? OR (key > ? || '/' AND key < ? || '0')"


class Note(NamedTuple):
    """One indexed file."""

    id: int
    vault: str
    path: str  # from the vault's folder, with `/`
    stamp: str


class Name(NamedTuple):
    """A name by which a note can be found."""

    note: Note
    name: str
    kind: int


def key_of(name: str) -> str:
    """What every way to write a link to one name has in common."""
    return fold(posixpath.basename(name))


class Index:
    """For one thread at a time."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._db = sqlite3.connect(file, check_same_thread=False)
        try:
            current = self._db.execute("PRAGMA user_version").fetchone() == (VERSION,)
        except sqlite3.DatabaseError:
            current = False
        if not current:
            self.clear()
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000")

    def clear(self) -> None:
        self._db.close()
        for ending in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                os.remove(self._file + ending)
        self._db = sqlite3.connect(self._file, check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def transaction(self) -> contextlib.AbstractContextManager[object]:
        return self._db

    def put(self, vault: str, path: str, stamp: str, text: str, facts: Facts, problem: str = "") -> None:
        self.remove(vault, path)
        run, many = self._db.execute, self._db.executemany
        note = run("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", (vault, path, stamp, problem)).lastrowid
        names = [(EXTENSION.sub("", path), FILE), *((title, TITLE) for title in facts.titles)]
        names += [(alias, ALIAS) for alias in facts.aliases]
        names += [(heading.text, HEADING) for heading in facts.headings[:1] if heading.level == 1]
        run("INSERT INTO texts VALUES (?, ?, ?)", (note, text, json.dumps(facts.headings)))
        many("INSERT INTO names VALUES (?, ?, ?, ?)", [(note, key_of(name), name, kind) for name, kind in names])
        many("INSERT INTO links VALUES (?, ?, ?, ?, ?)", [(note, key_of(link.target), *link) for link in facts.links])
        many("INSERT INTO tags VALUES (?, ?, ?)", [(note, fold(tag), tag) for tag in facts.tags])
        titles = [posixpath.basename(name) if kind == FILE else name for name, kind in names]
        minor = [heading.text for heading in facts.headings] + facts.tags
        columns = (spaced(" ǂ ".join(titles)), spaced(" ǂ ".join(minor)), spaced(text))
        run("INSERT INTO words (rowid, names, headings, text) VALUES (?, ?, ?, ?)", (note, *columns))

    def remove(self, vault: str, path: str) -> None:
        if note := self.at(vault, path):
            for table in ("texts", "names", "links", "tags"):
                self._db.execute(f"DELETE FROM {table} WHERE note = ?", (note.id,))
            for table in ("words", "notes"):
                self._db.execute(f"DELETE FROM {table} WHERE rowid = ?", (note.id,))

    def at(self, vault: str, path: str) -> Note | None:
        return next(self._notes("WHERE vault = ? AND path = ?", vault, path), None)

    def every(self, vaults: Sequence[str] | None = None) -> list[Note]:
        return [note for note in self._notes("") if vaults is None or note.vault in vaults]

    def count(self, vaults: Sequence[str]) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM notes WHERE {_among(vaults)}", vaults).fetchone()[0])

    def problems(self, vaults: Sequence[str]) -> list[tuple[Note, str]]:
        rows = self._db.execute(f"SELECT {_NOTE}, problem FROM notes WHERE problem != ''")
        return [(Note(*row[:4]), row[4]) for row in rows if row[1] in vaults]

    def text(self, note: Note) -> tuple[str, list[Heading]]:
        text, headings = self._db.execute("SELECT text, headings FROM texts WHERE note = ?", (note.id,)).fetchone()
        return text, [Heading(*heading) for heading in json.loads(headings)]

    def named(self, key: str, vaults: Sequence[str]) -> list[Name]:
        return [name for name in self._names("key", key) if name.note.vault in vaults]

    def names_of(self, note: Note) -> list[Name]:
        return self._names("note", note.id)

    def links_from(self, note: Note) -> list[NoteLink]:
        rows = self._db.execute("SELECT line, target, relative FROM links WHERE note = ? ORDER BY rowid", (note.id,))
        return [NoteLink(*row) for row in rows]

    def links_with(self, key: str, vaults: Sequence[str]) -> list[tuple[Note, NoteLink]]:
        select = f"SELECT {_NOTE}, line, target, relative FROM links JOIN notes ON id = note WHERE key = ?"
        return [(Note(*row[:4]), NoteLink(*row[4:])) for row in self._db.execute(select, (key,)) if row[1] in vaults]

    def tags_of(self, note: Note) -> list[str]:
        return [tag for (tag,) in self._db.execute("SELECT tag FROM tags WHERE note = ? ORDER BY rowid", (note.id,))]

    def tags(self, vaults: Sequence[str]) -> list[tuple[str, int]]:
        """Each with its number of notes."""
        select = f"SELECT max(tag), count(*) FROM tags JOIN notes ON id = note WHERE {_among(vaults)}"
        return self._db.execute(f"{select} GROUP BY key ORDER BY 2 DESC, key", vaults).fetchall()

    def tagged(self, tags: Sequence[str], vaults: Sequence[str]) -> list[Note]:
        """`#soil` includes `#soil/clay`."""
        conditions = [_among(vaults), *[f"id IN ({_TAGGED})"] * len(tags)]
        keys = [fold(tag) for tag in tags for _ in range(3)]
        return list(self._notes(f"WHERE {' AND '.join(conditions)} ORDER BY vault, path", *vaults, *keys))

    def search(
        self, query: NoteQuery, joint: str, vaults: Sequence[str] | None, offset: int, limit: int
    ) -> tuple[list[Note], int]:
        """One page, best first, and the total. A match in a name counts most, then one in a heading or a tag."""
        conditions = ["words MATCH ?", *[f"+rowid IN ({_TAGGED})"] * len(query.tags)]
        conditions += [f"+rowid IN (SELECT id FROM notes WHERE {_among(vaults)})"] if vaults else []
        values = [query.expression(joint), *(fold(tag) for tag in query.tags for _ in range(3)), *(vaults or ())]
        matching = f"FROM words WHERE {' AND '.join(conditions)}"
        total = self._db.execute(f"SELECT count(*) {matching}", values).fetchone()[0]
        place = "(SELECT vault || '/' || path FROM notes WHERE id = words.rowid)"  # a note that is reread gets a new id
        page = f"SELECT rowid {matching} ORDER BY bm25(words, 10, 3, 1), {place} LIMIT ? OFFSET ?"
        found = self._db.execute(page, [*values, limit, min(offset, total)]).fetchall()
        return [note for (number,) in found for note in self._notes("WHERE id = ?", number)], total

    def _notes(self, clause: str, *values: object) -> Iterator[Note]:
        return map(Note._make, self._db.execute(f"SELECT {_NOTE} FROM notes {clause}", values).fetchall())

    def _names(self, column: str, value: object) -> list[Name]:
        select = f"SELECT {_NOTE}, name, kind FROM names JOIN notes ON id = note WHERE {column} = ?"
        return [Name(Note(*row[:4]), *row[4:]) for row in self._db.execute(select, (value,))]


def _among(vaults: Sequence[str]) -> str:
    return f"vault IN ({', '.join('?' * len(vaults))})"
