"""Reading and writing Python's import statements and `__all__`."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from deskmate.languages.imports import Export, Exports, Import
from deskmate.languages.layout import whole_lines, without_items
from deskmate.languages.python.scopes import is_type_guard
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

STATEMENTS = ("import_statement", "import_from_statement", "future_import_statement")
_SEQUENCES = ("list", "tuple", "expression_list", "parenthesized_expression", "binary_operator", "argument_list")


def read_imports(source: Parsed) -> list[Import]:
    """Looking up each `import` takes a tenth of the time of a query, which visits the whole tree."""
    return imports_at(source, occurrences(source.text, "import"))


def imports_at(source: Parsed, spans: Iterable[Span]) -> list[Import]:
    """Those of the statements that hold these spans."""
    statements = dict.fromkeys(node.closest(*STATEMENTS) for node in map(source.node_at, spans) if node)
    return [found for node in statements if node for found in _items(node, source.text)]


def bound_path(imported: Import) -> str:
    """The dotted path of what an import binds."""
    if not imported.name:
        return imported.module if imported.aliased else imported.binding
    return path_within(imported.module, imported.name)


def path_within(module: str, name: str) -> str:
    return module + name if module.endswith(".") else f"{module}.{name}"


def postpones_annotations(imports: Iterable[Import]) -> bool:
    return any((imported.module, imported.name) == ("__future__", "annotations") for imported in imports)


def by_statement(imports: Iterable[Import]) -> Iterator[list[Import]]:
    return (list(items) for _, items in groupby(imports, key=lambda imported: imported.statement))


def _items(statement: Node, text: str) -> Iterator[Import]:
    whole = statement.span
    # The parser is shown `lazy import a` without its first word, so the statement starts where that word does.
    deferred, type_only = text.startswith("lazy", whole.start), False
    inner = statement
    for outer in statement.ancestors():
        deferred = deferred or outer.kind == "function_definition"
        type_only = type_only or (is_type_guard(outer) and outer.field("consequence") == inner)
        inner = outer
    source = statement.field("module_name")
    if statement.kind == "future_import_statement":
        source = next(child for child in statement.all_children if child.kind == "__future__")
    items = statement.fields("name") or [child for child in statement.children if child.kind == "wildcard_import"]
    written = (_without_gaps(source.text), source.span) if source else None
    for item in items:
        span = item.span
        name, alias = item.field("name") or item, item.field("alias")
        name_span = name.span if alias else span
        name_text = text[name_span.start : name_span.end]
        module, module_span = written or (_without_gaps(name_text), name_span)
        if alias:
            binding, start = alias.text, alias.start
        else:
            binding, start = ("" if name_text == "*" else name_text.partition(".")[0].rstrip()), span.start
        yield Import(
            module,
            module_span,
            span,
            whole,
            name=name_text if source else "",
            name_span=name_span if source else None,
            binding=binding,
            binding_span=Span(start, start + len(binding)) if binding else None,
            aliased=bool(alias),
            exported=bool(alias) and binding == name_text,
            type_only=type_only,
            deferred=deferred,
        )


def _without_gaps(dotted: str) -> str:
    return "".join(dotted.replace("\\", "").split())


def read_exports(source: Parsed) -> Exports:
    """An `__all__` that is computed, or put together from others, may hold any name."""
    listed: list[Export] = []
    written = computed = False
    for span in occurrences(source.text, "__all__"):
        node = source.node_at(span)
        if node and node.kind == "identifier" and (value := _added_to(node)):
            written = True
            for part in _parts(value):
                content = part.children[1:-1] if part.kind == "string" else []
                if [child.kind for child in content] == ["string_content"]:
                    listed.append(Export(content[0].text, content[0].span))
                else:
                    computed = True
    return Exports(tuple(listed), closed=written and not computed, private_prefix="" if computed else "_")


def _added_to(name: Node) -> Node | None:
    """What `name = ...`, `name += ...`, `name.extend(...)` or `name.append(...)` puts there."""
    parent = name.parent
    if parent and parent.kind in ("assignment", "augmented_assignment") and parent.field("left") == name:
        return parent.field("right")
    if parent and parent.kind == "attribute" and parent.field("object") == name and (call := parent.parent):
        return call.field("arguments")
    return None


def _parts(value: Node) -> Iterator[Node]:
    pending = [value]
    while pending:
        node = pending.pop()
        if node.kind in _SEQUENCES:
            pending += reversed(node.children)
        else:
            yield node


def import_text(module: str, name: str = "", alias: str = "") -> str:
    text = f"from {module} import {name}" if name else f"import {module}"
    return f"{text} as {alias}" if alias and alias != (name or module) else text


def remove_imports(source: Parsed, unwanted: Collection[Import]) -> list[TextEdit]:
    edits = []
    statements = list(by_statement(read_imports(source)))
    emptied = {items[0].statement for items in statements if all(item in unwanted for item in items)}
    for items in statements:
        if items[0].statement in emptied:
            edits.append(_without_statement(source, items[0].statement, emptied))
        else:
            spans = [item.span for item in items if item in unwanted]
            edits += without_items(source.text, [item.span for item in items], spans, "#")
    return edits


def _without_statement(source: Parsed, statement: Span, emptied: Collection[Span]) -> TextEdit:
    """A block cannot be empty."""
    node = source.node_at(Span(statement.start, statement.end))
    block = node.closest("block") if node else None
    siblings = [child.span for child in block.children] if block else []
    is_last = bool(siblings) and siblings[-1] == statement and all(span in emptied for span in siblings)
    lines = whole_lines(source.text, statement, "#")
    return TextEdit(lines, "") if lines and not is_last else TextEdit(statement, "pass")
