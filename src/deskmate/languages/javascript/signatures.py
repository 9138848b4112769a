"""How JavaScript and TypeScript declare and call functions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from deskmate.languages.imports import Import
from deskmate.languages.item_lists import ItemList, ListItem, indent_at, read_list
from deskmate.languages.javascript.aliases import aliases_at, module_aliases
from deskmate.languages.javascript.imports import read_imports
from deskmate.languages.javascript.roles import callee_of
from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.mentions import word_set
from deskmate.languages.signatures import (
    Argument,
    CallSite,
    Effect,
    EffectKinds,
    FunctionHead,
    Handling,
    OtherNames,
    Param,
    Passing,
    SignatureSyntax,
    Subclass,
    Usage,
    text_of_field,
)
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_LITERAL_FUNCTIONS = word_set("arrow_function function_expression generator_function method_definition")
_EFFECTS = EffectKinds(
    acting=word_set(
        "call_expression new_expression await_expression yield_expression assignment_expression "
        "augmented_assignment_expression update_expression delete"
    ),
    deferred=_LITERAL_FUNCTIONS,
    reading=word_set("identifier shorthand_property_identifier member_expression subscript_expression"),
)
_CONSTANTS = word_set("number string string_fragment escape_sequence true false null undefined unary_expression") | {
    "array",
    "object",
}
_ANY_NAME = r"\w+"
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_WRAPPING = ("parenthesized_expression", "non_null_expression", "instantiation_expression")
_HOLDERS = word_set("variable_declarator public_field_definition field_definition property_signature pair")
_NAMING = word_set(
    "import_specifier export_specifier import_clause export_statement type_query nested_type_identifier "
    "class_declaration nested_identifier expression_statement if_statement unary_expression"
)
_COMPARISONS = ("instanceof", "===", "!==", "==", "!=")
_MATCHERS = ("toBeInstanceOf", "toThrow", "toThrowError", "instanceOf")
_REBINDING = ("assignment_expression", "augmented_assignment_expression", "update_expression", "array_pattern")
_GLOBALS = word_set(
    "Array BigInt Boolean Buffer Date Error Function Infinity Intl JSON Map Math NaN Number Object Promise Reflect "
    "RegExp Set String Symbol URL WeakMap WeakSet __dirname __filename arguments console crypto document exports fetch "
    "globalThis location module navigator parseFloat parseInt performance process require setTimeout window"
)


class JavaScriptSignatures(SignatureSyntax):
    """Functions, methods, their types, and the variables and fields that are given a function."""

    placeholder = "undefined"
    is_lenient = True
    types_functions = True
    variable_kinds = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
    fallback_getters = "Proxy"

    def getter_pattern(self, names: str) -> str:
        return rf"""\bget +({names}) *\(|\bdefineProperty\(.*["']({names})["']|\bnew +({names})[(<]"""

    def is_getter(self, source: Parsed, name: Span) -> bool:
        node = source.node_at(name)
        if not node or not node.parent:
            return False
        is_accessor = any(child.kind == "get" for child in node.parent.all_children)
        return is_accessor or node.kind == "string_fragment" or node.text == self.fallback_getters

    def declaration(self, parameters: str) -> tuple[str, Span]:
        return f"function f{parameters} {{}}", Span(9, 10)

    def head_at(self, source: Parsed, name: Span) -> FunctionHead | None:
        node = source.node_at(name)
        holder = node.parent if node else None
        if not node or not holder or node not in map(holder.field, ("name", "key", "property")):
            return None
        function: Node | None = holder
        if holder.kind in _HOLDERS:
            annotation = holder.field("type")
            function = holder.field("value") or (annotation.children[0] if annotation else None)
        elif holder.kind == "member_expression" and holder.parent and holder.parent.field("left") == holder:
            function = holder.parent.field("right")
        while function and function.kind == "assignment_expression":
            function = function.field("right")
        if function and callee_of(function) == "useCallback":  # it gives the function that it is given
            function = next(iter(function.children[-1].children), None)
        return _head(source, node, function) if function else None

    def usage_at(self, source: Parsed, name: Span) -> Usage:
        node = source.node_at(name)
        if not node or not node.parent or node.kind == "type_identifier":
            return Handling.NAMED
        used = node.parent if node.parent.field("property") == node else node
        while (parent := used.parent) and parent.kind in _WRAPPING:
            used = parent
        if not parent or _only_binds(used):
            return Handling.NAMED
        if used in (parent.field("function"), parent.field("constructor")):
            is_super = text_of_field(used, "object") == "super" or used.kind == "super"
            return _call_site(source, parent, 0, is_super)
        if parent.kind in ("extends_clause", "class_heritage") and (owner := parent.closest(*_CLASSES)):
            own_name = owner.field("name")
            return Subclass(own_name.span if own_name else None, owner.span)
        if parent.kind == "member_expression":
            member, call = text_of_field(parent, "property"), parent.parent
            if member == "call" and call and call.field("function") == parent:
                return _call_site(source, call, 1, False)
            return Handling.VALUE if member in ("call", "apply", "bind", "length") else Handling.NAMED
        return Handling.NAMED if _is_only_named(used, parent) else Handling.VALUE

    def spell(self, parameter: Param) -> str:
        text = f"...{parameter.name}" if parameter.is_rest else parameter.name
        text += "?" if parameter.is_optional and not parameter.default else ""
        text += f": {parameter.annotation}" if parameter.annotation else ""
        return f"{text} = {parameter.default}" if parameter.default else text

    def adopted(self, parameter: Param, head: FunctionHead) -> Param:
        """Only an implementation can have a default, or declare a member."""
        if head.has_body or not (parameter.default or parameter.is_field):
            return parameter
        literal = parameter.default
        kind = "boolean" if literal in ("true", "false") else "string" if literal[:1] in "\"'`" else "any"
        kind = "number" if literal.lstrip("-")[:1].isdigit() else kind
        plain = replace(parameter, default="", annotation=parameter.annotation or kind, is_field=False)
        return replace(plain, text=self.spell(plain))

    def fault_in(self, parameters: Sequence[Param]) -> str:
        optional = ""
        for at, each in enumerate(parameters):
            later = {name for other in parameters[at + 1 :] for name in other.variables}
            if early := sorted(later.intersection(each.default_reads)):
                return f"the default of {each.name} uses {early[0]}, which comes after it"
            if optional and not each.is_optional and not each.is_rest:
                return f"{each.name} is required, and follows {optional}, which is optional"
            optional = each.name if each.is_optional and not each.default else optional
        return super().fault_in(parameters)

    def free_variables(self, source: Parsed, expression: Span) -> Iterable[str]:
        node = source.node_at(expression)
        names = node.descendants("identifier", "shorthand_property_identifier") if node else ()
        return dict.fromkeys(each.text for each in names if scopes.is_global([*[*each.ancestors()][::-1], each]))

    def binding_at(self, source: Parsed, name: str, offset: int) -> Span | None:
        if name not in source.text or not source.tree:
            return None
        if declared := scopes.variable_at(source.tree.path_to(Span(offset, offset + 1)), name):
            return declared.span
        return next((each.binding_span for each in read_imports(source) if each.binding == name), None)

    def may_be_predefined(self, source: Parsed, name: str) -> bool:
        return name in _GLOBALS or source.language.id.startswith("typescript")

    def may_be_placeholder(self, source: Parsed, argument: Span) -> bool:
        """Only where the compiler cannot tell: for a parameter that has no type and no default."""
        node = source.node_at(argument)
        binding = self.binding_at(source, node.text, node.start) if node and node.kind == "identifier" else None
        declared = source.node_at(binding) if binding else None
        holder = declared.parent if declared else None
        if holder and holder.kind in ("required_parameter", "optional_parameter"):
            return not holder.field("value") and text_of_field(holder, "type").lstrip(": ") in ("", "any")
        return bool(holder and holder.kind in ("formal_parameters", "arrow_function"))

    def typed_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        node = source.node_at(owner)
        annotation = node.closest("type_annotation") if node and node.closest("type_query") else None
        variable = annotation.previous if annotation else None
        if variable and not variable.is_named:  # the `?` of one that is optional
            variable = variable.previous
        around = variable.closest(*_CLASSES, "program") if variable else None
        made = (each.field("constructor") for each in around.descendants("new_expression")) if around else ()
        names = (each.field("property") or each for each in made if each)
        return [
            each.span
            for each in names
            if variable and each.text == variable.text
            if each.kind != "identifier" or self.binding_at(source, each.text, each.start) == variable.span
        ]

    def aliases_at(self, source: Parsed, name: Span) -> OtherNames | None:
        return aliases_at(source, name)

    def module_aliases(self, source: Parsed, imported: Import) -> OtherNames | None:
        return module_aliases(source, imported)

    def reads_all_arguments(self, source: Parsed, head: FunctionHead) -> bool:
        return bool(self.variable_uses(source, head, "arguments"))

    def constructors(self, source: Parsed, owner: Span) -> list[FunctionHead]:
        names = (name for member in _members(source, owner) if (name := member.field("name")))
        return [head for name in names if name.text == "constructor" and (head := self.head_at(source, name.span))]

    def inner_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        return [
            node.span
            for member in _members(source, owner)
            for node in member.descendants("this", "member_expression")
            if node.text == "this.constructor" or (node.parent and node.parent.field("constructor") == node)
            if node.text.startswith("this") and node.text.removeprefix("this") in ("", ".constructor")
        ]

    def super_constructions(self, source: Parsed, owner: Span, name: str) -> list[Span]:
        found = ((member, node) for member in _members(source, owner) for node in member.descendants("super"))
        return [
            node.span
            for member, node in found
            if node.parent and node.parent.kind == "call_expression" and node.closest("class_body") == member.parent
        ]


def _head(source: Parsed, name: Node, function: Node) -> FunctionHead | None:
    if listed := function.field("parameters"):
        if listed.has_error:
            return None
        items, nodes = read_list(source, listed), listed.children
    elif lone := function.field("parameter"):
        items, nodes = ItemList(lone.span, indent_at(source.text, lone.start), [ListItem(lone.span, "")]), [lone]
    else:
        return None
    parameters = [_parameter(node, number) for number, node in enumerate(nodes)]
    receiver = parameters.pop(0) if parameters and parameters[0].name == "this" else None
    owner = function.closest(*_CLASSES) if name.text == "constructor" else None
    owner_name = owner.field("name") if owner else None
    is_accessor = any(sign.kind in ("get", "set") for sign in function.all_children)
    return FunctionHead(
        name.span,
        function.span,
        items,
        tuple(parameters),
        receiver,
        has_body=bool(function.field("body")),
        constructs=owner_name.span if owner_name else None,
        wrappers=tuple(decorator.span for decorator in _decorators(function)),
        fixed_by="it is an accessor" if is_accessor else "",
    )


def _decorators(function: Node) -> Iterator[Node]:
    yield from function.fields("decorator")
    node = function.previous
    while node and (node.kind == "decorator" or node.is_comment):
        if not node.is_comment:
            yield node
        node = node.previous


def _parameter(node: Node, number: int) -> Param:
    pattern = node.field("pattern") or node.field("left") or node
    default = node.field("value") or node.field("right")
    is_rest = pattern.kind == "rest_pattern"
    bound = pattern.descendants("identifier", "shorthand_property_identifier_pattern")
    return Param(
        " ".join(pattern.text.removeprefix("...").split()),
        Passing.REST if is_rest else Passing.POSITION,
        node.text,
        text_of_field(node, "type").removeprefix(":").strip(),
        default.text if default else "",
        is_optional=bool(default) or node.kind == "optional_parameter",
        has_constant_default=default is not None and all(each.kind in _CONSTANTS for each in default.descendants()),
        variables=tuple(each.text for each in bound if each.field_name != "right"),
        is_field=any(each.kind in ("accessibility_modifier", "readonly") for each in node.all_children),
        origin=number,
        default_reads=tuple(each.text for each in _EFFECTS.evaluated(default) if each.kind == "identifier")
        if default
        else (),
    )


def _call_site(source: Parsed, call: Node, skipped: int, is_super: bool) -> CallSite | Handling:
    listed = call.field("arguments")
    if not listed:  # `new Till`
        return CallSite(ItemList(Span(call.end, call.end), indent_at(source.text, call.start)), ())
    if listed.kind != "arguments" or listed.has_error:
        return Handling.VALUE
    arguments = tuple(_argument(source, node) for node in listed.children)
    return CallSite(read_list(source, listed), arguments, skipped=skipped, is_super=is_super)


def _argument(source: Parsed, node: Node) -> Argument:
    effect = _EFFECTS.effect_of(node)
    if node.kind == "identifier" and not _is_reassigned(source, node.text):
        effect = Effect.NONE
    passing = Passing.REST if node.kind == "spread_element" else Passing.POSITION
    parts = list(_EFFECTS.evaluated(node)) if effect is Effect.READS else []
    members = tuple(part.children[-1].span for part in parts if part.kind == "member_expression")
    keys = (part.children[-1] for part in parts if part.kind == "subscript_expression")
    implied = (_ANY_NAME,) if any(key.kind != "number" for key in keys) else ()
    return Argument(
        node.span, node.span, passing, effect, members=members, implied=implied, is_placeholder=node.kind == "undefined"
    )


def _is_reassigned(source: Parsed, name: str) -> bool:
    """An import follows its module's variable. One with a capital is taken for a class or a constant."""
    for span in occurrences(source.text, name, None, source.language.word):
        node = source.node_at(span)
        if not node or not node.parent:
            continue
        if node.parent.kind in _REBINDING and node.parent.field("right") != node:
            return True
        if node.parent.kind == "import_specifier" and not name[0].isupper():
            return True
    return False


def _only_binds(used: Node) -> bool:
    """Whether it is either side of `this.total = this.total.bind(this)`."""
    statement = used.closest("assignment_expression", "statement_block") if used.text.startswith("this.") else None
    sides = [text_of_field(statement, side) for side in ("left", "right")] if statement else []
    return sides == [used.text, f"{used.text}.bind(this)"]


def _is_only_named(used: Node, parent: Node) -> bool:
    if parent.kind in _NAMING or text_of_field(parent, "operator") in _COMPARISONS:
        return True
    if text_of_field(parent, "operator") == "&&" or parent.kind == "ternary_expression":
        return parent.start == used.start
    callee = parent.parent.field("function") if parent.kind == "arguments" and parent.parent else None
    return bool(callee and text_of_field(callee, "property") in _MATCHERS)


def _members(source: Parsed, owner: Span) -> list[Node]:
    node = source.node_at(owner)
    found = node.closest(*_CLASSES) if node else None
    body = found.field("body") if found else None
    return body.children if body else []
