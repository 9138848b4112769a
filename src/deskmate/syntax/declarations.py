"""What a text declares, by the query `outline.scm`. docs/adding-a-language.md lists its captures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import Match, Tree
from deskmate.text.positions import Span

CALLABLES = ("Method", "Function", "Constructor")
TYPES = ("Class", "Interface", "Struct", "Enum")
DATA = ("Variable", "Constant", "Field", "Property")
_KINDS = {
    *CALLABLES,
    *TYPES,
    *DATA,
    *("Module", "Namespace", "EnumMember", "TypeParameter", "Object", "Key", "String", "Event", "Operator"),
}


@dataclass(eq=False, slots=True)
class Declaration:
    """A symbol, section or key. It holds no node, so it can outlive its tree."""

    name: str
    kind: str  # LSP's name for it, such as `Class`
    name_span: Span
    span: Span  # with decorators and `export`, but without the comment above
    header_end: int  # where its body starts, else its end
    scopes: tuple[str, ...] = ()  # written into the declaration, as a Go method's receiver is
    is_secondary: bool = False  # it stands for something that is defined elsewhere, as a prototype does
    extends: bool = False  # it only adds members to a type, as Rust's `impl` does
    statement: Span | None = None  # if it shares one with other declarations, as in `let a, b`
    parent: "Declaration | None" = None
    children: list["Declaration"] = field(default_factory=list)

    @property
    def path(self) -> tuple[str, ...]:
        """The parts of its qualified name."""
        return (*(self.parent.path if self.parent else ()), *self.scopes, self.name)

    @property
    def is_local(self) -> bool:
        """Whether it is inside a function."""
        return bool(self.parent and (self.parent.kind in CALLABLES or self.parent.is_local))


def walk(declarations: list[Declaration]) -> Iterator[Declaration]:
    """With all that they hold, in the order of the text."""
    pending = declarations[::-1]
    while pending:
        declaration = pending.pop()
        yield declaration
        pending += reversed(declaration.children)


def find_declarations(tree: Tree) -> list[Declaration]:
    """Those at the top. Of what functions hold, variables are left out."""
    found = []
    for match in tree.matches("outline"):
        kind = next(capture for capture in match.nodes if capture in _KINDS)
        found.append((match.nodes[kind].span, kind, match))
    found.sort(key=lambda item: (item[0].start, -item[0].end))
    top: list[Declaration] = []
    nodes: dict[Declaration, Node] = {}
    parent = None
    for span, kind, match in found:
        while parent and (span.end > parent.span.end or span == parent.span):
            parent = parent.parent
        if kind in DATA and parent and parent.kind in CALLABLES:
            continue
        declaration = _declaration(kind, span, match, parent)
        (parent.children if parent else top).append(declaration)
        nodes[declaration] = match.nodes[kind]
        parent = declaration
    _widen(tree, nodes)
    return top


def _declaration(kind: str, span: Span, match: Match, parent: Declaration | None) -> Declaration:
    name, body = match.nodes["name"], match.nodes.get("body")
    if kind == "Function" and parent and parent.kind in TYPES:
        kind = "Method"
    return Declaration(name.text, kind, name.span, span, body.start if body else span.end, parent=parent)


def _widen(tree: Tree, nodes: dict[Declaration, Node]) -> None:
    """Give each declaration the wrappers that are its alone."""
    wrappers = {declaration: _wrappers(node, tree.language.wrappers) for declaration, node in nodes.items()}
    users = Counter(wrapper for around in wrappers.values() for wrapper in around)
    for declaration, around in wrappers.items():
        for wrapper in around:
            if users[wrapper] == 1:
                declaration.span = wrapper.span
            else:
                declaration.statement = wrapper.span


def _wrappers(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    found = []
    while (parent := node.parent) and parent.kind in kinds:
        found.append(node := parent)
    return found
