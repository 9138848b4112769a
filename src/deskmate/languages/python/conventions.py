"""The ways in which Python and its common libraries reach a name without spelling it."""

import re
from collections.abc import Collection, Iterator
from types import MappingProxyType

from deskmate.languages.mentions import Clue, ComputedName, cuts_of, word_set
from deskmate.languages.python.calls import call_by, callee_name
from deskmate.languages.python.frameworks import sought_function
from deskmate.languages.python.scopes import class_of_instance, decorator_names, decorators_of, last_name
from deskmate.languages.python.strings import LOOKUPS, content_of, text_in
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD, occurrences

TRANSPARENT_DECORATORS = word_set(
    "staticmethod classmethod property setter overload override final abstractmethod contextmanager "
    "asynccontextmanager cache lru_cache cached_property total_ordering runtime_checkable"
)
PLAIN_BASES = ("object", "Generic", "Protocol", "ABC")
_LOOKUP_SIGNS = ("getattr(", "hasattr(", "globals", "dir(", "vars(")
_REGISTERING_DECORATORS = word_set("command group route task register filter tag simple_tag hookimpl tool")
_ONLY_DESCRIBING = word_set("dataclass define frozen unique wraps deprecated deleter fixture patch skip skipIf")
# What libraries call on any object that they are given.
_DUCK_METHODS = word_set(
    "read read1 readinto readline readlines readable write writelines writable seek seekable tell flush close "
    "fileno isatty truncate keys items send throw aclose find_spec create_module exec_module dump dumps load loads"
)
# A base class whose name ends so calls the methods whose names start so.
_DISPATCHING_BASES = MappingProxyType(
    {
        "Visitor": ("visit_", "depart_", "leave_"),
        "Transformer": ("visit_", "leave_"),
        "Translator": ("visit_", "depart_"),
        "Cmd": ("do_", "help_", "complete_"),
        "RequestHandler": ("do_",),
        "Handler": ("http_", "https_"),
        "Form": ("clean_", "validate_"),
        "Serializer": ("validate_", "get_"),
        "TestCase": ("test",),
        "Enum": ("_generate_", "_missing_"),
        "Repr": ("repr_",),
    }
)
_OPTION_DECLARERS = ("add_argument", "add_option", "option", "Option")
RECASING = (
    r"\.__(?:qual)?name__\b.*\.(?:lower|upper|casefold)\("
    r"|(?:snake|underscore|kebab|dasherize|lower|camel)\w*\(.*\.__(?:qual)?name__\b"
)
_TAKING = word_set("argument_list subscript")
_PLACEHOLDER = re.compile(r"%s|%\(\w+\)s|\{[^{}]*\}")


def is_private(name: str) -> bool:
    """Inside a class, Python reads `__name` as `_Class__name`."""
    return name.startswith("__") and not name.endswith("__")


def mangled(owner: str, name: str) -> str:
    return f"_{owner.lstrip('_')}{name}"


def mangled_spellings(source: Parsed, span: Span) -> set[str]:
    """For a private member, or a class that has some."""
    node = source.node_at(span) if "__" in source.text else None
    owner = node.closest("class_definition") if node else None
    name = owner.field("name") if owner else None
    if not node or not owner or not name:
        return set()
    words = WORD.findall(owner.text) if name == node else [node.text]
    return {mangled(name.text, word) for word in words if is_private(word)}


def respelled(spelling: str, old: str, new: str) -> str | None:
    """A mangled or recased name, once its class or its member has been renamed."""
    if not old.islower() and spelling in (cases := recased(old)):
        return recased(new)[cases.index(spelling)]
    if is_private(old) and spelling.endswith(old):
        return spelling.removesuffix(old) + new if is_private(new) else new
    member = spelling.removeprefix(mangled(old, ""))
    return mangled(new, member) if is_private(member) else None


def is_fixture(function: Node) -> bool:
    return "fixture" in decorator_names(function)


def _is_run_by_pytest(function: Node) -> bool:
    name = function.field("name")
    is_nested = function.parent and function.parent.closest("function_definition")
    return is_fixture(function) or bool(name and name.text.startswith("test_") and not is_nested)


def requests_fixture(source: Parsed, parameter: Span) -> bool:
    node = source.node_at(parameter)
    function = node.closest("function_definition") if node else None
    if not node or not function or not _is_run_by_pytest(function):
        return False
    around = [function, *(holder for holder in function.ancestors() if holder.kind == "class_definition")]
    decorators = (decorator for holder in around for decorator in decorators_of(holder))
    direct = (decorator for decorator in decorators if "indirect=True" not in decorator.text)
    return not any(any(occurrences(decorator.text, node.text)) for decorator in direct)


