"""`undo`."""

import re
from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import BadInput
from deskmate.documents.undo import Undoer
from deskmate.edits.editing import Editing
from deskmate.settings.source import Root
from deskmate.tools.change.report import report
from deskmate.tools.tool import Arguments, CallKind, tool


class UndoArguments(Arguments, frozen=True):
    id: Annotated[str, Meta(description="Such as e7; none for the workspace's last edit")] = ""


@tool("edit", kind=CallKind.CHANGE, read_only=False, destructive=True)
async def undo(arguments: UndoArguments, root: Root, undoer: Undoer, editing: Editing) -> str:
    """Revert an edit or refactor, deletions too. Refuses rather than overwrite later work."""
    found = re.fullmatch(r"e?([0-9]{1,12})", arguments.id.strip())
    if arguments.id and not found:
        raise BadInput("an id is what an edit's answer starts with, such as e7")
    plan = undoer.plan(int(found[1]) if found else None)
    return report(await editing.apply(plan), root, undoes=plan.undoes)
