"""What Python's own collections give and take. An object may only look like one, so all of this is a guess."""

from collections.abc import Iterator

from deskmate.languages.expressions import BUILTIN, UNKNOWN, Expression, ExpressionKind
from deskmate.languages.mentions import word_set
from deskmate.languages.python.scopes import ending_with, last_name
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences

MAKERS = word_set("list set dict deque defaultdict OrderedDict")
ITERATION = ("__iter__", "__next__")
_REGROUPING = MAKERS | word_set("tuple frozenset sorted reversed iter filter chain islice")
_PICKING = word_set("next min max choice")
_TAKING = word_set("get pop popleft setdefault")
_ADDING = word_set("append appendleft add insert setdefault")
_ADDING_ALL = word_set("extend update")


def collection(*items: Expression) -> Expression:
    return Expression(ExpressionKind.COLLECTION, items)


def item_of(holder: Expression, methods: tuple[str, ...] = (), position: str = "") -> Expression:
    return Expression(ExpressionKind.ITEM, (holder,), position, labels=methods)


def result_of(name: str, receiver: Expression | None, arguments: tuple[Expression, ...]) -> tuple[Expression, ...]:
    """Of a call of a function or a method of this name."""
    items = tuple(item_of(each, ITERATION) for each in arguments)
    if receiver and name in _TAKING:
        return (item_of(receiver), *arguments[1:])
    if receiver and name in ("values", "copy"):
        return (collection(item_of(receiver)),)
    if receiver and name == "items":
        return (collection(Expression(ExpressionKind.RECORD, (UNKNOWN, item_of(receiver)))),)
    if name == "enumerate":
        return (collection(Expression(ExpressionKind.RECORD, (BUILTIN, *items[:1]))),)
    if name == "zip":
        return (collection(Expression(ExpressionKind.RECORD, items)),)
    return (collection(*items),) if name in _REGROUPING else items[:1] if name in _PICKING else ()


def additions(source: Parsed, made: Node) -> Iterator[tuple[Node, bool]]:
    """What is added through the names that a new collection is assigned to, each with whether it is many things."""
    assignment = made.parent
    while assignment and assignment.kind == "assignment":
        name, target = last_name(assignment.children[0]), assignment.children[0]
        scope = made.closest("module") if target.kind == "attribute" else made.closest("function_definition", "module")
        for span in occurrences(source.text, name.text, scope.span) if name and scope else ():
            if (mention := ending_with(source.node_at(span))) and mention.kind == target.kind:
                yield from _added_by(mention)
        assignment = assignment.parent


def _added_by(mention: Node) -> Iterator[tuple[Node, bool]]:
    holder = mention.parent
    above = holder.parent if holder else None
    if not holder or not above or holder.children[0] != mention:
        return
    if holder.kind == "augmented_assignment":
        yield holder.children[-1], True
    elif holder.kind == "subscript" and above.kind == "assignment" and above.children[0] == holder:
        yield above.children[-1], False
    elif holder.kind == "attribute" and (listed := above.field("arguments")) and listed.children:
        method = holder.children[-1].text
        if method in _ADDING | _ADDING_ALL:
            yield listed.children[-1], method in _ADDING_ALL
