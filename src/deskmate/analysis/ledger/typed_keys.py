"""The keys of an object literal that goes nowhere but into our type, though the server infers a type of its own."""

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.object_routes import CALLS, NAMES, ObjectRoutes, Stop, stops_in
from deskmate.analysis.ledger.occurrences import Verdict, confirmed
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import mention_at, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind, Role
from deskmate.languages.object_flows import Fate, ObjectSyntax, Wrapping

_KEYS, _STOPS = 500, 200


async def confirm_typed_keys(subject: Subject, lookups: Lookups, origins: Origins, book: Book) -> None:
    syntax = subject.rules.objects
    if not syntax or subject.kind is not Kind.MEMBER or not lookups.served:
        return
    doubted = [place for place in book if book.has(place, Verdict.UNCONFIRMED)]
    served = (place for place in doubted if place.document.language in lookups.languages)
    proofs = _Proofs(subject, syntax, lookups, ObjectRoutes(syntax, lookups, origins))
    for key in [place for place in served if mention_at(place).role is Role.KEY][:_KEYS]:
        if await proofs.is_ours(key):
            book[key] = confirmed(key)


class _Proofs:
    def __init__(self, subject: Subject, syntax: ObjectSyntax, lookups: Lookups, routes: ObjectRoutes) -> None:
        self._subject, self._syntax, self._lookups, self._routes = subject, syntax, lookups, routes

    async def is_ours(self, key: Place) -> bool:
        """Each way from the literal has to end in our type, or in a use of one member."""
        pending, arrives = self._routes.starts(key), False
        for stop in pending:
            if stop.fate is Fate.ASKED:
                continue
            if stop.fate not in (*NAMES, *CALLS) or len(pending) > _STOPS:
                return False
            types = await self._declaring(stop.place, stop.wrapping, set()) if stop.fate in NAMES else None
            if types:
                if not types.issubset(self._subject.family.owners):
                    return False
                arrives = True
            elif stop.is_lent or not (following := await self._routes.after(stop)):
                return False
            else:
                pending += (each for each in following if each not in pending)
        return arrives

    async def _declaring(self, name: Place, wrapping: Wrapping, seen: set[Stop]) -> set[Place] | None:
        """Among the types that a name is declared with, those that have a member named as ours. None if unknown."""
        if not wrapping and (shape := type_at(name)) and self._subject.name in shape.members:
            return {name}
        steps = self._syntax.declared_types(name.document.syntax, name.span, wrapping)
        if steps is None:
            return None
        found = set[Place]()
        for part in set(stops_in(name.document, steps)) - seen:
            seen.add(part)
            is_named = part.place.text.isidentifier()
            targets = await self._lookups.related("definition", part.place) if is_named else [part.place]
            answers = [await self._declaring(target, part.wrapping, seen) for target in targets]
            if not answers or None in answers:
                return None
            found.update(*filter(None, answers))
        return found
