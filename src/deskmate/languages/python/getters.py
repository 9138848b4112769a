"""Code that Python runs with no call in sight: properties, descriptors, and the methods behind operators."""

from types import MappingProxyType

from deskmate.languages.mentions import word_set
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.conventions import TRANSPARENT_DECORATORS
from deskmate.languages.python.scopes import DEFINITIONS, decorator_names
from deskmate.syntax.nodes import Node

PROPERTIES = word_set("property cached_property setter getter deleter")
_PLAIN_VALUES = word_set("field auto dict list set frozenset tuple object compile getLogger")
_TEXT = "format|str|repr"
_TRUTH = "bool|len"
# By a node's kind, which for a sign is its text.
_SPECIAL_METHODS = MappingProxyType(
    {
        "+": "r?add|pos",
        "-": "r?sub|neg",
        "*": "r?mul",
        "/": "r?truediv",
        "//": "r?floordiv",
        "%": f"r?mod|{_TEXT}",
        "**": "r?pow|getitem",
        "@": "r?matmul",
        "<<": "r?lshift",
        ">>": "r?rshift",
        "&": "r?and",
        "|": "r?or",
        "^": "r?xor",
        "~": "invert",
        "comparison_operator": "eq|ne|lt|le|gt|ge",
        "interpolation": _TEXT,
        "not_operator": _TRUTH,
        "boolean_operator": _TRUTH,
        "conditional_expression": _TRUTH,
    }
)


def special_methods(node: Node) -> str:
    """A pattern for those that evaluating this node itself may run, if any."""
    names = _SPECIAL_METHODS.get(node.kind)
    return f"__(?:{names})__" if names else ""


def declares_getter(name: Node) -> bool:
    """A decorator that we do not know may make a descriptor, and so may a call in a class's body."""
    holder = name.parent
    if not holder:
        return False
    scope = holder.parent.closest(*DEFINITIONS) if holder.parent else None
    is_member = bool(scope and scope.kind == "class_definition")
    if holder.kind == "function_definition":
        decorators = set(decorator_names(holder))
        is_special = name.text.startswith("__") and name.text.endswith("__")
        return is_special or (is_member and bool(decorators & PROPERTIES or decorators - TRANSPARENT_DECORATORS))
    value = holder.field("right") if holder.kind == "assignment" and is_member else None
    return bool(value and value.kind == "call" and callee_name(value) not in _PLAIN_VALUES)
