"""Diagnostics from the language servers and the editor together, as coc.nvim has them."""

from dataclasses import replace

from deskmate.analysis.editor_problems import EditorProblems
from deskmate.analysis.problems import Checkup, Problems


class DiagnosticLists:
    """The diagnostics of one file, or of the project."""

    def __init__(self, problems: Problems, in_editors: EditorProblems) -> None:
        self._problems, self._in_editors = problems, in_editors

    async def in_file(self, path: str) -> Checkup:
        return _telling(await self._in_editors.added_to(await self._problems.in_paths([path]), [path]))

    async def in_project(self) -> Checkup:
        return _telling(await self._in_editors.added_to(await self._problems.in_project()))


def _telling(checkup: Checkup) -> Checkup:
    """Without the hints that only have an editor dim a name, such as an unused parameter."""
    kept = [p for p in checkup.problems if not p.only_dims]
    return replace(checkup, problems=kept)
