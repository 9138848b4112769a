"""Where an object goes, one step at a time, in a language that can read its members without their names."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

# What lies between a value and the object, the outermost last: a member's name, or one of these.
Wrapping = tuple[str, ...]
ITEM, RESULT = "[]", "()"


class Fate(Enum):
    """What becomes of an object. Each says what a step's span is."""

    HELD = auto()  # a name that stands for it from here on
    RETURNED = auto()  # the name of the function
    PASSED = auto()  # the last name in what is called
    STORED = auto()  # the same, for a call that reads none of its members if it is a library's
    EXPORTED = auto()  # what makes it the module's value, or a part of that
    ASKED = auto()  # the member that is asked of it
    TESTED = auto()  # a test of its class
    DERIVED = auto()  # the base of its class
    INDEXED = auto()  # a lookup by a computed name
    LISTED = auto()  # what reads the names of all its members
    EMPTIED = auto()  # what reads the values of all its members
    LOADED = auto()  # the data that it is made from
    LOST = auto()  # what is not followed


class Step(NamedTuple):
    """In the file that was asked about."""

    fate: Fate
    span: Span
    wrapping: Wrapping = ()
    position: int = 0  # among the arguments


class ObjectSyntax(ABC):
    """What one language's syntax says about it."""

    computed_import_pattern = ""  # finds at least the files that have `computed_imports`

    @abstractmethod
    def from_member(self, source: Parsed, name: Span) -> list[Step]:
        """For the objects that get a member here. A module is one, and its exports are its members."""

    @abstractmethod
    def from_name(self, source: Parsed, name: Span, wrapping: Wrapping) -> list[Step]:
        """For a mention of what holds the object, or of its type."""

    @abstractmethod
    def parameter(self, source: Parsed, function: Span, position: int) -> Span | None:
        """Its name, given that of a function or a class."""

    def declared_types(self, source: Parsed, name: Span, wrapping: Wrapping) -> list[Step] | None:
        """The types that a variable or a type is declared with, as far as they concern the wrapped object: the name
        of each, or the start of one that has none. None if it may be anything."""
        return None

    # Where modules are objects.

    def from_import(self, source: Parsed, imported: Import, wrapping: Wrapping) -> list[Step]:
        """For an import of the module that has exported it."""
        return []

    def importer_pattern(self, path: str) -> str:
        """Finds at least the files that import this module by its path."""
        return ""

    def computed_imports(self, source: Parsed) -> Iterable[tuple[Span, str]]:
        """Each with the fixed start of what it imports."""
        return ()

    def is_read_by_a_tool(self, path: str, name: str) -> bool:
        """Whether by custom a tool or a framework takes this name from this module."""
        return False
