"""Where a class's code uses its object as a whole, and so reaches members without naming them."""

from collections.abc import Iterator

from deskmate.languages.mentions import Clue, word_set
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.definitions import declared_by
from deskmate.languages.python.imports import bound_path, read_imports
from deskmate.languages.python.scopes import class_of_instance
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_TABLES = ("__slots__", "__dict__")
_LISTERS = ("vars", "dir", "asdict", "getmembers")
# These compare or copy objects of one class, which agree on the names whatever those are.
_SYMMETRIC = word_set("__eq__ __ne__ __hash__ __getstate__ __setstate__ __reduce__ __copy__ __deepcopy__ copy clone")
_LISTING_METHODS = word_set("items keys copy")


def listings(source: Parsed, owner: Span, attribute: str) -> Iterator[Clue]:
    """The first place where a class makes data of its attributes' names. If that is as it is declared, and it also
    writes `"size"` for `_size`, that string is likely to be looked for among them."""
    body = declared_by(source, owner, "class_definition")
    tables = _tables_in(source, body) if body else ()
    if body and (table := next(filter(_gives_its_names, tables), None)):
        public = attribute.lstrip("_")
        strings = (each.text for each in body.descendants("string_content"))
        is_written = public != attribute and public in strings and table.closest("function_definition") is None
        yield Clue(table.span, "this reads the names of all its members", certain=is_written)


def handovers(source: Parsed, owner: Span) -> Iterator[tuple[Span, str]]:
    """The imported functions that a class passes its object to, each with the dotted path that is imported."""
    body = declared_by(source, owner, "class_definition")
    imported = {each.binding: bound_path(each) for each in read_imports(source)}
    for call in body.descendants("call") if body else ():
        callee, listed = call.field("function"), call.field("arguments")
        if callee and listed and (path := imported.get(callee.text.partition(".")[0])):
            given = (each.field("value") or each for each in listed.children)
            if any(_is_own_object(source, each, body) for each in given):
                yield callee.span, path


def _is_own_object(source: Parsed, node: Node, owner: Node | None) -> bool:
    assert source.tree
    return class_of_instance(node, source.tree.path_to(node.span)) == owner


def _tables_in(source: Parsed, owner: Node) -> Iterator[Node]:
    """As `self.__dict__`, `vars(self)` and a bare `__slots__` are."""
    for word in sorted(span for name in (*_TABLES, *_LISTERS) for span in occurrences(source.text, name, owner.span)):
        node = source.node_at(word)
        if not node or node.kind != "identifier" or not node.parent:
            continue
        holder = node.parent.field("object") if node.parent.field("attribute") == node else None
        if node.text in _TABLES and (not holder or _is_own_object(source, holder, owner)):
            yield node.parent if holder else node
        elif (call := node.closest("call")) and callee_name(call) == node.text:
            given = call.children[-1].children
            yield from [call] if given and _is_own_object(source, given[0], owner) else ()


def _gives_its_names(table: Node) -> bool:
    """Not if it is assigned, or asked for one name."""
    parent, function = table.parent, table.closest("function_definition")
    if not parent or (function and (name := function.field("name")) and name.text in _SYMMETRIC):
        return False
    if parent.kind == "attribute":
        return parent.children[-1].text in _LISTING_METHODS
    is_target = parent.kind.endswith("assignment") and parent.field("left") == table
    is_indexed = parent.kind == "subscript" and not table.text.endswith("__slots__")  # that one is a sequence
    return not (is_target or is_indexed or parent.kind == "comparison_operator")
