"""Whether a keyword in a call arrives at a parameter: directly, or through `**kwargs`."""

from collections.abc import Iterable
from enum import IntEnum

from deskmate.analysis.ledger.function_uses import UNTELLING, FunctionUses
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import (
    class_of,
    members_of,
    mention_at,
    mentions_in,
    signature_at,
    type_at,
)
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.tracer import ValueTracer
from deskmate.analysis.ledger.values import ValueKind
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Call, Flow, Role, Signature, Use
from deskmate.text.words import occurrences

_DEPTH = 12
_UNTRACEABLE = 5  # unknown callees are traced to where they are made, until so many have failed


class Reach(IntEnum):
    """Whether a keyword in a call arrives at the parameter."""

    NO = 0
    YES = 1
    MAYBE = 2


class KeywordPaths:
    """A `stack` has the functions that a keyword has been followed into."""

    def __init__(
        self, subject: Subject, lookups: Lookups, origins: Origins, tracer: ValueTracer, function: FunctionUses
    ) -> None:
        self._subject, self._lookups, self._origins, self._tracer = subject, lookups, origins, tracer
        self._function, self._parameters = function, set(subject.family.members)
        self._functions: dict[Place, Reach] = {}
        self._untraced = 0

    @property
    def wrappers(self) -> list[Place]:
        """The functions that have been found to pass it on."""
        return [place for place, reach in self._functions.items() if reach]

    async def along(self, document: Document, flow: Flow, stack: tuple[Place, ...], *, can_ask: bool) -> Reach:
        reaches = {await self.through(document, call, stack, can_ask=can_ask) for call in flow.calls}
        may_be_spread = stack and any(
            use.document.path == document.path for use in self._function.places.get(Use.SPREAD, ())
        )
        if flow.escapes and (Reach.YES in reaches or may_be_spread):
            return Reach.MAYBE
        return Reach.MAYBE if len(reaches) > 1 else next(iter(reaches), Reach.NO)

    async def through(
        self, document: Document, call: Call, stack: tuple[Place, ...], *, can_ask: bool, guess: bool = True
    ) -> Reach:
        """Without `guess`, a call of something unknown counts only if it has the function's name."""
        is_named = call.name in self._function.names or not self._function.names.isdisjoint(call.arguments)
        if self._is_asked_of_its_wrapper(document, call):
            return Reach.MAYBE
        if call.is_mock_check:
            return Reach.MAYBE if self._function.is_named_in(document) else Reach.NO
        if not can_ask and self._is_the_function_itself(document, call):
            return Reach.YES
        if not can_ask and not is_named and not call.is_inert:
            return await self._by_name(document, call, stack)
        if not is_named and (not self._function.is_open or call.is_inert):
            return Reach.NO
        callee = Place(document, call.span)
        if not can_ask or not self._lookups.served:
            if is_named and self._lookups.served and document.language in self._lookups.languages:
                return await self._into_traced(callee, stack)
            return Reach.MAYBE if is_named or guess else Reach.NO
        targets = await self._lookups.related("definition", callee) if call.name else []
        targets = [declared for target in targets for declared in _before_decoration(target)]
        is_indirect = any(not signature_at(target) and not type_at(target) for target in targets)
        if is_indirect and all(target.document.in_project for target in targets):
            held = await self._lookups.related("typeDefinition", callee)
            targets = [each for each in held if each.document.in_project and (signature_at(each) or type_at(each))]
        elif targets and not any(target.document.in_project for target in targets):
            is_declared = any(self._has_keyword(target) for target in targets)
            return Reach.MAYBE if is_named and not is_declared and self._may_pass_on(call) else Reach.NO
        if not targets and not is_named and self._is_from_a_library(document, call):
            return Reach.NO
        is_likely = is_named or self._function.makes_its_own_kind(callee)
        if not targets and not (is_likely or (guess and await self._may_be_anything(callee, call, stack))):
            return Reach.NO
        if not targets:
            return await self._into_traced(callee, stack)
        reach = max([await self._into(target, stack) for target in targets])
        if is_indirect and self._function.classes.intersection(targets) and (self._function.is_repeated or not reach):
            return Reach.MAYBE
        if not reach and call.name in self._function.names and call.is_member and not self._function.classes:
            if any(self._has_keyword(target) and _is_in_a_protocol(target) for target in targets):
                return Reach.MAYBE
            return Reach.NO if any(map(self._has_keyword, targets)) else self._if_overridden(targets)
        return reach

    def _is_asked_of_its_wrapper(self, document: Document, call: Call) -> bool:
        """As in `send.delay(to=1)`, where a decorator has made an object of the function."""
        receiver = (
            mention_at(Place(document, call.span)).receiver if self._function.is_wrapped and call.is_member else None
        )
        return bool(receiver and document.slice(receiver) in self._function.names)

    async def _into_traced(self, callee: Place, stack: tuple[Place, ...]) -> Reach:
        """By all the functions and classes that it may be, if that can be told."""
        if self._untraced >= _UNTRACEABLE or self._function.is_repeated:
            return Reach.MAYBE
        places, is_whole = await self._traced(callee, thorough=False)
        self._untraced += not is_whole
        reaches = {await self._into(place, stack) for place in places} if is_whole else set()
        return reaches.pop() if len(reaches) == 1 else Reach.MAYBE

    async def _traced(self, callee: Place, *, thorough: bool) -> tuple[list[Place], bool]:
        """The functions and classes that it may be, and whether it can be no other than these of the project's."""
        expression = self._subject.rules.values.ending_with(callee.document.syntax, callee.span)
        values = await self._tracer.of(callee.document, expression, asks=True, thorough=thorough)
        places = [each.place for each in values if each.place and each.kind in (ValueKind.FUNCTION, ValueKind.CLASS)]
        return places, len(places) == len(values) and all(place.document.in_project for place in places)

    def _is_the_function_itself(self, document: Document, call: Call) -> bool:
        """For an example in the module that declares it, if nothing else there binds its name."""
        owners = self._subject.family.owners
        if call.is_member or not call.name or not self._lookups.served:
            return False
        bindings = [each for each in mentions_in(document, call.name, self._subject.rules).values() if each.binds]
        return bool(bindings) and all(not each.scope and Place(document, each.span) in owners for each in bindings)

    async def _by_name(self, document: Document, call: Call, stack: tuple[Place, ...]) -> Reach:
        """For a call that no server sees, as in a notebook: of an alias, of a wrapper there, or of one in a module."""
        mentions = mentions_in(document, call.name, self._subject.rules).values() if call.name else ()
        own = [each for each in mentions if each.binds and each.quoted]
        names = {call.name, *(each.module.rpartition(".")[2] for each in own if each.role is Role.VARIABLE)} - {""}
        is_made_here = not call.name or any(not each.module for each in own)
        if names & self._function.names or (is_made_here and self._function.is_named_in(document)):
            return Reach.MAYBE
        for name in sorted(names) if self._function.is_open else ():
            if await self._any_declaration_leads_here(name, stack, is_object=False):
                return Reach.MAYBE
        return Reach.NO

    def _is_from_a_library(self, document: Document, call: Call) -> bool:
        """Whether what is called is imported from a package that is neither installed nor the project's."""
        mentions = mentions_in(document, call.name).values() if call.name and not call.is_member else ()
        modules = [each.module for each in mentions if each.binds]
        return bool(modules) and all(self._origins.is_outside(module, document.path) for module in modules)

    def _may_pass_on(self, call: Call) -> bool:
        """For a library's function: it is given ours, or is the end of a chain of `super()` calls."""
        return not self._function.names.isdisjoint(call.arguments) or call.name in UNTELLING

    def _if_overridden(self, methods: Iterable[Place]) -> Reach:
        """A base's method may take any keyword, where the override names this one."""
        owners = map(class_of, methods)
        return Reach.MAYBE if any(owner in self._subject.family.above for owner in owners) else Reach.NO

    def _has_keyword(self, function: Place) -> bool:
        if self._subject.name not in function.document.text:
            return False
        signature = signature_at(function)
        return bool(signature and self._subject.name in signature.keywords)

    async def _may_be_anything(self, callee: Place, call: Call, stack: tuple[Place, ...]) -> bool:
        """A variable may hold the function. An unknown object's member is one of the project's, or a library's."""
        if not call.name and call.arguments:  # `wrap(other)(key=1)` calls the other, unless `wrap` gives ours
            places, _ = await self._traced(callee, thorough=True)
            return any([await self._into(place, stack) for place in places])
        if not call.is_member:
            return True
        receiver = mention_at(callee).receiver
        is_object = bool(receiver and _is_plain_local(Place(callee.document, receiver)))
        return await self._any_declaration_leads_here(call.name, stack, is_object=is_object)

    async def _any_declaration_leads_here(self, name: str, stack: tuple[Place, ...], *, is_object: bool) -> bool:
        for document in await self._lookups.documents(name):
            for mention in mentions_in(document, name).values():
                place = Place(document, mention.span)
                if (
                    not mention.binds
                    or mention.role is Role.IMPORT
                    or (not mention.owner and (mention.scope or is_object))
                ):
                    continue
                if not (signature_at(place) or type_at(place)) or await self._into(place, stack):
                    return True
        return False

    async def _into(self, target: Place, stack: tuple[Place, ...]) -> Reach:
        """Of a keyword that is given to a function or a class."""
        if target in stack or not target.document.in_project:
            return Reach.NO
        if len(stack) > _DEPTH:
            return Reach.MAYBE
        if target not in self._functions:
            if signature := signature_at(target):
                self._functions[target] = await self._into_function(target, signature, (*stack, target))
            elif self._allocates_ours(target):
                self._functions[target] = Reach.MAYBE
            else:
                constructor = await self._constructor(target)
                self._functions[target] = await self._into(constructor, stack) if constructor else Reach.NO
        return self._functions[target]

    def _allocates_ours(self, base: Place) -> bool:
        """As `Path()` makes a `PosixPath`, whose constructor is then given the arguments."""
        family = self._subject.family
        hooks = members_of(base, self._subject.rules.values.allocator) if base in family.above else []
        bodies = filter(None, (signature_at(Place(base.document, each.span)) for each in hooks))
        names = self._function.telling_names if self._function.classes else ()
        return any(any(occurrences(base.document.text, name, body.span)) for body in bodies for name in names)

    async def _into_function(self, target: Place, signature: Signature, stack: tuple[Place, ...]) -> Reach:
        name = self._subject.name
        if name in signature.keywords:
            return Reach.YES if Place(target.document, signature.parameters[name]) in self._parameters else Reach.NO
        if not signature.rest:
            return Reach.NO
        reaches = [await self.along(target.document, signature.rest, stack, can_ask=True)]
        twins = [twin for twin in self._origins.twins([target], ()) if twin != target and signature_at(twin)]
        return max(reaches + [await self._into(twin, stack) for twin in twins])

    async def _constructor(self, owner: Place) -> Place | None:
        shape = type_at(owner)
        if shape and shape.constructor:
            return Place(owner.document, shape.constructor)
        for base in await self._lookups.types("supertypes", [owner]) if shape and shape.bases else ():
            if base.document.in_project and (above := type_at(base)) and above.constructor:
                return Place(base.document, above.constructor)
        return None


def _is_plain_local(place: Place) -> bool:
    """A variable that a function assigns or loops with, as it hardly would with a module."""
    ours = mention_at(place)
    same = [each for each in mentions_in(place.document, place.text).values() if each.scope == ours.scope]
    return bool(ours.scope) and not any(each.module or each.is_parameter for each in same)


def _before_decoration(target: Place) -> list[Place]:
    """The class or function, for the assignment in `Till = decorate(Till)`."""
    if not target.document.in_project or signature_at(target) or type_at(target):
        return [target]
    ours = mention_at(target)
    if not ours.binds or ours.is_parameter:
        return [target]
    same = (each for each in mentions_in(target.document, target.text).values() if each.path == ours.path)
    places = (Place(target.document, each.span) for each in same)
    return [place for place in places if signature_at(place) or type_at(place)] or [target]


def _is_in_a_protocol(method: Place) -> bool:
    shape = type_at(owner) if (owner := class_of(method)) else None
    return bool(shape and shape.is_structural)
