"""Pointing one file's imports and re-exports at the destination."""

import os
import re
from collections.abc import Iterator, Mapping

from deskmate.languages.imports import Import
from deskmate.languages.javascript.imports import remove_imports
from deskmate.languages.javascript.modules import JavaScriptModules, split_extension
from deskmate.languages.javascript.moves import specifier_like
from deskmate.languages.javascript.roles import RESERVED
from deskmate.languages.javascript.symbol_move.module import EsModule
from deskmate.languages.javascript.symbol_move.statements import ImportStyle, NewBinding, merged
from deskmate.languages.layout import line_around
from deskmate.languages.mentions import word_set
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import DOLLAR_WORD, occurrences

_RESERVED_IN_MODULES = word_set("await eval implements interface let package private protected public static yield")


class ImportingFile:
    """`exports` has what the old file exports each moved symbol as, with what the new one will."""

    def __init__(
        self, move: SymbolMove, modules: JavaScriptModules, module: EsModule, exports: Mapping[str, str]
    ) -> None:
        self._move, self._modules, self.module, self._exports = move, modules, module, exports
        self.imports = [i for i in module.imports if modules.resolve(i.module, module.path)[:1] == (move.old,)]
        self._static = [imported for imported in self.imports if imported in module.static_imports]

    def members(self, namespace: Import) -> Iterator[tuple[Span, Span]]:
        """The spans of `till` and `total` in each `till.total` that moves."""
        for use in self.module.uses(namespace.binding):
            if (member := self.module.member_after(use.span)) and member.text in self._exports:
                yield use.span, member.span

    def settled(self) -> Iterator[Span]:
        for imported in self._static:
            if _is_namespace(imported):
                yield from (member for _, member in self.members(imported))

    def holds_whole_module(self) -> Span | None:
        """Where the file takes the old module as an object, in a way that cannot be redirected."""
        for imported in self.imports:
            if imported not in self._static:
                mentions = any(name in self.module.text for name in self._exports)
                if imported.name in self._exports and self._is_alone(imported):
                    continue
                if imported.name in self._exports or (not imported.name and mentions):
                    return imported.span
            elif imported.exported and imported.binding and not imported.name:
                return imported.span
            elif _is_namespace(imported):
                uses = self.module.uses(imported.binding)
                if whole := [use.span for use in uses if not self.module.member_after(use.span)]:
                    return whole[0]
        return None

    def _is_alone(self, imported: Import) -> bool:
        items = (other for other in self.imports if other.statement == imported.statement)
        return all(self._exports.get(other.name) == other.name for other in items)

    def edits(self, types: set[str], *, is_passed_on: bool) -> list[TextEdit]:
        """With `is_passed_on`, the old file goes on exporting the symbols."""
        module, is_new = self.module, self.module.path == self._move.new
        edits, removed = list[TextEdit](), list[Import]()
        added: dict[Span, list[NewBinding]] = {}
        for imported in self.imports:
            specifier = specifier_like(self._modules, imported.module, self._move.old, self._move.new, module.path)
            wanted = added.setdefault(imported.statement, [])
            if imported.name in self._exports and not is_new:
                new = NewBinding(specifier, self._exports[imported.name], imported.binding, *_kinds(imported))
                if imported in self._static and (not self._is_alone(imported) or merged(module, [new])):
                    removed.append(imported)
                    wanted.append(new)
                elif self._is_alone(imported):
                    edits.append(TextEdit(imported.module_span, specifier))
            elif imported.name == "*" and not is_new and not is_passed_on and not self._passes_on_new():
                names = (name for old, name in self._exports.items() if old != "default")
                own = (name for name in names if name not in module.exported)
                wanted += (NewBinding(specifier, name, name, imported.type_only or name in types, True) for name in own)
            elif imported in self._static and _is_namespace(imported) and (members := list(self.members(imported))):
                qualifier = "" if is_new else self._namespace(specifier, imported, wanted)
                for owner, member in members:
                    name = self._exports[module.text[member.start : member.end]]
                    edits.append(TextEdit(Span(owner.start, member.end), f"{qualifier}.{name}".lstrip(".")))
                if len(members) == len(module.uses(imported.binding)):
                    removed.append(imported)
        return [*dict.fromkeys(edits), *self._statements(added, removed)]

    def _statements(self, added: dict[Span, list[NewBinding]], removed: list[Import]) -> Iterator[TextEdit]:
        module = self.module
        style = ImportStyle(self._modules, module.path, [module])
        for statement, wanted in added.items():
            rest = []
            for new in wanted:
                if edit := merged(module, [new], removed):
                    yield edit
                else:
                    rest.append(new)
            items = [imported for imported in module.static_imports if imported.statement == statement]
            if rest and all(item in removed for item in items):
                removed = [imported for imported in removed if imported not in items]
                yield TextEdit(statement, "\n".join(style.lines(rest)))
            elif rest:
                end = line_around(module.text, statement).end
                yield TextEdit(Span(end, end), "".join(f"\n{line}" for line in style.lines(rest)))
        if removed:
            yield from remove_imports(module.source, removed)

    def _imports_of_new(self) -> list[Import]:
        imports, path = self.module.static_imports, self.module.path
        return [i for i in imports if self._modules.resolve(i.module, path)[:1] == (self._move.new,)]

    def _passes_on_new(self) -> bool:
        return any(imported.name == "*" and not imported.type_only for imported in self._imports_of_new())

    def _namespace(self, specifier: str, old: Import, wanted: list[NewBinding]) -> str:
        for imported in self._imports_of_new():
            if _is_namespace(imported) and (old.type_only or not imported.type_only):
                return imported.binding
        folder, stem = os.path.split(split_extension(self._move.new)[0])
        first, *rest = re.findall(r"\w+", os.path.basename(folder) if stem == "index" else stem) or ["moved"]
        name: str = first + "".join(part.capitalize() for part in rest)
        if not name.isidentifier() or name in RESERVED or name in _RESERVED_IN_MODULES:
            name = f"_{name}"
        while any(
            not self.module.source.prose_at(s.start) for s in occurrences(self.module.text, name, None, DOLLAR_WORD)
        ):
            name += "Module"
        wanted.append(NewBinding(specifier, "", name, old.type_only))
        return name


def _is_namespace(imported: Import) -> bool:
    return bool(imported.binding) and not imported.name and not imported.exported


def _kinds(imported: Import) -> tuple[bool, bool]:
    return imported.type_only, imported.exported
