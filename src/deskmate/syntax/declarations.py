"""What a text declares, as values that can outlive its tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import msgpack

from deskmate.text.positions import Span

CALLABLES = ("Method", "Function", "Constructor")
TYPES = ("Class", "Interface", "Struct", "Enum")
DATA = ("Variable", "Constant", "Field", "Property")
CONTENT = ("Section", "Key", "Item")  # parts of prose and data, which code does not name
_UNPACKER = msgpack.Decoder(
    list[tuple[int | None, tuple[str, ...], str, Span, Span, int | None, bool, bool, bool, Span | None, str]]
)


@dataclass(eq=False, slots=True)
class Declaration:
    """A symbol, section or key."""

    path: tuple[str, ...]  # the parts of its qualified name
    kind: str  # LSP's name for it, such as `Class`, or one of `CONTENT`
    name_span: Span
    span: Span  # with decorators and `export`, but without the comment above
    body_start: int | None = None
    is_local: bool = False  # it can be named, but outlines leave it out: a function's own function, say
    is_secondary: bool = False  # it stands for something that is defined elsewhere, as a prototype does
    extends: bool = False  # it only adds members to a type, as Rust's `impl` does
    statement: Span | None = None  # if it shares one with other declarations, as in `let a, b`
    overload: str = ""  # its parameters' types, as `(int,String)`, if only they tell it from a sibling
    parent: "Declaration | None" = field(default=None, repr=False)
    children: list["Declaration"] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return self.path[-1]

    def qualified(self, separator: str) -> str:
        """As a target names it in its file."""
        return qualified_name(self.path, separator) + self.overload


def walk(declarations: list[Declaration]) -> Iterator[Declaration]:
    """With all that they hold, in the order of the text."""
    pending = declarations[::-1]
    while pending:
        declaration = pending.pop()
        yield declaration
        pending += reversed(declaration.children)


def pack(declarations: list[Declaration]) -> bytes:
    """For storage. Each refers to its parent by number."""
    numbers = {each: number for number, each in enumerate(walk(declarations))}
    return msgpack.encode(
        [
            (
                numbers[each.parent] if each.parent else None,
                *(each.path, each.kind, each.name_span, each.span, each.body_start),
                *(each.is_local, each.is_secondary, each.extends, each.statement, each.overload),
            )
            for each in numbers
        ]
    )


def unpack(packed: bytes) -> list[Declaration]:
    every, top = list[Declaration](), list[Declaration]()
    for row in _UNPACKER.decode(packed):
        parent = None if row[0] is None else every[row[0]]
        every.append(Declaration(*row[1:], parent))
        (parent.children if parent else top).append(every[-1])
    return top


def qualified_name(path: Sequence[str], separator: str) -> str:
    """`Cart.total`, `Install/Linux` or `steps[0].name`."""
    text = path[0]
    for part in path[1:]:
        text += part if separator == "." and part.startswith("[") else separator + part
    return text
