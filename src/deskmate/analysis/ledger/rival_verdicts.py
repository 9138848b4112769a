"""Verdicts on the other declarations of a member's name, or of a parameter's in a method of the same name."""

from collections.abc import Collection

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import LOOKUP_LIMIT, Lookups
from deskmate.analysis.ledger.mixed_uses import MixedUses
from deskmate.analysis.ledger.occurrences import Verdict, unconfirmed
from deskmate.analysis.ledger.receivers import OURS_OR_FOREIGN, Receivers
from deskmate.analysis.ledger.rivals import Rivals
from deskmate.analysis.ledger.sources import class_of, mention_at, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather
from deskmate.languages.mentions import Kind

_COPIES = 3
Follows = dict[Place, list[Place]]


class RivalVerdicts:
    """`rivals` has each such declaration with its type."""

    def __init__(
        self, subject: Subject, lookups: Lookups, receivers: Receivers, book: Book, rivals: dict[Place, Place]
    ) -> None:
        self._subject, self._lookups, self._receivers = subject, lookups, receivers
        self._book, self._rivals = book, rivals

    async def give(self, follows: Follows, unlisted: Collection[Place]) -> None:
        """`follows` has the declarations that hits lead to. The server did not list the `unlisted` among ours."""
        shared = await self._sharing_an_object(follows, unlisted)
        if self._subject.rules.dispatches_by_name and (self._rivals or self._looks_for_libraries):
            shared = await self._sharing_a_use() | shared
        if not self._rivals:
            return
        ours = self._subject.family.owners
        if self._subject.kind is Kind.PARAMETER:
            if not any(self._is_keyword_use(place) for place in self._book):
                return
            ours = [owner for method in ours if (owner := class_of(method))]
        reasons = await Rivals(ours, self._lookups).ties(list(dict.fromkeys(self._rivals.values())))
        reasons |= shared
        for place, owner in self._rivals.items():
            if reasons[owner] and owner not in shared and all(_barely_fit(owner, each) for each in ours):
                self._book.point_at_object(place, reasons[owner])
            elif reasons[owner]:
                self._book[place] = unconfirmed(place, reasons[owner])
        await self._point_at_copies([place for place, owner in self._rivals.items() if not reasons[owner]])

    async def _point_at_copies(self, rivals: list[Place]) -> None:
        """A library fills one record from another by the names of their fields, as it does a schema from a row."""
        subject, pattern = self._subject, self._subject.rules.copying_pattern
        if not pattern or not subject.is_record or self._lookups.is_brief:
            return
        fields = [each for each in rivals if subject.rules.definition(each.document.syntax, mention_at(each)).is_field]
        for field in fields[:_COPIES] if fields and await self._lookups.search(pattern) else ():
            self._book.point_at_object(field, "one record may be filled from the other by this name")

    @property
    def _looks_for_libraries(self) -> bool:
        subject = self._subject
        is_own_member = subject.kind is Kind.MEMBER and not subject.family.foreign
        return is_own_member and subject.rules.knows_scopes and self._lookups.served and not self._lookups.is_brief

    def _is_keyword_use(self, place: Place) -> bool:
        is_open = not self._book.has(place, Verdict.UNRELATED) and place.after(1) == "="
        return is_open and bool(mention_at(place).call)

    async def _sharing_a_use(self) -> dict[Place, str]:
        """The rivals that a confirmed use may mean as well, because its object has one of several types."""
        uses = self._book.served_uses(self._lookups.languages)
        if self._subject.kind is Kind.PARAMETER:
            uses = list(filter(self._is_keyword_use, uses))
        else:
            uses = [place for place in uses if place.before().endswith(".")]
        uses = [place for place in uses if not place.before().endswith(("self.", "this."))][:LOOKUP_LIMIT]
        found = zip(uses, await gather(map(self._types_meant, uses)), strict=True)
        return {owner: f"the use at {use.label} may mean this one too" for use, owners in found for owner in owners}

    async def _types_meant(self, use: Place) -> list[Place]:
        """Those of rivals. If it means a library's member too, the use itself is in doubt."""
        if self._subject.rules.resolves_a_union_to_one and (receiver := mention_at(use).receiver):
            types = await self._lookups.related("typeDefinition", Place(use.document, receiver))
            return [each for each in types if len(types) > 1 and each in self._rivals.values()]
        locations = await self._lookups.locate_definition(use)
        targets = await self._lookups.related("definition", use) if len(locations) > 1 else []
        foreign = (
            each for each in targets if not each.document.in_project and each not in self._subject.family.members
        )
        if self._looks_for_libraries and any(each.text == use.text for each in foreign):
            self._book[use] = unconfirmed(use, OURS_OR_FOREIGN)
        return [self._rivals[target] for target in targets if target in self._rivals]

    async def _sharing_an_object(self, follows: Follows, unlisted: Collection[Place]) -> dict[Place, str]:
        """As `_sharing_a_use`, where the server sees only one of the types."""
        subject, book = self._subject, self._book
        if not subject.rules.knows_scopes or subject.kind is not Kind.MEMBER or not self._lookups.served:
            return {}
        leading = ((place, [each for each in leaders if each in self._rivals]) for place, leaders in follows.items())
        theirs = {place: rivals for place, rivals in leading if rivals and place not in book}
        theirs |= {place: [] for place, found in book.items() if found.is_foreign}
        if not self._rivals and not theirs and subject.is_compound:  # a library would hardly have it
            return {}
        ours = [place for place in book.served_uses(self._lookups.languages) if place not in unlisted]
        shared = await MixedUses(subject, self._lookups, self._receivers, book, self._rivals).find(ours, theirs)
        return {self._rivals[each]: f"the use at {use.label} may mean this one too" for each, use in shared.items()}


def _barely_fit(one: Place, other: Place) -> bool:
    """Any type fits one whose members are all optional, and these two have only the one name in common."""
    first, second = type_at(one), type_at(other)
    if not first or not second or len(first.members & second.members) > 1:
        return False
    return any(each.is_structural and not each.required and len(each.members) > 1 for each in (first, second))
