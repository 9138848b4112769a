"""How Python declares functions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from types import MappingProxyType

from deskmate.languages.item_lists import NewItem, read_list
from deskmate.languages.mentions import Role, word_set
from deskmate.languages.python import call_sites, call_variables, handed_calls
from deskmate.languages.python.calls import callee_name, decorator_option
from deskmate.languages.python.conventions import TRANSPARENT_DECORATORS
from deskmate.languages.python.definitions import CONSTRUCTORS
from deskmate.languages.python.getters import PROPERTIES, declares_getter
from deskmate.languages.python.roles import mentions_in
from deskmate.languages.python.scopes import (
    DEFINITIONS,
    decorator_names,
    decorators_of,
    ending_with,
    last_name,
    parameters_of,
)
from deskmate.languages.signatures import (
    CallSite,
    FunctionHead,
    OtherNames,
    Param,
    Passing,
    SignatureSyntax,
    Usage,
    text_of_field,
)
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_CONSTANTS = word_set(
    "none true false integer float string string_start string_content string_end ellipsis"
) | word_set("escape_sequence unary_operator binary_operator tuple parenthesized_expression concatenated_string")
_PASSING = {"position": Passing.POSITION, "keyword": Passing.EITHER, "*": Passing.REST, "**": Passing.KEYWORD_REST}
_OWN_CONSTRUCTOR = ("type({})", "{}.__class__", "{}.__init__")
_RECORD_MAKERS = word_set("dataclass define frozen mutable s attrs")
_PLAIN_DECORATORS = TRANSPARENT_DECORATORS | word_set("deprecated no_type_check")


class PythonSignatures(SignatureSyntax):
    """Stubs too."""

    fallback_getters = "__getattr__|__getattribute__"
    calling_bases = MappingProxyType(
        {"Enum": "its members' values are its arguments", "type": "the language calls it to make a class"}
    )
    recording_bases = MappingProxyType(
        {
            "BaseException": "`args`, a copy and a pickle of it follow the order of its arguments",
            "tuple": "a copy and a pickle of it give its items as arguments",
        }
    )

    def declaration(self, parameters: str) -> tuple[str, Span]:
        return f"def f{parameters}: pass", Span(4, 5)

    def head_at(self, source: Parsed, name: Span) -> FunctionHead | None:
        node = source.node_at(name)
        function = node.parent if node else None
        if not function or function.kind != "function_definition" or function.field("name") != node:
            return None
        return _head(source, function)

    def usage_at(self, source: Parsed, name: Span) -> Usage:
        return call_sites.usage_at(source, name)

    def implied_arguments(self, source: Parsed, name: Span) -> int:
        return call_sites.implied_arguments(source, name)

    def empty_call(self, source: Parsed, name: Span) -> CallSite | None:
        return handed_calls.empty_call(source, name)

    def handed_call(self, source: Parsed, name: Span) -> CallSite | None:
        return handed_calls.handed_call(source, name)

    def adapter(self, variables: Sequence[str], call: str) -> str:
        return f"lambda {', '.join(variables)}: {call}"

    def spell(self, parameter: Param) -> str:
        stars = {Passing.REST: "*", Passing.KEYWORD_REST: "**"}.get(parameter.passing, "")
        text = stars + parameter.name + (f": {parameter.annotation}" if parameter.annotation else "")
        sign = " = " if parameter.annotation else "="
        return text + sign + parameter.default if parameter.default else text

    def items(self, parameters: Sequence[Param], old: Sequence[Param]) -> list[NewItem]:
        origins = {sign: number for number, sign in _separators(old)}
        items = [NewItem(each.origin, each.text) for each in parameters]
        for number, sign in _separators(parameters):
            items.insert(number, NewItem(origins.get(sign), sign))
        return items

    def fault_in(self, parameters: Sequence[Param]) -> str:
        for one, other in pairwise(each for each in parameters if each.is_positional):
            if one.is_optional and not other.is_optional:
                return f"{other.name} has no default, and follows {one.name}, which has one"
        return super().fault_in(parameters)

    def variable_uses(self, source: Parsed, head: FunctionHead, name: str) -> list[Span]:
        if not any(occurrences(source.text, name, Span(head.listed.span.end, head.span.end))):
            return []
        function = source.node_at(head.span)
        body = function.field("body") if function else None
        return [
            each.span
            for each in mentions_in(source, name)
            if body and body.span.holds(each.span.start) and not each.quoted
            if each.role in (Role.VARIABLE, Role.CODE) or (each.binds and each.role in (Role.IMPORT, Role.MODULE))
            if not (each.scope and each.scope.start >= body.start)
        ]

    def free_variables(self, source: Parsed, expression: Span) -> Iterable[str]:
        return call_variables.free_variables(source, expression)

    def binding_at(self, source: Parsed, name: str, offset: int) -> Span | None:
        return call_variables.binding_at(source, name, offset)

    def may_be_predefined(self, source: Parsed, name: str) -> bool:
        return call_variables.may_be_predefined(source, name)

    def aliases_at(self, source: Parsed, name: Span) -> OtherNames | None:
        used = ending_with(source.node_at(name))
        holder = used.parent if used else None
        target = holder.field("left") if holder and holder.kind == "assignment" and not holder.field("type") else None
        if not holder or not target or target.kind != "identifier" or holder.field("right") != used:
            return None
        if not holder.parent or holder.parent.kind == "assignment":
            return None
        mentions = mentions_in(source, target.text)
        own = next(each for each in mentions if each.span == target.span)
        if own.owner:  # any other function becomes a method here, and Python calls a special one itself
            given = next(each for each in mentions_in(source, source.text[slice(*name)]) if each.span == name)
            if given.owner != own.owner or target.text.startswith("__"):
                return None
        same = (each for each in mentions if each.owner == own.owner and (own.owner or each.scope == own.scope))
        is_only = sum(each.binds for each in same) == 1
        return OtherNames((target.span,), is_member=bool(own.owner)) if is_only else None

    def reads_all_arguments(self, source: Parsed, head: FunctionHead) -> bool:
        function = source.node_at(head.span)
        calls = function.descendants("call") if function else ()
        return any(call.text in ("locals()", "vars()") or _evaluates_text(call) for call in calls)

    def getter_pattern(self, names: str) -> str:
        return rf"\bdef +({names})\b|[ \t]({names}) *(?::.+?)?= *[\w.]+[(\[]"

    def is_getter(self, source: Parsed, name: Span) -> bool:
        node = source.node_at(name)
        return bool(node and declares_getter(node))

    def may_be_type(self, source: Parsed, declaration: Span) -> bool:
        node = source.node_at(declaration)
        holder = node.parent if node else None
        if not holder or holder.kind == "class_definition":
            return holder is not None
        annotation = text_of_field(holder, "type").strip("\"'").partition("[")[0].rpartition(".")[2]
        value = holder.field("right")
        return annotation in ("type", "Type") or bool(value and call_sites.is_class_of_instance(value))

    def passes_calls_on(self, source: Parsed, decorator: Span, *, is_called: bool) -> bool:
        node = source.node_at(decorator)
        function = node.parent if node else None
        if not function or function.kind != "function_definition":
            return False
        if not is_called:
            return _forwards_first(source, function)
        inner = (each for each in function.descendants("function_definition") if _returns(function, each))
        made = [each for each in inner if each.parent and each.parent.closest("function_definition") == function]
        return bool(made) and all(_forwards_first(source, each) for each in made)

    def constructors(self, source: Parsed, owner: Span) -> list[FunctionHead]:
        found = (each for each in _methods(source, owner) if text_of_field(each, "name") in CONSTRUCTORS)
        return [head for function in found if (head := _head(source, function))]

    def inner_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        found = []
        for method in _methods(source, owner):
            names = [name.text for name, _ in parameters_of(method)[:1]]
            if "classmethod" in decorator_names(method) or text_of_field(method, "name") == "__init_subclass__":
                spellings = set(names)
            else:
                spellings = {form.format(name) for name in names for form in _OWN_CONSTRUCTOR}
            nodes = method.descendants("identifier", "attribute", "call")
            found += [node.span for node in nodes if node.text in spellings and not node.closest("parameters")]
        return found

    def computed_constructions(self, source: Parsed) -> list[Span]:
        words = (span for word in ("type", "__class__") for span in occurrences(source.text, word))
        holders = (node.parent for span in words if (node := source.node_at(span)))
        classes = (each for each in holders if each and call_sites.is_class_of_instance(each))
        others = (each for each in classes if each.text not in (form.format("self") for form in _OWN_CONSTRUCTOR))
        return [each.span for each in others if each.parent and each.parent.field("function") == each]

    def typed_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        return call_variables.calls_of_class_variable(source, owner)

    def skipping_pattern(self, classes: Collection[str]) -> str:
        return rf"\bsuper\(\s*(?:[\w.]*\.)?(?:{'|'.join(sorted(classes))})\b"

    def skipping_constructions(self, source: Parsed, classes: Collection[str]) -> list[Span]:
        members = (each for each in call_variables.skipping_members(source) if each.children[-1].text in CONSTRUCTORS)
        return [each.children[-1].span for each in members if call_variables.skipped_class(each) in classes]

    def generates_constructor(self, source: Parsed, owner: Span) -> bool:
        name = source.node_at(owner)
        if not name or not name.parent or _RECORD_MAKERS.isdisjoint(decorator_names(name.parent)):
            return False
        option = decorator_option(name.parent, "init")
        return not option or option.text != "False"

    def super_constructions(self, source: Parsed, owner: Span, name: str) -> list[Span]:
        members = (node for method in _methods(source, owner) for node in method.descendants("attribute"))
        return [
            node.children[-1].span
            for node in members
            if node.children[-1].text == name and callee_name(node.children[0]) == "super"
            if not call_variables.skipped_class(node)
        ]


def _head(source: Parsed, function: Node) -> FunctionHead | None:
    name, listed = function.field("name"), function.field("parameters")
    if not name or not listed or listed.has_error:
        return None
    parameters = _parameters(function, listed)
    decorators = decorator_names(function)
    holder = function.parent.closest(*DEFINITIONS) if function.parent else None
    owner = holder.field("name") if holder and holder.kind == "class_definition" else None
    is_bound = bool(owner and "staticmethod" not in decorators)
    receiver = parameters.pop(0) if is_bound and parameters and parameters[0].is_positional else None
    fixed_by = ""
    if PROPERTIES.intersection(decorators):
        fixed_by = "it is a property"
    elif name.text.startswith("__") and name.text.endswith("__") and name.text not in CONSTRUCTORS:
        fixed_by = "the language itself calls it"
    wrappers = [
        (last_name(node.field("function") or node) or node).span
        for node, called in zip(decorators_of(function), decorators, strict=True)
        if called not in _PLAIN_DECORATORS
    ]
    return FunctionHead(
        name.span,
        function.span,
        read_list(source, listed),
        tuple(parameters),
        receiver,
        has_body="overload" not in decorators,
        is_method=is_bound and "classmethod" not in decorators and name.text != "__new__",
        constructs=owner.span if owner and name.text in CONSTRUCTORS else None,
        wrappers=tuple(wrappers),
        fixed_by=fixed_by,
    )


def _parameters(function: Node, listed: Node) -> list[Param]:
    found, names, keywords_only = [], iter(parameters_of(function)), False
    for number, node in enumerate(child for child in listed.children if child.kind != "line_continuation"):
        if node.kind in ("positional_separator", "keyword_separator"):
            keywords_only |= node.kind == "keyword_separator"
            continue
        name, how = next(names, (node, "keyword"))
        passing = Passing.KEYWORD if keywords_only and how == "keyword" else _PASSING[how]
        keywords_only |= passing is Passing.REST
        default = node.field("value")
        is_constant = default is not None and _is_constant(default) and default.kind != "ellipsis"
        texts = node.text, text_of_field(node, "type"), text_of_field(node, "value")
        found.append(Param(name.text, passing, *texts, bool(default), is_constant, (name.text,), origin=number))
    return found


def _separators(parameters: Sequence[Param]) -> Iterator[tuple[int, str]]:
    """Each with its number among the items."""
    kinds = [each.passing for each in parameters]
    if slash := kinds.count(Passing.POSITION):
        yield slash, "/"
    if Passing.KEYWORD in kinds and Passing.REST not in kinds:
        yield kinds.index(Passing.KEYWORD) + bool(slash), "*"


def _is_constant(node: Node) -> bool:
    return all(each.kind in _CONSTANTS for each in node.descendants())


def _evaluates_text(call: Node) -> bool:
    """Among the function's own variables, as it does unless it is given others."""
    return call.children[0].text in ("eval", "exec") and len(call.children[-1].children) == 1


