"""What a name in a Python string stands for, by where the string is."""

import builtins
import re
from functools import lru_cache

from deskmate.languages.mentions import Flow, Mention, Role, is_dotted, word_set
from deskmate.languages.python.calls import KEYED_METHODS, NAMED_TUPLES, callee_name, mapping_flow
from deskmate.languages.python.formats import mapping_for_field, object_for_field
from deskmate.languages.python.scopes import Path, class_of_instance, last_name, parameters_of
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

LOOKUPS = ("getattr", "hasattr", "setattr", "delattr", "object", "__setattr__", "__getattribute__", "spy")
_STORING = ("setattr", "__setattr__", "object", "patch")
_NAMED_BY_FIRST_ARGUMENT = word_set(
    "TypeVar ParamSpec TypeVarTuple NewType TypeAliasType NamedTuple TypedDict namedtuple"
)
_GIVEN_A_MEMBERS_NAME = word_set("__getattr__ __getattribute__ __setattr__ __delattr__")
_MEMBER_LISTS = ("__slots__", "__match_args__")
_GROUPS = ("list", "tuple", "set", "parenthesized_expression", "expression_list", "binary_operator")
_TAKING_NAMES = ("attrgetter", "methodcaller", "patch", "setattr", "delattr", "import_string", "getattr")
# Only to find the few places at which to look in the tree. Each starts with a literal, which is quick to find.
_COMPUTED_LOOKUPS = (
    re.compile(r"""attr\((?<=(?<![.\w])(?:get|has|set|del)attr\()[^,]+,\s*[^\s"']"""),
    *(re.compile(rf"""{mapping}(?:\[|\.get\()[^"']""") for mapping in (r"globals\(\)", "__dict__", r"vars\(\w*\)")),
)
_VARIABLES = ("locals()", "vars()")
_BUILTIN_ERRORS = frozenset(name for name in dir(builtins) if name.endswith("Error"))
_KEYS = 40
_LABELS = ("id", "ids", "reason")  # keywords of pytest's
_MESSAGE_POSITIONS = {
    1: word_set("True False IsNone IsNotNone"),
    2: word_set("Equal NotEqual In NotIn Is IsNot IsInstance NotIsInstance"),
}
_EXPECTING = ("raises", "warns", "fnmatch_lines", "deprecated_call")


def content_of(string: Node) -> Span:
    """Between the quotes."""
    children = string.all_children
    return Span(children[0].end, children[-1].start)


def text_in(string: Node) -> str:
    """Between the quotes, as it is written."""
    start, end = content_of(string)
    return string.text[start - string.start : end - string.start]


def is_docstring(path: Path) -> bool:
    """Of the string at the end of the path."""
    return path[-2].kind == "expression_statement" and path[-2].span == path[-1].span


