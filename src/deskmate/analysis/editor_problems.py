"""The diagnostics of the user's editor, beside those of our language servers."""

import re
from collections.abc import Collection
from dataclasses import replace

from deskmate.analysis.problems import Checkup, Problem
from deskmate.documents.tree import Tree
from deskmate.editor_link.roster import Editors
from deskmate.lsp.pool import Pool
from deskmate.wire.roots import within


class EditorProblems:
    """An editor's linters run when they please, so their findings are labelled, and no file counts as checked."""

    def __init__(self, editors: Editors, pool: Pool, tree: Tree) -> None:
        self._editors, self._pool, self._tree = editors, pool, tree

    async def added_to(self, checkup: Checkup, paths: Collection[str] = ()) -> Checkup:
        """For these files and folders, or else for every open buffer."""
        problems = list(checkup.problems)
        seen = {mark for problem in problems for mark in _marks(problem)}
        for editor, path, lsp in await self._editors.diagnostics():
            if paths and not any(within(path, wanted) for wanted in paths):
                continue
            source = lsp.get("source")
            problem = Problem(path, lsp, "utf-16", f"{source} (in {editor})" if source else editor)
            # What the editor has from a server that we have just asked is the same, or older.
            asked = () if path in checkup.unchecked else self._pool.for_language(self._tree.language_of(path))
            if not any(server.spec.id == str(source).lower() for server in asked) and seen.isdisjoint(_marks(problem)):
                problems.append(problem)
                seen.add(_marks(problem)[0])
        return replace(checkup, problems=sorted(problems, key=lambda problem: (problem.path, problem.line)))


def _marks(problem: Problem) -> list[tuple[object, ...]]:
    """What two reports of one fault have in common: the line, and the wording or the code."""
    words = " ".join(re.findall(r"\w+", problem.message.lower())).removeprefix(f"{problem.code.lower()} ")
    return [
        (problem.path, problem.line, "says", words),
        *[(problem.path, problem.line, problem.code)] * bool(problem.code),
    ]
