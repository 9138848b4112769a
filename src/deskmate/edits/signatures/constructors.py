"""The calls of a constructor: those of its class, of the subclasses that inherit it, and of `super`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, hint, unconfirmed
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.places import Place
from deskmate.analysis.targets import Targets
from deskmate.base.tasks import gather
from deskmate.edits.signatures.aliases import AliasFinder
from deskmate.edits.signatures.relays import relays
from deskmate.languages.mentions import STRINGS, Role
from deskmate.languages.signatures import CallSite, Handling, SignatureSyntax, Subclass
from deskmate.syntax.parsed import prepare

_SEVERAL_CLASSES = "it may also make a class with another constructor"
_CLASS_VARIABLE = "it calls a variable that may hold this class"
_UNKNOWN_CLASS = "it makes the class of an object that may be one of these"


@dataclass
class Constructions:
    """The ledger of the class comes first."""

    ledgers: list[Ledger] = field(default_factory=list)
    constructors: list[Place] = field(default_factory=list)
    uses: list[Occurrence] = field(default_factory=list)


class ConstructionFinder:
    """For one class."""

    def __init__(self, targets: Targets, ledgers: Ledgers, syntax: SignatureSyntax) -> None:
        self._targets, self._ledgers, self._syntax = targets, ledgers, syntax
        self._found = Constructions()
        self._classes: dict[Place, None] = {}  # those that have the constructor
        self._overriding: set[Place] = set()  # the subclasses with one of their own
        self._above: list[Place] = []

    async def find(self, owner: Place) -> Constructions:
        found, pending = self._found, [owner]
        aliases = AliasFinder(self._targets, self._ledgers, self._syntax, found.ledgers)
        while pending:
            self._classes |= dict.fromkeys(pending)
            ledgers = await gather(map(self._ledger, pending))
            if not found.ledgers:
                await self._start(ledgers[0], owner)
            found.ledgers += ledgers
            uses = [use for ledger in ledgers for use in ledger.occurrences if _is_a_mention(use, ledger)]
            heirs = [await self._follow(use) for use in await aliases.follow(uses) if _may_construct(use)]
            pending = [heir for heir in dict.fromkeys(heirs) if heir and heir not in self._classes]
        mixins = await found.ledgers[0].lookups.types("supertypes", self._classes)
        for each in dict.fromkeys([*self._classes, *mixins]):
            found.uses += self._made_inside(each) if each.document.in_project else self._made_by_base(owner, each.text)
        users = {use.place.document for ledger in found.ledgers for use in ledger.having(Verdict.CONFIRMED)}
        for document in (each for each in users if each.language == owner.document.language):
            spans = self._syntax.computed_constructions(document.syntax)
            found.uses += (unconfirmed(Place(document, span), _UNKNOWN_CLASS) for span in spans)
        found.uses += await self._skipping_calls(owner)
        return found

    async def _skipping_calls(self, owner: Place) -> list[Occurrence]:
        """Those that pass over a subclass. What they get to depends on the bases of the object's class."""
        heirs = {each.text for each in (*self._classes, *self._overriding) if each != owner}
        pattern = self._syntax.skipping_pattern(heirs) if heirs else ""
        documents = await self._found.ledgers[0].lookups.matching(pattern) if pattern else []
        await prepare(each.syntax for each in documents)
        found = ((each, span) for each in documents for span in self._syntax.skipping_constructions(each.syntax, heirs))
        return [
            unconfirmed(Place(*each), "it passes over a subclass, and may get to this constructor") for each in found
        ]

    def _made_inside(self, owner: Place) -> Iterator[Occurrence]:
        source = owner.document.syntax
        for place in (Place(owner.document, span) for span in self._syntax.inner_constructions(source, owner.span)):
            usage = self._syntax.usage_at(source, place.span)
            if usage is Handling.VALUE and owner in self._classes:
                yield confirmed(place)
            elif isinstance(usage, CallSite):
                is_sure = owner in self._classes and not self._overriding
                yield confirmed(place) if is_sure else unconfirmed(place, _SEVERAL_CLASSES)

    def _made_by_base(self, owner: Place, base: str) -> Iterator[Occurrence]:
        if reason := self._syntax.calling_bases.get(base):
            yield replace(unconfirmed(owner, reason), is_counted=False)
        elif reason := self._syntax.recording_bases.get(base):
            yield hint(owner, reason)

    async def _ledger(self, owner: Place) -> Ledger:
        return await self._ledgers.of_declaration(await self._targets.at(owner))

    async def _start(self, ledger: Ledger, owner: Place) -> None:
        for twin in ledger.subject.family.members:
            self._found.constructors += self._constructors(twin)
        self._above = await ledger.lookups.types("supertypes", [owner])
        uses = set(ledger.uses())
        if not any(place.after(1) == "(" for place in uses):  # so it may be made by other means than its name
            self._found.uses += (each for each in ledger.occurrences if not each.is_counted)

    def _constructors(self, owner: Place) -> list[Place]:
        heads = self._syntax.constructors(owner.document.syntax, owner.span)
        return [Place(owner.document, head.name) for head in heads]

    async def _follow(self, use: Occurrence) -> Place | None:
        """Note a use of one of the classes. If it makes a subclass that has the constructor too, give that."""
        document, uses = use.place.document, self._found.uses
        usage = self._syntax.usage_at(document.syntax, use.place.span) if use.verdict is Verdict.CONFIRMED else None
        if not isinstance(usage, Subclass):
            uses.append(use)
            typed = self._syntax.typed_constructions(document.syntax, use.place.span) if usage is Handling.NAMED else ()
            uses += (unconfirmed(Place(document, span), _CLASS_VARIABLE) for span in typed)
            return None
        heir = Place(document, usage.name or usage.span)
        names = {place.text for place in (*self._found.constructors, *self._constructors(heir))}
        if self._constructors(heir) and len(names) > 1:
            uses.append(unconfirmed(use.place, "this subclass has another kind of constructor"))
        if await self._is_hidden(use.place, usage):
            return None
        heads = self._syntax.constructors(document.syntax, heir.span)
        calls = [span for name in names for span in self._syntax.super_constructions(document.syntax, heir.span, name)]
        sites = [self._syntax.usage_at(document.syntax, span) for span in calls]
        own = [h for h in heads if not all(p.is_rest for p in h.parameters) or not h.parameters]
        relayed = heads and not own and any(relays(document.syntax, heads[-1], site, self._syntax) for site in sites)
        overrides = not relayed if heads else self._syntax.generates_constructor(document.syntax, heir.span)
        if overrides:
            self._overriding.add(heir)
            uses += (confirmed(Place(document, span)) for span in calls)
            return None
        if not usage.name:
            uses.append(unconfirmed(use.place, "a class with no name inherits the constructor"))
        return heir if usage.name else None

    async def _is_hidden(self, base: Place, subclass: Subclass) -> bool:
        """Whether the constructor of another base comes first."""
        lookups, document = self._found.ledgers[0].lookups, base.document
        for span in (*subclass.earlier, *subclass.later):
            others = await lookups.related("definition", Place(document, span))
            for other in (*others, *await lookups.types("supertypes", others)):
                if other in self._classes or other in self._above or not (constructors := self._constructors(other)):
                    continue
                if not self._classes.keys().isdisjoint(await lookups.types("supertypes", [other])):
                    return True
                if span in subclass.earlier:
                    if self._syntax.super_constructions(other.document.syntax, other.span, constructors[0].text):
                        reason = f"the constructor of {other.text} comes first here, and calls this one"
                        self._found.uses.append(unconfirmed(base, reason))
                    return True
        return False


def _is_a_mention(use: Occurrence, ledger: Ledger) -> bool:
    """What is only made from the name of a class, as `visit_Add` is, matters to a rename and not to a call."""
    return use.verdict is Verdict.CONFIRMED or (use.is_open and use.place.text == ledger.subject.name)


def _may_construct(use: Occurrence) -> bool:
    """A class's name in a string is mostly a type or a message. A dotted path may be loaded and called."""
    if use.verdict is Verdict.TEXT:
        return use.place.after(1) == "("
    role = mention_at(use.place).role
    if role in STRINGS:
        if use.place.document.text.startswith(("b'", 'b"'), _start_of_string(use.place)):
            return False
        goes_on = use.place.after(1) == "." and use.place.after(3) != ".__"  # to a member
        is_a_path = role is Role.STRING and use.place.before().endswith((".", ":")) and not goes_on
        return use.place.after(1) == "(" or is_a_path
    return True


def _start_of_string(place: Place) -> int:
    return place.document.syntax.region_at(place.span.start).span.start
