"""Writing the index. These functions run in a thread for a few files, and in a process of their own for many."""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from deskmate.base.errors import DeskmateError, NotText
from deskmate.documents import disk
from deskmate.documents.document import Document
from deskmate.documents.stamps import Stamp, stamp_of
from deskmate.documents.store import SIZE_LIMIT
from deskmate.index import schema
from deskmate.index.tables import Table
from deskmate.index.words import words_in
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name, language_for
from deskmate.system.paths import native
from deskmate.system.processes import has_outlived, lower_priority
from deskmate.wire.home import digest

T = TypeVar("T")
_BATCH_FILES, _BATCH_BYTES = 2000, 4 << 20
# Past this many bytes of vocabulary, a file's words are not listed. Files of hashes or data may fill only half of it.
_VOCABULARY, _MANY_WORDS = 32 << 20, 1 << 18
_PARSE_SECONDS = 15  # and then files that have changed meanwhile get their turn
_PARSED_AT_ONCE = 100


class IndexSite(NamedTuple):
    """Which database a job is for."""

    file: str
    root: str
    version: str
    server: int  # its process id
    identity: str = ""  # of the database, once it is open


class IndexedFile(NamedTuple):
    """What the index has of one file."""

    id: int
    listed: bool  # if not, the file may hold any word
    parsed: bool


@dataclass
class Indexed:
    """The outcome of a job."""

    identity: str
    entries: dict[str, IndexedFile] = field(default_factory=dict)  # by name
    new_words: bytes = b""  # one to a line
    last_id: int = 0


def in_background(job: Callable[[], T]) -> T:
    """For a process of its own."""
    lower_priority()
    return job()


def open_index(site: IndexSite, names: Sequence[str], denied: Collection[str], others: Sequence[str]) -> Indexed:
    """Make it hold just these files. If there is none to go on from, start from that of another worktree."""
    others = list(others)
    while not _is_usable(site, denied):
        if not others:
            schema.create(site.file, site.version)
            break
        schema.copy(others.pop(), site.file)
    with contextlib.closing(schema.connect(site.file)) as database:
        gone = _names_in(database).difference(names)
        (size,) = database.execute("SELECT total(length(word) + 1) FROM vocabulary").fetchone()
        done = _WordWriter(site, database, int(size)).update(names, gone)
        (words,) = database.execute("SELECT CAST(group_concat(word, char(10)) AS BLOB) FROM vocabulary").fetchone()
    done.new_words = words or b""
    return done


def update_words(site: IndexSite, names: Sequence[str], gone: Collection[str], vocabulary_size: int) -> Indexed:
    with _reopened(site) as database:
        return _WordWriter(site, database, vocabulary_size).update(names, gone)


def parse_files(site: IndexSite, files: Sequence[int]) -> dict[int, bool]:
    """Fill the other tables for some of these. False for a file that is no longer as its words were taken."""
    outcomes: dict[int, bool] = {}
    ends = time.monotonic() + _PARSE_SECONDS
    with _reopened(site) as database:
        for start in range(0, len(files), _PARSED_AT_ONCE):
            batch = {file: _rows_of(site, database, file) for file in files[start : start + _PARSED_AT_ONCE]}
            with _transaction(site, database):
                for file, found in batch.items():
                    outcomes[file] = found is not None
                    for table, rows in found or ():
                        table.insert(database, file, rows)
                    change = "stamp = ''" if found is None else "parsed = 1"
                    database.execute(f"UPDATE files SET {change} WHERE id = ?", (file,))
            if time.monotonic() > ends:
                break
    return outcomes


def _rows_of(site: IndexSite, database: sqlite3.Connection, file: int) -> list[tuple[Table, Any]] | None:
    name, known, parsed = database.execute("SELECT name, digest, parsed FROM files WHERE id = ?", (file,)).fetchone()
    if parsed:
        return []
    content = _Content.read(site.root, os.fsdecode(name))
    if content.digest != known or not (document := content.document()):
        return None
    source = Parsed(document.masked.text, document.language)
    return [(table, table.rows(source, content.name)) for table in schema.tables_for(document.language)]


def _is_usable(site: IndexSite, denied: Collection[str]) -> bool:
    """Words cannot be taken out again, so one that holds a file which is denied now must go."""
    if not schema.is_sound(site.file, site.version):
        return False
    with contextlib.closing(schema.connect(site.file)) as database:
        return _names_in(database).isdisjoint(denied)


def _names_in(database: sqlite3.Connection) -> set[str]:
    return {os.fsdecode(name) for (name,) in database.execute("SELECT name FROM files")}


@contextlib.contextmanager
def _reopened(site: IndexSite) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(schema.connect(site.file)) as database:
        if schema.identity_of(database) != site.identity:
            raise DeskmateError("the index was replaced")
        yield database