def string_mention(source: Parsed, span: Span, path: Path) -> Mention:
    """The path ends at the string. A variable still lacks its scope, unless it is a parameter."""
    string, text = path[-1], source.text
    content = content_of(string)
    mention = Mention(span, Role.PHRASE, quoted=True)
    at = len(path) - 2
    while path[at].kind in _GROUPS:
        at -= 1
    if function := _parametrized(text[span.start : span.end], path, at):
        mention.role, mention.scope = Role.VARIABLE, function.span
    elif (mapping := mapping_for_field(text, span, path)) and mapping.text in _VARIABLES:
        return Mention(span, Role.VARIABLE, quoted=True, looked_up=True)
    elif filler := object_behind(mapping) if mapping else object_for_field(text, span, path):
        place_member(mention, filler, path)
        return mention
    elif _is_annotation(path):
        mention.role = Role.MEMBER if text[span.start - 1] == "." else Role.VARIABLE
    elif _is_split(path):
        is_exported = _assigned_name(path, len(path) - 4) == "__all__"
        mention.role = Role.VARIABLE if is_exported else Role.STRING
    elif content == span:
        _place_whole(mention, path, at)
    elif is_dotted(text[content.start : content.end]) and path[-2].kind != "concatenated_string":
        mention.role = Role.STRING
    mention.expected = _is_expected(path)
    mention.is_stored = path[-2].kind == "argument_list" and callee_name(path[-3]) in _STORING
    is_written = mention.role is Role.STRING or (mention.role is Role.STRING_KEY and path[-2].kind == "pair")
    mention.looked_up = is_written and (_is_tested_in_a_hook(path, at) or _may_be_looked_up(source, path, at))
    is_listed = mention.role is Role.STRING and content == span and at < len(path) - 2
    if mention.looked_up and is_listed and _is_in_class_body(path, at):
        mention.role, mention.owner = Role.MEMBER, _name_of(path[at - 3])  # a list of fields, like `__slots__`
    keyword = path[at].children[0].text if path[at].kind == "keyword_argument" else ""
    if mention.role is Role.STRING and path[-2].kind == "argument_list" and callee_name(path[-3]) in _BUILTIN_ERRORS:
        mention.role = Role.PHRASE  # a message
    elif mention.role is Role.STRING and (keyword in _LABELS or _labels_a_mock(keyword, path[at])):
        mention.role, mention.expected = Role.PHRASE, False
    elif keyword == "match" and mention.expected and mention.role is Role.STRING:  # a pattern for a message
        mention.role = Role.PHRASE
    return mention


def _labels_a_mock(keyword: str, argument: Node) -> bool:
    return keyword == "name" and callee_name(argument.closest("call") or argument).endswith("Mock")


def _is_split(path: Path) -> bool:
    """Whether the string is a list of words: `"a b".split()`, or the fields of a `namedtuple`."""
    if path[-2].kind == "argument_list":
        return callee_name(path[-3]) == "namedtuple" and path[-2].children[0] != path[-1]
    return path[-2].kind == "attribute" and path[-3].kind == "call" and path[-2].children[-1].text == "split"


def _is_in_class_body(path: Path, at: int) -> bool:
    return at > 3 and path[at].kind == "assignment" and path[at - 3].kind == "class_definition"


def _place_whole(mention: Mention, path: Path, at: int) -> None:
    """For a string that is just the name. `path[at]` holds it, or the list that it is in."""
    string, parent, holder = path[-1], path[-2], path[at]
    mention.role = Role.STRING
    assigned = _assigned_name(path, at)
    if assigned == "__all__":
        mention.role = Role.VARIABLE
    elif assigned in _MEMBER_LISTS and (owner := holder.closest("class_definition")):
        mention.role, mention.owner = Role.MEMBER, _name_of(owner)
    elif parent.kind == "argument_list" and path[-3].kind == "call":
        _place_argument(mention, path)
    elif parent.kind == "subscript" and (mapping := parent.field("value")) and mapping != string:
        _place_key(mention, mapping, path)
    elif parent.kind == "pair" and parent.field("key") == string:
        is_namespace = path[-4].kind == "argument_list" and callee_name(path[-5]) in ("type", "new_class")
        if not is_namespace:
            mention.role, mention.flow = Role.STRING_KEY, mapping_flow(path[-3])
            keys = (pair.children[0] for pair in path[-3].children[:_KEYS] if pair.kind == "pair")
            mention.other_keys = tuple(key.text.strip("\"'") for key in keys if key.kind == "string")
    elif parent.kind == "comparison_operator" and (sign := string.next) and sign.kind in ("in", "not in"):
        container = parent.children[-1]
        if container.kind in ("identifier", "attribute") and not _is_expected(path):
            _place_key(mention, container, path)
    elif parent.kind == "dict_pattern":
        mention.role = Role.STRING_KEY


def _is_tested_in_a_hook(path: Path, at: int) -> bool:
    """As in `name == "size"`, in a `__setattr__`."""
    is_tested = path[at].kind == "comparison_operator" or any(node.kind == "case_pattern" for node in path)
    function = path[at].closest("function_definition") if is_tested else None
    return bool(function and (name := function.field("name")) and name.text in _GIVEN_A_MEMBERS_NAME)


