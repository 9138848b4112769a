"""A source file as pieces of code, each with the names that it uses. These values are stored in the index."""

from enum import IntEnum, IntFlag

from msgspec import Struct, field

DEFAULT_EXPORT = "default"


class Form(IntFlag):
    """The ways in which a unit writes a name."""

    BARE = 1
    MEMBER = 2  # after a dot, or the like
    QUOTED = 4  # in a string that may be looked up or run
    CALLED = 8
    BASE = 16  # in a type's header
    DECORATOR = 32
    ANNOTATION = 64  # as a type, which only a framework would act on


class Sort(IntEnum):
    """What a unit is."""

    MODULE = 0  # all that is in no other unit
    FUNCTION = 1
    TYPE = 2
    DATA = 3
    TEST = 4
    SCRIPT = 5  # code that runs only when the file is the program


class Trigger(IntEnum):
    """What runs a unit, besides the code that names it."""

    NOTHING = 0
    INSTANCE = 1  # the use of its type: an operator, or a hook of the language or of a test runner
    CREATION = 2  # a call of its type, or a type that derives from it
    LOAD = 3  # the loading of its file
    REGISTRY = 4  # whatever a decorator or an attribute handed it to
    REQUEST = 5  # a test with a parameter of its name
    EVERY_TEST = 6  # each test that its file serves


class Unit(Struct, array_like=True):
    """A declaration with all that is local to it, a test, or the rest of a file."""

    path: tuple[str, ...]  # the parts of its qualified name; the title of a test that has no name
    sort: Sort
    start: int
    end: int
    owner: int = 0  # the number of the unit around it
    trigger: Trigger = Trigger.NOTHING
    is_member: bool = False
    is_required: bool = False  # it is a member of an interface
    known_as: str = ""  # a name that a framework gives it in place of its own
    uses: dict[str, int] = field(default_factory=dict)  # each name's `Form`

    @property
    def name(self) -> str:
        """Without a sign such as those of `#count` and `empty?`."""
        return self.path[-1].strip("#?!=") if self.path else ""

    def names(self, form: Form) -> list[str]:
        return [name for name, forms in self.uses.items() if forms & form.value]


class FileUnits(Struct, array_like=True):
    """The first unit is the module's."""

    language: str
    units: list[Unit]
    imported: dict[str, list[str]]  # what the file calls each name that it takes from another, `*` too
    is_whole: bool = True  # false if it could not be parsed

    def every_name(self) -> set[str]:
        """That it declares, uses or imports."""
        return {unit.name for unit in self.units}.union(self.imported, *(unit.uses for unit in self.units))
