"""Adding imports to a module where its author would, and taking out those that are no longer used."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.layout import joined_to, line_around, statement_after, without_items
from deskmate.languages.paragraphs import extents, insertion, removal
from deskmate.languages.python.imports import STATEMENTS, import_text, remove_imports
from deskmate.languages.python.scopes import is_type_guard
from deskmate.languages.python.symbol_move.namespace import Namespace, is_string_statement
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.rewrites import Rewrites
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_WIDTH = 88


class NewImport(NamedTuple):
    """`item` is what follows `import` in a `from` statement. Without one, `module` may end in an alias."""

    module: str
    item: str = ""
    guarded: bool = False  # under `if TYPE_CHECKING:`
    comment: str = ""


def import_lines(wanted: Iterable[NewImport]) -> list[str]:
    """One statement for the names of each module."""
    groups: dict[tuple[str, str, str], list[NewImport]] = {}
    for new in dict.fromkeys(wanted):
        groups.setdefault((new.module, new.item if new.item in ("", "*") else "names", new.comment), []).append(new)
    lines = []
    for (module, _, comment), group in groups.items():
        items = sorted(new.item for new in group)
        line = import_text(module, ", ".join(items))
        if len(line) > _WIDTH and len(items) > 1:
            line = import_text(module, "(\n" + "".join(f"    {item},\n" for item in items) + ")")
        lines.append(line + comment)
    return lines


def opening_of(namespace: Namespace) -> list[Node]:
    """The docstring and the imports with which a module starts, and any `__all__` or the like among those."""
    statements, length = namespace.statements, 0
    for number, statement in enumerate(statements, 1):
        if statement.kind in STATEMENTS or (number == 1 and is_string_statement(statement)):
            length = number
        elif not _is_metadata(statement):
            break
    return statements[:length]


def _is_metadata(statement: Node) -> bool:
    """As `__version__ = "1"` is. It reads no name, so none has to be defined before it."""
    names = [each.text for each in statement.descendants("identifier")] if statement.text.startswith("__") else []
    return len(names) == 1 and statement.kind == "expression_statement"


def start_after(namespace: Namespace, statement: Node) -> int:
    """Where the next line starts."""
    end = extents(namespace.source, [statement])[0].end
    return min(len(namespace.text), end + (2 if namespace.text.startswith("\r\n", end) else 1))


def start_of_body(namespace: Namespace) -> int:
    """After the imports and the blocks of imports at the top."""
    rest = namespace.statements[len(opening_of(namespace)) :]
    first = next((each for each in rest if not is_type_guard(each) and each.kind not in STATEMENTS), None)
    return extents(namespace.source, [first])[0].start if first else len(namespace.text)


class ImportEditor:
    """For one file, as the rewrites have it at each call."""

    def __init__(self, rewrites: Rewrites, names: ModuleNames, path: str) -> None:
        self._rewrites, self._names, self._path = rewrites, names, path

    @property
    def namespace(self) -> Namespace:
        return Namespace(self._rewrites.source(self._path), self._path)

    def add(self, wanted: Collection[NewImport]) -> None:
        plain = [new for new in wanted if not new.guarded]
        guarded = [new for new in wanted if new.guarded]
        condition = "TYPE_CHECKING"
        if guarded and not any(map(is_type_guard, (namespace := self.namespace).statements)):
            start = start_of_body(namespace)  # the guard comes before it
            typing = (i for i in namespace.imports if i.module == "typing" and not i.name and i.span.start < start)
            is_bound = any(span.start < start for span in namespace.bindings(condition))
            if module := next(typing, None):
                condition = f"{module.binding}.{condition}"
            elif not is_bound and NewImport("typing", condition) not in plain:
                plain.append(NewImport("typing", condition))
        if plain:
            self._rewrites.apply(self._path, self._at_top(plain))
        if guarded:
            self._rewrites.apply(self._path, [self._under_guard(import_lines(guarded), condition)])

    def _at_top(self, wanted: list[NewImport]) -> list[TextEdit]:
        namespace = self.namespace
        text, opening = namespace.text, opening_of(namespace)
        spans = {statement.span for statement in opening}
        present = [imported for imported in namespace.imports if imported.statement in spans]
        edits: list[TextEdit] = []
        by_rank: dict[int, list[NewImport]] = {}
        for module in sorted({new.module for new in wanted}):
            group = [new for new in wanted if new.module == module]
            items = [new for new in group if new.item not in ("", "*") and not new.comment]
            if items and (edit := merged(text, present, module, sorted({new.item for new in items}))):
                edits.append(edit)
                group = [new for new in group if new not in items]
            if group:
                by_rank.setdefault(self._names.rank(module.partition(" ")[0], self._path), []).extend(group)
        leading = []
        for rank, group in sorted(by_rank.items()):
            lines = "\n".join(import_lines(sorted(group, key=lambda new: bool(new.item))))
            earlier = [i for i in present if self._names.rank(i.module, self._path) <= rank]
            if not earlier:
                leading.append(lines)
                continue
            gap = "\n" if self._names.rank(earlier[-1].module, self._path) == rank else "\n\n"
            end = line_around(text, earlier[-1].statement).end
            edits.append(TextEdit(Span(end, end), gap + lines))
        if leading and present:
            start = line_around(text, present[0].statement).start
            edits.append(TextEdit(Span(start, start), "\n\n".join(leading) + "\n\n"))
        elif leading:
            edits.append(self._block("\n\n".join(leading), namespace))
        return edits

    def _under_guard(self, lines: list[str], condition: str) -> TextEdit:
        namespace = self.namespace
        guard = next(filter(is_type_guard, namespace.statements), None)
        if guard and (block := guard.field("consequence")):
            imports = [statement for statement in block.children if statement.kind in STATEMENTS]
            first, text = block.children[0], namespace.text
            indent = text[line_around(text, first.span).start : first.start]
            if indent.strip():  # the block is on the line of the `if`
                return TextEdit(Span(first.start, first.start), "".join(f"{line}; " for line in lines))
            new = "\n".join(lines).replace("\n", f"\n{indent}")
            if imports:
                return statement_after(text, imports[-1].span, new, "#")
            return TextEdit(Span(first.start, first.start), f"{new}\n{indent}")
        return self._block("\n".join([f"if {condition}:", *lines]).replace("\n", "\n    "), namespace)

    def _block(self, code: str, namespace: Namespace) -> TextEdit:
        """Between the opening and the rest."""
        if opening := opening_of(namespace):
            end = line_around(namespace.text, opening[-1].span).end
            return TextEdit(Span(end, end), f"\n\n{code}")
        start = start_of_body(namespace) if not any(map(is_type_guard, namespace.statements[:1])) else 0
        return insertion(namespace.text, start, code, "\n\n\n" if namespace.statements else "\n\n")

    def remove(self, namespace: Namespace, unwanted: Collection[Import], kept: Collection[str] = ()) -> None:
        """`namespace` is the present one. A guard goes with its last import, and then what only that used."""
        going = {imported.statement for imported in unwanted}
        going -= {imported.statement for imported in namespace.imports if imported not in unwanted}
        guards = [
            statement
            for statement in filter(is_type_guard, namespace.statements)
            if not statement.field("alternative") and all(each.span in going for each in statement.children[1].children)
        ]
        if guards:
            condition = guards[0].children[0].text.partition(".")[0]
            rest = [(i.module, i.binding) for i in unwanted if not guards[0].span.holds(i.span.start)]
            self._rewrites.apply(self._path, [removal(namespace.text, extents(namespace.source, guards[:1])[0])])
            now = self.namespace
            again = [i for i in now.imports if (i.module, i.binding) in rest and not i.deferred]
            self.remove(now, again + unused_imports(now, {condition}.difference(kept)), kept)
        elif unwanted:
            self._rewrites.remove(self._path, remove_imports(namespace.source, unwanted))


def merged(text: str, imports: Iterable[Import], module: str, new: Sequence[str]) -> TextEdit | None:
    """More names for the module's `from` statement, if there is one with room for them."""
    same = [i for i in imports if i.module == module and i.name not in ("", "*")]
    if not same or text.startswith("lazy", same[-1].statement.start):
        return None
    edit = joined_to(text, same[-1].span, new, "#")
    line = line_around(text, same[-1].span)
    return edit if "\n" in edit.new or line.end - line.start + len(edit.new) <= _WIDTH else None


