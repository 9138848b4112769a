"""Calls, and the mappings that carry keywords from one to the next."""

from deskmate.languages.mentions import Call, Flow, Use
from deskmate.languages.python.scopes import Path, decorators_of, last_name, parameters_of
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD

KEYED_METHODS = ("get", "pop", "setdefault")
NAMED_TUPLES = ("namedtuple", "NamedTuple")
_HARMLESS_METHODS = (*KEYED_METHODS, "update")
_TESTS = ("comparison_operator", "if_statement", "not_operator", "assert_statement", "delete_statement")
_COPIERS = ("replace", "_replace", "evolve", "assoc", "create", "filter", "get_or_create", "model_construct")
_MOCK_CHECKS = ("assert_called_with", "assert_called_once_with", "assert_any_call", "assert_awaited_once_with")
_FORWARDERS = {"partial": 0, "raises": 1, "warns": 1, "assertRaises": 1, "assertWarns": 1, "assertRaisesRegex": 2}
_INSPECTORS = ("getattr", "hasattr", "setattr", "delattr", "dir", "vars", "object", "getmembers", "DocTestSuite")
_ONLY_NAMING = ("attribute", "comparison_operator", "decorator", "interpolation")
_TYPE_TESTS = ("isinstance", "issubclass", "super", "cast", "raises", "assertRaises", "assertIsInstance", "assertIs")


def callee_name(call: Node) -> str:
    callee = call.field("function")
    return name.text if callee and callee.kind != "subscript" and (name := last_name(callee)) else ""


def keyword_value(call: Node, keyword: str) -> Node | None:
    listed = call.field("arguments")
    given = (each for each in (listed.children if listed else ()) if each.kind == "keyword_argument")
    return next((each.field("value") for each in given if each.children[0].text == keyword), None)


def decorator_option(definition: Node, keyword: str) -> Node | None:
    """The value that one of its decorators is given for a keyword."""
    return next(filter(None, (keyword_value(each, keyword) for each in decorators_of(definition))), None)


def tuple_fields(call: Node) -> tuple[str, ...]:
    """Of `namedtuple("Pair", "x y")`."""
    listed = call.field("arguments") if callee_name(call) == "namedtuple" else None
    texts = listed.children[1].descendants("string_content") if listed and len(listed.children) > 1 else ()
    return tuple(word for text in texts for word in WORD.findall(text.text))


def call_of(arguments: Node) -> Call | None:
    """From an argument list. A class's keywords go to `__init_subclass__`."""
    call = arguments.parent
    if not call:
        return None
    values = (node.field("value") if node.kind == "keyword_argument" else node for node in arguments.children)
    names = tuple(name.text for value in values if (name := last_name(value)))
    callee = call.field("function")
    if not callee:
        return Call("__init_subclass__", arguments.span, names)
    if (function := forwarded_function(call)) and function.kind in ("identifier", "attribute"):
        callee, names = function, tuple(name for name in names if name != function.text.rpartition(".")[2])
    if name := last_name(callee):
        is_member, text = callee.kind == "attribute", name.text
        return Call(
            text, name.span, names, is_member, is_member and text == "format", text in _COPIERS, text in _MOCK_CHECKS
        )
    inner = callee.field("arguments")  # `partial(f)(key=1)`
    passed = call_of(inner) if inner and callee.kind == "call" else None
    return Call("", callee.span, names + (passed.arguments if passed else ()))


def forwarded_function(call: Node) -> Node | None:
    """The `f` of `partial(f, key=1)` or `assertRaises(Error, f, 1)`, which gets all the arguments after it."""
    position, listed = _FORWARDERS.get(callee_name(call)), call.field("arguments")
    if position is None or not listed:
        return None
    leading = listed.children[: position + 1]
    is_plain = len(leading) > position and not any(
        each.kind == "keyword_argument" or each.text[0] == "*" for each in leading
    )
    return leading[-1] if is_plain else None


def call_by(source: Parsed, callee: Span) -> Node | None:
    """The call of what ends with this name."""
    node = source.node_at(callee)
    call = node.closest("call") if node else None
    function = call.field("function") if call else None
    return call if function and function.end == callee.end else None


def taker(source: Parsed, callee: Span) -> Call | None:
    call = call_by(source, callee)
    holder = call.parent if call else None
    if holder and holder.kind == "keyword_argument":
        holder = holder.parent
    return call_of(holder) if holder and holder.kind == "argument_list" else None


def use_of(path: Path) -> Use:
    """Of the name or attribute at the end of the path."""
    node, parent = path[-1], path[-2]
    if parent.kind == "call" and parent.field("function") == node:
        arguments = parent.field("arguments")
        spread = [child for child in arguments.children if child.kind == "dictionary_splat"] if arguments else []
        if not spread:
            return Use.NONE
        own = {f"**{name.text}" for f in path if f.kind == "function_definition" for name in _rest_of(f)}
        return Use.FORWARD if all(child.text in own for child in spread) else Use.SPREAD
    if parent.kind in _ONLY_NAMING or any(n.kind == "type" for n in path):
        return Use.NONE
    if _is_tested_for(path):
        return Use.NONE
    is_first = parent.kind == "argument_list" and parent.children[0] == node
    return Use.INSPECTED if is_first and callee_name(path[-3]) in _INSPECTORS else Use.VALUE


