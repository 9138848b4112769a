"""The types `knowledge` and `database`."""

import os
from collections.abc import Mapping
from typing import Any, Literal

from deskmate.base.activity import remark
from deskmate.compat.plain.reply import PlainRequest, Text, place, reply
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.sources.notes.library import Library
from deskmate.sources.notes.search import NoteSearch
from deskmate.sources.notes.words import NoteQuery
from deskmate.sources.sql.databases import Databases
from deskmate.text.wording import clip
from deskmate.tools.tool import Answer, CallKind, Offset, tool
from deskmate.wire.roots import within

_HITS = 50


class KnowledgeRequest(PlainRequest, frozen=True):
    """A search of the notes. `uri` names a vault."""

    query: Text
    uri: str = ""
    method: Literal["search", "query"] = "search"
    offset: Offset = 0


class DatabaseRequest(PlainRequest, frozen=True):
    """An SQL query. `uri` names the database."""

    query: Text
    uri: str = ""
    method: Literal["query"] = "query"
    offset: Offset = 0


@tool("notes", name="notes", kind=CallKind.LONG)
async def knowledge(
    request: KnowledgeRequest, library: Library, root: Root, config: Config, policy: PathPolicy
) -> Answer:
    def search(notes: NoteSearch) -> dict[str, Any]:
        hits, total, loose = notes.search(NoteQuery.parse(request.query), request.offset, _HITS)
        if loose and total:
            remark("no note has all of the query; these have some of it")
        results = [
            {"vault": hit.note.vault, "note": hit.note.path, "heading": hit.heading, "line": hit.line + 1}
            | {"text": clip(hit.text, 240, hit.column).strip()}
            for hit in hits
        ]
        return {"results": results, "total": total}

    vault, vaults = place(request.uri), config.current.notes.vaults
    if vault and vault not in vaults:
        names = {root.path: ""} | {os.path.realpath(policy.absolute(folder)): name for name, folder in vaults.items()}
        vault = names.get(os.path.realpath(policy.absolute(vault)), vault)
    return reply(await library.ask(vault, search))


@tool("sql", name="sql", kind=CallKind.LONG)
async def database(
    request: DatabaseRequest, databases: Databases, root: Root, config: Config, policy: PathPolicy
) -> Answer:
    name = _database_name(place(request.uri), config.current.sql.databases, root, policy)
    result = await databases.query(name, request.query, request.offset)
    if result.more:
        remark(f"cut short at {result.more}; go on with offset={request.offset + len(result.rows)}")
    return reply({"columns": result.columns, "rows": result.values, "truncated": bool(result.more)})


def _database_name(given: str, configured: Mapping[str, str], root: Root, policy: PathPolicy) -> str:
    """As the `sql` tool takes it. A URL only ever selects a configured database, or a path for the policy to judge."""
    if name := next((name for name, url in configured.items() if given in (name, url)), None):
        return name
    if given.startswith("sqlite:///"):  # after this, some write a path from the root and others one from /
        path = given.removeprefix("sqlite:///")
        absolute = os.path.join("/", path)
        return absolute if within(policy.absolute(absolute), root.path) else path
    return "" if policy.absolute(given) == root.path else given
