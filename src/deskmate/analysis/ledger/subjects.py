"""The symbol that a ledger is about."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from deskmate.analysis.ledger.origins import Identity
from deskmate.analysis.ledger.sources import mention_at, type_at
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Definition, Kind
from deskmate.languages.rules import LanguageRules
from deskmate.text.positions import Span


@dataclass
class Family:
    """Declarations that have to keep one name, though a language server sees each as a thing of its own."""

    members: list[Place] = field(default_factory=list)
    bases: list[Place] = field(default_factory=list)  # the members above the one that was asked about
    foreign: list[Place] = field(default_factory=list)  # what it overrides in libraries
    unseen_base: str = ""  # a method that it overrides and whose source cannot be shown, in words
    owners: list[Place] = field(default_factory=list)  # the classes that declare it, or for a parameter the functions
    below: set[Place] = field(default_factory=set)  # the classes that inherit it
    above: list[Place] = field(default_factory=list)  # the bases of its own class

    @property
    def classes(self) -> list[Place]:
        """The project's whose code may be run on an object that has it, its own first."""
        return [place for place in (*self.owners, *self.above, *sorted(self.below)) if place.document.in_project]


@dataclass
class Subject:
    """A name, what it declares, and where."""

    name: str
    place: Place  # empty for a module
    rules: LanguageRules
    definition: Definition
    family: Family = field(default_factory=Family)
    is_record: bool = False  # a keyword or a key may name this member
    is_keyed: bool = False  # keys are the usual way to name it, as they are for a typed dictionary's

    @property
    def kind(self) -> Kind:
        return self.definition.kind

    @property
    def is_scoped(self) -> bool:
        """Whether a bare name means it only inside one function."""
        return self.kind in (Kind.LOCAL, Kind.PARAMETER)

    @property
    def is_distinctive(self) -> bool:
        """Whether the name is no ordinary word, so that a mention anywhere probably means it."""
        return not (self.name.isalpha() and self.name.islower()) and len(self.name) > 2

    @property
    def is_compound(self) -> bool:
        """Whether the name is several words, and so is hardly ever written by chance."""
        name = self.name.strip("_")
        return "_" in name or (not name.isupper() and name[1:] != name[1:].lower())

    @property
    def qualifier(self) -> str:
        """What is written before it: its type's name, or its module's."""
        if self.kind is Kind.MEMBER and self.definition.owner:
            return self.place.document.slice(self.definition.owner)
        folder, stem = os.path.split(os.path.splitext(self.place.document.path)[0])
        return os.path.basename(folder) if stem in ("__init__", "index", "mod", "lib") else stem

    @property
    def has_foreign_base(self) -> bool:
        """Whether a member's class derives from one that is not the project's, and so may be put to unseen uses."""
        classes = [place for place in (*self.family.owners, *self.family.above) if place.document.in_project]
        names = {place.text for place in classes}
        bases = ((place, base) for place in classes if (shape := type_at(place)) for base in shape.bases)
        return any(not base or place.document.slice(base) not in names for place, base in bases)

    @cached_property
    def is_in_a_script(self) -> bool:
        return self.kind is Kind.GLOBAL and self.rules.is_script(self.place.document.syntax)

    @cached_property
    def is_unexported(self) -> bool:
        """Whether a module that imports this global's does not get it."""
        bindings = self.family.members if self.definition.is_unexported else []
        found = [self.rules.definition(place.document.syntax, mention_at(place)) for place in bindings]
        return bool(found) and all(each.is_unexported for each in found)

    @cached_property
    def identities(self) -> set[Identity]:
        return {(place.document.path, path) for place in self.family.members if (path := mention_at(place).path)}

    @cached_property
    def scopes(self) -> list[tuple[str, Span]]:
        """The functions that a local or a parameter belongs to."""
        found = [(place.document.path, mention_at(place).scope) for place in self.family.members]
        found.append((self.place.document.path, self.definition.scope))
        return [(path, scope) for path, scope in found if scope]

    def may_be_twin(self, place: Place) -> bool:
        """For a declaration of the name in the types or the mock of our file, or the other way round."""
        paths, document = (self.place.document.path, place.document.path), place.document
        if self.is_scoped or not (self.rules.may_describe(*paths) or self.rules.may_describe(*paths[::-1])):
            return False
        declared = document.syntax.enclosing(place.span.start) if document.in_project else None
        is_declared = bool(declared and declared.name_span == place.span and not declared.is_local)
        return place.text == self.name and (is_declared or mention_at(place).binds)

    @property
    def overridden(self) -> list[Place]:
        """The members of libraries that dictate its name and its parameters. One that it only fits does not."""
        return [] if self.rules.implements_by_shape else self.family.foreign

    def encloses(self, place: Place) -> bool:
        return any(path == place.document.path and scope.holds(place.span.start) for path, scope in self.scopes)
