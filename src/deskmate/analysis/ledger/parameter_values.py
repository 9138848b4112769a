"""What fills a parameter: a test's fixture, or the arguments in the project's calls."""

import os
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from deskmate.analysis.ledger.declarations import classes_sharing
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import class_of, members_of, mention_at, mentions_in, signature_at, type_at
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.expressions import NULL, UNKNOWN, Expression
from deskmate.languages.mentions import Role, Signature, TypeShape, Use
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules
from deskmate.wire.roots import within

_CALLERS, _CALLS, _FIXTURE_FILES = 30, 120, 100
_CHARACTERS = 600_000  # of the files that are parsed for calls, whose trees stay in memory


class _Call(NamedTuple):
    document: Document
    call: Expression  # unknown where the function is passed on
    is_unbound: bool = False  # it is made through a class, as `Till.ring(till, bell)` is


class ParameterValues:
    """For one ledger."""

    def __init__(self, rules: LanguageRules, lookups: Lookups, origins: Origins) -> None:
        self._rules, self._lookups, self._origins = rules, lookups, origins
        self._read: set[Document] = set()
        self._read_calls: dict[Place, _Call] = {}
        self._hidden_calls: dict[Place, bool] = {}  # whether a function may have calls that cannot be seen

    async def fixtures(self, parameter: Place) -> list[Place] | None:
        """The functions that a test's runner may call to fill a parameter. None if one of them cannot be found."""
        document, rules, name = parameter.document, self._rules, parameter.text
        if not (shared := rules.fixtures_file(document.syntax, parameter.span)):
            return []
        folders = self._origins.modules.files.folders_around(document.path)
        found: list[Place] = []
        around = document.syntax.enclosing(parameter.span.start)
        is_a_fixtures = bool(around and self._fixtures_in(document, around.name))

        def is_replaced_in(holder: Document) -> bool:
            return rules.values.replaces_fixture(holder.syntax, name, for_fixtures=is_a_fixtures)

        if os.path.basename(document.path) == shared:  # any file below it may have one of its own
            if not (holding := await self._lookups.documents(name, at_most=_FIXTURE_FILES)):
                return None
            below = [each for each in holding if within(each.path, os.path.dirname(document.path))]
            if any(map(is_replaced_in, below)):
                return None
            found += (place for holder in below for place in self._fixtures_in(holder, name))
        holders = (self._origins.find(os.path.join(folder, shared)) for folder in folders)
        for holder in filter(None, (document, *holders)):
            outer = (each for each in mentions_in(holder, name).values() if each.binds and not each.scope)
            if any(each.module for each in outer) or is_replaced_in(holder):
                return None
            declared = [
                place for place in self._fixtures_in(holder, name) if not _holds(place, parameter, signature_at)
            ]
            if own := [place for place in declared if (owner := class_of(place)) and _holds(owner, parameter, type_at)]:
                return own
            may_inherit = bool(around and len(around.path) > 1)
            found += (place for place in declared if may_inherit or not class_of(place))
            if not all(map(class_of, declared)):
                break
        return found or None

    def _fixtures_in(self, holder: Document, name: str) -> list[Place]:
        declared = (each for each in mentions_in(holder, name).values() if each.binds and not each.is_parameter)
        outer = (each for each in declared if each.owner or not each.scope)
        return [Place(holder, each.span) for each in outer if self._rules.definition(holder.syntax, each).is_injected]

    async def given(self, parameter: Place) -> AsyncIterator[tuple[Document, Expression]]:
        """`UNKNOWN` is among them unless every call can be seen. Any call of a method's name may be one."""
        document = parameter.document
        owner = self._rules.definition(document.syntax, mention_at(parameter)).owner
        if not owner or not (signature := signature_at(function := Place(document, owner))):
            yield document, UNKNOWN
            return
        is_constructor = bool(signature.constructs) and function.text != "__call__"
        if function not in self._hidden_calls:
            is_hidden = signature.is_wrapped or (not is_constructor and await self._is_called_unseen(function))
            self._hidden_calls[function] = is_hidden
        if self._hidden_calls[function]:
            yield document, UNKNOWN
        name, is_called = parameter.text, False
        position = signature.positions.index(name) if name in signature.positions else None
        async for holder, call, is_unbound in (self._constructions if is_constructor else self._calls)(function):
            at = None if position is None else position + (is_unbound and signature.takes_instance)
            is_called = True
            yield holder, UNKNOWN if call == UNKNOWN else call.argument(at, name) or NULL
        if not is_called:
            yield document, UNKNOWN

    async def _is_called_unseen(self, function: Place) -> bool:
        """By the language, by a computed name, or by a library whose method it overrides."""
        name, owner = function.text, class_of(function)
        bases = await self._lookups.types("supertypes", [owner]) if owner else []
        if self._rules.is_special(name) or any(
            members_of(base, name) for base in bases if not base.document.in_project
        ):
            return True
        homes = {function.document, *(base.document for base in bases if base.document.in_project)}
        if any(each.fits(name) for home in homes for each in self._rules.computed_names(home.syntax, [name])):
            return True
        lookups = (
            (home, each.owner) for home in homes for each in self._rules.open_lookups(home.syntax) if each.fits(name)
        )
        return any(span and Place(home, span) in (owner, *bases) for home, span in lookups)

    async def _may_be_registered(self, classes: list[Place]) -> bool:
        """Whether something is handed the first of these, which derives from the rest, as it is declared."""
        if any(self._rules.definition(each.document.syntax, mention_at(each)).keepers for each in classes[:1]):
            return True
        bases = [each for each in classes[1:] if each.document.in_project]
        if any(shape.is_record for shape in filter(None, map(type_at, bases))):
            return True
        return bool(bases and await self._lookups.matches(self._rules.values.subclass_hooks))

    async def _constructions(self, constructor: Place) -> AsyncIterator[_Call]:
        """By the names of its class and of those that inherit it, and in the bodies of all their kin."""
        owner = class_of(constructor)
        assert owner
        below, above = await classes_sharing(self._lookups, [owner])
        if len(below) > _CALLERS:
            yield _Call(owner.document, UNKNOWN)
            below, above = [], []
        bases = await self._lookups.types("supertypes", [owner])
        for heir in (owner, *(each for each in below if not members_of(each, constructor.text))):
            if await self._may_be_registered([heir, *(bases if heir == owner else [owner, *bases])]):
                yield _Call(heir.document, UNKNOWN)
            async for call in self._calls(heir):
                yield call
        for kin in dict.fromkeys(each for each in (owner, *below, *above) if each.document.in_project):
            for making in self._rules.values.own_constructions(kin.document.syntax, kin.span):
                yield _Call(kin.document, making)
            mentions = mentions_in(kin.document, constructor.text).values() if kin not in (owner, *bases) else ()
            for use in (Place(kin.document, each.span) for each in mentions if not each.binds and not each.quoted):
                if _holds(kin, use, type_at) and mention_at(use).role is Role.MEMBER:
                    yield await self._call_at(use)

    async def _calls(self, callee: Place) -> AsyncIterator[_Call]:
        """Of a function, a method or a class, by its name."""
        is_method = bool(class_of(callee) and signature_at(callee))
        mentions = await self._mentions_of(callee)
        uses = [place for place in mentions if _may_lead_to_a_call(place, callee)]
        if not mentions or len(uses) > _CALLS:
            yield _Call(callee.document, UNKNOWN)
        for use in uses[:_CALLS]:
            targets = [] if is_method or mention_at(use).quoted else await self._lookups.related("definition", use)
            if not targets or callee in targets or not all(map(_is_declared_apart, targets)):
                call = await self._call_at(use)
                yield call if is_method else call._replace(is_unbound=False)
                for held in await self._calls_of_holder(use) if call.call == UNKNOWN else ():
                    yield held

    async def _calls_of_holder(self, value: Place) -> list[_Call]:
        """Some of those after `self.kind = Till`, which are in its own file."""
        document = value.document
        holder = self._rules.values.stored_as(document.syntax, value.span)
        uses = (Place(document, each.span) for each in mentions_in(document, holder).values()) if holder else ()
        return [(await self._call_at(use))._replace(is_unbound=False) for use in uses if use.after(1) == "("]

    async def _mentions_of(self, callee: Place) -> list[Place]:
        """Of its name, or of the variable if it is a function's own. Empty if there are too many to read."""
        name, declared = callee.text, mention_at(callee)
        if declared.scope and not declared.owner:
            same = (each for each in mentions_in(callee.document, name).values() if each.scope == declared.scope)
            return [Place(callee.document, each.span) for each in same]
        has_room = sum(len(each.text) for each in self._read) < _CHARACTERS
        holders = await self._lookups.documents(name, at_most=_CALLERS) if has_room else []
        self._read.update(holders)
        return [Place(each, found.span) for each in holders for found in mentions_in(each, name).values()]

    async def _call_at(self, use: Place) -> _Call:
        if use not in self._read_calls:
            self._read_calls[use] = await self._read_call(use)
        return self._read_calls[use]

    async def _read_call(self, use: Place) -> _Call:
        mention, document = mention_at(use), use.document
        if mention.quoted or not (call := self._rules.values.call_of(document.syntax, use.span)):
            return _Call(document, UNKNOWN)
        receiver = Place(document, mention.receiver) if mention.receiver else None
        named = await self._lookups.related("definition", receiver) if receiver and receiver.after(1) == "." else []
        return _Call(document, call, any(map(type_at, named)))


def _holds(name: Place, inner: Place, shape_at: Callable[[Place], Signature | TypeShape | None]) -> bool:
    shape = shape_at(name) if name.document.path == inner.document.path else None
    return bool(shape and shape.span.holds(inner.span.start))


def _is_declared_apart(target: Place) -> bool:
    """An import that a server cannot follow is its own definition, and a stub may declare the same thing afresh."""
    is_own_stub = target.document.in_project and rules_for(target.document.language).is_stub(target.document.path)
    return not mention_at(target).module and not is_own_stub


def _may_lead_to_a_call(place: Place, callee: Place) -> bool:
    mention = mention_at(place)
    is_declaration = mention.binds and not mention.alias
    if is_declaration or mention.role in (Role.COMMENT, Role.PHRASE, Role.KEYWORD, Role.SIGN, Role.MODULE):
        return False
    if type_at(callee):  # it is also named in annotations and in tests of a type
        return place.after(1) == "(" or mention.use is not Use.NONE or bool(mention.alias)
    return not (class_of(callee) and mention.role is Role.VARIABLE)