def unused_imports(namespace: Namespace, names: Iterable[str]) -> list[Import]:
    """Those that bind these names, unless the module reads them or says that it passes them on."""
    unread = (name for name in names if not namespace.reads(name) and not namespace.is_listed(name))
    unused = (name for name in unread if not namespace.strings_naming(name))
    found = (namespace.import_at(span) for name in unused for span in namespace.bindings(name))
    private = (imported for imported in found if imported and not imported.exported and not imported.deferred)
    return [imported for imported in private if "F401" not in comment_after(namespace, imported)]


def comment_after(namespace: Namespace, imported: Import) -> str:
    rest = namespace.text[imported.span.end : line_around(namespace.text, imported.span).end]
    return rest[rest.index("#") :] if "#" in rest else ""


def without_listing(namespace: Namespace, names: Collection[str]) -> list[TextEdit]:
    """Take names out of `__all__`."""
    strings = [namespace.path_to(export.span)[-2] for export in namespace.exports.listed if export.name in names]
    edits = []
    for holder in dict.fromkeys(string.parent for string in strings if string.parent):
        items, going = [child.span for child in holder.children], [string.span for string in strings]
        kept = [item for item in items if item not in going]
        if holder.kind == "argument_list":
            edits.append(removal(namespace.text, extents(namespace.source, [namespace.statement_at(holder.span)])[0]))
        elif holder.kind != "list" and len(kept) < 2 and "\n" not in holder.text:
            edits.append(TextEdit(holder.span, "(" + "".join(f"{namespace.text[a:b]}," for a, b in kept) + ")"))
        else:
            edits += without_items(namespace.text, items, going, "#")
    return edits


def with_listing(namespace: Namespace, names: Sequence[str]) -> list[TextEdit]:
    """Put names into `__all__`, if that is assigned a list or a tuple."""
    for span in occurrences(namespace.text, "__all__") if names else ():
        path = namespace.path_to(span)
        value = path[-2].field("right") if path[-2].kind == "assignment" and len(path) == 4 else None
        if value and value.kind in ("list", "tuple", "expression_list"):
            quote = "'" if "'" in value.text else '"'
            new = [f"{quote}{name}{quote}" for name in names]
            if value.children:
                return [joined_to(namespace.text, value.children[-1].span, new, "#")]
            inside = Span(value.start + 1, value.start + 1)
            return [TextEdit(inside, ", ".join(new) + ("," if value.kind == "tuple" else ""))]
    return []
