"""Which bindings of a function's variable can reach a read of it."""

from deskmate.languages.python.scopes import Path, Variables, binder
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import SyntaxTree
from deskmate.text.words import occurrences

_FUNCTIONS = ("function_definition", "lambda")
_LOOPS = ("for_statement", "while_statement")


def reaching_bindings(tree: SyntaxTree, text: str, read: Path, *, in_module: bool) -> list[Path]:
    """None for a class's variable, nor for the module's unless `in_module`."""
    outer = read[0] if in_module else next((node for node in read if node.kind in _FUNCTIONS), None)
    if not outer:
        return []
    mentions = (tree.path_to(span) for span in occurrences(text, read[-1].text, outer.span))
    paths = [path for path in mentions if path[-1].kind == "identifier"]
    variables = Variables(paths)
    scope = variables.scope_of(read)
    if (scope and scope.kind == "class_definition") or not (scope or in_module):
        return []
    bindings: list[Path] = [path for path in paths if binder(path) and variables.scope_of(path) == scope]
    if any(_running_scope(path) != _running_scope(read) for path in bindings):  # it may run at any time
        return bindings
    earlier = [path for path in bindings if _end_of(path) <= read[-1].start]
    sure = [at for at, path in enumerate(earlier) if _always_precedes(path, read)]
    earlier = earlier[sure[-1] :] if sure else earlier
    # A loop brings its later bindings round again, unless it starts afresh each time.
    loops = [node for node in read if node.kind in _LOOPS and not (sure and node in earlier[0])]
    again = [path for path in bindings if _end_of(path) > read[-1].start and any(loop in path for loop in loops)]
    return earlier + again or (bindings if scope else [])


def _running_scope(path: Path) -> Node | None:
    """The function in which the last node is evaluated, or that it is a parameter of."""
    around = path[:-2] if path[-2].kind == "function_definition" else path
    return next((node for node in reversed(around) if node.kind in _FUNCTIONS), None)


def _end_of(binding: Path) -> int:
    holder = binder(binding)
    return holder.end if holder and holder.kind.endswith(("assignment", "named_expression")) else binding[-1].end


def _always_precedes(binding: Path, read: Path) -> bool:
    """For an assignment whose statement stands in a block around the read."""
    if len(binding) < 4 or binding[-2].kind != "assignment" or not binding[-2].field("right"):
        return False
    return binding[-3].kind == "expression_statement" and binding[-4] in read
