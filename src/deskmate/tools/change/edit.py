"""`edit`."""

import asyncio
from typing import Annotated

from msgspec import Meta

from deskmate.edits.choices import left_lines
from deskmate.edits.deletes import DeletedSymbols
from deskmate.edits.edit_requests import EditPlanner
from deskmate.edits.editing import Editing
from deskmate.edits.entries import EditEntry
from deskmate.edits.file_deletions import DeletedFiles
from deskmate.settings.source import Root
from deskmate.tools.change.report import report
from deskmate.tools.tool import Arguments, CallKind, tool


class EditArguments(Arguments, frozen=True):
    """The arguments of `edit`."""

    edits: Annotated[list[EditEntry], Meta(min_length=1, max_length=1000)]
    dry_run: Annotated[bool, Meta(description="The same answer, with nothing changed")] = False
    save: Annotated[bool, Meta(description="Also save touched buffers that hold the user's unsaved text")] = False


@tool("edit", kind=CallKind.CHANGE, read_only=False, destructive=True)
async def edit(
    arguments: EditArguments,
    root: Root,
    planner: EditPlanner,
    symbols: DeletedSymbols,
    files: DeletedFiles,
    editing: Editing,
) -> str:
    """Change files, all or nothing, and learn which errors that caused or fixed anywhere in the project. Each edit is:
    {target, old, new, all?} replaces literal text that matches once; {target, rev, new} replaces a symbol, lines or
    file, with the rev from `read`; {target, new, insert} adds lines; {target, new} creates a file;
    {target, delete: true} deletes a file, folder or unused symbol. All refer to the text before the call."""
    plan, deleted_symbols = await planner.plan(arguments.edits)
    left = await symbols.check(deleted_symbols, plan)
    remains = await files.left_by(plan)
    outcome = await editing.apply(plan, dry_run=arguments.dry_run, save=arguments.save)
    answer = await asyncio.to_thread(report, outcome, root)
    if remains:
        return "\n".join([answer, *left_lines([*left, *remains.hits], remains.gaps)])
    return "\n".join([answer, *left_lines(left)]) if deleted_symbols else answer
