"""Reading and writing the imports and exports of ES modules, and reading CommonJS's."""

from collections.abc import Collection, Iterator
from itertools import groupby

from deskmate.languages.imports import Export, Exports, Import
from deskmate.languages.layout import whole_lines, without_items
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_TYPES = ("type_annotation", "type_query", "type_alias_declaration", "type_arguments")


def read_imports(source: Parsed) -> list[Import]:
    captures = source.captures("imports")
    found = [imported for node in captures.get("statement", ()) for imported in _declared(node)]
    found += (imported for node in captures.get("call", ()) for imported in _called(node))
    return sorted(found, key=lambda imported: imported.span)


def content_of(node: Node) -> tuple[str, Span]:
    """A name's text and span, or a string's without its quotes."""
    if node.kind in ("string", "template_string"):
        return node.text[1:-1], Span(node.start + 1, node.end - 1)
    return node.text, node.span


def _is_marked_type(node: Node) -> bool:
    return any(child.kind == "type" for child in node.all_children)


def _declared(statement: Node) -> Iterator[Import]:
    clause = next(iter(statement.children), None)
    specifier = statement.field("source") or (clause.field("source") if clause else None)
    if not specifier or not clause:
        return
    exported, type_only = statement.kind == "export_statement", statement.text.split(None, 2)[1:2] == ["type"]
    whole = Import(*content_of(specifier), specifier.span, statement.span, exported=exported, type_only=type_only)
    items = list(_items(clause))
    if not items:
        is_star = any(child.kind == "*" for child in statement.all_children)
        yield whole._replace(name="*" if is_star else "")
    for item in items:
        if item.kind in ("import_specifier", "export_specifier"):
            taken = _taking(whole, item, item.field("name"), item.field("alias"))
            yield taken._replace(type_only=type_only or _is_marked_type(item))
        elif item.kind == "identifier":
            yield _taking(whole, item, None, item)._replace(name="default")
        else:
            yield _taking(whole, item, None, item.children[0])


def _items(clause: Node) -> Iterator[Node]:
    if clause.kind in ("import_clause", "named_imports", "export_clause"):
        for child in clause.children:
            yield from _items(child)
    elif clause.kind != "string" and (clause.kind == "identifier" or clause.children):
        yield clause


def _taking(whole: Import, item: Node, name: Node | None, alias: Node | None) -> Import:
    taken = whole._replace(span=item.span, aliased=bool(alias))
    if name:
        text, span = content_of(name)
        taken = taken._replace(name=text, name_span=span)
    if binding := alias or name:
        text, span = content_of(binding)
        taken = taken._replace(binding=text, binding_span=span)
    return taken


def _called(call: Node) -> Iterator[Import]:
    """`require("a")` and `import("a")`, with the names that a declaration takes from them."""
    arguments = call.field("arguments")
    specifier = next(iter(arguments.children), None) if arguments else None
    if not specifier or specifier.kind not in ("string", "template_string") or "${" in specifier.text:
        return
    is_dynamic = call.text.startswith("import")
    whole = Import(*content_of(specifier), call.span, call.span, type_only=bool(call.closest(*_TYPES)))
    whole = whole._replace(deferred=is_dynamic or bool(call.closest(*_FUNCTIONS)))
    holder = call.parent
    if holder and is_dynamic:
        holder = holder.parent if holder.kind == "await_expression" else None
    pattern = holder.field("name") if holder and holder.kind == "variable_declarator" else None
    if not pattern or not pattern.children:
        yield _taking(whole, pattern or call, None, pattern if pattern and pattern.kind == "identifier" else None)
        return
    for item in pattern.children:
        value = item.field("value")
        if item.kind == "shorthand_property_identifier_pattern":
            yield _taking(whole, item, item, None)
        elif item.kind == "pair_pattern" and value and value.kind == "identifier":
            yield _taking(whole, item, item.field("key"), value)
        else:
            yield whole._replace(span=item.span)


def read_exports(source: Parsed) -> Exports:
    """Closed for an ES module that passes on no other's names wholesale."""
    statements = [node for node in source.root.children if node.kind == "export_statement"] if source.root else []
    listed: list[Export] = []
    closed = bool(statements)
    for statement in statements:
        signs = {child.kind: child for child in statement.all_children}
        declaration = statement.field("declaration")
        if "default" in signs:
            listed.append(Export("default", signs["default"].span))
        elif "*" in signs or "=" in signs:
            closed = False
        elif declaration:
            listed += (Export(name.text, name.span) for name in _declared_names(declaration))
        else:
            for item in _items(statement.children[0]) if statement.children else ():
                listed.append(Export(*content_of(item.children[-1] if item.children else item)))
    return Exports(tuple(listed), closed)


def _declared_names(declaration: Node) -> Iterator[Node]:
    if name := declaration.field("name"):
        yield from name.descendants("identifier", "type_identifier", "shorthand_property_identifier_pattern")
    else:
        for child in declaration.children:
            yield from _declared_names(child)


def _is_statement(source: Parsed, imported: Import) -> bool:
    node = source.node_at(imported.statement)
    return bool(node and node.kind != "call_expression")


def remove_imports(source: Parsed, unwanted: Collection[Import]) -> list[TextEdit]:
    """Of `import` and `export` statements. A call may have effects, so it stays."""
    edits: list[TextEdit] = []
    declared = (found for found in read_imports(source) if _is_statement(source, found))
    for statement, group in groupby(declared, key=lambda imported: imported.statement):
        items = list(group)
        going = [item.span for item in items if item in unwanted]
        if len(going) == len(items):
            edits.append(TextEdit(whole_lines(source.text, statement, "//") or statement, ""))
            continue
        braced = [item.span for item in items if item.name_span]
        clause = source.node_at(Span(braced[0].start - 1, braced[-1].end)) if braced else None
        outer = [item.span for item in items if not item.name_span] + ([clause.span] if clause else [])
        if clause and all(span in going for span in braced):
            going.append(clause.span)
        else:
            edits += without_items(source.text, braced, going, "//")
        edits += without_items(source.text, outer, going, "//")
    return edits
