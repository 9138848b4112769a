"""The protocol between a language and the rest of deskmate."""

import os
import re
from collections.abc import Collection, Iterable
from enum import Enum, auto

from deskmate.languages.expressions import ValueSyntax
from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.mentions import (
    Call,
    Clue,
    ComputedName,
    Definition,
    Kind,
    Mention,
    SharedImport,
    Signature,
    TypeShape,
    plain_mention,
)
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.object_flows import ObjectSyntax
from deskmate.languages.signatures import SignatureSyntax
from deskmate.languages.symbol_moves import SymbolMove, SymbolMover
from deskmate.languages.unnamed_uses import with_unnamed_uses
from deskmate.syntax.declarations import CALLABLES, TYPES
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

C_NAME = re.compile(r"(?:r#|[#'])?(?!\d)[\w$]{1,200}")


class Unimported(Enum):
    """Whose names a file can use without importing each."""

    NOTHING = auto()
    FOLDER = auto()
    PROJECT = auto()


class LanguageRules:
    """A language with no class of its own has these defaults, which claim to know nothing."""

    knows_imports = False  # if not, any file may reach any other
    unimported = Unimported.PROJECT
    name_pattern = re.compile(r"(?:r#|[#'@])?(?!\d)[\w$-]{1,200}[?!]?")  # a language server knows the exact rule
    named_by_strings: tuple[Kind, ...] = (Kind.GLOBAL, Kind.MEMBER, Kind.OTHER)  # what a program can look up so
    knows_scopes = False  # `mentions` gives each variable's scope and each member's class; a rename needs no server
    dispatches_by_name = False  # an object answers with the member that it has of a name, whatever its declared type
    implements_by_shape = False  # a type need not name the interfaces that it implements
    has_virtual_methods = False
    has_templates = False  # a use in one is bound anew for each type, and need not be declared by any base
    has_module_objects = True  # a global may be looked up by name, as a member of its module
    has_overloads = False  # a class's methods of one name are unrelated, and may override a base's with no mark
    names_files_after_types = False  # a class is found by its file's name, where the two agree
    renames_by_ledger = False  # a use needs no more than the new name, so its server's own rename is not asked for
    hides_static_overrides = False  # its server ties no static member to the one that it overrides
    resolves_a_union_to_one = False  # for a call on one of several types, its server names the method of only one
    defines_by_value = False  # its server leads from a use past the key or variable that it names, to what that holds
    renames_stop_at_exports = False  # its server keeps the old name alive, as in `export { new as old }`
    is_closed_by_imports = False  # a file can name a member only if its imports lead to that member's file
    dispatching_prefixes: tuple[str, ...] = ()  # libraries call the method with such a start and a type's name
    importing_signs: tuple[str, ...] = ()  # a file that imports by a computed name has one of these
    example_runners: tuple[str, ...] = ()  # a project that runs its docstrings' examples has one of these somewhere
    document_runners: tuple[str, ...] = ()  # and one that runs those in its documents has one of these
    naming_signs: tuple[str, ...] = ()  # a module that makes globals without spelling them has one of these
    listers: tuple[str, ...] = ()  # the functions that list an object's methods
    reflecting_signs: tuple[str, ...] = ()  # code that reads an object's members as keys has one of these
    template_languages: tuple[str, ...] = ()
    template_use = ""  # how a name stands in one of those, as a pattern with `@@` in its place
    empty_statement = ""  # for a block, if one cannot be empty
    values = ValueSyntax()
    builtin_members: frozenset[str] = frozenset()  # of the language's commonest types
    standard_modules: frozenset[str] = frozenset()  # they cannot have a member of the project's
    type_name_sign = ""  # in code that asks a type for its name
    recasing_sign = ""  # in code that changes the case of a text
    recasing_pattern = ""  # finds the lines that do both
    key_recasing_pattern = ""  # finds the lines that change the case of the name of an enumeration's member
    copying_pattern = ""  # finds the code by which one record is filled from another
    global_lookup_pattern = ""  # finds where a module reads one of its own names that is given at run time
    signatures: SignatureSyntax | None = None  # without it, a signature cannot be changed
    objects: ObjectSyntax | None = None  # with it, objects are followed to what reads their members

    def imports(self, source: Parsed) -> list[Import]:
        """In order, at any depth."""
        return []

    def exports(self, source: Parsed) -> Exports:
        return Exports()

    def modules(self, files: FileSet) -> Modules:
        return Modules(files)

    def separators(self, source: Parsed, gone: Collection[Span]) -> list[TextEdit]:
        """What keeps the statements around some declarations apart, once those are removed."""
        return []

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        """The files that move with a file, such as its stub, and where to."""
        return {}

    def package_markers(self, files: FileSet, old: str, new: str) -> list[str]:
        """The empty files that the new folders of a move need."""
        return []

    def reference_finder(self, move: Move) -> ReferenceFinder | None:
        """None leaves the move to a language server."""
        return None

    def symbol_mover(self, move: SymbolMove) -> SymbolMover | None:
        """None if its symbols cannot be moved."""
        return None

    def stored_patterns(self, files: FileSet, path: str, names: Collection[str]) -> list[str]:
        """Binary data that names a module, and one of `names` in it, matches all of these."""
        return []

    # The mentions of a name.

    def mentions(self, source: Parsed, name: str) -> list[Mention]:
        """One for each occurrence of the whole word. The source may be a guest's."""
        return [self.mention(source, span) for span in occurrences(source.text, name, None, source.language.word)]

    def is_guest(self, name: str, text: str, *, runs_documents: bool) -> bool:
        """Whether a file of another kind, by its path from the root, holds code of this language that is run."""
        return False

    def mention(self, source: Parsed, span: Span) -> Mention:
        return plain_mention(source, span)

    def definition(self, source: Parsed, mention: Mention) -> Definition:
        """What the outline does not list is taken for a local, if it is in a function. The caller checks that."""
        around = source.enclosing(mention.span.start)
        if around and around.name_span.holds(mention.span.start):
            is_type, is_callable = around.kind in TYPES, around.kind in CALLABLES
            if len(around.path) == 1:
                found = Definition(Kind.GLOBAL, is_type=is_type, is_callable=is_callable)
                return with_unnamed_uses(found, source, around)
            owner = around.parent.name_span if around.parent and around.parent.kind in TYPES else None
            is_field, is_abstract = (
                not (is_type or is_callable),
                bool(around.parent and around.parent.kind == "Interface"),
            )
            found = Definition(Kind.MEMBER, None, owner, is_type, is_callable, is_field, is_abstract=is_abstract)
            return with_unnamed_uses(found, source, around)
        if around and around.kind in CALLABLES and not source.text.endswith((".", "->"), 0, mention.span.start):
            return Definition(Kind.LOCAL, around.span)
        return Definition(Kind.OTHER)

    def signature_at(self, source: Parsed, name: Span) -> Signature | None:
        return None

    def type_at(self, source: Parsed, name: Span) -> TypeShape | None:
        return None

    def taker(self, source: Parsed, callee: Span) -> Call | None:
        """The call to which the result of this one is given."""
        return None

    def starred_modules(self, source: Parsed) -> list[str]:
        """Those that it imports `*` from. The source may be a guest's."""
        return [each.module for each in self.imports(source) if each.name == "*" and not each.binding]

    def option_for(self, parameter: str) -> str:
        """The option of a command line that a library would make this keyword of."""
        return ""

    def declared_options(self, source: Parsed, option: str) -> list[Span]:
        """Where a program declares it. The spans leave out the dashes in front."""
        return []

    def fixtures_file(self, source: Parsed, parameter: Span) -> str:
        """If a test's runner fills the parameter: the name of the files that share fixtures with their folder."""
        return ""

    def module_of_receiver(self, source: Parsed, mention: Mention) -> str:
        """The module that a member is asked of, if an import says so."""
        return ""

    def package_asked(self, source: Parsed, name: Span) -> str | None:
        """Where a file shares its names with its folder: the import that a name is asked of, or an empty text for
        the file's own package. None for a member or a local."""
        return None

    def package_of(self, path: str, source: Parsed) -> tuple[str, ...]:
        """The same for the files that share their names."""
        return (path,)

    def is_exported(self, name: str) -> bool:
        """False if the spelling alone hides it from other packages."""
        return True

    def spreading_calls(self, source: Parsed) -> list[Call]:
        """Those that take keywords from a mapping."""
        return []

    def computed_name_pattern(self, names: Collection[str]) -> str:
        """A regular expression that finds at least the files with such a computed name. Empty if there can be none."""
        return ""

    def private_lookups(self, source: Parsed, name: str) -> Iterable[Span]:
        """Those that may make this name by putting the sign of a private member before a computed one."""
        return ()

    def dispatched_pattern(self, name: str) -> str:
        """A regular expression for functions that are named after a type. Its group is the start of their name."""
        return ""

    def computed_names(self, source: Parsed, names: Collection[str]) -> Iterable[ComputedName]:
        """At least those that fit one of the names."""
        return ()

    def computes_globals(self, source: Parsed) -> bool:
        """Whether a module answers for names that it does not bind."""
        return False

    def open_lookups(self, source: Parsed) -> Iterable[ComputedName]:
        """The names that are looked up and have no fixed part, so that they fit any."""
        return ()

    def listings(self, source: Parsed, owner: Span, attribute: str) -> Iterable[Clue]:
        """Where a type's code makes data of the names of its object's attributes."""
        return ()

    def handovers(self, source: Parsed, owner: Span) -> Iterable[tuple[Span, str]]:
        """The imported functions that a type passes its own object to, each with the dotted path that is imported."""
        return ()

    def other_spellings(self, source: Parsed, declaration: Span) -> set[str]:
        """The words that the language derives from a declaration's name."""
        return set()

    def template_spelling(self, name: str) -> str:
        """What a file of one of its `template_languages` may write for the name, if that is another word."""
        return ""

    def example_name(self, source: Parsed, declaration: Span) -> str:
        """That of a function in its folder which shows its use. It ends in the declaration's, and `_` may add more."""
        return ""

    def member_probe(self, source: Parsed, method: Span, name: str) -> str:
        """Code to add to a method's file that asks its object for a member, where no class tree shows all of those."""
        return ""

    def derived_field_pattern(self, field: str) -> str:
        """Finds the names that a library puts together with that of a record's field."""
        return ""

    def keyed_lookup_pattern(self, owner: str) -> str:
        """Finds the code that takes a member of an enumeration by a computed name."""
        return ""

    def recased(self, name: str) -> tuple[str, ...]:
        """What a program may make of a type's name as it runs."""
        return ()

    def respelled(self, spelling: str, old: str, new: str) -> str | None:
        """One of those, after a rename. None for any other text."""
        return None

    # Declarations that belong together.

    def module_word(self, path: str) -> str:
        """The name by which code mentions a file. Empty if it does not."""
        return ""

    def may_be_loaded(self, name: str, source: Parsed) -> bool:
        """Whether a framework may load a module that no code imports. `name` is its path from the root."""
        return False

    def is_script(self, source: Parsed) -> bool:
        """Whether a server puts the file's top-level names in one scope with those of other such files."""
        return False

    def may_describe(self, path: str, other: str) -> bool:
        """Whether one file may give the other's types or mock it, with nothing to tie their names together."""
        return False

    def is_stub(self, path: str) -> bool:
        """Whether a file only describes another."""
        return False

    def stubs_beside(self, path: str) -> tuple[str, ...]:
        """Where a file's own stub would be."""
        return ()

    def sources_of(self, stub: str, modules: Modules) -> tuple[str, ...]:
        return ()

    def is_built(self, path: str) -> bool:
        """Whether a file's declarations may have been generated from the project's own source."""
        return False

    def is_inherited(self, member: str) -> bool:
        """False for a member that is each class's own."""
        return True

    def is_virtual(self, source: Parsed, method: Span) -> bool:
        return False

    def is_a_component(self, source: Parsed, declaration: Span) -> bool:
        """Whether a field declares a method of its own name too."""
        return False

    def claims_to_override(self, source: Parsed, method: Span) -> bool:
        return False

    def is_linked(self, source: Parsed, name: Span) -> bool:
        """Whether it defines something that all the files of a program share, with no import."""
        return False

    def depends_on_a_template(self, source: Parsed, member: Span) -> bool:
        """Whether it is asked, inside a template, of something that may have another type each time."""
        return False

    def namesakes(self, source: Parsed, declaration: Span) -> list[Span]:
        """The declarations in its file that must have its name, as a class's constructors must."""
        return []

    def shared_imports(self, source: Parsed, name: str) -> list[SharedImport]:
        return []

    def build_unit(self, path: str, source: Parsed, name: str) -> tuple[str, ...]:
        """The same for files that may each declare a name for a different platform. Empty for any other."""
        return ()

    # New names.

    def file_after_rename(self, path: str, source: Parsed, declaration: Span, new: str) -> str:
        """Another path if the file must be named after what it declares."""
        folder, file = os.path.split(path)
        stem, extension = os.path.splitext(file)
        declared = source.enclosing(declaration.start) if self.names_files_after_types else None
        if declared and declared.kind in TYPES and declared.name_span == declaration and declared.name == stem:
            return os.path.join(folder, new + extension)
        return path

    def changed_meaning(self, path: str, source: Parsed, name: Span, new: str) -> Clue | None:
        """How the language would treat a mention otherwise for its new spelling. A certain clue forbids the name."""
        return None

    def is_name(self, name: str, kind: Kind) -> bool:
        return bool(self.name_pattern.fullmatch(name))

    def is_special(self, name: str) -> bool:
        """Whether the language itself uses a member or a variable of this name."""
        return False

    def is_class_private(self, name: str) -> bool:
        """Whether the name means something else in each class."""
        return False
