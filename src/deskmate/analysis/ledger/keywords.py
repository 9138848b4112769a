"""Verdicts on the keywords and keys that may fill a parameter."""

import os

from deskmate.analysis.ledger.function_uses import FunctionUses
from deskmate.analysis.ledger.keyword_reach import KeywordPaths, Reach
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import (
    Occurrence,
    Suspicion,
    Verdict,
    confirmed,
    hint,
    suspect,
    unconfirmed,
    unrelated,
)
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import (
    class_of,
    signature_at,
    type_at,
)
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.tracer import ValueTracer
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Mention, Role, Use


class KeywordVerdicts:
    """Survey its `function` first."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, tracer: ValueTracer) -> None:
        self._subject, self._lookups, self._origins = subject, lookups, origins
        self.function = FunctionUses(subject, lookups)
        self._paths = KeywordPaths(subject, lookups, origins, tracer, self.function)
        self._spreading: dict[str, bool] = {}

    async def second_look(self, place: Place, mention: Mention) -> Occurrence:
        """At a keyword that the server has confirmed."""
        assert mention.call
        if self.function.is_repeated:
            found = await self.of_keyword(place, mention)
            reason = "the class that is called may be a subclass with its own such parameter"
            return found if found.verdict is Verdict.CONFIRMED else unconfirmed(place, reason)
        homes = [] if mention.call.name in self.function.names else await self._lookups.related("definition", place)
        if others := [
            each.label for each in homes if each not in self._subject.family.members and each.document.in_project
        ]:
            return unconfirmed(place, f"it may also mean the one at {', '.join(others)}")
        return confirmed(place)

    def hints(self) -> list[Occurrence]:
        values = [] if self.function.classes else self.function.places.get(Use.VALUE, [])
        function = self._subject.family.owners[0] if self._subject.family.owners else None
        owner = class_of(function) if function else None
        shape = type_at(owner) if owner else None
        has_a_caller = self.function.is_wrapped or bool(shape and shape.bases and not self.function.classes)
        is_a_frameworks = has_a_caller and not self._subject.definition.clues and not self.function.is_named
        unseen = [hint(function, "a framework may call it, and fill the parameter by name")] if function else []
        given = [hint(place, "whoever gets this function may call it with the keyword") for place in values[:3]]
        return given + unseen if is_a_frameworks else given

    async def options(self) -> list[Occurrence]:
        """Those that may fill the parameter from afar: by `f(**vars(args))`, or by a decorator that is shared."""
        subject, rules = self._subject, self._subject.rules
        option = rules.option_for(subject.name)
        is_filled = (
            self.function.is_wrapped or Use.SPREAD in self.function.places or Use.FORWARD in self.function.places
        )
        if not option or not is_filled or subject.definition.clues:
            return []
        return [
            unconfirmed(Place(document, span), "an option that may fill the parameter")
            for document in await self._lookups.matching(f"""['"]{option}['"/]""")
            for span in rules.declared_options(document.syntax, option)
            if not _is_anothers_decorator(Place(document, span), subject.name)
        ]

    async def of_keyword(self, place: Place, mention: Mention) -> Occurrence:
        assert mention.call
        reach = await self._paths.through(place.document, mention.call, (), can_ask=not mention.quoted)
        return _verdict(place, reach, "a keyword in a call that may lead to it")

    async def of_text(self, place: Place, mention: Mention) -> Occurrence | None:
        """None for what is text inside the function."""
        subject, document = self._subject, place.document
        if mention.role in (Role.STRING_KEY, Role.STRING):
            reach = await self._paths.along(
                document, mention.flow, (), can_ask=not mention.quoted or bool(mention.flow.calls)
            )
            if reach and mention.flow.calls:
                return _verdict(place, reach, "a key that may be passed as this keyword")
            if mention.flow.escapes and await self._is_spread_from(document):
                is_key = mention.role is Role.STRING_KEY or subject.is_compound
                doubt = unconfirmed if is_key and self._would_take(mention.other_keys) else suspect
                return doubt(place, "a string that may be passed as this keyword")
            is_public = not any(name.startswith("_") for name in self.function.names if not self.function.classes)
            if mention.flow.escapes and is_public and Use.SPREAD in self.function.places:
                return suspect(place, "a string that may be passed as this keyword")
        if subject.encloses(place):
            return None
        if place.before(1) in ("<", ":") and place.after(1) == ">" and self._names_its_class(document):
            return suspect(place, "a part of a route that may fill the parameter")
        if mention.role is Role.STRING_KEY or not self.function.is_named_in(document):
            return unrelated(place)
        is_code = place.after(1) in ("=", "`") or place.before().endswith("param ")
        if mention.role is not Role.COMMENT and (is_code or mention.expected):
            return suspect(place, "in a string")
        suspicion = Suspicion.PROSE if is_code or subject.is_distinctive else Suspicion.NONE
        return Occurrence(place, Verdict.TEXT, "in prose", suspicion)

    def _names_its_class(self, document: Document) -> bool:
        return any(owner.text in document.text for owner in filter(None, map(class_of, self._subject.family.owners)))

    def _would_take(self, keys: tuple[str, ...]) -> bool:
        """False for a mapping with several keys that no function on the way has a parameter for."""
        shapes = ((place, type_at(place)) for place in self.function.classes)
        constructors = [
            Place(place.document, shape.constructor) for place, shape in shapes if shape and shape.constructor
        ]
        signatures = filter(
            None, map(signature_at, (*self._subject.family.owners, *constructors, *self._paths.wrappers))
        )
        return len(set(keys).difference(*(each.keywords for each in signatures))) < 2 if len(keys) > 2 else True

    async def _is_spread_from(self, document: Document) -> bool:
        """Whether a mapping in this file may be spread into a call of the function."""
        if document.path not in self._spreading:
            self._spreading[document.path] = self.function.is_open and await self._find_spread(document)
        return self._spreading[document.path]

    async def _find_spread(self, document: Document) -> bool:
        rules, modules = self._subject.rules, self._origins.modules
        spreaders = {place.document for place in self.function.places.get(Use.SPREAD, ())}
        if document.language not in self._lookups.languages:
            return any(os.path.basename(document.path) in spreader.text for spreader in spreaders)
        if not self.function.classes and any(
            place.document.path == document.path for place in self.function.places.get(Use.VALUE, ())
        ):
            return True
        for call in rules.spreading_calls(document.syntax):
            if await self._paths.through(document, call, (), can_ask=True, guess=False):
                return True
        imports = ((each, spreader) for spreader in spreaders for each in rules.imports(spreader.syntax))
        return any(
            document.path in modules.targets(each, spreader.path) and _spreads_import(spreader, each.binding)
            for each, spreader in imports
        )


def _is_anothers_decorator(option: Place, parameter: str) -> bool:
    """Whether the option stands on a function that has the parameter itself."""
    document = option.document
    around = document.syntax.enclosing(option.span.start)
    signature = signature_at(Place(document, around.name_span)) if around else None
    return bool(signature and option.span.start < signature.span.start and parameter in signature.keywords)


def _spreads_import(document: Document, binding: str) -> bool:
    return bool(binding) and f"**{binding}" in document.text


def _verdict(place: Place, reach: Reach, reason: str) -> Occurrence:
    if reach is Reach.MAYBE:
        return unconfirmed(place, reason)
    return confirmed(place) if reach is Reach.YES else unrelated(place)