def clues_for_parameter(function: Node, name: str) -> Iterator[Clue]:
    decorators = decorators_of(function)
    is_listed = False
    for decorator in decorators:
        arguments = decorator.field("arguments")
        if callee_name(decorator) in ("parametrize", "given"):
            is_listed |= any(occurrences(decorator.text, name)) or callee_name(decorator) == "given"
            continue
        for string in (child for child in arguments.children if child.kind == "string") if arguments else ():
            content = content_of(string)
            spelling = text_in(string)
            words = [found for found in re.finditer(r"\w[\w-]*", spelling) if _as_name(found[0]) == name]
            for word in words if " " not in spelling.replace(" /", "/").replace("/ ", "/") else ():
                span = Span(content.start + word.start(), content.start + word.end())
                yield Clue(span, "the decorator fills the parameter by this name")
    own = function.field("name")
    if own and not is_listed and _is_run_by_pytest(function):
        is_patched = any("patch" in decorator.text.partition("(")[0] for decorator in decorators)
        yield Clue(own.span, "pytest gives it a fixture by the parameter's name", certain=not is_patched)


def declared_options(source: Parsed, option: str) -> Iterator[Span]:
    for found in re.finditer(rf"""(?<=['"]){re.escape(option)}(?=['"/])""", source.text):
        node = source.node_at(Span(*found.span()))
        call = node.closest("call") if node else None
        if call and callee_name(call) in _OPTION_DECLARERS:
            yield Span(found.start() + len("--"), found.end())


def _as_name(option: str) -> str:
    return option.replace("-", "_").lower()


def keepers_of(definition: Node) -> Iterator[Clue]:
    for decorator, called in zip(decorators_of(definition), decorator_names(definition), strict=True):
        if called not in TRANSPARENT_DECORATORS | _ONLY_DESCRIBING and ".mark." not in decorator.text.partition("(")[0]:
            registers = not _REGISTERING_DECORATORS.isdisjoint([called, called.partition("_")[0]])
            yield Clue(decorator.span, "its decorator may have registered it", certain=registers)


def clues_for_definition(source: Parsed, definition: Node) -> Iterator[Clue]:
    name = definition.field("name")
    if not name:
        return
    for decorator, called in zip(decorators_of(definition), decorator_names(definition), strict=True):
        if called in _REGISTERING_DECORATORS:
            yield Clue(decorator.span, "the decorator may register it under its name", certain=False)
    owner = definition.parent.closest("class_definition", "function_definition") if definition.parent else None
    if not owner and (listing := _listing_of_globals(source)):
        yield Clue(listing, "this goes through the names of its module", certain=False)
    if not owner and (reason := sought_function(source, name.text)):
        yield Clue(definition.all_children[0].span, reason, certain=False)
    owner_name = owner.field("name") if owner and owner.kind == "class_definition" else None
    if not owner or not owner_name:
        return
    if name.text in _DUCK_METHODS:
        yield Clue(owner_name.span, f"a library may call {name.text} on any object that it is given", certain=False)
    listed = owner.field("superclasses")
    for base in filter(None, map(last_name, listed.children if listed else ())):
        prefixes = [start for end, starts in _DISPATCHING_BASES.items() if base.text.endswith(end) for start in starts]
        if name.text.startswith(tuple(prefixes)):
            yield Clue(base.span, "this base class calls methods by computed names")


def _listing_of_globals(source: Parsed) -> Span | None:
    """A loop over `globals()`."""
    for word in occurrences(source.text, "globals"):
        call = call_by(source, word)
        loop = call.closest("for_statement", "for_in_clause") if call else None
        if loop and (items := loop.field("right")) and items.span.holds(word.start):
            return word
    return None


def computed_names(source: Parsed, names: Collection[str]) -> Iterator[ComputedName]:
    """The strings that could be made into one of the names, in functions that look names up."""
    text = source.text
    if not any(sign in text for sign in _LOOKUP_SIGNS) or not (shape := computed_name_pattern(names)):
        return
    starts = {found.start() + 1 for found in re.finditer(shape, text)}
    if not starts or not (tree := source.tree):
        return
    for start in sorted(starts):
        path = tree.path_to(Span(start, start + 1))
        at = next((at for at in range(len(path) - 1, 0, -1) if path[at].kind == "string"), 0)
        pattern = _pattern(path[at], path[at - 1]) if at else None
        if not pattern:
            continue
        function = path[at].closest("function_definition", "lambda") or tree.root
        if path[at].closest("return_statement") and not any(sign in function.text for sign in _LOOKUP_SIGNS):
            function = tree.root  # its callers may look it up
        if not any(sign in function.text for sign in _LOOKUP_SIGNS):
            continue
        words = (source.node_at(word) for name in LOOKUPS for word in occurrences(text, name, function.span))
        calls = (word.closest("call") for word in words if word)
        lookups = [call for call in calls if call and callee_name(call) in LOOKUPS]
        receivers = [listed.children[0] for call in lookups if (listed := call.field("arguments")) and listed.children]
        owners = {class_of_instance(receiver, path) for receiver in receivers}
        owner = owners.pop() if len(owners) == 1 else None
        owner_name = owner.field("name") if owner else None
        yield ComputedName(content_of(path[at]), *pattern, owner_name.span if owner_name else None)


