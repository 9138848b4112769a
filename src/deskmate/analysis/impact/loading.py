"""Which test files load a file."""

import asyncio
import os
import sys
from bisect import bisect_left
from collections.abc import Collection

from deskmate.documents.project import ProjectFiles
from deskmate.index.import_graph import FileGraph, ImportGraph
from deskmate.languages.calling.registry import customs_for
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.settings.source import Root
from deskmate.syntax.table import language_for


class SuiteFiles:
    """The files in which a runner looks for tests."""

    def __init__(self, root: Root, project: ProjectFiles, imports: ImportGraph) -> None:
        self._root, self._project, self._imports = root, project, imports

    async def names(self) -> dict[str, str]:
        """Each one's language, by its name from the root."""
        return await asyncio.to_thread(self._among, self._sources())

    async def loading(self, paths: Collection[str]) -> dict[str, str] | None:
        """Those that load one of these files, through any others. None until the imports are known."""
        if not (graph := await self._imports.current()):
            return None
        return await asyncio.to_thread(self._loading, graph, paths, self._sources())

    async def is_imported(self, path: str) -> bool:
        graph = await self._imports.current()
        return bool(graph and graph.importers(path))

    def _sources(self) -> set[str]:
        tree = self._project.tree
        code = tree.files_in(language for language in tree.languages() if language_for(language).is_code)
        return (code & tree.project).union(self._project.unsaved())

    def _loading(self, graph: FileGraph, paths: Collection[str], every: set[str]) -> dict[str, str]:
        tree, found, pending = self._project.tree, set(paths), list(paths)
        in_order, served = sorted(every), list[str]()
        for path in pending:
            language = tree.language_of(path)
            loaders = graph.importers(path).union(graph.modules(language).neighbours(path))
            folder = customs_for(language).served_folder(self._name(path))
            if folder is not None and not folder.startswith(tuple(served)):
                served.append(folder)
                start = os.path.join(self._root.path, *folder.split("/"))
                below = in_order[bisect_left(in_order, start) : bisect_left(in_order, start + chr(sys.maxunicode))]
                loaders.update(each for each in below if tree.language_of(each) == language)
            pending += loaders - found
            found |= loaders
        return self._among(found & every)

    def _among(self, paths: Collection[str]) -> dict[str, str]:
        found = {}
        for path in paths:
            name, language = self._name(path), language_for(self._project.tree.language_of(path))
            is_test = language.is_code and purpose_of(name, language) is Purpose.TEST
            if is_test and customs_for(language.id).is_collected(name, None) and not self._project.policy.denial(path):
                found[name] = language.id
        return found

    def _name(self, path: str) -> str:
        return self._root.inside(path)
