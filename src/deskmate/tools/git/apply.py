"""`git_write apply`: a unified diff, through the commit path."""

from deskmate.base.errors import Refused
from deskmate.edits.editing import Editing
from deskmate.settings.source import Root
from deskmate.tools.change.report import report
from deskmate.tools.tool import Arguments, CallKind, tool
from deskmate.vcs.apply import add_patch


class ApplyArguments(Arguments, frozen=True):
    """What `git_write` hands on for `apply`."""

    patch: str


@tool("commit", name="git_write", kind=CallKind.CHANGE, read_only=False, destructive=True)
async def apply(arguments: ApplyArguments, root: Root, editing: Editing) -> str:
    """Not in the catalogue: `git_write` runs it, since this one op is run as a change."""
    draft = editing.draft()
    add_patch(draft, arguments.patch)
    if not (plan := draft.plan()):
        raise Refused("this patch changes nothing")
    return report(await editing.apply(plan), root)
