"""Expressions, reduced to what decides the class of their value. They hold no node, so they outlive the tree."""

from enum import Enum, auto
from typing import NamedTuple

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class ExpressionKind(Enum):
    """What an expression is, and what its `parts` are."""

    UNKNOWN = auto()
    DOUBT = auto()  # beside the values that the source shows: another may be slipped in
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
    COLLECTION = auto()  # what it gives, in no order; with a `span` it is made there, and more can be added
    ITEM = auto()  # what holds it; `name` is its position, if known; of an object, what its methods `labels` lead to


class Expression(NamedTuple):
    """A local variable stands here as the values that it may have at that point."""

    kind: ExpressionKind
    parts: tuple["Expression", ...] = ()
    name: str = ""
    span: Span | None = None  # of the name, if a language server can be asked about it
    labels: tuple[str, ...] = ()  # for a call, each argument's keyword or ""
    guesses: tuple["Expression", ...] = ()  # some of what it may be, if it cannot be told in full

    def argument(self, position: int | None, keyword: str) -> "Expression | None":
        """Of a call. None if it gives none."""
        arguments = self.parts[1:]
        if keyword in self.labels:
            return arguments[self.labels.index(keyword)]
        if SPREAD in self.labels:
            return UNKNOWN
        return arguments[position] if position is not None and position < self.labels.count("") else None


SPREAD = "*"  # the label of an argument that stands for any number of them
UNKNOWN, DOUBT, BUILTIN, NULL = (
    Expression(ExpressionKind.UNKNOWN),
    Expression(ExpressionKind.DOUBT),
    Expression(ExpressionKind.BUILTIN),
    Expression(ExpressionKind.EITHER),
)


class ValueSyntax:
    """How a language says where values come from. The defaults know nothing."""

    caller = ""  # the method that makes an object callable
    allocator = ""  # the method that may give an object of another class, when its own is called
    own_stubs: tuple[str, ...] = ()  # the files that declare its containers, which give only what they were given
    subclass_hooks = ""  # finds the code by which a program gets at subclasses without naming them
    subclass_initializer = ""  # the method of a base that is given each class which derives from it
    type_variables: tuple[str, ...] = ()  # what makes one
    catch_all = ""  # the method by which a class answers to any name
    scalars: tuple[str, ...] = ()  # the types of its literals
    namespaces: tuple[str, ...] = ()  # the standard classes whose members are just what is stored in them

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

    def annotated(self, source: Parsed, declaration: Span, *, is_called: bool) -> Expression | None:
        """As `assigned` or `returned`, by annotations alone."""
        return None

    def stored_as(self, source: Parsed, value: Span) -> str:
        """The variable or the member to which what ends with this name is assigned, if any."""
        return ""

    def put_into(self, source: Parsed, collection: Span) -> Expression:
        """What a collection is made with, and what is added through the name that it is first given."""
        return UNKNOWN

    def listed(self, source: Parsed, parameter: Span) -> Expression | None:
        """What a test's parameter is given, if its values are listed above the test."""
        return None

    def implied(self, source: Parsed, parameter: Span) -> Expression | None:
        """What the language or a test's runner is taken to pass, as for the other side of a comparison."""
        return None

    def is_sealed_fixture(self, name: str) -> bool:
        """Whether the test runner's own fixture of this name can give no object of the project's."""
        return False

    def replaces_fixture(self, source: Parsed, name: str, *, for_fixtures: bool) -> bool:
        """Whether a test may get something else under a fixture's name. What is listed above a test goes to that test
        alone, and `for_fixtures` that it requests."""
        return False

    def is_narrowed(self, source: Parsed, member: Span) -> bool:
        """Whether the function around a member tests the type of its object, which a trace does not follow."""
        return False

    def is_partly_unknown(self, shown: str) -> bool:
        """For a type as a language server shows it."""
        return False

    def storing_pattern(self, member: str) -> str:
        """Finds at least the files in which a mention of a member `is_stored`."""
        return ""

    def is_own_class(self, callee: str) -> bool:
        """Whether this is how a method speaks of its class."""
        return False

    def own_constructions(self, source: Parsed, owner: Span) -> list[Expression]:
        """The calls by which a class's body makes its own kind without the name. `UNKNOWN` for one out of sight."""
        return [UNKNOWN]