def open_lookups(source: Parsed) -> Iterator[ComputedName]:
    """Each `getattr(thing, name)` with no fixed word in the name."""
    for word in (*occurrences(source.text, "getattr"), *occurrences(source.text, "__getattribute__")):
        path = source.tree.path_to(word) if source.tree else []
        call = path[-1].closest("call") if path and path[-1].kind == "identifier" else None
        listed = call.field("arguments") if call and callee_name(call) == path[-1].text else None
        if not listed or len(listed.children) < 2:
            continue
        receiver, name = listed.children[:2]
        function = listed.closest("function_definition")
        givers = function.descendants("assignment", "for_statement", "for_in_clause") if function else ()
        values = [each.field("right") for each in givers if each.children[0].text == name.text]
        owner = class_of_instance(receiver, path)
        written = [value for value in (name, *values) if value]
        is_a_slot = bool(values) and all(value and value.text.endswith(".__slots__") for value in values)
        if not any(map(_has_fixed_word, written)) and not is_a_slot:
            owner_name = owner.field("name") if owner else None
            prefix = "_" if any(_leading_text(value).startswith("_") for value in written) else ""
            yield ComputedName(name.span, prefix, "", owner_name.span if owner_name else None)


def _has_fixed_word(value: Node) -> bool:
    """Underscores alone say nothing of a name, and nor does a key or an argument that goes into finding it."""
    strings = value.descendants("string") if callee_name(value) != "join" else ()
    parts = (each for each in strings if each == value or not each.parent or each.parent.kind not in _TAKING)
    return any(_PLACEHOLDER.sub("", text_in(each)).strip("_") for each in parts)


def _leading_text(value: Node) -> str:
    first = next(value.descendants("string"), None)
    return text_in(first) if first and first.start == value.start else ""


def computed_name_pattern(names: Collection[str]) -> str:
    """How a string that holds a start or an end of a name would read. It spares most files the parser."""
    cuts = [cut for name in names for cut in cuts_of(name)]
    starts, ends = ("|".join(sorted({cut[side] for cut in cuts})) for side in (0, 1))
    return rf"""['"](?:{starts})['"%{{]|['"s}}](?:{ends})['"]""" if starts else ""


def private_lookups(source: Parsed, name: str) -> Iterator[Span]:
    """`getattr(thing, "_" + option)`, for a name with one underscore before it."""
    is_private_name = name[:1] == "_" and name[1:2].isalpha()
    for word in (word for lookup in LOOKUPS for word in occurrences(source.text, lookup)) if is_private_name else ():
        call = call_by(source, word)
        arguments = call.children[-1].children if call else []
        pieces = _PLACEHOLDER.split(_leading_text(arguments[1]) if len(arguments) > 1 else "")
        if pieces[0] == "_" and not any(pieces[1:]):
            yield arguments[1].span


def dispatched_pattern(name: str) -> str:
    """`visit_IfExp`, `visit_ifexp` and `visit_if_exp`, for the class `IfExp`."""
    spellings = "|".join((name, *recased(name)[:2]))
    return rf"def (\w+_)(?:{spellings})\(" if name.lstrip("_")[:1].isupper() else ""


def keyed_lookup_pattern(owner: str) -> str:
    """`Unit[name]`, `getattr(Unit, name)` and `Unit.__members__`."""
    return rf"""\b{owner}\[\s*[^\s"'\]]|\bgetattr\((?:\w+\.)*{owner},\s*[^\s"']|\b{owner}\.__members__"""


def recased(name: str) -> tuple[str, ...]:
    """`ifexp`, `if_exp`, `if-exp`, `IFEXP` and `IF_EXP`, for `IfExp`."""
    snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
    return name.lower(), snake, snake.replace("_", "-"), name.upper(), snake.upper()


def _pattern(string: Node, parent: Node) -> tuple[str, str] | None:
    """The fixed start and end of what a string is made into."""
    content = text_in(string)
    pieces = _PLACEHOLDER.split(content)
    method = callee_name(call) if parent.kind == "argument_list" and (call := parent.parent) else ""
    is_joined = parent.kind == "binary_operator"
    if len(pieces) > 1:
        prefix, suffix = pieces[0], pieces[-1]
    elif method == "startswith" or (is_joined and parent.start == string.start):
        prefix, suffix = content, ""
    elif method == "endswith" or is_joined:
        prefix, suffix = "", content
    elif parent.kind == "assignment" and content.endswith("_"):  # a constant, to be joined elsewhere
        prefix, suffix = content, ""
    else:
        return None
    return (prefix, suffix) if (prefix + suffix).strip("_").isidentifier() else None
