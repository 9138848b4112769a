"""Taking the code out of one file and putting it into another, with the imports that each then needs."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.paragraphs import extents, insertion, removal
from deskmate.languages.python.modules import key_of
from deskmate.languages.python.scopes import is_main_guard
from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.needs import Needs
from deskmate.languages.python.symbol_move.statements import (
    ImportEditor,
    NewImport,
    import_lines,
    start_after,
    unused_imports,
    with_listing,
    without_listing,
)
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_LATE = "  # noqa: E402"
_GAP = "\n\n\n"


class Placement(NamedTuple):
    """Where the new imports between the project's modules go. Later ones get round more circles."""

    guarded: bool = False  # those that only annotations need, under `if TYPE_CHECKING:`
    late_in_old: bool = False  # below what the moved code takes from the old module
    late_in_new: bool = False  # just above the moved code


@dataclass
class Obligations:
    """What other files expect of the old module."""

    passed_on: set[str] = field(default_factory=set)  # moved names that it must still have
    imports: set[str] = field(default_factory=set)  # names that it imports, and that others take from it


class Relocation:
    """For a source and its destination, or for their stubs."""

    def __init__(self, move: SymbolMove, names: ModuleNames, code: MovedCode, new: Namespace) -> None:
        self._move, self._names, self._code, self._old, self._new = move, names, code, code.namespace, new
        self._is_stub = new.path.endswith(".pyi")
        self._own_imports = self._imports_of_the_symbols()
        self.needs = Needs(move, names, code, new)
        self._position = self._find_position()

    def apply(self, rewrites: Rewrites, placement: Placement, obligations: Obligations) -> None:
        self._arrive(rewrites, placement)
        self._leave(rewrites, placement, obligations)

    def _imports_of_the_symbols(self) -> list[Import]:
        """Those in the destination. Any other use of their names there is a clash."""
        new, old_key, names = self._new, key_of(self._old.path), self._names
        ours = {(old_key, name) for name in self._code.names}
        imports = [i for i in new.imports if i.name in self._code.names and names.origin_of(i, new.path) in ours]
        for name in self._code.bound:
            others = [span for span in new.bindings(name) if new.import_at(span) not in imports]
            if name not in self._code.names:
                others = [span for span in others if not self._is_same_import(name, span)]
            if not new.bindings(name) and names.origin(key_of(new.path), name) not in ours and self._was_read(name):
                others = [read.span for read in new.reads(name)]
            if others:
                where = self._move.label(new.path, new.source, others[0].start)
                raise self._move.refusal(f"{name} would clash with another {name} at {where}; rename one first")
        return imports

    def _was_read(self, name: str) -> bool:
        """In the destination, before the move made `total` of its `till.total`."""
        before = self._move.files.read(self._new.path) if self._new.path in self._move.files.paths else None
        return bool(before and Namespace(before, self._new.path).reads(name))

    def _is_same_import(self, name: str, binding: Span) -> bool:
        theirs, ours = self._new.import_at(binding), self._old.import_at(self._old.bindings(name)[0])
        origin_of = self._names.origin_of
        return bool(theirs and ours and origin_of(theirs, self._new.path) == origin_of(ours, self._old.path))

    def _find_position(self) -> int:
        """At the end, unless the destination may use the symbols while it is loaded."""
        new = self._new
        first = None if self._is_stub else _first_to_run(new, [*self._code.names, *self._aliases()])
        if not first:
            return len(new.text)
        for name, timing in self.needs.local.items():
            bindings = new.bindings(name)
            if timing is Timing.LOAD and bindings and bindings[0].start >= first.start:
                where = self._move.label(new.path, new.source, first.start)
                raise self._move.refusal(f"{where} uses it before {name} is defined there, which it needs itself")
        return extents(new.source, [first])[0].start

    def _aliases(self) -> dict[str, str]:
        return {i.binding: i.name for i in self._own_imports if i.binding != i.name and not i.deferred}

    def _arrive(self, rewrites: Rewrites, placement: Placement) -> None:
        new, needs, code = self._new, self.needs, self._code
        gap = "\n\n" if self._is_stub else _GAP
        wanted, late = [], []
        for each, timing in needs.imports.items():
            is_ours = self._names.modules.locate(each.module.partition(" ")[0], new.path)
            if is_ours and placement.guarded and timing is Timing.NEVER:
                wanted.append(each._replace(guarded=True))
            elif is_ours and placement.late_in_new and not each.guarded:
                late.append(each._replace(comment=_LATE))
            else:
                wanted.append(each)
        listed = [name for name in code.names if self._old.is_listed(name) and not new.is_listed(name)]
        parts = [
            "__all__ = [" + ", ".join(f'"{name}"' for name in listed) + "]" if listed and not new.text.strip() else "",
            "\n".join(import_lines(late)),
            needs.text_of([block.span for block in needs.blocks], "\n\n"),
            "\n".join(needs.aliases),
            needs.text_of(code.spans, gap),
            "\n".join(f"{alias} = {name}" for alias, name in self._aliases().items()),
        ]
        arrival = insertion(new.text, self._position, gap.join(filter(None, parts)), gap)
        rewrites.apply(new.path, [*with_listing(new, listed), *self._self_imports(), arrival])
        editor = ImportEditor(rewrites, self._names, new.path)
        going = [i for i in (*self._own_imports, *needs.promoted) if not (i.deferred and i.binding != i.name)]
        if going:
            now, keys = editor.namespace, {(i.module, i.name, i.binding, i.type_only) for i in going}
            same = [i for i in now.imports if (i.module, i.name, i.binding, i.type_only) in keys]
            editor.remove(now, same, needs.names)
        editor.add(wanted)

    def _self_imports(self) -> list[TextEdit]:
        """`from old import a as b` in a function of the destination."""
        edits = []
        for imported in self._own_imports:
            if imported.deferred and imported.binding != imported.name:
                if sum(other.statement == imported.statement for other in self._new.imports) > 1:
                    where = self._move.label(self._new.path, self._new.source, imported.span.start)
                    raise self._move.refusal(f"{where} imports it under another name; give that a statement of its own")
                edits.append(TextEdit(imported.statement, f"{imported.binding} = {imported.name}"))
        return edits

    def _leave(self, rewrites: Rewrites, placement: Placement, obligations: Obligations) -> None:
        old, code = self._old, self._code
        wanted = [each for name in code.names if (each := self._import_back(name, placement, obligations))]
        late = [each for each in wanted if placement.late_in_old and not each.guarded]
        gone = [name for name in code.names if name not in obligations.passed_on]
        rewrites.apply(old.path, [*without_listing(old, gone), *(removal(old.text, span) for span in code.spans)])
        editor = ImportEditor(rewrites, self._names, old.path)
        if late:
            now = editor.namespace
            lines = import_lines(each._replace(comment=_LATE) for each in late)
            rewrites.apply(old.path, [insertion(now.text, self._late_position(now), "\n".join(lines), _GAP)])
        kept = obligations.imports | self.needs.lent
        for block in self.needs.blocks:
            self._remove_block(rewrites, editor.namespace, block, kept)
        editor.add([each for each in wanted if each not in late])
        now = editor.namespace
        editor.remove(now, unused_imports(now, (name for name in self.needs.names if name not in kept)), kept)

    def _import_back(self, name: str, placement: Placement, obligations: Obligations) -> NewImport | None:
        reads = self._code.reads_elsewhere(name)
        if not reads and name not in obligations.passed_on:
            return None
        module = self._names.usual(key_of(self._new.path), self._old.path, self._old, self._new)
        if self._old.is_conditional(name):
            if name in obligations.passed_on or any(read.timing is not Timing.NEVER for read in reads):
                where = self._code.label(self._old.bindings(name)[0])
                raise self._move.refusal(f"{where} defines {name} only sometimes, so its module could not import it")
            return NewImport(module, name, guarded=True)
        if name in obligations.passed_on:
            is_plain = self._old.is_listed(name) or (reads and not self._is_stub)
            return NewImport(module, name if is_plain else f"{name} as {name}")
        return NewImport(module, name, placement.guarded and all(read.timing is Timing.NEVER for read in reads))

    def _late_position(self, now: Namespace) -> int:
        """As late as can be, so that all that the destination asks of this module is there. What registers itself
        has to do so before the statements that came after it."""
        first, code = _first_to_run(now, self._code.names), self._code
        following = sum(each.start < code.spans[0].start for each in self._old.statements)
        is_registered = code.registering_decorator(has_users=True) or code.has_listed_base()
        limits = now.statements[following:][:1] if is_registered else []
        if needing := [*filter(None, [first]), *limits]:
            return min(extents(now.source, [each])[0].start for each in needing)
        return start_after(now, now.statements[-1]) if now.statements else len(now.text)

    def _remove_block(self, rewrites: Rewrites, now: Namespace, block: Node, kept: Collection[str]) -> None:
        for statement in now.statements:
            if statement.kind == block.kind and statement.text == block.text:
                names = now.bound_in(statement)
                if not any(now.reads_outside(n, [statement.span]) or n in kept or now.is_listed(n) for n in names):
                    rewrites.apply(now.path, [removal(now.text, extents(now.source, [statement])[0])])


def _first_to_run(namespace: Namespace, names: Collection[str]) -> Node | None:
    """The first statement that may need one of the names when it runs, itself or through the module's functions."""
    reaching = list(names)
    starts = [each.start for each in namespace.statements if is_main_guard(each)]
    for name in reaching:
        for read in namespace.reads(name):
            statement = namespace.statement_at(read.span)
            if read.timing is Timing.LOAD and (name in names or _may_call(namespace, read.span)):
                starts.append(statement.start)
            if read.timing is not Timing.NEVER:
                reaching += [each for each in namespace.bound_in(statement) if each not in reaching]
    return namespace.statement_at(Span(min(starts), min(starts) + 1)) if starts else None


def _may_call(namespace: Namespace, span: Span) -> bool:
    """Naming a function or a class, as a base or in an annotation, does not run its code, but for hooks."""
    has_hooks = "__init_subclass__" in namespace.text or "metaclass=" in namespace.text
    calling = ("call", "decorator", "argument_list") if has_hooks else ("call", "decorator")
    return any(node.kind in calling for node in namespace.path_to(span))