def _transaction(site: IndexSite, database: sqlite3.Connection) -> sqlite3.Connection:
    """A process whose server was killed stops here, and leaves the database to the next server."""
    if has_outlived(site.server):
        raise DeskmateError("the server has ended")
    return database


class _Content(NamedTuple):
    """A file as it was read. There is no data of one that is too large or cannot be opened."""

    path: str
    name: str
    stamp: str
    data: bytes | None = None
    digest: str = ""

    @classmethod
    def read(cls, root: str, name: str) -> "_Content":
        path = os.path.join(root, native(name))
        try:
            with disk.open_file(path, name) as file:
                stamp = Stamp.of(path, os.fstat(file.fileno()))
                data = file.read() if stamp.size <= SIZE_LIMIT else None
        except (OSError, DeskmateError):
            return cls(path, name, "")
        return cls(path, name, _text_of(stamp), data, "" if data is None else digest(data))

    def document(self) -> Document | None:
        if self.data is None:
            return None
        try:
            return Document(self.path, self.name, disk.text_of(self.data, self.name, len(self.data)))
        except NotText:
            return None


def _text_of(stamp: Stamp | None) -> str:
    """Empty for a stamp that vouches for nothing."""
    return " ".join(map(str, stamp)) if stamp and stamp.vouches_for(stamp) else ""


class _WordWriter:
    """Reads a file only if its stamp is new, and takes its words only if its content is."""

    def __init__(self, site: IndexSite, database: sqlite3.Connection, vocabulary_size: int) -> None:
        self._site, self._database, self._vocabulary_size = site, database, vocabulary_size
        self._seen: set[bytes] = set()
        self._unsaved: set[bytes] = set()  # words of this batch that the vocabulary may lack
        self._batch_bytes = 0

    def update(self, names: Sequence[str], gone: Collection[str]) -> Indexed:
        done, new_words = Indexed(schema.identity_of(self._database)), list[str]()
        with _transaction(self._site, self._database):
            for name in gone:
                self._delete(name)
        waiting = list(reversed(names))
        while waiting:
            with _transaction(self._site, self._database):
                self._batch_bytes, stop = 0, max(0, len(waiting) - _BATCH_FILES)
                while len(waiting) > stop and self._batch_bytes < _BATCH_BYTES:
                    name = waiting.pop()
                    done.entries[name] = self._entry(name)
                new_words += self._save_vocabulary()
        done.new_words = "\n".join(new_words).encode()
        done.last_id = self._database.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()[0]
        return done

    def _entry(self, name: str) -> IndexedFile:
        query = "SELECT stamp, digest, id, listed, parsed FROM files WHERE name = ?"
        stamp, known, *entry = self._database.execute(query, (os.fsencode(name),)).fetchone() or ("", "")
        if stamp and stamp == _text_of(stamp_of(os.path.join(self._site.root, name))):
            return IndexedFile(*entry)
        content = _Content.read(self._site.root, name)
        if known and known == content.digest:
            self._database.execute("UPDATE files SET stamp = ? WHERE id = ?", (content.stamp, entry[0]))
            return IndexedFile(*entry)
        if entry:
            self._delete(name)
        return self._insert(content)

    def _insert(self, content: _Content) -> IndexedFile:
        document = content.document()
        words = words_in(document.masked.text) if document else set()
        text = b" ".join(words)
        if document:
            listed = self._vocabulary_size < (_VOCABULARY if len(text) < _MANY_WORDS else _VOCABULARY / 2)
        else:
            listed = bool(content.stamp) and _is_never_searched(content.path)
        parsed = not document or not schema.tables_for(document.language)
        row = os.fsencode(content.name), content.stamp, content.digest, listed, parsed
        file = self._database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
        if listed and words:
            self._database.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (file, text.decode()))
            self._unsaved |= words
        self._batch_bytes += len(text)
        return IndexedFile(file, listed, parsed)

    def _delete(self, name: str) -> None:
        for (file,) in self._database.execute("SELECT id FROM files WHERE name = ?", (os.fsencode(name),)).fetchall():
            self._database.execute("DELETE FROM files WHERE id = ?", (file,))
            for table in schema.TABLES:
                table.delete(self._database, file)

    def _save_vocabulary(self) -> list[str]:
        """The words that it lacked."""
        unsaved, self._unsaved = self._unsaved - self._seen, set()
        self._seen |= unsaved
        listing = json.dumps(sorted(word.decode() for word in unsaved))
        query = "SELECT value FROM json_each(?) WHERE value NOT IN vocabulary"
        rows = self._database.execute(query, (listing,)).fetchall()
        self._database.executemany("INSERT INTO vocabulary VALUES (?)", rows)
        self._vocabulary_size += sum(len(word) + 1 for (word,) in rows)
        return [word for (word,) in rows]


def _is_never_searched(path: str) -> bool:
    """A binary file is, unless its name says that it is source: a look-up reports such a file if it has the name."""
    language = language_for(language_by_name(path))
    return not (language.is_code or language.grammar or disk.may_be_text(path))
