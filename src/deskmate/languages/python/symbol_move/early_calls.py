"""Whether a function may be called while some modules are being loaded."""

from collections.abc import Collection, Iterable

from deskmate.languages.mentions import STRINGS, Mention, Role
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.scopes import is_main_guard
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.syntax.nodes import Node

_INERT = ("TypeVar", "NewType", "cast", "isinstance", "issubclass")
_HOOKS = ("__init_subclass__", "__set_name__", "__class_getitem__")


def may_run_early(names: Iterable[str], modules: Collection[Namespace]) -> bool:
    """`names` are top-level ones. It goes by words, and a class stands for all its methods, so it errs towards yes."""
    reaching = list(dict.fromkeys(names))
    for name in reaching:
        for module in modules:
            for mention in module.mentions(name):
                if mention.role is Role.COMMENT or (mention.quoted and mention.role not in STRINGS):
                    continue
                path = module.path_to(mention.span)
                if _is_something_else(mention, path, module):
                    continue
                if statement := path[-1].closest(*STATEMENTS):
                    found = [i.binding for i in module.imports if i.statement == statement.span and i.name == name]
                elif mention.binds:
                    found = []
                    if not mention.scope and _has_hook(path[1]):
                        return True
                elif any(node.kind == "type" for node in path) or is_main_guard(path[1]):
                    found = []
                elif module.is_in_function(mention.span) or not any(map(_runs, path)):
                    found = module.bound_in(path[1]) or module.words_in([path[1].span])[:1]
                else:
                    return True
                reaching += (each for each in found if each not in reaching and each != "__all__")
    return False


def _is_something_else(mention: Mention, path: list[Node], module: Namespace) -> bool:
    """Whether it cannot stand for a top-level name, of this module or of another."""
    if mention.role is Role.PHRASE:
        return not any(node.kind == "call" and callee_name(node) in ("eval", "exec") for node in path)
    if mention.role is Role.MEMBER and path[-2].kind == "attribute":
        receiver = path[-2].children[0]
        while receiver.kind in ("call", "attribute"):
            receiver = receiver.children[0]
        return receiver.kind == "string" or path[-2].children[0].text == "self"
    if mention.role is Role.VARIABLE and mention.scope:
        return not any(each.binding == path[-1].text and each.deferred for each in module.imports)
    return mention.role is Role.KEYWORD


def _has_hook(statement: Node) -> bool:
    """Whether to name a class as a base, or with a subscript, may run code of the project's."""
    options = (each for each in statement.descendants("keyword_argument") if each.children[0].text == "metaclass")
    return any(hook in statement.text for hook in _HOOKS) or any(not each.text.endswith("ABCMeta") for each in options)


def _runs(node: Node) -> bool:
    return node.kind == "decorator" or (node.kind == "call" and callee_name(node) not in _INERT)
