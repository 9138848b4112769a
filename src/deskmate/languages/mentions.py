"""What the syntax alone says about the mentions of a name. These values hold no node, so they outlive the tree."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class Role(Enum):
    """A mention's place in the syntax."""

    CODE = auto()  # nothing more is known
    VARIABLE = auto()  # a bare name, whose scope is known
    BARE = auto()  # a bare name, whose scope is not
    IMPORT = auto()  # what an import takes from a module
    MODULE = auto()  # part of a module's name
    MEMBER = auto()  # after a dot, or declared in a type
    KEYWORD = auto()  # names an argument
    KEY = auto()  # of an object literal, which may stand in for any type of its shape
    STRING_KEY = auto()  # of a mapping
    STRING = auto()  # a whole string, or part of one that is a dotted path
    PHRASE = auto()  # a word in a longer string
    SIGN = auto()  # part of the syntax, as the `f` before a string is
    COMMENT = auto()  # or in a docstring


STRINGS = (Role.STRING_KEY, Role.STRING, Role.PHRASE)


class Use(Enum):
    """What is done with a function where it is mentioned."""

    NONE = auto()  # it is declared, imported, or called with all its keywords in sight
    SPREAD = auto()  # it is called with the keywords that a mapping holds
    FORWARD = auto()  # it is called with those that the caller was given
    VALUE = auto()  # it is stored or passed on
    INSPECTED = auto()  # its members are listed, or read or set by name


class Call(NamedTuple):
    """A call, by the last name in what is called."""

    name: str  # empty if that is no name, as in `table[key]()`
    span: Span
    arguments: tuple[str, ...] = ()  # the last name in each argument that has one
    is_member: bool = False
    is_inert: bool = False  # by custom its keywords name no parameter or attribute, as those of `format` do not
    copies: bool = False  # it copies a record, with the fields that its keywords name
    is_mock_check: bool = False  # its keywords are compared with those of some other call


class Flow(NamedTuple):
    """Where the keys of a mapping go."""

    calls: tuple[Call, ...] = ()  # those that take them as keywords
    escapes: bool = True  # whether it is also used in ways that we do not follow


_UNKNOWN_FLOW = Flow()


@dataclass(slots=True)
class Mention:
    """One occurrence of a name in a source file. Do not change one: they are cached."""

    span: Span
    role: Role
    binds: bool = False  # it declares or assigns
    path: tuple[str, ...] = ()  # its qualified name, if it binds
    scope: Span | None = None  # of a variable or an import; None for the module's
    is_parameter: bool = False
    is_export: bool = False  # a key that CommonJS's exports are given here
    bound_by_name: "Kind | None" = None  # it declares a function that any of this kind and name may supply
    is_stored: bool = False  # a member that is given a value here, on whatever object
    owner: Span | None = None  # the name of the type that declares it, or whose instance it is asked of
    receiver: Span | None = None  # the last name in what a member is asked of
    call: Call | None = None  # of a keyword
    flow: Flow = _UNKNOWN_FLOW  # of a string key
    other_keys: tuple[str, ...] = ()  # beside a key, in a literal
    use: Use = Use.NONE
    alias: Span | None = None  # the name that an import gives it
    module: str = ""  # the one that it is taken from, if the syntax says
    placeholder: str = ""  # in an example: the dotted name that it is asked of, if the example never binds that
    value: str = ""  # the name that is assigned to it, as in `short = long_name`
    quoted: bool = False  # it is code inside a string, so no server can be asked about it
    shorthand: bool = False  # both a key and a variable, as in `{ total }`
    unparsed: bool = False  # the code around it does not parse, so a server can only guess too
    looked_up: bool = False  # a string that the code around it may use as a name
    expected: bool = False  # in a string that a test compares with

    @property
    def is_assignment(self) -> bool:
        """Whether a method sets the member here, as in `self.count = 0`."""
        return self.binds and bool(self.receiver)


class Kind(Enum):
    """How a declared name can be reached."""

    LOCAL = auto()  # only in its scope
    PARAMETER = auto()  # also by a keyword
    GLOBAL = auto()  # through its module
    MEMBER = auto()  # through a type or an object
    OTHER = auto()  # in any way