def _place_argument(mention: Mention, path: Path) -> None:
    string, arguments, call = path[-1], path[-2].children, path[-3]
    name, position = callee_name(call), arguments.index(string)
    callee = call.field("function")
    receiver = callee.field("object") if callee else None
    if name in LOOKUPS and position == 1:
        place_member(mention, arguments[0], path)
    elif name in KEYED_METHODS and position == 0 and receiver:
        _place_key(mention, receiver, path)
    elif name in NAMED_TUPLES and position == 0 and path[-4].kind == "argument_list":
        mention.role = Role.PHRASE  # a label for a base, which nothing can look up
    elif (
        (name in _NAMED_BY_FIRST_ARGUMENT or _makes_a_class(arguments))
        and not position
        and path[-4].kind == "assignment"
    ):
        target = path[-4].field("left")
        if target and target.text == string.text.strip("\"'"):
            mention.role = Role.VARIABLE


def _makes_a_class(arguments: list[Node]) -> bool:
    """As those of `type(name, bases, members)` do."""
    return [each.kind for each in arguments] == ["string", "tuple", "dictionary"]


def _is_a_class_in_the_making(mapping: Node) -> bool:
    """The last parameter of a metaclass's `__new__(cls, name, bases, members)`."""
    function = mapping.closest("function_definition")
    names = [found.text for found, _ in parameters_of(function)] if function else []
    return names[2:4] == ["bases", mapping.text]


def _place_key(mention: Mention, mapping: Node, path: Path) -> None:
    if instance := object_behind(mapping):
        place_member(mention, instance, path)
    elif _is_a_class_in_the_making(mapping):
        mention.role = Role.MEMBER
    elif mapping.kind != "call" or callee_name(mapping) not in ("globals", "locals", "vars"):
        mention.role = Role.STRING_KEY
        mention.flow = mapping_flow(mapping) if mapping.kind == "identifier" else Flow()


def object_behind(mapping: Node) -> Node | None:
    """`x`, of `x.__dict__` and of `vars(x)`."""
    if mapping.kind == "call":
        arguments = mapping.field("arguments")
        return arguments.children[0] if arguments and arguments.children and callee_name(mapping) == "vars" else None
    name = last_name(mapping)
    return mapping.field("object") if name and name.text == "__dict__" else None


def place_member(mention: Mention, receiver: Node, path: Path) -> None:
    name = last_name(receiver) if receiver.kind != "subscript" else None
    mention.role, mention.receiver = Role.MEMBER, name.span if name else None
    if owner := class_of_instance(receiver, path):
        mention.owner = _name_of(owner)


def _name_of(definition: Node) -> Span | None:
    name = definition.field("name")
    return name.span if name else None


def _assigned_name(path: Path, at: int) -> str:
    """`x`, for what is in `x = [...]`, `x += [...]` or `x.extend([...])`."""
    holder, target = path[at], None
    if holder.kind in ("assignment", "augmented_assignment"):
        target = holder.field("left")
    elif holder.kind == "argument_list" and (callee := path[at - 1].field("function")):
        target = callee.field("object")
    return target.text if target else ""


def _parametrized(name: str, path: Path, at: int) -> Node | None:
    """The test, if this string lists its parameters in `parametrize`."""
    if path[at].kind == "keyword_argument":
        keyword = path[at].field("name")
        if not keyword or keyword.text not in ("argnames", "indirect"):
            return None
        at -= 1
    elif path[at].kind != "argument_list" or path[at].children[0] != path[at + 1]:
        return None
    if at < 3 or path[at - 2].kind != "decorator" or callee_name(path[at - 1]) != "parametrize":
        return None
    function = path[at - 3].field("definition")
    return function if function and any(found.text == name for found, _ in parameters_of(function)) else None


