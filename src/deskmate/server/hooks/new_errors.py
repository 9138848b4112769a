"""The errors that an agent's own tool has added, as a note for the agent."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from deskmate.base.activity import Activity
from deskmate.base.errors import DeskmateError
from deskmate.documents.overlays import Overlays
from deskmate.edits.change_check import ChangeCheck
from deskmate.edits.verdict import CheckResult
from deskmate.lsp.values import Problem
from deskmate.settings.access import Client
from deskmate.settings.source import Root
from deskmate.text.wording import count, some
from deskmate.tools.change.edit import edit
from deskmate.tools.change.report import new_error_lines
from deskmate.tools.runner import Runner

_GUARDS = replace(edit, name="the check")


class NewErrors:
    """Checks as our own `edit` does, and takes its turn among the changes."""

    def __init__(self, root: Root, overlays: Overlays, runner: Runner, check: ChangeCheck) -> None:
        self._root, self._overlays, self._runner, self._check = root, overlays, runner, check

    async def note(self, cause: str, earlier: Mapping[str, str | None], client: Client) -> str:
        """Empty if there are none. `earlier` has the files' texts before the change."""
        if not earlier:
            return ""
        subject = f"{cause} {some([self._root.relative(path) for path in earlier], 5)}"
        try:
            result = await self._runner.through(_GUARDS, partial(self._of_saved_files, earlier), Activity(client.env))
        except DeskmateError:
            return f"{subject} could not be checked in time"
        result.new = _without_moved(result, earlier)
        if not result.new:
            return ""
        lines = [f"{subject} added {count(len(result.new), 'new error')}:", *new_error_lines(result, self._root)]
        return "\n".join(lines + [f"not checked: {gap}" for gap in result.unchecked[:5]])

    async def _of_saved_files(self, earlier: Mapping[str, str | None]) -> CheckResult:
        """Where the user has typed, the servers see the buffer, whose errors are not the agent's."""
        return await self._check.of_made(
            {path: text for path, text in earlier.items() if not self._overlays.modified(path)}
        )


def _without_moved(result: CheckResult, earlier: Mapping[str, str | None]) -> list[Problem]:
    """A move shows as one file deleted and another made. The errors that went along are old ones."""
    gone = {problem.message for problem in result.fixed if not os.path.lexists(problem.path)}
    made = {path for path, text in earlier.items() if text is None}
    return [problem for problem in result.new if problem.path not in made or problem.message not in gone]
