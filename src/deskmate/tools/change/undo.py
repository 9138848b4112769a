"""`undo`."""

import asyncio
import re
import time
from itertools import islice
from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import BadInput, NotFound
from deskmate.base.request_context import current_author, edit_id
from deskmate.documents.journal import Journal
from deskmate.documents.records import RecordHeading
from deskmate.documents.undo import Undoer
from deskmate.edits.editing import Editing
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.wording import count
from deskmate.tools.change.report import report
from deskmate.tools.tool import Arguments, CallKind, tool

_LISTED = 10


class UndoArguments(Arguments, frozen=True):
    """The arguments of `undo`."""

    id: Annotated[str, Meta(description="Such as e7; none for your own last edit")] = ""


@tool("edit", kind=CallKind.CHANGE, read_only=False, destructive=True)
async def undo(
    arguments: UndoArguments, root: Root, policy: PathPolicy, journal: Journal, undoer: Undoer, editing: Editing
) -> str:
    """Revert an edit or refactor, deletions too. Refuses rather than overwrite later work."""
    found = re.fullmatch(r"e?([0-9]{1,12})", arguments.id.strip().removeprefix(root.relative(root.path) + "/"))
    if arguments.id and not found:
        raise BadInput("an id is what an edit's answer starts with, such as e7")
    number = int(found[1]) if found else await asyncio.to_thread(journal.last_by, current_author())
    if number is None:
        recent = await asyncio.to_thread(list, islice(journal.standing(), _LISTED))
        if not recent:
            raise NotFound("there is no edit to undo in this workspace")
        title = "you have no edit to undo, so nothing was changed. To undo one of the latest by others, give its id:"
        raise NotFound("\n".join([title, *(_line(number, heading, root, policy) for number, heading in recent)]))
    plan = await undoer.plan(number)
    return await asyncio.to_thread(report, await editing.apply(plan), root, undoes=plan.undoes)


def _line(number: int, heading: RecordHeading, root: Root, policy: PathPolicy) -> str:
    if not heading.time:
        return f"{edit_id(number)} cannot be read"
    names = [root.relative(path) for path in heading.paths if policy.can_read(path)]
    if others := heading.path_count - len(names):
        names.append(count(others, "more file" if names else "file"))
    moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(heading.time))
    return f"{edit_id(number)} by {heading.author.name} at {moment}: {', '.join(names)}"
