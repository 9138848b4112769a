"""How the project uses the function that a parameter belongs to."""

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import (
    mention_at,
    mentions_in,
    signature_at,
    signature_of_call,
    type_at,
)
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Mention, Role, Use
from deskmate.syntax.parsed import prepare

UNTELLING = frozenset(("__init__", "__new__", "__call__"))
_CLASS_NAMES = 12  # that are searched for


class FunctionUses:
    """Call `survey` first."""

    def __init__(self, subject: Subject, lookups: Lookups) -> None:
        self._subject, self._lookups = subject, lookups
        self.names: set[str] = set()  # what the function is called by
        self.classes: set[Place] = set()  # for a constructor, its class and those above and below
        self.places: dict[Use, list[Place]] = {}  # all but plain calls
        self.is_wrapped = self.is_named = False  # whether it has a decorator, and whether any code names it
        self.is_repeated = False  # whether a subclass's constructor has such a parameter of its own

    @property
    def is_open(self) -> bool:
        """Whether it can be given keywords that are not written in a call by its name."""
        return bool(self.places or self.classes) or self.is_wrapped

    @property
    def doubts_the_server(self) -> bool:
        """A server ties a keyword to the constructor of a variable's declared class, and not of the one it holds. If
        a variable holds one of several functions, it ties the keyword to each."""
        return self.is_repeated or (not self.classes and Use.VALUE in self.places)

    @property
    def telling_names(self) -> set[str]:
        return self.names - UNTELLING

    def is_named_in(self, document: Document) -> bool:
        return any(name in document.text for name in self.telling_names)

    def makes_its_own_kind(self, callee: Place) -> bool:
        """As `cls(**saved)` may, in one of our classes."""
        path, values = callee.document.path, self._subject.rules.values
        shapes = (type_at(each) for each in self.classes if each.document.path == path)
        is_inside = any(shape and shape.span.holds(callee.span.start) for shape in shapes)
        return is_inside and values.is_own_class(callee.text)

    async def survey(self) -> None:
        family = self._subject.family
        functions = [(place, signature) for place in family.owners if (signature := signature_at(place))]
        classes = {Place(place.document, each.constructs) for place, each in functions if each.constructs}
        self.names = {place.text for place in family.owners}
        searched = set(self.names)
        if classes:
            self.classes = {*classes, *family.below, *(place for place in family.above if place.document.in_project)}
            searched = {place.text for place in (*classes, *family.below)}
            self.names |= searched
            subclasses = [place for place in family.below if self._subject.name in place.document.text]
            await prepare(place.document.syntax for place in subclasses)
            self.is_repeated = any(self._repeats(place) for place in subclasses)
            for home in {place.document for place in self.classes}:
                callees = (Place(home, call.span) for call in self._subject.rules.spreading_calls(home.syntax))
                for callee in filter(self.makes_its_own_kind, callees):
                    self.places.setdefault(Use.SPREAD, []).append(callee)
        is_method = not classes and any(mention_at(place).owner for place in family.owners)
        for name in sorted(searched if len(searched) <= _CLASS_NAMES else {place.text for place in classes}):
            for document in await self._lookups.documents(name):
                for mention in mentions_in(document, name).values():
                    if not is_method or mention.role is Role.MEMBER:
                        self._note(Place(document, mention.span), mention)
        self.is_wrapped = any(each.is_wrapped for _, each in functions)

    def _note(self, place: Place, mention: Mention) -> None:
        is_other_local = mention.role is Role.VARIABLE and mention.scope and not self._is_nested_in(place, mention)
        self.is_named |= not mention.binds and mention.role in (Role.VARIABLE, Role.MEMBER) and not is_other_local
        use = Use.VALUE if mention.alias and place.document.slice(mention.alias) != place.text else mention.use
        if use not in (Use.NONE, Use.INSPECTED) and not is_other_local:
            self.places.setdefault(use, []).append(place)

    def _is_nested_in(self, place: Place, mention: Mention) -> bool:
        """Whether a local variable is the function: declared there, or imported there."""
        same = (each for each in mentions_in(place.document, place.text).values() if each.scope == mention.scope)
        owners = self._subject.family.owners
        return any(each.role is Role.IMPORT or Place(place.document, each.span) in owners for each in same)

    def _repeats(self, subclass: Place) -> bool:
        own = signature_of_call(subclass)
        return bool(own and self._subject.name in own.keywords)
