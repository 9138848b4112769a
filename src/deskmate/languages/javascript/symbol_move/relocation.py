"""Taking declarations out of one ES module and putting them into another, with the imports that each then needs."""

import os
from collections.abc import Iterator

from deskmate.languages.files import joined
from deskmate.languages.imports import Import
from deskmate.languages.javascript.imports import remove_imports
from deskmate.languages.javascript.modules import JavaScriptModules, dotted_path, is_relative
from deskmate.languages.javascript.moves import specifier_like
from deskmate.languages.javascript.semicolons import separator, separators
from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.javascript.symbol_move.declarations import MovedDeclarations, are_types, has_markup
from deskmate.languages.javascript.symbol_move.loading import EvaluationOrder
from deskmate.languages.javascript.symbol_move.module import EsModule, NameUse, is_default
from deskmate.languages.javascript.symbol_move.statements import ImportStyle, NewBinding, with_imports
from deskmate.languages.layout import without_items
from deskmate.languages.paragraphs import copied, extents, insertion, is_inside, removals
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_GAP = "\n\n"


class EsRelocation:
    """Its constructor refuses a name that means something else in the destination."""

    def __init__(self, move: SymbolMove, modules: JavaScriptModules, code: MovedDeclarations, new: EsModule) -> None:
        self._move, self._modules, self._code, self._old, self._new = move, modules, code, code.module, new
        self._origins = EvaluationOrder(modules.files)
        self._style = ImportStyle(modules, new.path, [new, self._old])
        self._wanted: list[NewBinding] = []
        self._unwanted: list[Import] = []  # in the destination
        self.exposed: list[str] = []  # what the old module has to export now
        self._edits: list[TextEdit] = []  # to the code
        self._renames: list[TextEdit] = []  # in the destination
        self._local: list[str] = []  # the destination's own names that the code needs while it is loaded
        self._find_own_imports()
        for name in dict.fromkeys([*code.needs, *self._old.words_in(code.spans)]):
            if name in code.needs:
                self._provide(name, code.needs[name])
            elif name not in move.names and self._binds(name) and self._old.uses_in(name, code.spans):
                raise self._clash(name)

    def _binds(self, name: str) -> bool:
        return name in self._new.bindings or name in self._new.declarations

    def _find_own_imports(self) -> None:
        new, move = self._new, self._move
        for imported in new.static_imports:
            target = self._origins.target(imported.module, new.path)
            origin = self._origins.binding(target, imported.name) if imported.binding and imported.name else None
            if not origin or origin[0] != move.old or origin[1] not in move.names:
                continue
            if imported.exported and imported.binding != origin[1]:
                where = move.label(new.path, new.source, imported.span.start)
                raise move.refusal(f"{where} exports it under another name; import it there first")
            self._unwanted.append(imported)
            if not imported.exported and imported.binding != origin[1]:
                self._renames += _renamed(new, new.uses(imported.binding), origin[1])
        ours = {imported.binding for imported in self._unwanted}
        listed = {item.children[-1].text for item in new.export_items}
        for name in move.names:
            is_used = new.uses(name) and not self._is_requalified(name)
            if name not in ours and (self._binds(name) or name in new.exported | listed or is_used):
                raise self._clash(name)

    def _is_requalified(self, name: str) -> bool:
        """Whether the destination has the bare name only since its `old.name` has been rewritten."""
        before = self._origins.module(self._new.path)
        return bool(before and not before.uses(name))

    def _provide(self, name: str, uses: list[NameUse]) -> None:
        old, new = self._old, self._new
        imported, is_type = old.bindings.get(name), are_types(uses) and self._new.path.endswith(("ts", "tsx"))
        origin = self._origins.local(old, name)
        target = self._origins.target(imported.module, old.path) if imported else old.path
        if origin and origin[0] == new.path:
            self._edits += _renamed(old, uses, origin[1]) if origin[1] != name else ()
            self._local += [origin[1]] if any(use.at_load for use in uses) else []
            return
        if imported and target == new.path and not imported.name and self._unqualify(uses):
            return
        if theirs := new.bindings.get(name):
            is_same = imported and imported.name == theirs.name and self._key(imported, old) == self._key(theirs, new)
            if not is_same and (not origin or origin != self._origins.local(new, name)):
                raise self._clash(name)
            if is_type or not theirs.type_only:
                return
            self._unwanted.append(theirs)
        elif name in new.declarations or new.uses(name):
            raise self._clash(name)
        if imported:
            attributes = old.text[imported.module_span.end + 1 : imported.statement.end].rstrip(";")
            specifier = self._respelled(imported.module)
            self._wanted.append(NewBinding(specifier, imported.name, name, imported.type_only, attributes=attributes))
            return
        if not old.export_name(name):
            self.exposed.append(name)
        self._wanted.append(NewBinding(self._style.specifier(old.path), old.export_name(name) or name, name, is_type))

    def _unqualify(self, uses: list[NameUse]) -> bool:
        """In `till.ts` itself, `till.total` becomes `total`."""
        members = [self._old.member_after(use.span) for use in uses]
        if not all(member and member.text in self._new.declarations for member in members):
            return False
        for use, member in zip(uses, filter(None, members), strict=True):
            self._edits.append(TextEdit(Span(use.span.start, member.start), ""))
            self._local += [member.text] if use.at_load else []
        return True

    def _key(self, imported: Import, module: EsModule) -> str:
        return self._origins.target(imported.module, module.path) or imported.module

    def _respelled(self, specifier: str) -> str:
        old, new = self._old.path, self._new.path
        if target := self._origins.target(specifier, old):
            return specifier_like(self._modules, specifier, target, target, new)
        if is_relative(specifier):
            return dotted_path(joined(os.path.dirname(old), specifier), os.path.dirname(new))
        return specifier

    def _clash(self, name: str) -> Exception:
        new = self._new
        places = [each.start for each in new.declarations.get(name, ())]
        places += [i.span.start for i in new.static_imports if i.binding == name]
        where = self._move.label(new.path, new.source, [*places, *(use.span.start for use in new.uses(name)), 0][0])
        return self._move.refusal(f"{name} would clash with another {name} at {where}; rename one first")

    def apply(self, rewrites: Rewrites, *, is_passed_on: bool) -> None:
        self._arrive(rewrites)
        self._leave(rewrites, is_passed_on)

    def _arrive(self, rewrites: Rewrites) -> None:
        old, new, code = self._old, self._new, self._code
        edits = [*self._edits, *self._export_edits()]
        for span, specifier in {i.module_span: i.module for i in old.imports if is_inside(i.span, code.spans)}.items():
            edits.append(TextEdit(span, self._respelled(specifier)))
        position = self._position()
        following = next((each for each in new.statements if each.start >= position), None)
        edits += separator(code.statements[-1], following) if following else ()
        text = copied(old.text, code.spans, edits, _GAP).rstrip()
        if not new.text.strip():
            text = _GAP.join(filter(None, [*(each.text for each in old.directives), self._set_up(), text]))
        rewrites.apply(new.path, [*self._renames, insertion(new.text, position, text, _GAP)])
        if self._unwanted:
            now, keys = EsModule(rewrites.source(new.path), new.path), {_identity(i) for i in self._unwanted}
            rewrites.remove(new.path, remove_imports(now.source, [i for i in now.imports if _identity(i) in keys]))
        now = EsModule(rewrites.source(new.path), new.path)
        rewrites.apply(new.path, with_imports(now, self._style, self._wanted))

    def _set_up(self) -> str:
        """The old module's imports that only run something, for a destination that nothing else depends on."""
        old = self._old
        needed = [] if all(map(old.is_type, self._move.names)) else old.bare_imports
        edits = [TextEdit(each.module_span, self._respelled(each.module)) for each in needed]
        return copied(old.text, [each.statement for each in needed], edits, "\n")

    def _export_edits(self) -> Iterator[TextEdit]:
        """Each symbol is exported if it was, or if the old module still uses it."""
        code = self._code
        listed = {item.children[-1].text for item in self._new.export_items}
        for statement in code.statements:
            names = [name.text for name in scopes.declared_names(statement)]
            if is_default(statement) and not code.keeps_default:
                sign = next(child for child in statement.all_children if child.kind == "default")
                yield TextEdit(Span(sign.start, sign.end + 1) if names else statement.span, "")
            elif names and statement.kind != "export_statement" and names[0] not in listed:
                if any(self._new_export_name(name) == name for name in names):
                    yield _exporting(statement)
            elif names and names[0] in listed and not is_default(statement) and statement.kind == "export_statement":
                sign = next(child for child in statement.all_children if child.kind == "export")
                yield TextEdit(Span(sign.start, sign.end + 1), "")

    def _new_export_name(self, name: str) -> str:
        code = self._code
        if name in code.exports.values():
            return name
        if name == self._old.default_name:
            return "default"
        return name if code.uses_elsewhere(name) else ""

    def _position(self) -> int:
        """At the end, unless the destination may use the symbols while it is evaluated."""
        new = self._new
        reaching = [*self._move.names, *(i.binding for i in self._unwanted if not i.exported)]
        direct, starts = len(reaching), []
        for number, name in enumerate(reaching):
            for use in (use for use in new.uses(name) if not use.is_type):
                statement = new.path_to(use.span)[1]
                starts += [statement] if use.at_load and (number < direct or use.calls) else []
                reaching += [each.text for each in scopes.declared_names(statement) if each.text not in reaching]
        if not starts:
            return len(new.text)
        first = min(starts, key=lambda statement: statement.start)
        for name in self._local:
            declaration = scopes.declaration_of(last := new.declarations[name][-1])
            if last.start >= first.start and declaration and declaration.kind not in scopes.HOISTED:
                where = self._move.label(new.path, new.source, first.start)
                raise self._move.refusal(f"{where} uses it before {name} is defined there, which it needs itself")
        return extents(new.source, [first])[0].start

    def _calls_registry(self) -> bool:
        """Whether defining it runs a function that fills a table. Then the old module has to go on loading it."""
        called = (name for name, uses in self._code.needs.items() if any(use.at_load and use.calls for use in uses))
        homes = filter(None, (self._origins.local(self._old, name) for name in called))
        return any((home := self._origins.module(path)) and home.fills_own_object(name) for path, name in homes)

    def _leave(self, rewrites: Rewrites, is_passed_on: bool) -> None:
        old, code = self._old, self._code
        edits = [_exporting(statement) for name in self.exposed for statement in old.declarations[name]]
        gone = list(code.spans)
        for clause in dict.fromkeys(item.parent for item in code.items if item.parent):
            if all(item in code.items for item in clause.children):
                gone += extents(old.source, [old.path_to(clause.span)[1]])
            else:
                items = [item.span for item in clause.children]
                edits += without_items(old.text, items, [item.span for item in code.items], "//")
        edits += separators(old.source.root, gone) if old.source.root else ()
        rewrites.apply(old.path, [*dict.fromkeys(edits), *removals(old.text, gone)])
        now = EsModule(rewrites.source(old.path), old.path)
        unused = [now.bindings[name] for name in code.needs if name in now.bindings and not now.uses(name)]
        if code.jsx_needs_react and any(map(has_markup, now.statements)):
            unused = [imported for imported in unused if imported.binding != "React"]
        rewrites.remove(old.path, remove_imports(now.source, unused) if unused else [])

        style = ImportStyle(self._modules, old.path, [old, self._new])
        specifier, wanted = style.specifier(self._new.path), []
        for name in self._move.names:
            if uses := code.uses_elsewhere(name):
                is_type = old.is_type(name) or (are_types(uses) and old.path.endswith(("ts", "tsx")))
                wanted.append(NewBinding(specifier, self._new_export_name(name), name, is_type))
        if all(each.type_only for each in wanted) and self._calls_registry():
            wanted.append(NewBinding(specifier, "", ""))
        for was, name in code.exports.items() if is_passed_on else ():
            wanted.append(NewBinding(specifier, name, was, name in old.declarations and old.is_type(name), True))
        now = EsModule(rewrites.source(old.path), old.path)
        rewrites.apply(old.path, with_imports(now, style, wanted))
        now = EsModule(rewrites.source(old.path), old.path)
        if not any(statement.kind.endswith("port_statement") for statement in now.statements):
            rewrites.apply(old.path, [insertion(now.text, len(now.text), "export {};", _GAP)])  # or it is a script


def _identity(imported: Import) -> tuple[str, str, str, bool]:
    return imported.module, imported.name, imported.binding, imported.exported


def _exporting(statement: Node) -> TextEdit:
    """`export` follows a class's decorators."""
    start = next(child.start for child in statement.all_children if child.kind != "decorator" and not child.is_comment)
    return TextEdit(Span(start, start), "export ")


def _renamed(module: EsModule, uses: list[NameUse], new: str) -> list[TextEdit]:
    edits = []
    for use in uses:
        *_, parent, node = module.path_to(use.span)
        if node.kind == "shorthand_property_identifier":
            edits.append(TextEdit(use.span, f"{node.text}: {new}"))
        elif parent.kind == "export_specifier" and len(parent.children) == 1:
            edits.append(TextEdit(use.span, f"{new} as {node.text}"))
        else:
            edits.append(TextEdit(use.span, new))
    return edits
