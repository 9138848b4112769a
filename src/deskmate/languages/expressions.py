"""Expressions, reduced to what decides the class of their value. They hold no node, so they outlive the tree."""

from enum import Enum, auto
from typing import NamedTuple

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class ExpressionKind(Enum):
    """What an expression is, and what its `parts` are."""

    UNKNOWN = auto()
    BUILTIN = auto()  # a literal of one of the language's own types
    NAME = auto()  # a bare name that is not a variable of the function around it
    IMPORTED = auto()  # the dotted path that an example, or a call, imports
    DECLARED = auto()  # the parameter, function or class at `span`
    MEMBER = auto()  # the object
    CALL = auto()  # what is called, then the arguments
    INSTANCE = auto()  # the class
    CLASS_OF = auto()  # the object
    EITHER = auto()  # the alternatives; the null value has none
    RECORD = auto()  # the values of a tuple, or of fields that `labels` name; with a `name` they can be set
    RECORD_TYPE = auto()  # it makes a record with these `labels`
    ITEM = auto()  # the record; `name` is the position


class Expression(NamedTuple):
    """A local variable stands here as the values that it may have at that point."""

    kind: ExpressionKind
    parts: tuple["Expression", ...] = ()
    name: str = ""
    span: Span | None = None  # of the name, if a language server can be asked about it
    labels: tuple[str, ...] = ()  # for a call, each argument's keyword or ""

    def argument(self, position: int | None, keyword: str) -> "Expression | None":
        """Of a call. None if it gives none."""
        arguments = self.parts[1:]
        if keyword in self.labels:
            return arguments[self.labels.index(keyword)]
        if SPREAD in self.labels:
            return UNKNOWN
        return arguments[position] if position is not None and position < self.labels.count("") else None


SPREAD = "*"  # the label of an argument that stands for any number of them
UNKNOWN, BUILTIN, NULL = (
    Expression(ExpressionKind.UNKNOWN),
    Expression(ExpressionKind.BUILTIN),
    Expression(ExpressionKind.EITHER),
)


class ValueSyntax:
    """How a language says where values come from. The defaults know nothing."""

    def receiver(self, source: Parsed, member: Span) -> Expression:
        """The object that a member is asked of."""
        return UNKNOWN

    def ending_with(self, source: Parsed, name: Span) -> Expression:
        """A variable or a member, without any call of it."""
        return UNKNOWN

    def call_of(self, source: Parsed, callee: Span) -> Expression | None:
        """If what ends with this name is called."""
        return None

    def assigned(self, source: Parsed, declaration: Span) -> Expression:
        """The value that a variable, a member or a property has. For a parameter, its default."""
        return UNKNOWN

    def returned(self, source: Parsed, function: Span) -> Expression:
        return UNKNOWN

    def listed(self, source: Parsed, parameter: Span) -> Expression | None:
        """What a test's parameter is given, if its values are listed above the test."""
        return None

    def implied(self, source: Parsed, parameter: Span) -> Expression | None:
        """What the language itself is taken to pass, as for the other side of a comparison."""
        return None

    def is_partly_unknown(self, shown: str) -> bool:
        """For a type as a language server shows it."""
        return False

    def outside_stores(self, member: str) -> str:
        """A pattern for the lines that may set a member or a global of this name from other code than its owner's."""
        return ""

    def constructs_itself(self, source: Parsed, owner: Span) -> bool:
        """Whether a class may be called inside its own body without its name."""
        return True