def _is_annotation(path: Path) -> bool:
    for at in range(len(path) - 2, 0, -1):
        node = path[at]
        if node.kind in ("generic_type", "subscript"):
            generic = last_name(node.children[0])
            if generic and generic.text in ("Literal", "Annotated"):
                return False
        elif node.kind == "argument_list":
            return callee_name(path[at - 1]) == "cast" and node.children[0] == path[-1]
        elif node.kind == "type" and path[at - 1].kind != "type_parameter":
            if path[at - 1].kind not in ("union_type", "constrained_type"):
                return True
        elif node.kind == "block":
            break
    return False


def _may_be_looked_up(source: Parsed, path: Path, at: int) -> bool:
    """Whether a function that looks up computed names holds the string, or mentions what the string is given to."""
    holder = path[at - 1] if path[at].kind in ("pair", "keyword_argument") else path[at]
    callee = callee_name(holder.parent) if holder.kind == "argument_list" and holder.parent else ""
    if callee in _TAKING_NAMES:
        return True
    if path[-2].kind == "comparison_operator" and path[-3].kind == "assert_statement":
        return False
    if _names_a_parameter(path):
        return False
    while path[at].kind in (*_GROUPS, "pair", "dictionary"):
        at -= 1
    is_setting = at == len(path) - 2 and _is_in_class_body(path, at)  # a class's own value, such as a label
    assigned = "" if is_setting else _assigned_name(path, at).rpartition(".")[2]
    return any(
        (scope.holds(path[-1].start) and (not callee or path[at - 2].kind == "decorator" or callee == "param"))
        or (assigned and any(occurrences(source.text, assigned, scope)))
        or (callee and f"def {callee}(" in source.text[scope.start : scope.end])
        for scope in _looking_up(source)
    )


def _names_a_parameter(path: Path) -> bool:
    """As the string in `@option("depth")` does, above a function that has one of that name."""
    function = path[-5].field("definition") if len(path) > 4 and path[-4].kind == "decorator" else None
    return bool(function and any(found.text == path[-1].text.strip("\"'") for found, _ in parameters_of(function)))


def computed_lookups(text: str) -> list[int]:
    """Where a computed name may be looked up."""
    return [found.start() for pattern in _COMPUTED_LOOKUPS for found in pattern.finditer(text)]


@lru_cache(maxsize=4)
def _looking_up(source: Parsed) -> list[Span]:
    """The functions, with their decorators, and the top-level statements that look up a computed name."""
    scopes = []
    for offset in computed_lookups(source.text):
        path = source.tree.path_to(Span(offset, offset + 1)) if source.tree else []
        at = next((at for at, node in enumerate(path) if node.kind == "function_definition"), 1)
        scopes.append(path[at - 1 if path[at - 1].kind == "decorated_definition" else at].span)
    return scopes


def _is_expected(path: Path) -> bool:
    for at in range(len(path) - 2, 0, -1):
        node = path[at]
        if node.kind == "assert_statement":
            return node.children[0] == path[at + 1]
        if node.kind == "call" and ((name := callee_name(node)).startswith("assert") or name in _EXPECTING):
            return not _is_failure_message(name, path[at + 1 : at + 3])
        if node.kind == "assignment" and (target := node.field("left")):
            return target.text.startswith("expect") or _is_compared(target, node)
        if node.kind == "keyword_argument" and node.children[0].text in _LABELS:
            return False
        if node.kind == "decorator":
            return "parametrize" in node.text.partition("(")[0]
        if node.kind == "block":
            break
    return False


def _is_failure_message(check: str, path: Path) -> bool:
    """For a path that starts at the arguments of one of unittest's checks."""
    position = next((at for at, checks in _MESSAGE_POSITIONS.items() if check.removeprefix("assert") in checks), 0)
    return bool(position) and len(path) == 2 and path[0].children[position:] == path[1:]


def _is_compared(variable: Node, assignment: Node) -> bool:
    """Whether an `assert` in the same function compares something with the variable."""
    function = assignment.closest("function_definition")
    if not function or variable.kind != "identifier" or f"== {variable.text}" not in function.text:
        return False
    return any(node.text.endswith(f"== {variable.text}") for node in function.descendants("assert_statement"))