class Clue(NamedTuple):
    """Something that depends on a name without spelling it."""

    span: Span
    reason: str
    certain: bool = True  # enough to stop and ask


@dataclass(frozen=True)
class Definition:
    """What a declaration declares."""

    kind: Kind
    scope: Span | None = None  # of a local or a parameter
    owner: Span | None = None  # the name of a member's type, or of a parameter's function
    is_type: bool = False
    is_callable: bool = False
    is_field: bool = False  # a value that its type declares, so that a key or a keyword may name it
    is_injected: bool = False  # a framework gives it to the parameters of its name
    is_reflected: bool = False  # its scope reads its own variables by name
    clues: tuple[Clue, ...] = ()
    is_abstract: bool = False  # the types that derive from its own have to declare it
    is_unexported: bool = False  # a global that a file which imports its own does not get
    keepers: tuple[Clue, ...] = ()  # what is handed it as it is declared, and so may use it without its name


@dataclass(frozen=True)
class Signature:
    """A function's parameters."""

    name: Span
    span: Span
    parameters: dict[str, Span]
    keywords: frozenset[str]  # those that a call can give by name
    rest: Flow | None = None  # where the keywords go that it has no parameter for
    is_wrapped: bool = False  # a decorator may call it in its own way
    constructs: Span | None = None  # the name of the class, if calling that calls this
    positions: tuple[str, ...] = ()  # the parameters that a call's arguments fill, in order
    required: frozenset[str] = frozenset()  # of those that a call gives
    takes_instance: bool = False  # a call through its class gives one before those


@dataclass(frozen=True)
class TypeShape:
    """A class, an interface or the like."""

    name: Span
    span: Span
    bases: tuple[Span | None, ...]  # the last name of each; None for one that is computed
    members: frozenset[str]
    required: frozenset[str]
    is_structural: bool = False  # whatever has its required members is one
    is_record: bool = False  # something makes keywords or keys of its fields
    takes_any_keyword: bool = False  # it makes attributes of the keywords that it is given
    is_keyed: bool = False  # its fields are read as keys
    constructor: Span | None = None
    ingredients: tuple[Span, ...] = ()  # the names that a computed base is made of: `with_metaclass(Meta, Base)`


class SharedImport(NamedTuple):
    """An import of all the members of a class that have one name."""

    name: Span
    owner: Span
    repetition: str  # what goes between two names, so that each is imported from that class


class ComputedName(NamedTuple):
    """A name that is put together to be looked up, as `"visit_" + kind` is."""

    span: Span
    prefix: str
    suffix: str
    owner: Span | None = None  # the name of the class, if it is looked up on that one's instance

    def fits(self, name: str) -> bool:
        fixed = len(self.prefix) + len(self.suffix)
        return len(name) > fixed and name.startswith(self.prefix) and name.endswith(self.suffix)


def cuts_of(name: str) -> list[tuple[str, str]]:
    """The fixed starts and ends that a program may put a name together from: `visit_` and `_Name`."""
    cuts = [at for at in range(1, len(name) - 1) if name[at] == "_" and name[:at].strip("_")]
    capitals = (at for at in range(2, len(name)) if name[at].isupper())
    humps = [at for at in capitals if any(map(str.islower, (name[:at], name[at - 1], name[at + 1 : at + 2])))]
    return [*((name[: at + 1], name[at:]) for at in cuts), *((name[:at], name[at:]) for at in humps)]


def plain_mention(source: Parsed, span: Span) -> Mention:
    """For any language, by the regions that its grammar marks."""
    region = source.region_at(span.start)
    if region.kind in ("comment", "docstring"):
        return Mention(span, Role.COMMENT)
    if region.kind == "string":
        content = source.text[region.span.start : region.span.end].strip("\"'`")
        return Mention(span, Role.STRING if is_dotted(content) else Role.PHRASE, quoted=True, looked_up=True)
    return Mention(span, Role.KEYWORD if region.kind == "keyword_argument" else Role.CODE)


def is_dotted(text: str) -> bool:
    """Whether this is a name, or a path such as `app.cli.main` or `app.cli:main`."""
    return all(part.replace("$", "_").isidentifier() for part in text.replace(":", ".").lstrip(".").split("."))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
