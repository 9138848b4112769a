"""Where JavaScript's objects come from: literals, classes, enumerations and modules."""

import os
import re
from collections.abc import Iterator

from deskmate.languages.imports import Import
from deskmate.languages.javascript.computed_imports import COMPUTED_IMPORT, computed_imports
from deskmate.languages.javascript.conventions import is_read_by_a_tool
from deskmate.languages.javascript.modules import split_extension
from deskmate.languages.javascript.object_steps import (
    CLASSES,
    FUNCTIONS,
    bound_to,
    exported_by_commonjs,
    named,
    parameter_of,
    steps_from,
    target_of,
)
from deskmate.languages.javascript.object_types import declared_types, from_members, steps_from_type
from deskmate.languages.object_flows import RESULT, Fate, ObjectSyntax, Step, Wrapping
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_OWN_THIS = (*(kind for kind in FUNCTIONS if kind != "arrow_function"), "class_body")
_ONLY_TYPES = ("interface_declaration", "type_alias_declaration")


class JavaScriptObjects(ObjectSyntax):
    """TypeScript's too."""

    computed_import_pattern = COMPUTED_IMPORT

    def from_member(self, source: Parsed, name: Span) -> list[Step]:
        node = source.node_at(name)
        node = node.parent if node and node.kind == "string_fragment" else node
        if not node or not (member := node.parent) or node.kind == "private_property_identifier":
            return []
        if member.kind in ("object", "enum_body"):
            return _from_body(member, node)
        if member.kind == "member_expression":
            return _from_assignment(member) if node == member.field("property") else []
        if member.kind == "export_specifier":
            return [Step(Fate.EXPORTED, name)] if node == member.children[-1] else []
        if node not in (target_of(member), member.field("key")) or not (holder := member.parent):
            return []
        if holder.kind == "formal_parameters":  # `constructor(private total)`
            body = holder.closest("class_body") if member.start != node.start else None
            return _from_body(body, member) if body else []
        statement = holder.parent if member.kind == "variable_declarator" else holder
        if statement and statement.kind == "export_statement":
            is_default = any(sign.kind == "default" for sign in statement.all_children)
            return [] if is_default or member.kind in _ONLY_TYPES else [Step(Fate.EXPORTED, name)]
        return _from_body(holder, member)

    def from_name(self, source: Parsed, name: Span, wrapping: Wrapping) -> list[Step]:
        node = source.node_at(name)
        if not node or not (parent := node.parent) or not node.kind.endswith("identifier"):
            return []
        is_member = parent.kind == "member_expression" and node == parent.field("property")
        is_declared = node == parent.field("name") and parent.kind not in ("generic_type", "nested_type_identifier")
        if is_declared or parent.kind.endswith(("_specifier", "_import")):
            return []
        if node.kind == "type_identifier":  # as a type, a class stands for its instances
            return steps_from_type(node, wrapping[:-1] if wrapping[-1:] == (RESULT,) else wrapping)
        if node.kind == "property_identifier" and not is_member:
            return []
        return steps_from(parent if is_member else node, wrapping)

    def from_import(self, source: Parsed, imported: Import, wrapping: Wrapping) -> list[Step]:
        if imported.name == "*":
            return [Step(Fate.EXPORTED, imported.span, wrapping)]
        if imported.name:
            binding = source.node_at(imported.binding_span or imported.span)
            return bound_to(binding, wrapping[:-1]) if wrapping[-1:] == (imported.name,) else []
        if imported.binding_span:
            return [Step(Fate.HELD, imported.binding_span, wrapping)]
        call = source.node_at(imported.statement)
        return steps_from(call, wrapping) if call and call.kind == "call_expression" else []

    def parameter(self, source: Parsed, function: Span, position: int) -> Span | None:
        name = source.node_at(function)
        declaration = name if name and name.field("parameters") else name and name.parent
        if declaration and declaration.kind in CLASSES:
            members = (each for body in declaration.fields("body") for each in body.children)
            declaration = next((each for each in members if target_of(each).text == "constructor"), None)
        if not declaration:
            return None
        found = parameter_of(declaration.field("value") or declaration, position)
        return found.span if found and found.kind == "identifier" else None

    def declared_types(self, source: Parsed, name: Span, wrapping: Wrapping) -> list[Step] | None:
        node = source.node_at(name)
        return declared_types(node, wrapping) if node else None

    def importer_pattern(self, path: str) -> str:
        folder, stem = os.path.split(split_extension(path)[0])
        ends = [stem, os.path.basename(folder)] if stem == "index" else [stem]
        return rf"""(?:{"|".join(map(re.escape, ends))}|['"`/]\.\.?)(?:\.\w+|/)?['"`]"""  # `..` may be any `main`

    def computed_imports(self, source: Parsed) -> Iterator[tuple[Span, str]]:
        return ((span, start) for span, start, _ in computed_imports(source))

    def is_read_by_a_tool(self, path: str, name: str) -> bool:
        return is_read_by_a_tool(path, name)


def _from_assignment(member: Node) -> list[Step]:
    """`this.total = 0`, `exports.total = 0` and `Till.prototype.total = 0`."""
    receiver, assignment = member.children[0], member.parent
    if not assignment or assignment.kind != "assignment_expression" or member != assignment.field("left"):
        return []
    if receiver.text in ("exports", "module.exports"):
        return exported_by_commonjs(member, ())
    if receiver.kind == "this":
        owner = _giver_of_this(receiver)
        if owner and owner.kind == "method_definition" and owner.parent:
            return _from_body(owner.parent, owner)
        return named(owner, (RESULT,)) if owner and owner.kind != "class_body" else []
    if receiver.kind == "member_expression" and receiver.children[-1].text == "prototype":
        return bound_to(receiver.children[0], (RESULT,))
    return bound_to(receiver, ())


def _from_body(body: Node, member: Node) -> list[Step]:
    if body.kind == "object":
        return [*steps_from(body, ()), *_from_this(body)]
    if body.kind == "enum_body":
        return named(body.parent, ())
    if body.kind == "class_body" and any(sign.kind == "static" for sign in member.all_children):
        return [*named(body.parent, ()), *_from_base(body)]
    if body.kind == "class_body":
        return [*from_members(body, ()), *_from_this(body), *_from_base(body)]
    return from_members(body, ()) if body.kind in ("object_type", "interface_body") else []


def _from_this(body: Node) -> Iterator[Step]:
    for this in body.descendants("this"):
        if (giver := _giver_of_this(this)) and body in (giver, giver.parent):
            yield from steps_from(this, ())


def _giver_of_this(this: Node) -> Node | None:
    return this.closest(*_OWN_THIS)


def _from_base(body: Node) -> Iterator[Step]:
    for heritage in (each for each in (body.parent or body).children if each.kind == "class_heritage"):
        clause = heritage.children[0]
        if clause.kind != "implements_clause":
            base = clause.field("value") if clause.kind == "extends_clause" else clause
            yield Step(Fate.DERIVED, ((base.field("property") if base else None) or base or clause).span)
