"""How the destination gets each name that the moved code reads."""

import builtins
from collections.abc import Iterable
from keyword import iskeyword

from deskmate.languages.imports import Import
from deskmate.languages.paragraphs import copied, is_inside
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.modules import key_of
from deskmate.languages.python.scopes import DEFINITIONS, assigner, is_type_guard, last_name
from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.namespace import GlobalRead, Namespace, Timing
from deskmate.languages.python.symbol_move.naming import ModuleNames, Origin
from deskmate.languages.python.symbol_move.statements import NewImport, comment_after
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_INTERCHANGEABLE = ("TypeVar", "ParamSpec", "TypeVarTuple", "getLogger")  # if two modules call them alike


class Needs:
    """Working them out refuses a name that means something else in the destination."""

    def __init__(self, move: SymbolMove, names: ModuleNames, code: MovedCode, new: Namespace) -> None:
        self._move, self._names, self._code, self._old, self._new = move, names, code, code.namespace, new
        self.imports: dict[NewImport, Timing] = {}
        self.blocks: list[Node] = []  # conditional imports, which are copied whole
        self.aliases: list[str] = []  # assignments, for the destination's own names that the code calls otherwise
        self.promoted: list[Import] = []  # the destination's imports for type checkers, which now have to run
        self.local: dict[str, Timing] = {}  # what the destination has already
        self.lent: set[str] = set()  # what it imports from the old module
        self.edits: list[TextEdit] = []  # to the code
        self.names: list[str] = []
        for name, reads in code.needs.items():
            self._provide(name, reads)
        self._provide_unbound()
        self._respell_imports([*code.spans, *(block.span for block in self.blocks)])
        if self._old.postpones_annotations and not new.postpones_annotations and self._has_annotations():
            self.imports[NewImport("__future__", "annotations")] = Timing.LOAD

    def text_of(self, spans: list[Span], gap: str) -> str:
        return copied(self._old.text, spans, self.edits, gap)

    def _has_annotations(self) -> bool:
        return any(next(statement.descendants("type"), None) for statement in self._code.statements)

    def _provide(self, name: str, reads: list[GlobalRead]) -> None:
        if name in self.names:
            return
        self.names.append(name)
        old, timing = self._old, max(read.timing for read in reads)
        bindings = old.bindings(name)
        imports = [imported for span in bindings if (imported := old.import_at(span))]
        statements = list(dict.fromkeys(map(old.statement_at, bindings)))
        if len(imports) == len(bindings) and all(map(_is_plain, statements)):
            for imported in self._used(imports, reads):
                self._import(imported, reads)
        elif imports and len(statements) == 1 and _is_conditional_import(statements[0]):
            self._copy(name, statements[0])
        elif not self._has(name, (key_of(old.path), name), timing):
            module = self._names.usual(key_of(old.path), self._new.path, self._new, old)
            is_guarded = old.is_conditional(name)
            if is_guarded and timing is not Timing.NEVER:
                where = self._code.label(bindings[0])
                raise self._move.refusal(f"it needs {name}, which {where} defines only sometimes", [name])
            self.imports[NewImport(module, name, is_guarded)] = timing
            self.lent.add(name)

    def _used(self, imports: list[Import], reads: list[GlobalRead]) -> list[Import]:
        """`import a.b` and `import a.c` both bind `a`."""
        if any(imported.name or imported.aliased for imported in imports):
            return [next((each for each in reversed(imports) if not each.type_only), imports[-1])]
        text = self._old.text
        used = [i for i in imports if any(text.startswith(i.module, read.span.start) for read in reads)]
        return used or imports

    def _import(self, imported: Import, reads: list[GlobalRead]) -> None:
        old, new, name = self._old, self._new, imported.binding
        timing = max(read.timing for read in reads)
        origin = self._names.origin_of(imported, old.path)
        if self._drops_qualifier(imported, reads):
            return
        is_from_there = imported.name and self._names.key(imported.module, old.path) == key_of(new.path)
        if origin[1] and (is_from_there or origin[0] == key_of(new.path)):
            own = origin[1] if origin[0] == key_of(new.path) else imported.name
            self.local[own] = timing
            if own != name and not self._has(name, origin, timing):
                self.aliases.append(f"{name} = {own}")
            return
        is_dotted = not imported.name and not imported.aliased and "." in imported.module
        is_loaded = not is_dotted or any(i.module == imported.module and not i.name for i in self._running(name))
        if self._has(name, origin, timing) and is_loaded:
            return
        module = self._names.respelled(imported.module, old.path, new.path)
        alias = f" as {name}" if imported.aliased and not (imported.exported and imported.name) else ""
        comment = comment_after(old, imported)
        comment = f"  {comment}" if "ignore" in comment else ""  # for a type checker
        if imported.name:
            self.imports[NewImport(module, imported.name + alias, imported.type_only, comment)] = timing
        else:
            self.imports[NewImport(module + alias, "", imported.type_only, comment)] = timing

    def _running(self, name: str) -> list[Import]:
        found = (self._new.import_at(span) for span in self._new.bindings(name))
        return [imported for imported in found if imported and not imported.type_only]

    def _drops_qualifier(self, imported: Import, reads: list[GlobalRead]) -> bool:
        """In `till.py` itself, `till.total` becomes `total`."""
        old = self._old
        is_dotted = not imported.name and not imported.aliased
        key = self._names.key(imported.module, old.path) if is_dotted else self._names.origin_of(imported, old.path)[0]
        if key != key_of(self._new.path) or (imported.name and self._names.origin_of(imported, old.path)[1]):
            return False
        prefix = f"{imported.module if is_dotted else imported.binding}."
        members = {}
        for read in reads:
            start = read.span.start + len(prefix)
            path = old.path_to(Span(start, start + 1))
            if not old.text.startswith(prefix, read.span.start) or path[-1].kind != "identifier":
                return False
            member = path[-1].text
            if assigner(path[:-1]) or old.is_local_at(member, start) or not self._new.bindings(member):
                return False
            members[Span(read.span.start, start)] = member, read.timing
        for span, (member, timing) in members.items():
            self.edits.append(TextEdit(span, ""))
            self.local[member] = max(timing, self.local.get(member, timing))
        return True

    def _copy(self, name: str, block: Node) -> None:
        old, new = self._old, self._new
        if any(new.statement_at(span).text == block.text for span in new.bindings(name)):
            self.local[name] = Timing.LOAD
            return
        if block in self.blocks or self._has(name, (key_of(old.path), name), Timing.LOAD):
            return
        bound = old.bound_in(block)
        for other in bound:
            self._has(other, (key_of(old.path), other), Timing.LOAD)
        self.blocks.append(block)
        for word in old.words_in([block.span]):
            if word not in bound and old.bindings(word) and (reads := old.reads_in(word, [block.span])):
                self._provide(word, reads)

    def _has(self, name: str, origin: Origin, timing: Timing) -> bool:
        """Whether the destination has the same thing under that name. Another thing is refused."""
        new = self._new
        bindings = new.bindings(name)
        if not bindings:
            star = self._names.star_giving(new, name)
            if star and self._names.origin(self._names.key(star.module, new.path), name) == origin:
                return True
            if reads := new.reads(name):
                raise self._clash(name, reads[0].span)
            return False
        imports = [imported for span in bindings if (imported := new.import_at(span))]
        if len(imports) < len(bindings) and self._is_interchangeable(name):
            self.local[name] = timing
            return True
        if len(imports) < len(bindings) or any(self._names.origin_of(i, new.path) != origin for i in imports):
            raise self._clash(name, bindings[0])
        if timing is not Timing.NEVER and all(imported.type_only for imported in imports):
            self.promoted += imports
            return False
        self.local[name] = timing
        return True

    def _is_interchangeable(self, name: str) -> bool:
        calls = set()
        for namespace in (self._old, self._new):
            for span in namespace.bindings(name):
                value = namespace.path_to(span)[-2].field("right")
                callee = last_name(value.field("function")) if value else None
                if not value or not callee or callee.text not in _INTERCHANGEABLE:
                    return False
                calls.add(value.text[callee.start - value.start :].replace("'", '"'))
        return len(calls) == 1

    def _provide_unbound(self) -> None:
        """Builtins, and what a star import brings."""
        old, new = self._old, self._new
        for name in old.words_in(self._code.spans):
            if not (old.stars or name in new.outer_words or (new.stars and hasattr(builtins, name))):
                continue
            is_variable = name.isidentifier() and not iskeyword(name) and not name.startswith("__")
            if not is_variable or old.bindings(name) or not (reads := self._code.reads_of(name)):
                continue
            timing = max(read.timing for read in reads)
            if star := self._names.star_giving(old, name):
                self._import(star._replace(name=name, binding=name), reads)
                continue
            if hasattr(builtins, name):
                if bindings := new.bindings(name):
                    raise self._clash(name, bindings[0])
                if star := self._names.star_giving(new, name):
                    raise self._clash(name, star.span)
            if not new.bindings(name):  # a library may also have its own for a builtin
                present = {self._names.key(star.module, new.path) for star in new.stars}
                for star in old.stars:
                    key = self._names.key(star.module, old.path)
                    if key not in present and not self._names.namespace(key):
                        self.imports[NewImport(self._names.respelled(star.module, old.path, new.path), "*")] = timing

    def _respell_imports(self, spans: Iterable[Span]) -> None:
        old, inside = self._old, list(spans)
        for span, module in {i.module_span: i.module for i in old.imports if is_inside(i.span, inside)}.items():
            if (new := self._names.respelled(module, old.path, self._new.path)) != module:
                self.edits.append(TextEdit(span, new))

    def _clash(self, name: str, span: Span) -> Exception:
        where = self._move.label(self._new.path, self._new.source, span.start)
        return self._move.refusal(f"the code needs {name}, which would clash with another {name} at {where}")


def _is_plain(statement: Node) -> bool:
    return statement.kind in STATEMENTS or (is_type_guard(statement) and not statement.field("alternative"))


def _is_conditional_import(statement: Node) -> bool:
    """An `if` or a `try` that does nothing but import, and set flags."""
    values = (assignment.field("right") for assignment in statement.descendants("assignment"))
    return (
        statement.kind in ("if_statement", "try_statement")
        and not next(statement.descendants(*DEFINITIONS, "call"), None)
        and all(not value or value.kind in ("none", "true", "false", "identifier", "attribute") for value in values)
    )
