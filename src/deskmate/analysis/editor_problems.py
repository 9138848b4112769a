"""The diagnostics of the user's editor, beside those of our language servers."""

import re
from collections.abc import Collection
from dataclasses import replace

from deskmate.analysis.problems import Checkup
from deskmate.documents.tree import Tree
from deskmate.editor_link.roster import Editors
from deskmate.lsp.pool import Pool
from deskmate.lsp.values import Problem
from deskmate.wire.roots import within


class EditorProblems:
    """An editor's linters run when they please, so their findings are labelled, and no file counts as checked."""

    def __init__(self, editors: Editors, pool: Pool, tree: Tree) -> None:
        self._editors, self._pool, self._tree = editors, pool, tree

    async def added_to(self, checkup: Checkup, paths: Collection[str] = ()) -> Checkup:
        """For these files and folders, or else for every open buffer."""
        if not (reported := await self._editors.diagnostics()):
            return checkup
        problems = list(checkup.problems)
        seen = {mark for problem in problems for mark in _marks(problem)}
        for editor, path, where, item in reported:
            if paths and not any(within(path, wanted) for wanted in paths):
                continue
            label = f"{item.source} (in {editor})" if item.source else editor
            problem = Problem.at(path, where, item.message, label, severity=item.severity or 1, code=item.code or None)
            # What the editor has from a server that we have just asked is the same, or older.
            asked = () if path in checkup.unchecked else self._pool.for_language(self._tree.language_of(path))
            if not any(server.spec.id == str(item.source).lower() for server in asked) and seen.isdisjoint(
                _marks(problem)
            ):
                problems.append(problem)
                seen.add(_marks(problem)[0])
        return replace(checkup, problems=sorted(problems, key=lambda problem: (problem.path, problem.line)))


def _marks(problem: Problem) -> list[tuple[object, ...]]:
    """What two reports of one fault have in common: the line, and the wording or the code."""
    words = " ".join(re.findall(r"\w+", problem.message.lower())).removeprefix(f"{problem.code.lower()} ")
    marks: list[tuple[object, ...]] = [(problem.path, problem.line, "says", words)]
    if problem.code:
        marks.append((problem.path, problem.line, problem.code))
    return marks
