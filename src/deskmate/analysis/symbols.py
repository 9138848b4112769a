"""The declarations in a file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.syntax.declarations import CALLABLES, DATA, TYPES, Declaration, walk
from deskmate.syntax.parsed import prepare
from deskmate.syntax.signatures import lines_of_declaration, signature_of

__all__ = ["CALLABLES", "DATA", "TYPES", "Outline", "Symbol", "parsed_outlines"]

_SIGILS = "#$"  # of a private member in JavaScript, and of a property in PHP


class Symbol:
    """A declaration in a document. Two for the same declaration are equal."""

    def __init__(self, document: Document, declaration: Declaration) -> None:
        self.document, self.declaration = document, declaration
        self.name, self.kind, self.path = declaration.name, declaration.kind, declaration.path
        self.span, self.local = declaration.span, declaration.is_local
        self.extends, self.is_secondary = declaration.extends, declaration.is_secondary

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self.declaration is other.declaration

    def __hash__(self) -> int:
        return hash(self.declaration)

    @property
    def parent(self) -> "Symbol | None":
        return Symbol(self.document, self.declaration.parent) if self.declaration.parent else None

    @property
    def children(self) -> list["Symbol"]:
        return [Symbol(self.document, child) for child in self.declaration.children]

    @cached_property
    def place(self) -> Place:
        """Its name."""
        return Place(self.document, self.declaration.name_span)

    @property
    def qualified(self) -> str:
        return self.declaration.qualified(self.document.syntax.language.separator)

    @property
    def label(self) -> str:
        """As a target."""
        return f"{self.document.name}#{self.qualified}"

    @cached_property
    def lines(self) -> range:
        """The whole declaration, with its decorators and the comment attached above it."""
        return lines_of_declaration(self.document.syntax, self.document, self.declaration)

    @property
    def signature(self) -> str:
        """The declaration up to its body, on one line."""
        return signature_of(self.document.syntax, self.document.masked, self.declaration)

    def is_overload(self, types: str) -> bool:
        """`types` are as in `(List,int)`. One that has no sibling of its name fits any."""
        return self.declaration.overload in (types, "")


class Outline:
    """A document's symbols, be they from the parser or from a language server."""

    def __init__(self, document: Document, declarations: list[Declaration]) -> None:
        self.document, self._declarations = document, declarations

    @property
    def top(self) -> list[Symbol]:
        return self._symbols(self._declarations)

    def __iter__(self) -> Iterator[Symbol]:
        """In the order of the file."""
        return (Symbol(self.document, declaration) for declaration in walk(self._declarations))

    @property
    def fits(self) -> bool:
        """Whether the names are where a server says, as they may not be if it had another text."""
        return all(symbol.place.text == symbol.name for symbol in self if symbol.name.isidentifier())

    @property
    def doubt(self) -> str:
        """What follows a statement about all its symbols, if the text does not parse."""
        parsed = self.document.syntax
        errors = parsed.errors if parsed.root and parsed.root.has_error else []
        if not errors:
            return ""
        return f"; line {self.document.line_of(errors[0].span.start) + 1} does not parse, so some may be missing"

    def named(self, path: tuple[str, ...]) -> list[Symbol]:
        """The symbols whose qualified name ends like this. `Till` is the class, and `Till.Till` its constructor."""
        bare = path[-1].lstrip(_SIGILS)
        alike = (each for each in walk(self._declarations) if each.path[-1].lstrip(_SIGILS) == bare)
        found = [each for each in alike if each.path[-len(path) : -1] == path[:-1] and not each.extends]
        found = [each for each in found if each.name == path[-1]] or found
        if len(path) == 1:
            found = [each for each in found if each.kind != "Constructor" or each.path[-2:] != path * 2]
        return self._symbols(found)

    def labelled(self, qualified: str) -> list[Symbol]:
        """The symbols whose qualified name is printed just so, whatever signs its parts hold."""
        separator = self.document.syntax.language.separator
        alike = (each for each in walk(self._declarations) if qualified.endswith(each.path[-1] + each.overload))
        found = [each for each in alike if each.qualified(separator) == qualified]
        return self._symbols([each for each in found if not each.extends] or found)

    def containing(self, fragment: str) -> list[Symbol]:
        """The symbols that an outline shows whose name, in lower case, holds a fragment."""
        found = (each for each in walk(self._declarations) if fragment in each.path[-1].lower())
        return self._symbols(each for each in found if not (each.is_local or each.extends or each.kind == "Item"))

    def declared_at(self, offset: int) -> Symbol | None:
        found = (each for each in self._around(offset) if each.name_span.holds(offset) and not each.extends)
        return next(iter(self._symbols(found)), None)

    def enclosing(self, offset: int, kinds: Sequence[str] = ()) -> Symbol | None:
        """The innermost, of any kind or of some."""
        around = [each for each in self._around(offset) if not kinds or each.kind in kinds]
        return Symbol(self.document, around[-1]) if around else None

    def _around(self, offset: int) -> Iterator[Declaration]:
        level = self._declarations
        while level := [each for each in level if each.span.holds(offset) or each.name_span.holds(offset)]:
            yield from level
            level = [child for each in level for child in each.children]

    def _symbols(self, declarations: Iterable[Declaration]) -> list[Symbol]:
        return [Symbol(self.document, declaration) for declaration in declarations]


async def parsed_outlines(documents: Sequence[Document]) -> list[Outline]:
    """Empty for a document whose language has no grammar."""
    await prepare([document.syntax for document in documents], declarations=True)
    return [Outline(document, document.syntax.declarations) for document in documents]
