"""`notes`."""

import asyncio
import importlib
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from deskmate.base.parts import Parts
from deskmate.tools.tool import Arguments, CallKind, Offset, tool


class NotesArguments(Arguments, frozen=True):
    """The arguments of `notes`."""

    op: Literal["search", "read", "backlinks", "tags"]
    query: Annotated[str, Meta(description='Words, "a phrase", prefix*, #tag')] = ""
    note: Annotated[str, Meta(description="Name, alias or path; Note#Heading for a part")] = ""
    vault: str = ""
    offset: Offset = 0


@tool("notes", kind=CallKind.LONG)
async def notes(arguments: NotesArguments, parts: Parts) -> str:
    """Search and read the user's Markdown notes (Obsidian, Logseq), with backlinks and tags."""
    # The index and its parsers cost nothing until they are used.
    await asyncio.to_thread(importlib.import_module, "deskmate.tools.knowledge.note_answers")
    from deskmate.sources.notes.library import Library
    from deskmate.tools.knowledge.note_answers import answer

    question = partial(answer, arguments.op, arguments.query, arguments.note, arguments.offset)
    return await parts.get(Library).ask(arguments.vault, question)