def _methods(source: Parsed, owner: Span) -> list[Node]:
    node = source.node_at(owner)
    found = node.closest("class_definition") if node else None
    functions = found.descendants("function_definition") if found else ()
    return [each for each in functions if each.parent and each.parent.closest(*DEFINITIONS) == found]


def _returns(function: Node, inner: Node) -> bool:
    return inner != function and f"return {text_of_field(inner, 'name')}" in function.text


def _forwards_first(source: Parsed, decorator: Node) -> bool:
    """Whether all that it does with its first parameter is to return it, to copy its name, and to relay calls."""
    head, body = _head(source, decorator), decorator.field("body")
    if not head or not head.parameters or not body:
        return False
    uses = [node for node in body.descendants("identifier") if node.text == head.parameters[0].name]
    return bool(uses) and all(map(_is_relay, uses))


def _is_relay(use: Node) -> bool:
    parent = use.parent
    if not parent or parent.kind in ("attribute", "return_statement"):
        return True
    if parent.kind == "argument_list":
        return bool(parent.parent and callee_name(parent.parent) in ("wraps", "update_wrapper"))
    wrapper, arguments = use.closest("function_definition"), parent.field("arguments")
    if not wrapper or not arguments:
        return False
    own = [(name.text, how) for name, how in parameters_of(wrapper)]
    relayed = [name if name == "self" else how + name for name, how in own]
    rests = {name for name, how in own if name != "self"}
    mentions = sum(node.text in rests for node in wrapper.descendants("identifier"))
    return [node.text for node in arguments.children] == relayed and len(rests) == 2 and mentions == 4
