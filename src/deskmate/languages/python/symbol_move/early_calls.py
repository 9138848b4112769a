"""Whether a function may be called while some modules are being loaded."""

from collections.abc import Collection, Iterable

from deskmate.languages.mentions import STRINGS, Role
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.scopes import is_main_guard
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.syntax.nodes import Node

_INERT = ("TypeVar", "NewType", "cast", "isinstance", "issubclass")
_HOOKS = ("__init_subclass__", "__set_name__", "__class_getitem__", "metaclass=")


def may_run_early(names: Iterable[str], modules: Collection[Namespace]) -> bool:
    """`names` are top-level ones. It goes by words, and a class stands for all its methods, so it errs towards yes."""
    reaching = list(dict.fromkeys(names))
    for name in reaching:
        for module in modules:
            for mention in module.mentions(name):
                if mention.role is Role.COMMENT or (mention.quoted and mention.role not in STRINGS):
                    continue
                path = module.path_to(mention.span)
                if statement := path[-1].closest(*STATEMENTS):
                    found = [i.binding for i in module.imports if i.statement == statement.span and i.name == name]
                elif mention.binds:
                    found = []
                    if not mention.scope and any(hook in path[1].text for hook in _HOOKS):
                        return True
                elif any(node.kind == "type" for node in path) or is_main_guard(path[1]):
                    found = []
                elif module.is_in_function(mention.span) or not any(map(_runs, path)):
                    found = module.bound_in(path[1]) or module.words_in([path[1].span])[:1]
                else:
                    return True
                reaching += (each for each in found if each not in reaching and each != "__all__")
    return False


def _runs(node: Node) -> bool:
    return node.kind == "decorator" or (node.kind == "call" and callee_name(node) not in _INERT)
