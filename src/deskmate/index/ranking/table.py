"""Digests in the index, and the files that have a term."""

import json
import os
from collections.abc import Iterable, Mapping
from sqlite3 import Connection

from msgspec import Raw, msgpack
from msgspec.json import Decoder

from deskmate.index.ranking.digest import TYPICAL_FILE, Digest, digest_of
from deskmate.index.ranking.passages import Passage
from deskmate.index.tables import Table
from deskmate.languages.purposes import Purpose
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import LanguageEntry

# A file's key is its id, and in the last byte what a match in it is worth. So the first round reads nothing but keys.
KEY_BASE = 256
_TERMS = """fts5 (terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_^/=@*'")"""
_DIGEST, _PASSAGES = msgpack.Decoder(Digest), msgpack.Decoder(tuple[Purpose, list[Passage], Raw, Raw, Raw, Raw])
_KEYS = Decoder(dict[str, list[int]])


class DigestTable(Table):
    """Data has a table of terms to itself: there may be so much of it that every word would seem common."""

    schema = f"""
        CREATE TABLE digests (file INTEGER PRIMARY KEY, digest BLOB);
        CREATE VIRTUAL TABLE text_terms USING {_TERMS};
        CREATE VIRTUAL TABLE data_terms USING {_TERMS};
    """

    def covers(self, language: LanguageEntry) -> bool:
        return True

    def rows(self, source: Parsed, name: str) -> Digest:
        return digest_of(source, name)

    def insert(self, database: Connection, file: int, rows: Digest) -> None:
        if rows.postings.terms:
            database.execute("INSERT INTO digests VALUES (?, ?)", (file, msgpack.encode(rows)))
            statement = f"INSERT INTO {_table(is_data(rows))} (rowid, terms) VALUES (?, ?)"
            database.execute(statement, (key_of(file, rows), rows.postings.terms))

    def delete(self, database: Connection, file: int) -> None:
        if digest := stored_digest(database, file):
            database.execute("DELETE FROM digests WHERE file = ?", (file,))
            table = _table(is_data(digest))
            statement = f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)"
            database.execute(statement, (key_of(file, digest), digest.postings.terms))


DIGESTS = DigestTable()


def is_data(digest: Digest) -> bool:
    return digest.purpose is Purpose.DATA


def key_of(file: int, digest: Digest) -> int:
    """A long file has many terms by chance. Branches count here as they do in the second round."""
    worth = digest.share * (1 + digest.logic) / 2 * 3 / (3 + (sum(digest.lengths) / TYPICAL_FILE) ** 0.5)
    return file * KEY_BASE + int(min(1, worth) * (KEY_BASE - 1))


def stored_digest(database: Connection, file: int) -> Digest | None:
    return next(map(_DIGEST.decode, _blobs(database, file)), None)


def stored_passages(database: Connection, file: int) -> list[Passage]:
    return next((_PASSAGES.decode(blob)[1] for blob in _blobs(database, file)), [])


def stored_keys(
    database: Connection, terms: Iterable[str], without: list[int], *, data: bool
) -> Mapping[str, list[int]]:
    """Of the files that have each term."""
    table = _table(data)
    others = f"AND rowid / {KEY_BASE} NOT IN ({','.join(map(str, without))})" if without else ""
    keys = f"""SELECT json_group_array(rowid) FROM {table} WHERE {table} MATCH '"' || value || '"' {others}"""
    query = f"SELECT json_group_object(value, json(({keys}))) FROM json_each(?)"
    (found,) = database.execute(query, (json.dumps(list(terms)),)).fetchone()
    return _KEYS.decode(found)


def stored_ids(database: Connection, names: Iterable[str]) -> list[int]:
    query = "SELECT id FROM files WHERE name = ?"
    return [file for name in names for (file,) in database.execute(query, (os.fsencode(name),))]


def _blobs(database: Connection, file: int) -> list[bytes]:
    return [blob for (blob,) in database.execute("SELECT digest FROM digests WHERE file = ?", (file,))]


def _table(data: bool) -> str:
    return "data_terms" if data else "text_terms"