def _is_tested_for(path: Path) -> bool:
    """As a class is among bases, after `except` and in `isinstance`, be that in a tuple."""
    at = len(path) - 2
    while path[at].kind in ("tuple", "as_pattern"):
        at -= 1
    if path[at].kind != "argument_list":
        return path[at].kind == "except_clause"
    call = path[at - 1]
    return call.kind != "call" or (callee_name(call) in _TYPE_TESTS and forwarded_function(call) != path[-1])


def spreading_calls(source: Parsed) -> list[Call]:
    """The calls that take keywords from a mapping other than their caller's own `**kwargs`."""
    calls, at = [], 0
    while source.tree and (at := source.text.find("**", at + 1)) > 0:
        path = source.tree.path_to(Span(at, at + 2))
        callee = path[-4].field("function") if len(path) > 4 and path[-3].kind == "argument_list" else None
        if callee and use_of([*path[:-3], callee]) is Use.SPREAD and (call := call_of(path[-3])):
            calls.append(call)
    return calls


def rest_flow(function: Node) -> Flow | None:
    """Where a function sends its `**kwargs`."""
    return next((_variable_flow(name, function) for name in _rest_of(function)), None)


def mapping_flow(mapping: Node) -> Flow:
    """Where a dictionary goes: a literal, a call of `dict`, or a variable."""
    if mapping.kind == "identifier":
        return _variable_flow(mapping, mapping.closest("function_definition", "module") or mapping)
    parent = mapping.parent
    target = parent.field("left") if parent and parent.kind == "assignment" else None
    if target and target.kind == "identifier":
        return mapping_flow(target)
    if (parameter := _parameter_given(mapping)) and (test := parameter.closest("function_definition")):
        return _variable_flow(parameter, test, is_traced=True)
    return _step(mapping)


def listed_values(source: Parsed, parameter: Span) -> list[Node | None]:
    node = source.node_at(parameter)
    test = node.closest("function_definition") if node else None
    calls = (each for each in decorators_of(test) if callee_name(each) == "parametrize") if test else ()
    for rows in (listed.children[-1] for call in calls if (listed := call.field("arguments")) and listed.children):
        cells = [(*(row.field("arguments") or row).children, row) for row in rows.children]
        values = [next((cell for cell in row if _parameter_given(cell) == node), None) for row in cells]
        if any(values):
            return values
    return []


def _parameter_given(value: Node) -> Node | None:
    """The test's parameter, for a value that stands in the list of a `parametrize` above it."""
    row, position = value, 0
    holder = value.parent
    if holder and (holder.kind == "tuple" or (holder.kind == "argument_list" and _is_call_of(holder, "param"))):
        row, position = holder if holder.kind == "tuple" else holder.parent or holder, holder.children.index(value)
    rows = row.parent
    listed = rows.parent if rows and rows.kind in ("list", "tuple") else None
    if (
        not listed
        or listed.kind != "argument_list"
        or not _is_call_of(listed, "parametrize")
        or len(listed.children) != 2
    ):
        return None
    names = [name for text in listed.children[0].descendants("string_content") for name in WORD.findall(text.text)]
    decorator = listed.parent.parent if listed.parent else None
    test = decorator.parent.field("definition") if decorator and decorator.parent else None
    is_bare = row == value  # which is how the values of a single name stand
    if not test or (row.kind != "call" and is_bare != (len(names) == 1)):
        return None
    return next((found for found, _ in parameters_of(test) if [found.text] == names[position : position + 1]), None)


def _is_call_of(arguments: Node, name: str) -> bool:
    return bool(arguments.parent and callee_name(arguments.parent) == name)


def _rest_of(function: Node) -> list[Node]:
    return [name for name, given in parameters_of(function) if given == "**"]


def _variable_flow(variable: Node, scope: Node, *, is_traced: bool = False) -> Flow:
    """A parameter may hold anything, unless the mapping in question `is_traced` to it."""
    name = variable.text
    if scope.kind != "function_definition" or not (body := scope.field("body")):
        return Flow()
    steps = [_step(node) for node in body.descendants("identifier") if node.text == name]
    is_given = not is_traced and any(found.text == name and given != "**" for found, given in parameters_of(scope))
    return Flow(tuple(call for step in steps for call in step.calls), is_given or any(s.escapes for s in steps))


def _step(mapping: Node) -> Flow:
    """What one mention does with a mapping."""
    parent = mapping.parent
    if not parent:
        return Flow()
    kind, above = parent.kind, parent.parent
    if kind == "dictionary_splat" and above and above.kind == "argument_list" and (call := call_of(above)):
        return Flow((call,), False)
    if kind == "attribute":
        method = parent.field("attribute")
        return Flow((), bool(method and method != mapping and method.text not in _HARMLESS_METHODS))
    if kind in ("subscript", "assignment", "keyword_argument"):
        return Flow((), parent.start != mapping.start)
    return Flow((), kind not in (*_TESTS, "expression_statement"))
