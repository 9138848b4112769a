"""What an expression may be as the program runs."""

from enum import Enum, auto
from typing import NamedTuple

from deskmate.analysis.places import Place
from deskmate.languages.expressions import Expression


class ValueKind(Enum):
    """What a value is."""

    UNKNOWN = auto()
    DOUBT = auto()  # the others are all that the source shows, and yet another may be slipped in
    LIBRARY = auto()  # in a thorough trace, beside the others: a library gives some of them
    BUILTIN = auto()
    INSTANCE = auto()
    CLASS = auto()
    FUNCTION = auto()
    MODULE = auto()  # with no place, a library's
    IMPORTED = auto()  # something that a library has, and that the server cannot see
    SEALED = auto()  # a library's object that can give no object of the project's
    RECORD = auto()  # or the type that makes one
    COLLECTION = auto()


class Value(NamedTuple):
    """`place` is the name of its class or its function, or else the start of the file that it is or is written in."""

    kind: ValueKind
    place: Place | None = None
    written: Expression | None = None  # of a record or a collection


Values = frozenset[Value]
UNKNOWN, DOUBT = Value(ValueKind.UNKNOWN), Value(ValueKind.DOUBT)
UNTOLD = frozenset([UNKNOWN])


def only(kind: ValueKind, place: Place | None = None, written: Expression | None = None) -> Values:
    return frozenset([Value(kind, place, written)])
