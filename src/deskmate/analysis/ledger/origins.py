"""Where a module's top-level name comes from, by imports alone. It needs no server, and sees through stubs."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from deskmate.analysis.ledger.sources import mention_at, mentions_in
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.files import FileSet
from deskmate.languages.mentions import Role
from deskmate.languages.modules import Modules
from deskmate.languages.rules import LanguageRules

Identity = tuple[str, tuple[str, ...]]  # a file, and a qualified name in it


@dataclass
class Trail:
    """The modules that a name passes through."""

    passed: set[Identity] = field(default_factory=set)
    declared: set[Identity] = field(default_factory=set)  # where it ends
    is_lost: bool = False  # some import leads nowhere that we can see

    @property
    def is_whole(self) -> bool:
        return bool(self.declared) and not self.is_lost


class Origins:
    """For one language, at one moment."""

    def __init__(
        self,
        rules: LanguageRules,
        root: str,
        paths: Callable[[], Collection[str]],
        find: Callable[[str], Document | None],
    ) -> None:
        self._rules, self._root, self._paths, self.find = rules, root, paths, find
        self._trails: dict[tuple[tuple[str, ...], str, bool], Trail] = {}

    @cached_property
    def modules(self) -> Modules:
        files = FileSet(self._root, self._paths(), lambda path: found.syntax if (found := self.find(path)) else None)
        return self._rules.modules(files)

    def of_import(self, module: str, name: str, importer: str) -> Trail:
        return self.trail(self.modules.resolve(module, importer), name)

    def is_outside(self, module: str, importer: str) -> bool:
        """Whether no file or folder of the project could start this absolute name, whatever is on the search path."""
        top, files = module.partition(".")[0], self.modules.files
        if not top or self.modules.resolve(top, importer):
            return False
        others = (path[len(files.root) :] for path in files.paths if path != importer)
        return not any(f"{os.sep}{top}{os.sep}" in path or f"{os.sep}{top}." in path for path in others)

    def is_standard(self, module: str, importer: str) -> bool:
        """Whether it comes with the language."""
        return module.partition(".")[0] in self._rules.standard_modules and self.is_outside(module, importer)

    def trail(self, files: tuple[str, ...], name: str, *, renamed: bool = False) -> Trail:
        """From a module's files, of which the first is the one that runs. With `renamed`, through aliases too."""
        if (files, name, renamed) not in self._trails:
            trail = self._trails[files, name, renamed] = Trail(is_lost=not files)
            if files and not self._follow(files[0], name, trail, renamed):
                trail.is_lost = True
        return self._trails[files, name, renamed]

    def named_by(self, files: tuple[str, ...], names: tuple[str, ...]) -> set[Identity]:
        """What a top-level name of a module, and the members after it, stand for in each module on its trail."""
        return {(file, (*top, *names[1:])) for file, top in self.trail(files, names[0], renamed=len(names) > 1).passed}

    def declarations_of(self, identity: Identity) -> list[Place]:
        path, names = identity
        if not (document := self.find(path)):
            return []
        mentions = mentions_in(document, names[-1]).values()
        return [Place(document, each.span) for each in mentions if each.binds and each.path == names]

    def identities(self, place: Place) -> set[Identity]:
        """What a declaration stands for: itself, or for one in a stub what the source has under that name."""
        path, own = mention_at(place).path, place.document.path
        if path and (sources := self.sources_of(own)):
            trail = self.trail(sources, path[0], renamed=len(path) > 1)
            if trail.declared:
                return {(file, (*top, *path[1:])) for file, top in trail.declared}
        return {(own, path)} if path else set()

    def sources_of(self, path: str) -> tuple[str, ...]:
        """The files that a stub describes."""
        return self._rules.sources_of(path, self.modules) if self._rules.is_stub(path) else ()

    def twins(self, places: Iterable[Place], documents: Iterable[Document]) -> list[Place]:
        """The declarations, with their overloads, their other branches and their stubs or sources, wherever those
        are. The stubs are looked for in `documents`."""
        twins = dict.fromkeys(places)
        stubs = [document for document in documents if self._rules.is_stub(document.path)]
        for place in list(twins):
            ours = self.identities(place)
            paths = {place.document.path, *(file for file, _ in ours)}
            paths |= {stub for path in paths for stub in self._rules.stubs_beside(path)}
            near = {document.path: document for document in (*filter(None, map(self.find, paths)), *stubs)}
            for document in (near | {place.document.path: place.document}).values():
                for mention in mentions_in(document, place.text).values():
                    twin = Place(document, mention.span)
                    is_declaration = mention.path and mention.role in (Role.VARIABLE, Role.MEMBER)
                    if is_declaration and twin not in twins and ours & self.identities(twin):
                        twins[twin] = None
        return list(twins)

    def _follow(self, path: str, name: str, trail: Trail, renamed: bool) -> bool:
        """Whether the module has the name."""
        identity = path, (name,)
        if identity in trail.passed or not (document := self.find(path)):
            return identity in trail.passed
        mentions = mentions_in(document, name, self._rules).values()
        bindings = [each for each in mentions if each.binds and not each.scope and not each.owner]
        trail.passed.add(identity)
        for binding in bindings:
            if binding.role is Role.IMPORT:
                files = self.modules.resolve(binding.module, path)
                trail.is_lost |= not (files and self._follow(files[0], name, trail, renamed))
            elif renamed and binding.value:
                trail.is_lost |= not self._follow(path, binding.value, trail, renamed)
            elif binding.module and (renamed or binding.module.endswith(f".{name}")):
                module, _, taken = binding.module.rpartition(".")
                files = self.modules.resolve(module, path) if module else ()
                trail.is_lost |= not (files and self._follow(files[0], taken, trail, renamed))
            else:
                trail.declared.add(identity)
        if bindings or self._follow_stars(document, name, trail, renamed):
            return True
        trail.passed.discard(identity)
        return False

    def _follow_stars(self, document: Document, name: str, trail: Trail, renamed: bool) -> bool:
        found = False
        for module in self.starred_by(document):
            if self._rules.exports(module.syntax).passes_on(name) and (module.path, (name,)) not in trail.passed:
                found |= self._follow(module.path, name, trail, renamed)
        return found

    def can_reach(self, start: str, homes: Collection[str]) -> bool:
        """Whether imports lead from a file to one of these. True if that cannot be told."""
        modules, pending, seen = self.modules, [start], {start}
        if not all(modules.name_of(home) for home in homes):
            return True
        for path in pending:
            if path in homes:
                return True
            document = self.find(path)
            imports = self._rules.imports(document.syntax) if document else []
            reached = {*modules.neighbours(path), *(file for each in imports for file in modules.targets(each, path))}
            pending += reached - seen
            seen |= reached
        return False

    def starred_by(self, document: Document) -> list[Document]:
        """The project's modules that it imports `*` from."""
        if "*" not in document.text:
            return []
        starred = self._rules.starred_modules(document.syntax)
        files = (path for module in starred for path in self.modules.resolve(module, document.path)[:1])
        return [module for path in files if (module := self.find(path))]
