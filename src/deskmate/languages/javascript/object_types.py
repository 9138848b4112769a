"""From a TypeScript type to what is declared with it, and back."""

from collections.abc import Iterator

from deskmate.languages.javascript.object_steps import (
    CLASSES,
    FUNCTIONS,
    TRANSPARENT,
    bound_to,
    named,
    parameter_of,
    steps_from,
    target_of,
)
from deskmate.languages.javascript.roles import callee_of
from deskmate.languages.mentions import word_set
from deskmate.languages.object_flows import ITEM, RESULT, Fate, Step, Wrapping
from deskmate.syntax.nodes import Node

_JOINING = word_set("union_type intersection_type parenthesized_type readonly_type")
_LISTS = word_set("array_type tuple_type")
_GENERIC_LISTS = word_set("Array ReadonlyArray Set ReadonlySet Iterable")
_GENERIC_VIEWS = word_set("Readonly Partial Required Promise NonNullable")
_COMPONENTS = word_set("FC FunctionComponent forwardRef memo")
_BODIES = ("object_type", "interface_body")
_LOADERS = word_set("parse json load safeLoad readJson readJsonSync require")
# How the names of functions start that take the type of their answer as an argument.
_FETCHERS = ("get", "post", "put", "patch", "request", "query", "json", "load", "fetch", "read", "parse")
_OUTSIDE_DATA = word_set("env body query params")


def steps_from_type(node: Node, wrapping: Wrapping) -> list[Step]:
    while outer := _outer_type(node, wrapping):
        node, wrapping = outer
    if not (parent := node.parent) or not (holder := parent.parent):
        return []
    if parent.kind == "type_alias_declaration" and node == parent.field("value"):
        return named(parent, wrapping)
    if parent.kind == "extends_type_clause":
        return named(holder, wrapping)
    if parent.kind == "implements_clause":
        return named(parent.closest(*CLASSES), (*wrapping, RESULT))
    if parent.kind == "as_expression":
        return [*_loaded(parent.children[0]), *steps_from(parent, wrapping)]
    if parent.kind == "type_arguments" and callee_of(holder).startswith(_FETCHERS):
        return [Step(Fate.LOADED, holder.span)]
    if parent.kind == "type_arguments" and (component := _component_with(node, holder)):
        return bound_to(parameter_of(component, 0), wrapping)
    if parent.kind != "type_annotation":
        return []
    if parent == holder.field("return_type"):
        loaded = (step for value in _results(holder) for step in _loaded(value))
        return [*loaded, *named(holder, (*wrapping, RESULT))]
    target, body = target_of(holder), holder.parent
    around = from_members(body, (*wrapping, target.text)) if body and body.kind in (*_BODIES, "class_body") else []
    return [*_loaded(holder.field("value")), *bound_to(target, wrapping), *around]


def _component_with(props: Node, generic: Node) -> Node | None:
    """The function of `const Button: FC<Props> = ...` or `forwardRef<Element, Props>(...)`."""
    name = generic.children[0].text.rpartition(".")[2]
    if name not in _COMPONENTS or not props.parent or props != props.parent.children[-1]:
        return None
    declarator = generic.closest("variable_declarator") if generic.kind == "generic_type" else generic
    return next(declarator.descendants(*FUNCTIONS), None) if declarator else None


def from_members(body: Node, wrapping: Wrapping) -> list[Step]:
    """For the instances of the type that has this body."""
    if body.kind == "object_type":
        return steps_from_type(body, wrapping)
    return named(body.parent, (*wrapping, RESULT) if body.kind == "class_body" else wrapping)


def _outer_type(node: Node, wrapping: Wrapping) -> tuple[Node, Wrapping] | None:
    if not (parent := node.parent):
        return None
    if parent.kind in _JOINING or parent.kind in ("generic_type", "nested_type_identifier"):
        return parent, wrapping
    if parent.kind in _LISTS:
        return parent, (*wrapping, ITEM)
    if parent.kind == "type_arguments" and (generic := parent.parent) and generic.kind == "generic_type":
        if generic.children[0].text in _GENERIC_LISTS:
            return generic, (*wrapping, ITEM)
        return (generic, wrapping) if generic.children[0].text in _GENERIC_VIEWS else None
    return None


def _results(function: Node) -> Iterator[Node]:
    for body in function.fields("body"):
        yield body
        for statement in body.descendants("return_statement"):
            if statement.closest(*FUNCTIONS) == function:
                yield from statement.children


def _loaded(value: Node | None) -> list[Step]:
    """If nothing checks the names in the value against the type that it is given."""
    while value and value.kind in TRANSPARENT:
        value = value.children[0]
    if not value:
        return []
    is_outside = value.kind == "member_expression" and value.children[-1].text in _OUTSIDE_DATA
    return [Step(Fate.LOADED, value.span)] if is_outside or callee_of(value) in _LOADERS else []


def declared_types(name: Node, wrapping: Wrapping) -> list[Step] | None:
    if not (declaration := name.parent):
        return None
    if declaration.kind == "interface_declaration":
        bases = [base for each in declaration.children if each.kind == "extends_type_clause" for base in each.children]
        own = declaration.fields("body") if wrapping else []
        return _parts_of_all([*own, *bases], wrapping)
    if declaration.kind == "object_type":  # its opening brace
        return _parts(declaration, wrapping) if wrapping else []
    if wrapping[-1:] == (RESULT,):
        written, wrapping = declaration.field("return_type"), wrapping[:-1]
    else:
        written = declaration.field("value" if declaration.kind == "type_alias_declaration" else "type")
    written = written or declaration.field("constraint")
    return _parts(written, wrapping) if written else None


def _parts(node: Node, wrapping: Wrapping) -> list[Step] | None:
    kind, items = node.kind, node.children
    if kind == "generic_type":
        kind, items = items[0].text, items[-1].children
    if kind in _JOINING or kind in _GENERIC_VIEWS or kind in ("type_annotation", "constraint"):
        return _parts_of_all(items, wrapping)
    if kind in _LISTS or kind in _GENERIC_LISTS:
        return _parts_of_all(items, wrapping[:-1]) if wrapping[-1:] == (ITEM,) else []
    if kind in _BODIES:
        if not wrapping:
            return [Step(Fate.HELD, node.all_children[0].span)]
        members = (each for each in items if target_of(each).text == wrapping[-1])
        return _parts_of_all([written for each in members for written in each.fields("type")], wrapping[:-1])
    if kind == "literal_type" or (kind == "predefined_type" and node.text not in ("any", "unknown", "object")):
        return []
    name = node.field("name") or node
    name = name.field("name") or name
    return [Step(Fate.HELD, name.span, wrapping)] if name.kind == "type_identifier" else None


def _parts_of_all(nodes: list[Node], wrapping: Wrapping) -> list[Step] | None:
    found = [_parts(node, wrapping) for node in nodes]
    return None if None in found else [step for steps in found for step in steps or ()]
