"""What a Python declaration declares, and the shapes of functions and classes."""

import builtins
from collections.abc import Iterator
from dataclasses import replace

from deskmate.languages.mentions import Clue, Definition, Kind, Mention, Role, Signature, TypeShape
from deskmate.languages.python import conventions
from deskmate.languages.python.calls import NAMED_TUPLES, callee_name, rest_flow, tuple_fields
from deskmate.languages.python.scopes import (
    DEFINITIONS,
    decorator_names,
    decorators_of,
    is_main_guard,
    is_type_guard,
    last_name,
    parameter_owner,
    parameters_of,
)
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

CONSTRUCTORS = ("__init__", "__new__")
_REFLECTION = ("locals()", "vars()", "eval(", "exec(")
_KEEPING, _PASSING = ("return_statement", "assignment"), ("argument_list", "keyword_argument", "dictionary_splat")
_FILLING = ("format", "format_map", "eval", "exec")
_MODULE_REFLECTION = ("globals()", "locals()", "vars()", "__dict__", "def __getattr__(name")
_OPEN_ATTRIBUTES = ("setattr(self", "__dict__.update(", "vars(self).update(", "self.__dict__ =")


def definition_of(source: Parsed, mention: Mention) -> Definition:
    assert source.tree
    path = source.tree.path_to(mention.span)
    definition = _definition_at(source, mention, path)
    if definition.is_type or definition.is_callable:
        return replace(definition, keepers=tuple(conventions.keepers_of(path[-2])))
    return definition


def _definition_at(source: Parsed, mention: Mention, path: list[Node]) -> Definition:
    if mention.role not in (Role.VARIABLE, Role.MEMBER) or (mention.role is Role.MEMBER and not mention.owner):
        return Definition(Kind.OTHER)
    declared = path[-2] if path[-2].kind in DEFINITIONS else None
    is_type = declared is not None and declared.kind == "class_definition"
    is_callable = declared is not None and not is_type
    clues = tuple(conventions.clues_for_definition(source, declared)) if declared else ()
    clues += tuple(_made_by_name(source, path))
    is_injected = declared is not None and conventions.is_fixture(declared)
    if mention.role is Role.MEMBER:
        is_field = not declared and mention.scope is not None
        member = Definition(Kind.MEMBER, None, mention.owner, is_type, is_callable, is_field, is_injected, clues=clues)
        return replace(member, is_abstract=declared is not None and "abstractmethod" in decorator_names(declared))
    if not mention.scope:
        is_reflected = any(sign in source.text for sign in _MODULE_REFLECTION)
        clues += tuple(_over_a_builtin(path))
        found = Definition(Kind.GLOBAL, None, None, is_type, is_callable, False, is_injected, is_reflected, clues)
        return replace(found, is_unexported=is_main_guard(path[1]) and path[1].field("consequence") in path)
    body = source.text[mention.scope.start : mention.scope.end]
    is_reflected = any(sign in body for sign in _REFLECTION)
    handed = tuple(_handed_variables(source, mention.scope)) if is_reflected else ()
    function = parameter_owner(path)
    is_called = function and "setter" not in decorator_names(function)  # a property's is given its value by place
    if function and is_called and (signature := _signature(function)) and path[-1].text in signature.keywords:
        clues = (*conventions.clues_for_parameter(function, path[-1].text), *handed)
        return Definition(Kind.PARAMETER, mention.scope, signature.name, is_reflected=is_reflected, clues=clues)
    kind = Kind.OTHER if function and function.kind == "lambda" and _is_stored(function) else Kind.LOCAL
    return Definition(kind, mention.scope, None, is_type, is_callable, is_reflected=is_reflected, clues=clues + handed)


def _handed_variables(source: Parsed, scope: Span) -> Iterator[Clue]:
    """As by `return locals()`. A format or an `eval` has the names in a string, which gets a verdict of its own."""
    function = source.node_at(scope)
    for call in function.descendants("call") if function else ():
        if call.text in ("locals()", "vars()") and call.closest("function_definition") == function and call.parent:
            taker = call.parent.closest("call") if call.parent.kind in _PASSING else None
            if call.parent.kind in _KEEPING or (taker and callee_name(taker) not in _FILLING):
                yield Clue(call.span, "this hands the variables on by their names")


def _made_by_name(source: Parsed, path: list[Node]) -> Iterator[Clue]:
    """For a variable that only type checkers are told of, and for the member that gives it its name and value."""
    if path[-2].kind != "assignment":
        return
    value, owner = path[-2].field("right"), path[-2].closest(*DEFINITIONS)
    if guard := next((node for node in path if is_type_guard(node) and not node.field("alternative")), None):
        is_open = any(sign in source.text for sign in (*_MODULE_REFLECTION, *_OPEN_ATTRIBUTES))
        if value.text.endswith(f".{path[-1].text}") if value else is_open:
            yield Clue(guard.children[0].span, "it is declared for type checkers, and may be made by its name")
    elif owner and "global_enum" in decorator_names(owner):
        yield Clue(decorators_of(owner)[0].span, "this makes a global of each member's name")
    elif owner and _derives_from(owner, "BaseSettings"):
        yield Clue(owner.children[0].span, f"it is read from a variable such as {path[-1].text.upper()}", certain=False)
    elif value and owner and callee_name(value) == "auto" and _derives_from(owner, "StrEnum"):
        yield Clue(value.span, "its value is made from its name")


