"""Python's rules for which variable a bare name means. A `path` is the nodes from the root down to a name."""

from collections.abc import Iterable, Sequence

from deskmate.syntax.nodes import Node

Path = Sequence[Node]
DEFINITIONS = ("function_definition", "class_definition")
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_PARAMETER_LISTS = ("parameters", "lambda_parameters")
_SPLATS = ("list_splat_pattern", "dictionary_splat_pattern")
_TARGET_GROUPS = (
    *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "list_splat"),
    *("tuple", "list", "parenthesized_expression", "expression_list"),
)
_ASSIGNMENTS = ("assignment", "augmented_assignment", "for_statement", "for_in_clause")


def parameter_owner(path: Path) -> Node | None:
    """The function or lambda, if the name is one of its parameters."""
    at = len(path) - 2
    if path[at].kind in _SPLATS:
        at -= 1
    if path[at].kind in ("default_parameter", "typed_default_parameter", "typed_parameter"):
        if path[at].start != path[at + 1].start:
            return None
        at -= 1
    return path[at - 1] if path[at].kind in _PARAMETER_LISTS else None


def assigner(path: Path) -> Node | None:
    """The statement or clause that assigns to, or deletes, the last node."""
    at = len(path) - 2
    while path[at].kind in _TARGET_GROUPS:
        at -= 1
    holder = path[at]
    if holder.kind in _ASSIGNMENTS:
        return holder if holder.field("left") == path[at + 1] else None
    return holder if holder.kind in ("as_pattern_target", "delete_statement") else None


def binder(path: Path) -> Node | None:
    """The node at whose end a bare name has been bound. None if it is only read."""
    name, parent = path[-1], path[-2]
    kind = parent.kind
    if kind in DEFINITIONS or kind == "named_expression":
        return parent if parent.field("name") == name else None
    if kind == "aliased_import" or kind == "splat_pattern" or parameter_owner(path) or _generic_owner(path):
        return name
    if kind == "dotted_name":
        captures = path[-3].kind in ("case_pattern", "keyword_pattern", "union_pattern") and parent.span == name.span
        return name if captures or path[-3].kind in ("import_statement", "import_from_statement") else None
    if kind == "as_pattern" and path[-3].kind == "case_pattern":
        return name
    if alias := next((node for node in path[-4:-2] if node.kind == "type_alias_statement"), None):
        left = alias.field("left")
        return name if left and left.start == name.start else None
    holder = assigner(path)
    return holder if not holder or holder.kind.endswith("assignment") else name


def _generic_owner(path: Path) -> Node | None:
    """The function, class or alias, if the name declares one of its type parameters."""
    if path[-2].kind not in ("type", "splat_type"):
        return None
    at = next((at for at in range(len(path) - 3, max(0, len(path) - 6), -1) if path[at].kind == "type_parameter"), 0)
    if not at or path[-1].start > path[at + 1].start + len("**"):
        return None
    if path[at - 1].kind in DEFINITIONS:
        return path[at - 1]
    is_alias = at > 3 and path[at - 3].kind == "type_alias_statement" and path[at - 3].field("left") == path[at - 2]
    return path[at - 3] if is_alias else None


def scopes_around(path: Path) -> list[Node]:
    """The functions, classes and comprehensions in whose bodies the last node is, innermost first."""
    scopes = []
    for at in range(len(path) - 2, 0, -1):
        node = path[at]
        kind = node.kind
        if kind in DEFINITIONS or kind == "lambda":
            if path[at + 1] == node.field("body"):
                scopes.append(node)
        elif kind in _COMPREHENSIONS and not _is_first_iterable(path, at):
            scopes.append(node)
    return scopes


def _is_first_iterable(path: Path, at: int) -> bool:
    clause = path[at + 1]
    if clause.kind != "for_in_clause" or at + 2 >= len(path) or path[at + 2] == clause.field("left"):
        return False
    return clause == next(child for child in path[at].children if child.kind == "for_in_clause")


