"""`shell`."""

import contextlib
from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import DeskmateError
from deskmate.base.parts import Parts
from deskmate.documents.overlays import Overlays
from deskmate.index.finder import Finder
from deskmate.masking.private_keys import may_hold_key_line
from deskmate.settings.source import Root
from deskmate.text.wording import some
from deskmate.tools.tool import Answer, Arguments, CallKind, tool


class ShellArguments(Arguments, frozen=True):
    """The arguments of `shell`."""

    command: Annotated[str, Meta(min_length=1)]
    cwd: str = ""
    timeout: Annotated[float, Meta(ge=0, le=3600, description="Seconds")] = 120


@tool("shell", kind=CallKind.LONG, read_only=False, destructive=True, open_world=True)
async def shell(arguments: ShellArguments, parts: Parts, overlays: Overlays, root: Root) -> Answer:
    """Run a shell command in the workspace, such as tests or a build. By default sandboxed: no network, writes only
    in the workspace and /tmp."""
    from deskmate.sources.shell.commands import Commands  # so that it costs nothing while it is off

    unsaved = [root.relative(path) for path in overlays.unsaved_paths()]
    outcome = await parts.get(Commands).run(arguments.command, arguments.cwd, arguments.timeout)
    if may_hold_key_line(outcome.output):  # the search reads the project's keys, whose lines are masked from then on
        with contextlib.suppress(DeskmateError):
            await parts.get(Finder).files_with("PRIVATE KEY")
    ending = f"exit {outcome.status}"
    if outcome.status is None:
        ending = f"timed out after {arguments.timeout:g} s; the command and its children were ended"
    notes = list(outcome.notes)
    if unsaved:
        notes.append(f"the command saw the disk, not the unsaved text of {some(unsaved, 10)}")
    lines = [ending, outcome.output.removesuffix("\n") or "(no output)", *(f"note: {note}" for note in notes)]
    return Answer("\n".join(lines), failed=outcome.status != 0)
