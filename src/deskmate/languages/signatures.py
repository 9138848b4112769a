"""Parameters and arguments, and what a language has to say for its functions' signatures to be changed."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from types import MappingProxyType
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.item_lists import ItemList, NewItem
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class Passing(IntEnum):
    """How a parameter is given. A list has them in this order."""

    POSITION = auto()
    EITHER = auto()
    REST = auto()
    KEYWORD = auto()
    KEYWORD_REST = auto()


@dataclass(frozen=True)
class Param:
    """One parameter, though it may share an item of the list with others."""

    name: str  # empty if it has none
    passing: Passing
    text: str  # as it would be written by itself
    annotation: str = ""
    default: str = ""
    is_optional: bool = False
    has_constant_default: bool = False  # so it means the same in a call
    variables: tuple[str, ...] = ()  # what it binds
    is_field: bool = False  # it also declares a member
    origin: int | None = None  # the number of its item
    default_reads: tuple[str, ...] = ()  # the variables of a default that is evaluated in each call

    @property
    def is_positional(self) -> bool:
        return self.passing <= Passing.EITHER

    @property
    def is_rest(self) -> bool:
        return self.passing in (Passing.REST, Passing.KEYWORD_REST)

    @property
    def takes_keyword(self) -> bool:
        return self.passing in (Passing.EITHER, Passing.KEYWORD)


@dataclass(frozen=True, eq=False)
class FunctionHead:
    """A function's declaration."""

    name: Span
    span: Span
    listed: ItemList
    parameters: tuple[Param, ...]
    receiver: Param | None = None  # the first in the list, if a call does not give it there, as with `self`
    has_body: bool = True
    is_method: bool = False  # called through its type, it takes the instance first
    constructs: Span | None = None  # the name of its class
    wrappers: tuple[Span, ...] = ()  # the names of decorators that may call it in their own way
    fixed_by: str = ""  # why its parameters cannot change


class Effect(IntEnum):
    """What evaluating an argument involves."""

    NONE = 0  # it has the same value whenever it is evaluated
    READS = 1
    ACTS = 2


class Argument(NamedTuple):
    """`passing` is `POSITION`, `KEYWORD`, or one of the rests for what is spread."""

    span: Span
    value: Span
    passing: Passing
    effect: Effect
    keyword: str = ""
    needs_brackets: bool = False  # to follow a keyword
    members: tuple[Span, ...] = ()  # the names that it reads from objects; it acts if one is a getter
    implied: tuple[str, ...] = ()  # patterns for the names of methods that it may run unnamed, as an operator does
    is_placeholder: bool = False  # it counts as left out


@dataclass(frozen=True)
class CallSite:
    """A call, with an argument for each item of its list."""

    listed: ItemList
    arguments: tuple[Argument, ...]
    receiver: Span | None = None  # the last name in what a method is asked of, if that may be a type
    is_unbound: bool = False  # a method is surely asked of a type
    skipped: int = 0  # how many arguments come before those for the parameters, whatever is called
    is_super: bool = False
    quotes: tuple[str, ...] = ()  # what would end the strings that it is inside
    is_partial: bool = False  # other code gives it more arguments
    is_implied: bool = False  # a builtin makes it, and `listed` is the function that this is handed


class Handling(Enum):
    """What is done with a function or a class, other than to call it."""

    NAMED = auto()  # nothing that could lead to a call: it is imported, compared, or used as a type
    VALUE = auto()
    MOCKED = auto()  # something that takes any arguments is put in its place


class Subclass(NamedTuple):
    """A class that lists another as a base."""

    name: Span | None
    span: Span
    earlier: tuple[Span, ...] = ()  # the last names of the bases before that one
    later: tuple[Span, ...] = ()


class OtherNames(NamedTuple):
    """What a function or a class is called from here on."""

    names: tuple[Span, ...] = ()
    variables: tuple[Span, ...] = ()  # names of which a server lists every use
    value: Span | None = None  # an expression that is still the function
    is_module: bool = False  # it is what importing this file gives
    is_member: bool = False  # it is a method's, in the same class, and is called as that is


Usage = CallSite | Subclass | Handling