class Variables:
    """The variables of one name in one file, from the paths of all its bare mentions. None is the module's scope."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._declared: dict[Node | None, str] = {}  # the kind of a `global` or `nonlocal` statement
        self._bound_from: dict[Node | None, int] = {}  # the offset from which it has a value
        self._generics: set[Node] = set()
        for path in paths:
            if path[-2].kind in ("global_statement", "nonlocal_statement"):
                self._declared[next(iter(scopes_around(path)), None)] = path[-2].kind
            elif generic := _generic_owner(path):
                self._generics.add(generic)
            elif holder := binder(path):
                only_annotated = holder.kind == "assignment" and not holder.field("right")
                start = path[0].end if only_annotated else holder.end
                scope = next(iter(self._chain(path)), None)
                self._bound_from[scope] = min(start, self._bound_from.get(scope, start))

    def scope_of(self, path: Path) -> Node | None:
        for depth, scope in enumerate(self._chain(path)):
            if scope.kind == "class_definition" and depth:
                continue
            if (declared := self._declared.get(scope)) == "global_statement":
                return None
            if declared or scope not in self._bound_from:
                continue
            # A class's body reads the outer variable until it has bound its own.
            if scope.kind != "class_definition" or self._bound_from[scope] <= path[-1].start or binder(path):
                return scope
        return next((node for node in reversed(path) if node in self._generics), None) if self._generics else None

    def is_generic(self, scope: Node) -> bool:
        return scope in self._generics and scope not in self._bound_from

    def is_read_early(self, path: Path) -> bool:
        """Whether the module reads it before binding it, and so gets a builtin or what `import *` brought."""
        early = path[-1].start < self._bound_from.get(None, 0) < path[0].end
        in_annotation = any(node.kind in ("type", "string") for node in path)
        return early and not in_annotation and not binder(path) and not scopes_around(path)

    @staticmethod
    def _chain(path: Path) -> list[Node]:
        scopes = scopes_around(path)
        if owner := parameter_owner(path):
            return [owner, *scopes]
        if path[-2].kind == "named_expression" and binder(path):
            return [scope for scope in scopes if scope.kind not in _COMPREHENSIONS]
        return scopes


def qualified(path: Path, name: str) -> tuple[str, ...]:
    around = [node.field("name") for node in path[:-1] if node.kind in DEFINITIONS]
    return (*(node.text for node in around if node and node != path[-1]), name)


def class_of_instance(receiver: Node, path: Path) -> Node | None:
    """The class, if an expression at the end of the path is a method's `self`, `cls`, `super()` or `type(self)`."""
    text = receiver.text.removesuffix(".__class__")
    if text.startswith("type("):
        text = text.removeprefix("type(").removesuffix(")")
    is_super = receiver.kind == "call" and (callee := receiver.field("function")) and callee.text == "super"
    if not is_super and not text.isidentifier():
        return None
    for at in range(len(path) - 2, 1, -1):
        if path[at].kind not in ("function_definition", "lambda"):
            continue
        names = [name.text for name, _ in parameters_of(path[at])]
        holder = next((node for node in reversed(path[:at]) if node.kind in DEFINITIONS), None)
        is_method = holder is not None and holder.kind == "class_definition" and _gets_an_instance(path[: at + 1])
        if is_method and (is_super or names[:1] == [text]) and "staticmethod" not in decorator_names(path[at]):
            return holder
        if text in names:
            return None
    return None


def _gets_an_instance(path: Path) -> bool:
    """For a function in a class's body. A lambda does if it is a member itself, or a part of a `property`."""
    if path[-1].kind != "lambda" or path[-2].kind == "assignment":
        return True
    call = path[-2].closest("call")
    return bool(call and (callee := call.field("function")) and callee.text == "property")


def parameters_of(function: Node) -> list[tuple[Node, str]]:
    """Each name, with how it is given: `position`, `keyword` (or both), `*` or `**`."""
    found: list[tuple[Node, str]] = []
    listed = function.field("parameters")
    for parameter in listed.children if listed else ():
        if parameter.kind == "positional_separator":
            found = [(name, "position") for name, _ in found]
        elif name := next(parameter.descendants("identifier"), None):
            stars = parameter.text[:2].count("*")
            found.append((name, "*" * stars or "keyword"))
    return found


def decorators_of(definition: Node) -> list[Node]:
    """The expression after each `@`."""
    parent = definition.parent
    if not parent or parent.kind != "decorated_definition":
        return []
    return [expression for child in parent.children if child.kind == "decorator" for expression in child.children[:1]]


def decorator_names(definition: Node) -> list[str]:
    called = (node.field("function") if node.kind == "call" else node for node in decorators_of(definition))
    return [name.text if (name := last_name(node)) else "" for node in called]


def last_name(node: Node | None) -> Node | None:
    """`c` of `a.b.c`, and of `c[T]`."""
    while node and node.kind == "subscript":
        node = node.field("value")
    if node and node.kind == "attribute":
        return node.field("attribute")
    return node if node and node.kind == "identifier" else None


def ending_with(name: Node | None) -> Node | None:
    """`a.b.c` for its `c`, and a bare name itself."""
    return name.parent if name and name.parent and name.parent.field("attribute") == name else name


def value_name(node: Node) -> Node | None:
    """`c` of `a.b.c` and of `a.b.c()`, but not of `c[0]`, which is something else."""
    named = node.field("function") if node.kind == "call" else node
    return last_name(named) if named and named.kind != "subscript" else None


def is_main_guard(statement: Node) -> bool:
    condition = statement.field("condition") if statement.kind == "if_statement" else None
    while condition and condition.kind == "boolean_operator" and condition.all_children[1].kind == "and":
        condition = condition.children[0]
    parts = {part.text.strip("\"'") for part in condition.all_children} if condition else set()
    return parts == {"__name__", "==", "__main__"}


def is_type_guard(statement: Node) -> bool:
    condition = statement.field("condition") if statement.kind == "if_statement" else None
    return bool(condition and condition.text.rpartition(".")[2] == "TYPE_CHECKING")