def _derives_from(definition: Node, base: str) -> bool:
    listed = definition.field("superclasses")
    return any(name.text == base for name in filter(None, map(last_name, listed.children if listed else ())))


def _over_a_builtin(path: list[Node]) -> Iterator[Clue]:
    """For `str = basestring` under a `try` or an `if`."""
    if hasattr(builtins, path[-1].text) and path[1].kind in ("try_statement", "if_statement"):
        yield Clue(path[1].all_children[0].span, "where this binds nothing, the name means Python's own")


def _is_stored(function: Node) -> bool:
    """Such a lambda may be called with keywords."""
    return bool(function.parent and function.parent.kind == "assignment")


def signature_at(source: Parsed, name: Span) -> Signature | None:
    function = declared_by(source, name, "function_definition")
    return _signature(function) if function else None


def _signature(function: Node) -> Signature | None:
    name = function.field("name")
    if not name:
        return None
    parameters, decorators = parameters_of(function), decorator_names(function)
    holder = function.parent.closest(*DEFINITIONS) if function.parent else None
    owner = holder.field("name") if holder and holder.kind == "class_definition" else None
    given = parameters[1:] if owner and "staticmethod" not in decorators else parameters
    listed = function.field("parameters") or function
    star = next((each.start for each in listed.children if each.text.startswith("*")), function.end)
    return Signature(
        name.span,
        function.span,
        {found.text: found.span for found, _ in parameters},
        frozenset(found.text for found, how in given if how == "keyword"),
        rest_flow(function),
        not conventions.TRANSPARENT_DECORATORS.issuperset(decorators),
        owner.span if owner and name.text in (*CONSTRUCTORS, "__call__") else None,
        tuple(found.text for found, _ in given if found.start < star),
        required=frozenset(found.text for found, how in given if "*" not in how and not _has_default(found)),
        takes_instance=len(given) < len(parameters) and "classmethod" not in decorators and name.text != "__new__",
    )


def _has_default(parameter: Node) -> bool:
    return bool(parameter.parent and parameter.parent.kind.endswith("default_parameter"))


def type_at(source: Parsed, name: Span) -> TypeShape | None:
    node = declared_by(source, name, "class_definition")
    body = node.field("body") if node else None
    if not node or not body:
        return None
    listed = node.field("superclasses")
    arguments = listed.children if listed else []
    given = (base.children[0] if callee_name(base) in NAMED_TUPLES else base for base in arguments)
    bases = [last_name(base) for base in given if base.kind != "keyword_argument"]
    names = {base.text for base in bases if base}
    handed = (each for base in arguments if base.kind == "call" for each in base.fields("arguments"))
    members = {member.text: member.span for member in _members(body)}
    has_metaclass = any("meta" in a.text.lower() and "ABCMeta" not in a.text for a in arguments if a.field("value"))
    is_decorated = not conventions.TRANSPARENT_DECORATORS.issuperset(decorator_names(node))
    return TypeShape(
        name,
        node.span,
        tuple(base.span if base else None for base in bases if not base or base.text not in conventions.PLAIN_BASES),
        frozenset(members).union(*map(tuple_fields, arguments)),
        frozenset(member for member in members if member not in (*CONSTRUCTORS, "__slots__")),
        is_structural=bool(names & {"Protocol", "TypedDict"}),
        is_record=has_metaclass or is_decorated,
        takes_any_keyword=any(sign in body.text for sign in _OPEN_ATTRIBUTES) or _sets_computed_names(body),
        is_keyed=any(base.endswith(("TypedDict", "Enum", "Flag")) for base in names),
        constructor=next((members[each] for each in CONSTRUCTORS if each in members), None),
        ingredients=tuple(found.span for each in handed for found in map(last_name, each.children) if found),
    )


def _sets_computed_names(body: Node) -> bool:
    """As `super().__setattr__(key, value)` does in a constructor that takes any keyword."""
    functions = body.descendants("function_definition") if "__setattr__(" in body.text else ()
    calls = (call for function in functions if rest_flow(function) for call in function.descendants("call"))
    lists = (call.children[-1].children for call in calls if callee_name(call) == "__setattr__")
    return any(len(arguments) > 1 and arguments[-2].kind != "string" for arguments in lists)


def _members(block: Node) -> Iterator[Node]:
    """The names that a class's body binds, and the attributes that its constructor sets."""
    for statement in block.children:
        node = statement.field("definition") or statement
        if node.kind in DEFINITIONS and (name := node.field("name")):
            yield name
            if name.text in CONSTRUCTORS:
                targets = (found.children[0] for found in node.descendants("assignment"))
                yield from (target.children[-1] for target in targets if target.text.startswith("self."))
        elif node.kind == "expression_statement":
            yield from (found.children[0] for found in node.children if found.kind == "assignment")
        elif node.kind.endswith(("block", "clause", "if_statement", "try_statement")):
            yield from _members(node)


def declared_by(source: Parsed, name: Span, kind: str) -> Node | None:
    node = source.node_at(name)
    parent = node.parent if node else None
    return parent if parent and parent.kind == kind and parent.field("name") == node else None
