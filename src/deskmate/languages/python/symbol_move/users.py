"""The code in one file that reaches names through the old module."""

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.layout import statement_after, without_items
from deskmate.languages.mentions import Role
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import by_statement, import_text, remove_imports
from deskmate.languages.python.modules import key_of
from deskmate.languages.python.scopes import assigner
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.statements import merged
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_QUALIFIERS = re.compile(r"(?<![\w.])\w+(?:\.\w+)*(?=\.\Z)")  # in an annotation or a doctest, which have no nodes
_PATCHING = ("setattr", "delattr", "object", "spy")
_REACH = 200


class MemberUse(NamedTuple):
    """`till.total`, or `getattr(till, "total")`."""

    span: Span
    receiver: Span
    module: str  # its key
    through: Import | None  # what binds the receiver's first name
    assigns: bool = False
    patches: bool = False


class ModuleUser:
    """A file that may use the old module."""

    def __init__(self, names: ModuleNames, namespace: Namespace) -> None:
        self._names, self.namespace, self.path = names, namespace, namespace.path

    def imports_from(self, key: str, wanted: Collection[str]) -> list[Import]:
        imports = (imported for imported in self.namespace.imports if imported.name in wanted)
        return [imported for imported in imports if self._names.key(imported.module, self.path) == key]

    def members(self, name: str) -> Iterator[MemberUse]:
        """Those whose receiver is known to be a module."""
        namespace = self.namespace
        if not any(written in namespace.text for written in (f".{name}", f"'{name}", f'"{name}', f"{name}=")):
            return
        for mention in namespace.mentions(name):
            if mention.role not in (Role.MEMBER, Role.KEYWORD) or mention.owner:
                continue
            span = mention.span
            path = namespace.path_to(span)
            if len(path) > 4 and path[-2].kind == "keyword_argument" and path[-1].kind == "identifier":
                yield from self._set_by_keyword(span, path[-3].children)
            elif not mention.quoted and path[-2].kind == "attribute":
                use = self._use(span, path[-2].children[0].span)
                yield from [use._replace(assigns=bool(assigner(path[:-1])))] if use else ()
            elif found := _QUALIFIERS.search(namespace.text, max(0, span.start - _REACH), span.start):
                use = self._use(span, Span(*found.span()))
                yield from [use] if use else ()
            elif len(path) > 4 and path[-3].kind == "argument_list":
                use = self._use(span, path[-3].children[0].span)
                yield from [use._replace(patches=callee_name(path[-4]) in _PATCHING)] if use else ()

    def _set_by_keyword(self, keyword: Span, arguments: list[Node]) -> Iterator[MemberUse]:
        """As in `patch.multiple(till, total=0)`. With more keywords, the call cannot be pointed at another module."""
        if use := self._use(keyword, arguments[0].span):
            yield use._replace(assigns=True, through=use.through if len(arguments) == 2 else None)

    def _use(self, span: Span, receiver: Span) -> MemberUse | None:
        namespace, modules = self.namespace, self._names.modules
        first, *rest = (part.strip() for part in namespace.text[receiver.start : receiver.end].split("."))
        if not all(part.isidentifier() for part in (first, *rest)):
            return None
        mentions = namespace.mentions(first)
        scope = next((each.scope for each in mentions if each.span.start == receiver.start), None)
        bindings = [m.span for m in mentions if m.binds and m.scope == scope and m.role is not Role.MEMBER]
        imports = [imported for binding in bindings if (imported := namespace.import_at(binding))]
        written = ".".join((first, *rest))
        through = next((each for each in imports if each.module == written), imports[0] if imports else None)
        if through:
            key = modules.bound_by(through, self.path)
        elif bindings:
            return None
        else:
            star = self._names.star_giving(namespace, first)
            key = modules.member(self._names.key(star.module, self.path), first) if star else ""
        for part in rest:
            key = key and modules.member(key, part)
        return MemberUse(span, receiver, key, through) if key else None