class SignatureSyntax(ABC):
    """How one language declares and calls functions."""

    placeholder = ""  # an argument that counts as left out
    is_lenient = False  # a function may declare fewer or more parameters than it is given
    types_functions = False  # a function's parameters are part of its type as a value
    variable_kinds: tuple[str, ...] = ("identifier",)
    # A library's bases that call the constructors below them, and those that keep the arguments; each with the reason.
    calling_bases: Mapping[str, str] = MappingProxyType({})
    recording_bases: Mapping[str, str] = MappingProxyType({})
    fallback_getters = ""  # a pattern for the names of what answers for a member that nothing declares

    @abstractmethod
    def declaration(self, parameters: str) -> tuple[str, Span]:
        """A source that declares a function with this list, and where its name is."""

    @abstractmethod
    def head_at(self, source: Parsed, name: Span) -> FunctionHead | None:
        """If this is the name in a function's declaration."""

    @abstractmethod
    def usage_at(self, source: Parsed, name: Span) -> Usage:
        """Of a name in code."""

    @abstractmethod
    def spell(self, parameter: Param) -> str:
        """The text for a parameter whose annotation or default has changed."""

    def items(self, parameters: Sequence[Param], old: Sequence[Param]) -> list[NewItem]:
        """The items of a list that replaces `old`."""
        return [NewItem(each.origin, each.text, is_final=each.is_rest and self.is_lenient) for each in parameters]

    def adopted(self, parameter: Param, head: FunctionHead) -> Param:
        """A new parameter, as another declaration of the function would write it."""
        return parameter

    def fault_in(self, parameters: Sequence[Param]) -> str:
        """What the language forbids in a list, though its grammar lets it by."""
        names = [name for each in parameters for name in each.variables]
        if twice := next((name for name in names if names.count(name) > 1), ""):
            return f"{twice} is there twice"
        kinds = [each.passing for each in parameters]
        if kinds != sorted(kinds) or any(kinds.count(rest) > 1 for rest in (Passing.REST, Passing.KEYWORD_REST)):
            return "a parameter follows the one that takes all the rest"
        return ""

    def outdates_imports(self, before: Parsed, after: Parsed) -> bool:
        """Whether a file may no longer compile until its language server has put its imports right."""
        return False

    def variable_uses(self, source: Parsed, head: FunctionHead, name: str) -> list[Span]:
        """Where a function mentions a variable, other than to declare it as a parameter."""
        function = source.node_at(head.span)
        nodes = function.descendants(*self.variable_kinds) if function else ()
        own = [head.listed.items[each.origin or 0].span for each in head.parameters if name in each.variables]
        found = (node.span for node in nodes if node.text == name and node.span != head.name)
        return [span for span in found if not any(item.holds(span.start) for item in own)]

    def free_variables(self, source: Parsed, expression: Span) -> Iterable[str]:
        """Those that it takes from the code around it."""
        return ()

    def binding_at(self, source: Parsed, name: str, offset: int) -> Span | None:
        """What in its file declares the variable that a name would mean there."""
        return None

    def may_be_predefined(self, source: Parsed, name: str) -> bool:
        """Whether a file may have a variable that it does not declare. Say so too if a compiler would tell."""
        return True

    def aliases_at(self, source: Parsed, name: Span) -> OtherNames | None:
        """What is given the function that is named here, and nothing else ever. None if it is put to another use."""
        return None

    def module_aliases(self, source: Parsed, imported: Import) -> OtherNames | None:
        """As `aliases_at`, for an import of a module that is a function."""
        return None

    def implied_arguments(self, source: Parsed, name: Span) -> int:
        """If it is handed to a builtin, how many arguments that calls it with, all by position."""
        return 0

    def may_be_placeholder(self, source: Parsed, argument: Span) -> bool:
        """Whether it passes on something that may itself have been left out."""
        return False

    def empty_call(self, source: Parsed, name: Span) -> CallSite | None:
        """What a call would be of a function that is named as a value. None unless that is a plain dotted name."""
        return None

    def handed_call(self, source: Parsed, name: Span) -> CallSite | None:
        """If it is handed to something of the language's own, whose calls of it can be changed from here."""
        return None

    def adapter(self, variables: Sequence[str], call: str) -> str:
        """A function with no name that makes a call. Only for an implied one."""
        raise NotImplementedError

    def reads_all_arguments(self, source: Parsed, head: FunctionHead) -> bool:
        """Whether a function gets at its arguments without their names."""
        return False

    def getter_pattern(self, names: str) -> str:
        """Finds the lines that may declare a getter, given a pattern for its name. Its last group is the name."""
        return f"({names})"

    def is_getter(self, source: Parsed, name: Span) -> bool:
        """Whether what is declared here runs code with no call in sight."""
        return False

    def may_be_type(self, source: Parsed, declaration: Span) -> bool:
        """Whether what is declared here is a type, or a variable that holds one."""
        return False

    def passes_calls_on(self, source: Parsed, decorator: Span, *, is_called: bool) -> bool:
        """Whether the decorator that is declared here hands each call to the function just as it comes."""
        return False

    def constructors(self, source: Parsed, owner: Span) -> list[FunctionHead]:
        """Those that a class declares itself. `owner` is its name, or all of it."""
        return []

    def inner_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        """Where a class's own code makes an instance without naming the class."""
        return []

    def computed_constructions(self, source: Parsed) -> list[Span]:
        """Where code makes an instance of the class of some other object."""
        return []

    def typed_constructions(self, source: Parsed, owner: Span) -> list[Span]:
        """If a class is named here to say that a variable holds that class: where the variable is called."""
        return []

    def skipping_pattern(self, classes: Collection[str]) -> str:
        """Finds the files that may have `skipping_constructions`. Empty if there can be none."""
        return ""

    def skipping_constructions(self, source: Parsed, classes: Collection[str]) -> list[Span]:
        """Where code outside one of these classes calls the constructor that follows that class's own."""
        return []

    def generates_constructor(self, source: Parsed, owner: Span) -> bool:
        """Whether a class gets a constructor of its own without declaring one."""
        return False

    def super_constructions(self, source: Parsed, owner: Span, name: str) -> list[Span]:
        """Where a class's code calls the constructor of its base without naming that."""
        return []


class EffectKinds(NamedTuple):
    """A grammar's kinds of node, by what evaluating them involves."""

    acting: frozenset[str]
    deferred: frozenset[str]  # nothing inside them is run yet
    reading: frozenset[str] = frozenset()

    def effect_of(self, node: Node) -> Effect:
        kinds = {each.kind for each in self.evaluated(node)}
        if kinds & self.acting:
            return Effect.ACTS
        return Effect.READS if kinds & self.reading else Effect.NONE

    def evaluated(self, node: Node) -> Iterator[Node]:
        """An expression and its parts, with their signs."""
        pending = [node]
        while pending:
            node = pending.pop()
            yield node
            if node.kind not in self.deferred:
                pending += node.all_children


def text_of_field(node: Node, name: str) -> str:
    found = node.field(name)
    return found.text if found else ""