class UserEdits:
    """Points one file's imports and receivers at the destination, in the form that the file has them in."""

    def __init__(self, names: ModuleNames, namespace: Namespace, new_key: str) -> None:
        self._names, self._namespace, self._new_key = names, namespace, new_key
        self._path, self._text = namespace.path, namespace.text
        self._edits: list[TextEdit] = []
        self._added: dict[Span, list[str]] = {}  # statements, by the one that they follow
        self._removed: list[Import] = []

    def edits(self) -> list[TextEdit]:
        edits, removed = list(self._edits), list(self._removed)
        for statement, lines in self._added.items():
            items = [imported for imported in self._namespace.imports if imported.statement == statement]
            new = list(lines)
            if all(item in removed for item in items):
                removed = [imported for imported in removed if imported not in items]
                edits.append(TextEdit(statement, new.pop(0)))
            edits += (statement_after(self._text, statement, line, "#") for line in new)
        return edits + (remove_imports(self._namespace.source, removed) if removed else [])

    def repoint(self, moving: Collection[Import]) -> None:
        for items in by_statement(self._namespace.imports):
            if not (going := [item for item in items if item in moving]):
                continue
            first = going[0]
            module = self._names.like(self._new_key, self._path, first.module)
            texts = [self._text[item.span.start : item.span.end] for item in going]
            if edit := merged(self._text, self._next_to(first), module, texts):
                self._edits.append(edit)
                self._removed += going
            elif len(going) == len(items):
                self._edits.append(TextEdit(first.module_span, module))
            else:
                self._edits += without_items(self._text, [i.span for i in items], [i.span for i in going], "#")
                self._add(first, import_text(module, ", ".join(texts)))

    def _next_to(self, imported: Import) -> list[Import]:
        """The imports of the same unbroken run, which run at the same moment."""
        path = self._namespace.path_to(imported.span)
        holder = next(node for node in reversed(path) if node.kind in ("block", "module"))
        statements, run = {each.statement for each in self._namespace.imports}, list[Span]()
        for span in (child.span for child in holder.children):
            if span in statements:
                run.append(span)
            elif imported.statement in run:
                break
            else:
                run = []
        return [each for each in self._namespace.imports if each.statement in run]

    def add_beside(self, star: Import, items: list[str]) -> None:
        self._add(star, import_text(self._names.like(self._new_key, self._path, star.module), ", ".join(items)))

    def requalify(self, uses: Collection[MemberUse]) -> None:
        qualifiers: dict[Import, str] = {}
        for use in uses:
            assert use.through
            name = self._text[use.span.start : use.span.end]
            is_bare = key_of(self._path) == self._new_key and self._text[use.span.start - 1] == "."
            if is_bare and not use.assigns and not self._namespace.is_local_at(name, use.span.start):
                self._edits.append(TextEdit(Span(use.receiver.start, use.span.start), ""))
                continue
            if use.through not in qualifiers:
                qualifiers[use.through] = self._qualifier(use.through)
            self._edits.append(TextEdit(use.receiver, qualifiers[use.through]))
        for through in dict.fromkeys(use.through for use in uses if use.through):
            if self._is_spent(through, uses, qualifiers.get(through, "")):
                self._removed.append(through)

    def _qualifier(self, through: Import) -> str:
        """What the file calls the destination. It imports that beside `through`, if need be."""
        namespace, names = self._namespace, self._names
        top = {statement.span for statement in namespace.statements}
        for imported in namespace.imports:
            is_dotted = not imported.name and not imported.aliased
            if imported.statement not in top or imported.name == "*" or imported.module == "__future__":
                continue
            key = names.key(imported.module, self._path) if is_dotted else names.modules.bound_by(imported, self._path)
            is_hidden = key == self._new_key and any(m.binds and m.scope for m in namespace.mentions(imported.binding))
            if key == self._new_key and not is_hidden and (through.deferred or imported in self._next_to(through)):
                return imported.module if is_dotted else imported.binding
        module = names.like(self._new_key, self._path, through.module)
        first, last = module.partition(".")[0], os.path.basename(self._new_key)
        is_plain = not through.name and not through.aliased and not module.startswith(".")
        if is_plain and (first == through.binding or not self._is_taken(first)):
            self._add(through, import_text(module))
            return module
        alias = last
        while self._is_taken(alias):
            alias += "_module"
        if not module.strip("."):
            module = names.like(self._new_key, self._path, "")
        package = module.removesuffix(last)
        package = package.removesuffix(".") if package.strip(".") else package
        is_from = package and (through.name or package.startswith("."))
        self._add(through, import_text(package, last, alias) if is_from else import_text(module, "", alias))
        return alias

    def _is_taken(self, name: str) -> bool:
        mentions = self._namespace.mentions(name)
        return any(m.role in (Role.VARIABLE, Role.CODE) or (m.binds and not m.receiver) for m in mentions)

    def _is_spent(self, through: Import, uses: Collection[MemberUse], qualifier: str) -> bool:
        """Whether the file had the import for these uses alone."""
        namespace, name = self._namespace, through.binding
        is_passed_on = through.exported or namespace.is_listed(name)
        if is_passed_on or (through.name and key_of(self._path) == os.path.dirname(self._path)):
            return False
        replaced = {use.receiver.start for use in uses}
        mentions = namespace.mentions(name)
        scope = next((each.scope for each in mentions if each.span == through.binding_span), None)
        reads = (m.span for m in mentions if m.role in (Role.VARIABLE, Role.CODE) and not m.binds and m.scope == scope)
        left = [span for span in reads if span.start not in replaced]
        if not through.name and not through.aliased and qualifier.partition(".")[0] == name:
            whole = set(occurrences(self._text, through.module))
            is_used = any(Span(span.start, span.start + len(through.module)) in whole for span in left)
            return "." in through.module and not is_used
        return not left

    def _add(self, beside: Import, statement: str) -> None:
        lazy = "lazy " if self._text.startswith("lazy", beside.statement.start) else ""
        if not any(lazy + statement in self._added.get(other.statement, ()) for other in self._next_to(beside)):
            self._added.setdefault(beside.statement, []).append(lazy + statement)
